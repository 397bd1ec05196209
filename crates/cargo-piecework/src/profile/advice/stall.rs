//! A wait that holds up the main thread while it has other things to do, and a core to do them on.

use std::collections::{BTreeMap, HashSet};

use super::{Case, Finding, Tally, is_beyond_doubt, job_name};
use crate::profile::analysis::Analysis;
use crate::profile::analysis::frames::Frame;
use crate::profile::trace::{Interval, JobId, Kind, LabelId, Nanos, Slice, Trace};
use crate::profile::units;

#[derive(Default)]
struct Stall {
    tally: Tally,
    waited: Nanos,
    with_a_free_core: Nanos,
}

pub(super) fn find(analysis: &Analysis) -> Vec<Finding> {
    let mut stalls = BTreeMap::<LabelId, Stall>::new();
    for (index, frame) in analysis.frames.iter().enumerate() {
        let waits = waits_of_main(&analysis.trace, frame);
        if waits.is_empty() {
            continue;
        }
        let mut movable = Movable::new(analysis, frame, &waits);
        for wait in waits.iter().rev() {
            let time = wait.time.clip(frame.time);
            let free = analysis.load.with_a_free_core(time);
            let at_stake = movable.take(time.end, free);
            let stall = stalls.entry(wait.label).or_default();
            stall.tally.add(Case { at_stake, frame: index, job: wait.job });
            stall.waited += time.len();
            stall.with_a_free_core += free;
        }
    }
    stalls.retain(|_, stall| is_beyond_doubt(analysis, &stall.tally));
    stalls.into_iter().map(|(label, stall)| describe(analysis, label, stall)).collect()
}

fn waits_of_main<'a>(trace: &'a Trace, frame: &Frame) -> Vec<&'a Slice> {
    let on_main = frame.slices.iter().take_while(|&&id| trace.slice(id).thread == Trace::MAIN);
    let outside_jobs = on_main.filter(|&&id| trace.enclosing_job(Some(id)).is_none());
    outside_jobs.map(|&id| trace.slice(id)).filter(|slice| slice.kind == Kind::Wait).collect()
}

/// The work of a frame that could have been done during one of its waits.
struct Movable {
    available: Nanos,
    /// When jobs that need no job that was waited for were scheduled, and their time.
    held_back: Vec<(Nanos, Nanos)>,
}

impl Movable {
    fn new(analysis: &Analysis, frame: &Frame, waits: &[&Slice]) -> Self {
        let Analysis { trace, load, .. } = analysis;
        let mut tied: HashSet<JobId> = waits.iter().filter_map(|wait| wait.job).collect();
        // A wait for several jobs names none, or a combined handle. Its jobs are those that end in it.
        let names_no_body =
            |wait: &&&Slice| wait.job.is_none_or(|job| trace.job(job).run.is_none());
        let for_several: Vec<_> =
            waits.iter().filter(names_no_body).map(|wait| wait.time).collect();
        let is_in_such_a_wait = |time| {
            let next = for_several.partition_point(|wait| wait.end < time);
            for_several.get(next).is_some_and(|wait| wait.start <= time)
        };
        let available = unaccompanied(trace, frame, waits);
        let mut held_back = Vec::new();
        for &id in &frame.jobs {
            let job = trace.job(id);
            let Some(scheduled) = job.scheduled.filter(|s| s.thread == Trace::MAIN) else {
                continue;
            };
            let is_tied = |id: JobId| {
                let end = trace.job(id).end().filter(|&end| end > frame.time.start);
                end.is_some_and(|end| tied.contains(&id) || is_in_such_a_wait(end))
            };
            if trace.edges(job).iter().any(|edge| is_tied(edge.prerequisite)) {
                tied.insert(id);
            } else if trace.enclosing_job(scheduled.within).is_none() {
                let run = job.run.unwrap_or_default().clip(frame.time);
                held_back.push((scheduled.time, load.with_a_free_core(run)));
            }
        }
        Self { available, held_back }
    }

    /// Takes up to `wanted` for a wait that ends at `end`. Waits must ask from the last to the
    /// first, so that no work is counted twice.
    fn take(&mut self, end: Nanos, wanted: Nanos) -> Nanos {
        while let Some((_, work)) = self.held_back.pop_if(|(scheduled, _)| *scheduled >= end) {
            self.available += work;
        }
        let taken = wanted.min(self.available);
        self.available -= taken;
        taken
    }
}

/// The time of the main thread's own code in which none of the frame's jobs was under way or queued.
/// The rest of it overlaps with jobs already, or would if the system gave them a core.
fn unaccompanied(trace: &Trace, frame: &Frame, waits: &[&Slice]) -> Nanos {
    let jobs = frame.jobs.iter().copied().chain(waits.iter().filter_map(|wait| wait.job));
    let lives = jobs.map(|id| trace.job(id)).filter_map(|job| {
        let (start, end) = (job.first_seen()?, job.end()?);
        (end <= frame.time.end).then_some(Interval { start: start.min(end), end })
    });
    let taken = Interval::merge(lives.chain(waits.iter().map(|wait| wait.time)).collect());
    frame.time.len() - taken.into_iter().map(|time| time.clip(frame.time).len()).sum::<Nanos>()
}

fn describe(analysis: &Analysis, label: LabelId, stall: Stall) -> Finding {
    let call = &analysis.trace.label(label).name;
    let job = job_name(analysis, stall.tally.worst.job);
    let [waited, free] =
        [stall.waited, stall.with_a_free_core].map(|time| units::time(analysis.per_frame(time)));
    Finding {
        subject: Some(label),
        finding: format!("`{call}` stalls the main thread"),
        evidence: format!(
            "It waits {waited} a frame for {job}, {free} of that with a core free, \
             and the frame has other work that could run meanwhile."
        ),
        fix: "Schedule early and wait late: move whatever does not need the result before this \
              call, or use the result a frame later."
            .into(),
        tally: stall.tally,
    }
}
