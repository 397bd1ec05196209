//! The part of the report that says where a frame's time went, and why the slow ones were slow.

use std::collections::HashMap;

use serde::Serialize;

use super::analysis::Analysis;
use super::analysis::breakdown::{Parts, Row};
use super::analysis::gaps::Part;
use super::analysis::pulls::Pull;
use super::trace::{JobId, Kind, Label, Nanos, Trace, Why};
use super::units;

/// All that a frame spent on one job, span or wait, in one way.
#[derive(Debug, Serialize)]
pub struct Share<'a> {
    pub part: Part,
    /// Absent for the main thread's code outside any span, and for what the trace does not show.
    pub kind: Option<Kind>,
    pub name: &'a str,
    pub at: &'a str,
    /// Of its first step, since the start of the frame.
    pub start_ns: Nanos,
    pub time_ns: Nanos,
    pub steps: u32,
    /// The job of its longest step.
    pub job: Option<JobId>,
    /// The job that it was queued behind.
    pub behind: Option<&'a Label>,
}

impl<'a> Share<'a> {
    pub fn new(analysis: &'a Analysis, frame: usize, row: &Row) -> Self {
        let (trace, (part, label)) = (&analysis.trace, row.key());
        let label = label.map(|label| trace.label(label));
        let unnamed = if part == Part::Main { "(main thread)" } else { "(outside the trace)" };
        Self {
            part,
            kind: label.map(|label| label.kind),
            name: label.map_or(unnamed, |label| &label.name),
            at: label.map_or("", |label| &label.at),
            start_ns: row.start - analysis.frames[frame].time.start,
            time_ns: row.time,
            steps: row.steps,
            job: row.longest.job,
            behind: row.behind.and_then(|job| trace.job_label(job)),
        }
    }
}

/// A frame that took over twice the median.
#[derive(Debug, Serialize)]
pub struct SlowFrame<'a> {
    pub index: usize,
    pub time_ns: Nanos,
    pub parts: Parts,
    /// The share that is furthest above its mean in the other frames.
    pub cause: Share<'a>,
    /// That mean.
    pub usual_ns: Nanos,
}

/// The slowest first.
pub fn slow_frames(analysis: &Analysis) -> Vec<SlowFrame<'_>> {
    let Analysis { frames, breakdowns, .. } = analysis;
    let (mut slow, others): (Vec<_>, Vec<_>) = (0..frames.len()).partition(|&i| frames[i].is_slow);
    slow.sort_by_key(|&index| std::cmp::Reverse(frames[index].time.len()));
    let rows = |index: &usize| &breakdowns[*index].rows;
    let mut totals: HashMap<_, Nanos> =
        slow.iter().flat_map(rows).map(|it| (it.key(), 0)).collect();
    for row in others.iter().flat_map(rows) {
        totals.entry(row.key()).and_modify(|total| *total += row.time);
    }
    let usual = |row: &Row| totals[&row.key()] / others.len().max(1) as Nanos;
    let explain = |index: usize| {
        let cause = rows(&index).iter().max_by_key(|row| row.time.saturating_sub(usual(row)))?;
        Some(SlowFrame {
            index,
            time_ns: frames[index].time.len(),
            parts: breakdowns[index].parts(),
            cause: Share::new(analysis, index, cause),
            usual_ns: usual(cause),
        })
    };
    slow.iter().copied().filter_map(explain).collect()
}

/// A job that was pulled into a frame.
#[derive(Debug, Serialize)]
pub struct Pulled<'a> {
    pub frame: usize,
    pub job: JobId,
    pub name: &'a str,
    pub at: &'a str,
    pub background: bool,
    /// Absent if that was before the trace.
    pub scheduled_in_frame: Option<usize>,
    /// How much of the frame went on it.
    pub time_ns: Nanos,
    /// The job that had to follow it, or else the call that waited for it.
    pub by: Option<&'a Label>,
    pub why: Option<Why>,
    pub container: Option<&'a Label>,
    /// The call in which the main thread waited meanwhile.
    pub wait: Option<&'a Label>,
    /// All of that as a sentence.
    pub text: String,
}

/// In the order of their frames.
pub fn pulled(analysis: &Analysis) -> Vec<Pulled<'_>> {
    let frames = analysis.breakdowns.iter().enumerate();
    let pulls = frames.flat_map(|(frame, all)| all.pulls.iter().map(move |pull| (frame, pull)));
    pulls.map(|(frame, pull)| Pulled::new(analysis, frame, pull)).collect()
}

impl<'a> Pulled<'a> {
    pub fn new(analysis: &'a Analysis, frame: usize, pull: &Pull) -> Self {
        let trace: &Trace = &analysis.trace;
        let (job, label) = (trace.job(pull.job), trace.job_label(pull.job));
        let (wait, edge) = (pull.wait.map(|it| trace.label(it)), pull.by.and_then(|by| by.1));
        let mut pulled = Self {
            frame,
            job: pull.job,
            name: label.map_or("(unknown)", |label| &label.name),
            at: label.map_or("", |label| &label.at),
            background: job.is_background,
            scheduled_in_frame: job.scheduled.map(|it| analysis.frame_at(it.time)),
            time_ns: pull.time,
            by: pull.by.map_or(wait, |(job, _)| trace.job_label(job)),
            why: edge.map(|edge| edge.why),
            container: edge.and_then(|edge| edge.container).map(|label| trace.label(label)),
            wait,
            text: String::new(),
        };
        pulled.text = pulled.sentence();
        pulled
    }

    fn sentence(&self) -> String {
        let placed = |label: &Label| format!("`{}` ({})", label.name, label.at);
        let container =
            self.container.map_or("what".into(), |it| format!("the `{}` that", it.name));
        let cause = match (self.by, self.why) {
            (None, _) => "the main thread ran it".to_owned(),
            (Some(by), _) if by.kind == Kind::Wait => format!("{} waited for it", placed(by)),
            (Some(by), why) => match why {
                Some(Why::WriteAfterRead) => format!("{} writes {container} it reads", placed(by)),
                Some(Why::WriteAfterWrite) => {
                    format!("{} writes {container} it writes", placed(by))
                }
                Some(Why::ReadAfterWrite) => format!("{} reads {container} it writes", placed(by)),
                Some(Why::After) => format!("{} names it in `after`", placed(by)),
                None => format!("{} had to wait for it", placed(by)),
            },
        };
        let wait = self.wait.filter(|_| self.by != self.wait);
        let wait = wait.map(|wait| format!(", and {} waited for that", placed(wait)));
        let origin = self.scheduled_in_frame.filter(|&frame| frame != self.frame);
        format!(
            "{}`{}`{} took {} of frame {}: {cause}{}.",
            if self.background { "Background job " } else { "" },
            self.name,
            origin.map(|frame| format!(", scheduled in frame {frame},")).unwrap_or_default(),
            units::time(self.time_ns),
            self.frame,
            wait.unwrap_or_default(),
        )
    }
}
