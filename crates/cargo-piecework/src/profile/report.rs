//! What the profiler has to say about a trace. Serialised, it is the JSON report.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Serialize;

use super::advice::{Advice, advise, caveat};
use super::analysis::breakdown::Parts;
use super::analysis::graph::Graph;
use super::analysis::hierarchy::RowId;
use super::analysis::load::ThreadTime;
use super::analysis::spread::Spread;
use super::analysis::{Analysis, ratio};
use super::comparison::Comparison;
use super::concurrency::side_by_side;
use super::explanation::{self, Pulled, Share, SlowFrame};
use super::failures::{self, Failure};
use super::jobs::{self, JobSummary};
use super::omissions;
use super::trace::{Dropped, Interval, Kind, Label, Nanos, Trace, Why};

/// Raised when a field changes its meaning or goes. New fields may come at any time.
const VERSION: u32 = 1;

#[derive(Debug, Serialize)]
pub struct Report<'a> {
    pub version: u32,
    pub program: &'a str,
    pub cores: u32,
    pub dropped: Option<Dropped>,
    /// Whether the program was killed, aborted or crashed.
    pub cut_short: bool,
    /// A sentence for each thing that the trace lacks.
    pub omissions: Vec<String>,
    pub cpu_wait_ns: Option<Nanos>,
    /// Why the times cannot be trusted, if so.
    pub caveat: Option<String>,
    pub frames: Frames,
    pub threads: Vec<Thread<'a>>,
    /// Each row is followed by its descendants. Siblings come longest first.
    pub hierarchy: Vec<Row<'a>>,
    /// The most work first.
    pub jobs: Vec<JobSummary<'a>>,
    pub frame: FrameDetail<'a>,
    /// The slowest first.
    pub slow_frames: Vec<SlowFrame<'a>>,
    pub pulled: Vec<Pulled<'a>>,
    pub advice: Vec<Advice>,
    pub failures: Vec<Failure<'a>>,
    pub comparison: Option<Comparison>,
}

#[derive(Debug, Serialize)]
pub struct Frames {
    pub count: usize,
    #[serde(flatten)]
    pub spread: Spread,
    /// Summed over all of them.
    pub parts: Parts,
    pub times_ns: Vec<Nanos>,
}

#[derive(Debug, Serialize)]
pub struct Thread<'a> {
    pub name: &'a str,
    #[serde(flatten)]
    pub time: ThreadTime,
}

#[derive(Debug, Serialize)]
pub struct Row<'a> {
    #[serde(skip)]
    pub id: RowId,
    pub depth: usize,
    #[serde(flatten)]
    pub label: &'a Label,
    pub calls: u64,
    pub total_ns: Nanos,
    pub self_ns: Nanos,
    pub share: f64,
}

#[derive(Debug, Serialize)]
pub struct FrameDetail<'a> {
    pub index: usize,
    pub time_ns: Nanos,
    pub parts: Parts,
    /// Its shares add up to `time_ns`, as the parts do.
    pub breakdown: Vec<Share<'a>>,
    pub work_ns: Nanos,
    pub span_ns: Nanos,
    /// Work over span: the most that any number of cores could gain over one.
    pub parallelism: Option<f64>,
    /// The most that they could gain over this run, if the trace tells.
    pub best_speed_up: Option<f64>,
    pub critical_path_ns: Nanos,
    pub critical_path: Vec<PathStep<'a>>,
    pub threads: Vec<Thread<'a>>,
    pub graph: NamedGraph<'a>,
}

#[derive(Debug, Serialize)]
pub struct PathStep<'a> {
    /// Absent for the main thread's code outside any span.
    pub kind: Option<Kind>,
    pub name: &'a str,
    pub at: &'a str,
    /// Since the start of the frame.
    pub start_ns: Nanos,
    pub time_ns: Nanos,
}

#[derive(Debug, Serialize)]
pub struct NamedGraph<'a> {
    pub nodes: Vec<Node<'a>>,
    pub edges: Vec<Edge<'a>>,
    pub omitted_nodes: usize,
}

#[derive(Debug, Serialize)]
pub struct Node<'a> {
    pub name: &'a str,
    pub at: &'a str,
    pub calls: u64,
    pub work_ns: Nanos,
    pub critical: bool,
}

#[derive(Debug, Serialize)]
pub struct Edge<'a> {
    pub from: usize,
    pub to: usize,
    /// Absent if the one job scheduled the other.
    pub why: Option<Why>,
    pub container: Option<&'a Label>,
}

impl<'a> Report<'a> {
    /// `frame` is the one to give in detail.
    pub fn new(analysis: &'a Analysis, frame: usize) -> Self {
        let trace = &analysis.trace;
        let times_ns: Vec<_> = analysis.frames.iter().map(|frame| frame.time.len()).collect();
        let mut parts = Parts::default();
        analysis.breakdowns.iter().flat_map(|frame| &frame.rows).for_each(|row| parts += row);
        let details = || (jobs::summaries(analysis), FrameDetail::new(analysis, frame));
        let (advice, (jobs, frame)) = side_by_side(|| advise(analysis), details);
        Self {
            version: VERSION,
            program: &trace.program,
            cores: analysis.load.cores,
            dropped: trace.dropped,
            cut_short: trace.is_cut_short,
            omissions: omissions::list(trace),
            cpu_wait_ns: trace.cpu_wait,
            caveat: caveat(analysis),
            frames: Frames {
                count: times_ns.len(),
                spread: Spread::of(times_ns.clone()),
                parts,
                times_ns,
            },
            threads: threads(analysis, analysis.window()),
            hierarchy: hierarchy(analysis),
            jobs,
            frame,
            slow_frames: explanation::slow_frames(analysis),
            pulled: explanation::pulled(analysis),
            advice,
            failures: failures::list(analysis),
            comparison: None,
        }
    }
}

impl<'a> FrameDetail<'a> {
    fn new(analysis: &'a Analysis, index: usize) -> Self {
        let (trace, path) = (&analysis.trace, &analysis.paths[index]);
        let time = analysis.frames[index].time;
        let (work_ns, breakdown) = (analysis.load.work(time), &analysis.breakdowns[index]);
        let steps = path.links.iter().map(|link| {
            let label = link.slice.map(|slice| trace.label(trace.slice(slice).label));
            PathStep {
                kind: label.map(|label| label.kind),
                name: label.map_or("(main thread)", |label| &label.name),
                at: label.map_or("", |label| &label.at),
                start_ns: link.time.start - time.start,
                time_ns: link.time.len(),
            }
        });
        Self {
            index,
            time_ns: time.len(),
            parts: breakdown.parts(),
            breakdown: breakdown.rows.iter().map(|row| Share::new(analysis, index, row)).collect(),
            work_ns,
            span_ns: path.span,
            parallelism: ratio(work_ns, path.span),
            best_speed_up: analysis.least_time(index).and_then(|least| ratio(time.len(), least)),
            critical_path_ns: path.length(),
            critical_path: steps.collect(),
            threads: threads(analysis, time),
            graph: NamedGraph::new(trace, Graph::of_frame(analysis, index)),
        }
    }
}

impl<'a> NamedGraph<'a> {
    fn new(trace: &'a Trace, graph: Graph) -> Self {
        let nodes = graph.nodes.iter().map(|node| {
            let Label { name, at, .. } = trace.label(node.label);
            Node { name, at, calls: node.calls, work_ns: node.work, critical: node.is_critical }
        });
        let edges = graph.arrows.iter().map(|arrow| {
            let container = arrow.container.map(|label| trace.label(label));
            Edge { from: arrow.from, to: arrow.to, why: arrow.why, container }
        });
        Self { nodes: nodes.collect(), edges: edges.collect(), omitted_nodes: graph.omitted }
    }
}

fn threads(analysis: &Analysis, time: Interval) -> Vec<Thread<'_>> {
    let names = analysis.trace.threads.iter();
    names.zip(analysis.load.threads(time)).map(|(name, time)| Thread { name, time }).collect()
}

fn hierarchy(analysis: &Analysis) -> Vec<Row<'_>> {
    let (trace, rows) = (&analysis.trace, &analysis.hierarchy.rows);
    let mut shortest_first: Vec<_> = rows.iter().zip(0..).collect();
    shortest_first.sort_by_key(|(row, _)| (row.total, Reverse(trace.label(row.label))));
    let mut children = HashMap::<Option<RowId>, Vec<RowId>>::new();
    for (row, id) in shortest_first {
        children.entry(row.parent).or_default().push(id);
    }

    let mut below = |parent, depth| {
        children.remove(&parent).into_iter().flatten().map(move |id: RowId| (id, depth))
    };
    let mut pending: Vec<_> = below(None, 0).collect();
    let mut listed = Vec::with_capacity(rows.len());
    while let Some((id, depth)) = pending.pop() {
        let row = &rows[id as usize];
        listed.push(Row {
            id,
            depth,
            label: trace.label(row.label),
            calls: row.calls,
            total_ns: row.total,
            self_ns: row.own,
            share: analysis.share(row.total),
        });
        pending.extend(below(Some(id), depth + 1));
    }
    listed
}
