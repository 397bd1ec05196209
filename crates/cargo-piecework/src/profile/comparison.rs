//! Two traces side by side, job by job.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::analysis::spread::Spread;
use super::analysis::{Analysis, ratio};
use super::jobs::{self, JobSummary};
use super::trace::Nanos;

#[derive(Debug, Serialize)]
pub struct Comparison {
    /// Of the median frames.
    pub frame: Change,
    /// Of each job's work per frame, with the largest difference first.
    pub jobs: Vec<JobChange>,
}

#[derive(Debug, Serialize)]
pub struct Change {
    /// Absent for a job that is in only the other trace.
    pub old_ns: Option<Nanos>,
    pub new_ns: Option<Nanos>,
    /// Above 1 if it has become faster.
    pub old_over_new: Option<f64>,
}

#[derive(Debug, Serialize)]
pub struct JobChange {
    pub name: String,
    /// In the new trace, if it is there. Empty if the row covers several places.
    pub at: String,
    #[serde(flatten)]
    pub work: Change,
    /// Of the median call, from start to end. Absent if the row covers several places.
    pub median_old_over_new: Option<f64>,
}

impl Change {
    fn new(old_ns: Option<Nanos>, new_ns: Option<Nanos>) -> Self {
        let old_over_new = old_ns.zip(new_ns).and_then(|(old, new)| ratio(old, new));
        Self { old_ns, new_ns, old_over_new }
    }
}

impl Comparison {
    /// An edit moves lines, so jobs are matched by name. Where several places share a name, they
    /// are matched in source order if there are equally many, and otherwise added up.
    pub fn new(old: &Analysis, new: &Analysis) -> Self {
        let mut by_name = BTreeMap::<&str, [Vec<JobSummary<'_>>; 2]>::new();
        for (side, analysis) in [old, new].into_iter().enumerate() {
            let mut jobs = jobs::summaries(analysis);
            jobs.sort_by_key(|job| source_order(job.at));
            jobs.into_iter().for_each(|job| by_name.entry(job.name).or_default()[side].push(job));
        }

        let mut jobs = Vec::new();
        for (name, [before, after]) in by_name {
            let mut add =
                |before, after| jobs.push(JobChange::new(name, (old, before), (new, after)));
            if before.len() == after.len() {
                before
                    .chunks(1)
                    .zip(after.chunks(1))
                    .for_each(|(before, after)| add(before, after));
            } else {
                add(&before, &after);
            }
        }
        let difference =
            |change: &Change| change.old_ns.unwrap_or(0).abs_diff(change.new_ns.unwrap_or(0));
        jobs.sort_by_key(|job| Reverse(difference(&job.work)));
        Self { frame: Change::new(Some(median_frame(old)), Some(median_frame(new))), jobs }
    }
}

type Side<'a> = (&'a Analysis, &'a [JobSummary<'a>]);

impl JobChange {
    fn new(name: &str, old: Side<'_>, new: Side<'_>) -> Self {
        let per_frame = |(analysis, jobs): Side<'_>| {
            let total = jobs.iter().map(|job| job.total_ns).reduce(|a, b| a + b);
            total.map(|total| analysis.per_frame(total))
        };
        let (at, median_old_over_new) = match (old.1, new.1) {
            ([old], [new]) => (new.at, ratio(old.spread.median_ns, new.spread.median_ns)),
            (_, [only]) | ([only], []) => (only.at, None),
            _ => ("", None),
        };
        let work = Change::new(per_frame(old), per_frame(new));
        Self { name: name.into(), at: at.into(), work, median_old_over_new }
    }
}

fn median_frame(analysis: &Analysis) -> Nanos {
    Spread::of(analysis.frames.iter().map(|frame| frame.time.len()).collect()).median_ns
}

/// The file, line and column of `file:line:column`.
fn source_order(at: &str) -> (Option<&str>, Option<u32>, Option<u32>) {
    let mut parts = at.rsplitn(3, ':');
    let [column, line] = [(); 2].map(|()| parts.next()?.parse().ok());
    (parts.next(), line, column)
}
