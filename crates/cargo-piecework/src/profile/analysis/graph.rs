//! A frame's dependency graph, cut down to what a picture can show.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::Analysis;
use crate::profile::trace::{JobId, LabelId, Nanos, Trace, Why};

/// With more jobs than this, the calls of each job become one node; then the lightest are left out.
const NODE_LIMIT: usize = 100;

#[derive(Debug)]
pub struct Graph {
    /// In the order in which they were first scheduled.
    pub nodes: Vec<Node>,
    pub arrows: BTreeSet<Arrow>,
    /// Nodes beyond the limit.
    pub omitted: usize,
}

#[derive(Debug)]
pub struct Node {
    pub label: LabelId,
    pub first_job: JobId,
    pub calls: u64,
    pub work: Nanos,
    pub is_critical: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Arrow {
    pub from: usize,
    pub to: usize,
    /// `None` if the one job scheduled the other.
    pub why: Option<Why>,
    pub container: Option<LabelId>,
}

impl Graph {
    pub fn of_frame(analysis: &Analysis, frame: usize) -> Self {
        let (trace, jobs) = (&analysis.trace, &analysis.frames[frame].jobs);
        let is_grouped = jobs.len() > NODE_LIMIT;
        // Jobs with the same key share a node.
        let key = |job: JobId| {
            jobs.binary_search(&job).ok()?;
            if is_grouped { trace.job(job).label } else { Some(job) }
        };

        let links = analysis.paths[frame].links.iter().filter_map(|link| link.slice);
        let critical: HashSet<_> =
            links.filter_map(|slice| key(trace.enclosing_job(Some(slice))?)).collect();
        let mut nodes = HashMap::new();
        for &id in jobs {
            let (Some(label), job) = (trace.job(id).label, trace.job(id)) else { continue };
            let key = if is_grouped { label } else { id };
            let node = nodes.entry(key).or_insert_with(|| {
                let is_critical = critical.contains(&key);
                Node { label, first_job: id, calls: 0, work: 0, is_critical }
            });
            node.calls += 1;
            node.work += trace.work(job);
        }

        let mut nodes: Vec<_> = nodes.into_iter().collect();
        let omitted = nodes.len().saturating_sub(NODE_LIMIT);
        nodes.sort_by_key(|(_, node)| (!node.is_critical, Reverse(node.work), node.first_job));
        nodes.truncate(NODE_LIMIT);
        nodes.sort_by_key(|(_, node)| node.first_job);
        let positions: HashMap<_, _> = nodes.iter().map(|(key, _)| *key).zip(0..).collect();
        let arrows = arrows(trace, jobs, |job| positions.get(&key(job)?).copied());
        Self { nodes: nodes.into_iter().map(|(_, node)| node).collect(), arrows, omitted }
    }
}

fn arrows(
    trace: &Trace,
    jobs: &[JobId],
    node_of: impl Fn(JobId) -> Option<usize>,
) -> BTreeSet<Arrow> {
    let mut arrows = BTreeSet::new();
    for &id in jobs {
        let job = trace.job(id);
        let parent = trace.enclosing_job(job.scheduled.and_then(|scheduled| scheduled.within));
        let edges = trace.edges(job).iter().map(|e| (e.prerequisite, Some(e.why), e.container));
        for (source, why, container) in edges.chain(parent.map(|job| (job, None, None))) {
            if let (Some(from), Some(to)) = (node_of(source), node_of(id)) {
                arrows.insert(Arrow { from, to, why, container });
            }
        }
    }
    arrows
}
