//! Jobs that do too little to pay for being scheduled.

use std::collections::BTreeMap;

use super::{Case, Finding, Tally, is_worth_saying};
use crate::profile::analysis::Analysis;
use crate::profile::analysis::spread::Spread;
use crate::profile::trace::{Interval, Job, JobId, LabelId, Nanos, Trace};
use crate::profile::units;

/// A job is tiny if it works for less than this many times what it costs to schedule.
const LEAST_PAYOFF: Nanos = 10;
/// A longer gap between two calls of `schedule` holds the program's own work too.
const MOST_PER_JOB: Nanos = 1_000;
/// The gaps between fewer calls than this say little.
const LEAST_CALLS: usize = 16;

#[derive(Default)]
struct Calls {
    label: LabelId,
    work: Vec<Nanos>,
    /// From one being scheduled to the next, less any time that it ran in between.
    gaps: Vec<Nanos>,
    /// Each frame that has calls, with how many and the first.
    frames: Vec<(usize, Nanos, JobId)>,
}

pub(super) fn find(analysis: &Analysis) -> Vec<Finding> {
    let trace = &analysis.trace;
    // By place, since a loop may give each of its jobs another name.
    let mut by_place = BTreeMap::<&str, Calls>::new();
    let mut previous: Vec<Option<&Job>> = vec![None; trace.threads.len()];
    for (index, frame) in analysis.frames.iter().enumerate() {
        for &id in &frame.jobs {
            let job = trace.job(id);
            let (Some(label), Some(scheduled), Some(_)) = (job.label, job.scheduled, job.run)
            else {
                continue;
            };
            if trace.is_signal(job) {
                continue;
            }
            let calls = by_place.entry(&trace.label(label).at);
            let calls = calls.or_insert_with(|| Calls { label, ..Calls::default() });
            calls.work.push(trace.work(job));
            let before = previous[scheduled.thread as usize].replace(job);
            calls.gaps.extend(before.and_then(|before| gap(trace, before, scheduled.time)));
            match calls.frames.last_mut() {
                Some((frame, count, _)) if *frame == index => *count += 1,
                _ => calls.frames.push((index, 1, id)),
            }
        }
    }
    by_place.into_values().filter_map(|calls| judge(analysis, calls)).collect()
}

fn gap(trace: &Trace, before: &Job, now: Nanos) -> Option<Nanos> {
    let scheduled = before.scheduled?;
    let gap = Interval { start: scheduled.time, end: now.max(scheduled.time) };
    let in_place = trace.stretches(before).filter(|stretch| stretch.thread == scheduled.thread);
    Some(gap.len().saturating_sub(in_place.map(|stretch| stretch.time.clip(gap).len()).sum()))
}

fn judge(analysis: &Analysis, calls: Calls) -> Option<Finding> {
    let count = calls.work.len();
    let cost = Spread::of(calls.gaps).median_ns.min(MOST_PER_JOB);
    let work = Spread::of(calls.work).median_ns;
    let mut tally = Tally::default();
    for (frame, count, job) in calls.frames {
        tally.add(Case { at_stake: count * cost, frame, job: Some(job) });
    }
    if count < LEAST_CALLS || work >= LEAST_PAYOFF * cost || !is_worth_saying(analysis, &tally) {
        return None;
    }
    Some(Finding {
        subject: Some(calls.label),
        tally,
        finding: format!(
            "`{}` is too small to pay for its scheduling",
            analysis.trace.label(calls.label).name
        ),
        evidence: format!(
            "Its {count} calls typically work for {} each, and take about {} each to schedule \
             and trace.",
            units::time(work),
            units::time(cost),
        ),
        fix: "Make the loop one parallel job, with `#[each]` or `for_each`, or give each job more \
              to do."
            .into(),
    })
}
