//! A parallel job that one thread is still finishing long after the others have run out of it.

use std::collections::BTreeMap;

use super::{Case, Finding, Tally, is_worth_saying, job_name};
use crate::profile::analysis::Analysis;
use crate::profile::trace::{Interval, Job, LabelId, Nanos, Trace};
use crate::profile::units;

/// Threads never end at quite the same time. A tail under this part of the job is that.
const LEAST_TAIL_DIVISOR: Nanos = 5;

pub(super) fn find(analysis: &Analysis) -> Vec<Finding> {
    let trace = &analysis.trace;
    let mut tallies = BTreeMap::<LabelId, Tally>::new();
    for (index, frame) in analysis.frames.iter().enumerate() {
        for &id in &frame.jobs {
            let job = trace.job(id);
            if let (Some(label), Some(tail)) = (job.label, tail(trace, job)) {
                let case =
                    Case { at_stake: analysis.load.slack(tail), frame: index, job: Some(id) };
                tallies.entry(label).or_default().add(case);
            }
        }
    }
    tallies.retain(|_, tally| is_worth_saying(analysis, tally));
    tallies.into_iter().filter_map(|(label, tally)| describe(analysis, label, tally)).collect()
}

/// From when the first thread ran out of the job to when the last did, if that is long.
fn tail(trace: &Trace, job: &Job) -> Option<Interval> {
    let run = job.run?;
    let stretches = trace.stretches(job);
    let next_threads = stretches.clone().skip(1).map(|next| Some(next.thread)).chain([None]);
    let last_on_thread =
        stretches.zip(next_threads).filter(|(this, next)| Some(this.thread) != *next);
    let tail =
        Interval { start: last_on_thread.map(|(last, _)| last.time.end).min()?, end: run.end };
    (tail.len() > run.len() / LEAST_TAIL_DIVISOR).then_some(tail)
}

fn describe(analysis: &Analysis, label: LabelId, tally: Tally) -> Option<Finding> {
    let job = analysis.trace.job(tally.worst.job?);
    Some(Finding {
        subject: Some(label),
        tally,
        finding: format!("{} is spread unevenly", job_name(analysis, tally.worst.job)),
        evidence: format!(
            "In {} a thread ran out of it early. At worst, that was {} before the end of its {}.",
            units::count(tally.cases, "call"),
            units::time(tail(&analysis.trace, job)?.len()),
            units::time(job.run?.len()),
        ),
        fix: "Lower its `batch_size`. If single elements are that heavy, split them or put them \
              first."
            .into(),
    })
}
