//! A wait that holds up the main thread while it has other things to do, and a core to do them on.

use std::collections::{BTreeMap, HashSet};

use super::{Case, Finding, Tally, is_worth_saying, job_name};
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
    stalls.retain(|_, stall| is_worth_saying(analysis, &stall.tally));
    stalls.into_iter().map(|(label, stall)| describe(analysis, label, &stall)).collect()
}

fn waits_of_main<'a>(trace: &'a Trace, frame: &Frame) -> Vec<&'a Slice> {
    let on_main = frame.slices.iter().take_while(|&&id| trace.slice(id).thread == Trace::MAIN);
    let outside_jobs = on_main.filter(|&&id| trace.enclosing_job(Some(id)).is_none());
    outside_jobs.map(|&id| trace.slice(id)).filter(|slice| slice.kind == Kind::Wait).collect()
}

/// The work of a frame that could have been done during one of its waits.
struct Movable {
    /// The main thread's code between its waits, where no job ran beside it already.
    own_code: Nanos,
    /// When jobs that need no job that was waited for were scheduled, and their work.
    held_back: Vec<(Nanos, Nanos)>,
}

impl Movable {
    fn new(analysis: &Analysis, frame: &Frame, waits: &[&Slice]) -> Self {
        let Analysis { trace, load, .. } = analysis;
        let mut own_code = 0;
        let mut start = frame.time.start;
        let end = Interval { start: frame.time.end, end: frame.time.end };
        for wait in waits.iter().map(|wait| wait.time.clip(frame.time)).chain([end]) {
            let between = Interval { start: start.min(wait.start), end: wait.start };
            own_code += load.with_one_at_work(between);
            start = wait.end;
        }

        let mut tied: HashSet<JobId> = waits.iter().filter_map(|wait| wait.job).collect();
        let mut held_back = Vec::new();
        for &id in if waits.is_empty() { &[][..] } else { &frame.jobs } {
            let job = trace.job(id);
            let Some(scheduled) = job.scheduled.filter(|s| s.thread == Trace::MAIN) else {
                continue;
            };
            let edges = trace.edges(job).iter();
            if edges.map(|edge| edge.prerequisite).any(|earlier| {
                tied.contains(&earlier) && trace.job(earlier).end() > Some(frame.time.start)
            }) {
                tied.insert(id);
            } else if trace.enclosing_job(scheduled.within).is_none() {
                let run = job.run.unwrap_or_default().clip(frame.time);
                held_back.push((scheduled.time, load.with_a_free_core(run)));
            }
        }
        Self { own_code, held_back }
    }

    /// Takes up to `wanted` for a wait that ends at `end`. Waits must ask from the last to the
    /// first, so that no work is counted twice.
    fn take(&mut self, end: Nanos, wanted: Nanos) -> Nanos {
        while let Some((_, work)) = self.held_back.pop_if(|(scheduled, _)| *scheduled >= end) {
            self.own_code += work;
        }
        let taken = wanted.min(self.own_code);
        self.own_code -= taken;
        taken
    }
}

fn describe(analysis: &Analysis, label: LabelId, stall: &Stall) -> Finding {
    let call = &analysis.trace.label(label).name;
    let job = job_name(analysis, stall.tally.worst.job);
    let [waited, free] =
        [stall.waited, stall.with_a_free_core].map(|time| units::time(analysis.per_frame(time)));
    Finding {
        subject: Some(label),
        tally: stall.tally,
        finding: format!("`{call}` stalls the main thread"),
        evidence: format!(
            "It waits {waited} a frame for {job}, {free} of that with a core free, \
             and the frame has other work that could run meanwhile."
        ),
        fix: "Schedule early and wait late: move whatever does not need the result before this \
              call, or use the result a frame later."
            .into(),
    }
}
