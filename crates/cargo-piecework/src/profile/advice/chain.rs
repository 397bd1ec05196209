//! A container that makes jobs take turns, although none may need the other's result.

use std::collections::{BTreeMap, BTreeSet};

use super::{Case, Finding, Tally, is_beyond_doubt};
use crate::profile::analysis::Analysis;
use crate::profile::trace::{Interval, Job, JobId, LabelId, Nanos, Trace, Why};
use crate::profile::units;

/// How many of the chained jobs are named.
const NAMES_SHOWN: usize = 4;

#[derive(Default)]
struct Chain {
    tally: Tally,
    links: u64,
    jobs: BTreeSet<LabelId>,
}

/// One container's links in one frame.
#[derive(Default)]
struct Links {
    could_overlap: Nanos,
    runs: Vec<Interval>,
    job: Option<JobId>,
}

pub(super) fn find(analysis: &Analysis) -> Vec<Finding> {
    let trace = &analysis.trace;
    let mut chains = BTreeMap::<LabelId, Chain>::new();
    for (index, frame) in analysis.frames.iter().enumerate() {
        let mut by_container = BTreeMap::<LabelId, Links>::new();
        for &id in &frame.jobs {
            let job = trace.job(id);
            let Some((container, earlier, delay)) = held_by(trace, job) else { continue };
            let (Some(first), Some(second)) = (earlier.run, job.run) else { continue };
            let links = by_container.entry(container).or_default();
            links.could_overlap += delay.min(first.len()).min(second.len());
            links.runs.extend([first, second]);
            links.job.get_or_insert(id);
            let chain = chains.entry(container).or_default();
            chain.links += 1;
            chain.jobs.extend([earlier.label, job.label].into_iter().flatten());
        }
        for (container, links) in by_container {
            let slack =
                Interval::merge(links.runs).into_iter().map(|run| analysis.load.slack(run)).sum();
            let case =
                Case { at_stake: links.could_overlap.min(slack), frame: index, job: links.job };
            chains.entry(container).or_default().tally.add(case);
        }
    }
    chains.retain(|_, chain| is_beyond_doubt(analysis, &chain.tally));
    chains.into_iter().map(|(label, chain)| describe(analysis, label, chain)).collect()
}

/// The container that alone kept `job` from starting, the job that had it, and for how long.
///
/// Reading what another job wrote is a true dependency, so only a write counts as being held.
fn held_by<'a>(trace: &'a Trace, job: &Job) -> Option<(LabelId, &'a Job, Nanos)> {
    let edges = trace.edges(job);
    let last = edges.iter().max_by_key(|edge| trace.job(edge.prerequisite).end())?;
    let container = last.container?;
    let others = edges.iter().filter(|edge| {
        edge.container != Some(container)
            || !matches!(edge.why, Why::WriteAfterWrite | Why::WriteAfterRead)
    });
    let others = others.filter_map(|edge| trace.job(edge.prerequisite).end());
    let otherwise_ready = others.fold(job.scheduled?.time, Nanos::max);
    let earlier = trace.job(last.prerequisite);
    let delay = earlier.end()?.checked_sub(otherwise_ready).filter(|&delay| delay > 0)?;
    Some((container, earlier, delay))
}

fn describe(analysis: &Analysis, container: LabelId, chain: Chain) -> Finding {
    let name = |&label: &LabelId| format!("`{}`", analysis.trace.label(label).name);
    let names: BTreeSet<_> = chain.jobs.iter().map(name).collect();
    let more = if names.len() > NAMES_SHOWN { " and others" } else { "" };
    let names = names.into_iter().take(NAMES_SHOWN).collect::<Vec<_>>().join(", ");
    Finding {
        subject: Some(container),
        finding: format!("One {} chains jobs that could overlap", name(&container)),
        evidence: format!(
            "{} in {}, a job that writes it waited for nothing but its last user, \
             with a core free: {names}{more}.",
            units::count(chain.links, "time"),
            units::count(chain.tally.frames.len() as u64, "frame"),
        ),
        fix: "If they use different parts of it, make each part a `Tracked` of its own; if one \
              only reads it, pass `&`. If each does build on the last, make them parallel jobs."
            .into(),
        tally: chain.tally,
    }
}
