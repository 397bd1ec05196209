//! Each job's figures over the whole trace.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::analysis::Analysis;
use super::analysis::spread::Spread;
use super::trace::{LabelId, Nanos};

#[derive(Debug, Serialize)]
pub struct JobSummary<'a> {
    pub name: &'a str,
    pub at: &'a str,
    pub calls: usize,
    /// Summed over calls and threads.
    pub total_ns: Nanos,
    /// Of one call, from its first start to its last end.
    #[serde(flatten)]
    pub spread: Spread,
    /// Summed over all frames' critical paths.
    pub critical_ns: Nanos,
    pub temp_bytes: u64,
    /// The copies of its loop that ran, the most work first. Empty for a closure.
    pub copies: Vec<CopyWork<'a>>,
}

#[derive(Debug, Serialize)]
pub struct CopyWork<'a> {
    pub name: &'a str,
    pub total_ns: Nanos,
}

/// The most work first.
pub fn summaries(analysis: &Analysis) -> Vec<JobSummary<'_>> {
    #[derive(Clone, Default)]
    struct Sums {
        times: Vec<Nanos>,
        total: Nanos,
        critical: Nanos,
        temp_bytes: u64,
        by_copy: BTreeMap<LabelId, Nanos>,
    }

    let trace = &analysis.trace;
    let mut by_label = vec![Sums::default(); trace.labels.len()];
    for job in &trace.jobs {
        let (Some(label), Some(run)) = (job.label, job.run) else { continue };
        let sums = &mut by_label[label as usize];
        sums.times.push(run.len());
        sums.total += trace.work(job);
        sums.temp_bytes = sums.temp_bytes.max(job.temp_bytes);
        for (copy, time) in trace.stretches(job).filter_map(|it| Some((it.copy?, it.time))) {
            *sums.by_copy.entry(copy).or_default() += time.len();
        }
    }
    for link in analysis.paths.iter().flat_map(|path| &path.links) {
        if let Some(label) = trace.enclosing_job(link.slice).and_then(|job| trace.job(job).label) {
            by_label[label as usize].critical += link.time.len();
        }
    }

    let ran = by_label.into_iter().zip(0..).filter(|(sums, _)| !sums.times.is_empty());
    let copies = |by_copy: BTreeMap<LabelId, Nanos>| {
        let work = |(copy, total_ns)| CopyWork { name: &trace.label(copy).name, total_ns };
        let mut copies: Vec<_> = by_copy.into_iter().map(work).collect();
        copies.sort_by_key(|copy| Reverse(copy.total_ns));
        copies
    };
    let summarise = |(sums, label): (Sums, LabelId)| JobSummary {
        name: &trace.label(label).name,
        at: &trace.label(label).at,
        calls: sums.times.len(),
        total_ns: sums.total,
        spread: Spread::of(sums.times),
        critical_ns: sums.critical,
        temp_bytes: sums.temp_bytes,
        copies: copies(sums.by_copy),
    };
    let mut jobs: Vec<_> = ran.map(summarise).collect();
    jobs.sort_by_key(|job| (Reverse(job.total_ns), job.name, job.at));
    jobs
}
