//! A parallel job that one thread is still finishing long after the others have run out of it.

use std::collections::{BTreeMap, HashMap};

use super::{Case, Finding, Tally, is_beyond_doubt, job_name};
use crate::profile::analysis::Analysis;
use crate::profile::trace::{Interval, JobId, Kind, LabelId, Nanos, Trace};
use crate::profile::units;

/// Threads never end at quite the same time. A tail under this part of the job is that.
const LEAST_TAIL_DIVISOR: Nanos = 5;

pub(super) fn find(analysis: &Analysis) -> Vec<Finding> {
    let trace = &analysis.trace;
    let tails = Tails::new(trace);
    let mut tallies = BTreeMap::<LabelId, Tally>::new();
    for (index, frame) in analysis.frames.iter().enumerate() {
        for &job in &frame.jobs {
            let is_parallel = trace.stretches(trace.job(job)).any(|stretch| stretch.amount > 0);
            if let Some(label) = trace.job(job).label.filter(|_| is_parallel) {
                let at_stake = tails.of(job).map_or(0, |tail| analysis.load.slack(tail));
                let case = Case { at_stake, frame: index, job: Some(job) };
                tallies.entry(label).or_default().add(case);
            }
        }
    }
    tallies.retain(|_, tally| is_beyond_doubt(analysis, tally));
    tallies
        .into_iter()
        .filter_map(|(label, tally)| describe(analysis, &tails, label, tally))
        .collect()
}

struct Tails<'a> {
    trace: &'a Trace,
    /// The thread that starts a loop stays in the job to the end, and waits there for the others.
    leader_ran_out: HashMap<JobId, Nanos>,
}

impl<'a> Tails<'a> {
    fn new(trace: &'a Trace) -> Self {
        let waits = trace.slices.iter().filter(|slice| slice.kind == Kind::Wait);
        let for_own_job = waits.filter(|wait| wait.job == trace.enclosing_job(wait.parent));
        let leader_ran_out =
            for_own_job.filter_map(|wait| Some((wait.job?, wait.time.start))).collect();
        Self { trace, leader_ran_out }
    }

    /// From when the first thread ran out of the job to the job's end, if that is long.
    fn of(&self, id: JobId) -> Option<Interval> {
        let job = self.trace.job(id);
        let (run, stretches) = (job.run?, self.trace.stretches(job));
        let next_threads = stretches.clone().skip(1).map(|next| Some(next.thread)).chain([None]);
        let last_on_thread =
            stretches.zip(next_threads).filter(|(this, next)| Some(this.thread) != *next);
        let ran_out = last_on_thread.map(|(last, _)| last.time.end);
        let start = ran_out.chain(self.leader_ran_out.get(&id).copied()).min()?;
        let tail = Interval { start, end: run.end };
        (tail.len() > run.len() / LEAST_TAIL_DIVISOR).then_some(tail)
    }
}

fn describe(
    analysis: &Analysis,
    tails: &Tails<'_>,
    label: LabelId,
    tally: Tally,
) -> Option<Finding> {
    let job = tally.worst.job?;
    Some(Finding {
        subject: Some(label),
        finding: format!("{} is spread unevenly", job_name(analysis, Some(job))),
        evidence: format!(
            "In {} a thread ran out of it early. At worst, that was {} before the end of its {}.",
            units::count(tally.cases, "call"),
            units::time(tails.of(job)?.len()),
            units::time(analysis.trace.job(job).run?.len()),
        ),
        fix: "Lower its `batch_size`. If single elements are that heavy, split them or put them \
              first. If it gathers, the time may be in the merge."
            .into(),
        tally,
    })
}
