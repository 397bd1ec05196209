//! The report as one HTML page, with the timeline.

mod table;

use std::io::Write;

use anyhow::Result;
use serde::Serialize;

use super::analysis::Analysis;
use super::analysis::graph::Graph;
use super::concurrency::side_by_side;
use super::failures::{self, Alike};
use super::report::Report;
use super::trace::{Cause, Kind, Label, Nanos, Trace, Why};
use crate::html::Page;
use table::Table;

/// What a browser opens in a few seconds. Of a longer trace the timeline has the end.
const SLICE_LIMIT: usize = 2_500_000;

/// Stands for `None` in a table.
const NONE: i64 = -1;

#[derive(Serialize)]
struct Data<'a> {
    report: &'a Report<'a>,
    labels: &'a [Label],
    failures: Vec<Alike<'a>>,
    cancellations: Vec<Alike<'a>>,
    /// The timeline and the frames' details begin here.
    cutoff: Nanos,
    tables: Tables,
}

/// A column named `..End` is where a row's part of another table ends.
#[derive(Serialize)]
struct Tables {
    #[serde(flatten)]
    timeline: TimelineTables,
    #[serde(flatten)]
    frames: FrameTables,
}

#[derive(Serialize)]
struct TimelineTables {
    slices: Table<11>,
    jobs: Table<9>,
    edges: Table<3>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FrameTables {
    frames: Table<10>,
    thread_times: Table<3>,
    shares: Table<6>,
    links: Table<5>,
    nodes: Table<5>,
    arrows: Table<4>,
}

pub fn write(analysis: &Analysis, report: &Report<'_>, out: impl Write) -> Result<()> {
    let trace = &analysis.trace;
    let cutoff = cutoff(trace);
    let (timeline, frames) = side_by_side(
        || TimelineTables::new(analysis, report, cutoff),
        || FrameTables::new(analysis, cutoff),
    );
    let tables = Tables { timeline, frames };

    let page = Page {
        title: &format!("{} - Piecework profile", trace.program),
        style: include_str!("page.css"),
        body: include_str!("page.html"),
        scripts: &[
            include_str!("data.js"),
            include_str!("widgets.js"),
            include_str!("sortable.js"),
            include_str!("lanes.js"),
            include_str!("timeline.js"),
            include_str!("chart.js"),
            include_str!("graph.js"),
            include_str!("panels.js"),
            include_str!("selection.js"),
            include_str!("search.js"),
            include_str!("address.js"),
            include_str!("main.js"),
        ],
    };
    let [failures, cancellations] =
        [Cause::Panic, Cause::Cancellation].map(|cause| failures::alike(&report.failures, cause));
    page.write(
        &Data { report, labels: &trace.labels, failures, cancellations, cutoff, tables },
        out,
    )
}

fn cutoff(trace: &Trace) -> Nanos {
    let excess = trace.slices.len().saturating_sub(SLICE_LIMIT);
    if excess == 0 {
        return 0;
    }
    let mut ends: Vec<_> = trace.slices.iter().map(|slice| slice.time.end).collect();
    *ends.select_nth_unstable(excess).1
}

fn optional(id: Option<u32>) -> i64 {
    id.map_or(NONE, i64::from)
}

/// A position in `REASONS` of `data.js`.
fn reason(why: Option<Why>) -> i64 {
    match why {
        Some(Why::ReadAfterWrite) => 0,
        Some(Why::WriteAfterWrite) => 1,
        Some(Why::WriteAfterRead) => 2,
        Some(Why::After) => 3,
        None => 4,
    }
}

impl TimelineTables {
    fn new(analysis: &Analysis, report: &Report<'_>, cutoff: Nanos) -> Self {
        let mut tables = Self {
            slices: Table::new([
                "thread",
                "depth",
                "start",
                "length",
                "nested",
                "label",
                "row",
                "job",
                "amount",
                "copy",
                "continued",
            ]),
            jobs: Table::new([
                "id",
                "label",
                "scheduled",
                "delay",
                "thread",
                "temp",
                "background",
                "parent",
                "edgesEnd",
            ]),
            edges: Table::new(["job", "why", "container"]),
        };
        tables.add_slices(analysis, report, cutoff);
        tables.add_jobs(&analysis.trace, cutoff);
        tables
    }

    fn add_slices(&mut self, analysis: &Analysis, report: &Report<'_>, cutoff: Nanos) {
        let Analysis { trace, hierarchy, .. } = analysis;
        let mut positions = vec![NONE; hierarchy.rows.len()];
        report.hierarchy.iter().zip(0..).for_each(|(row, at)| positions[row.id as usize] = at);

        let mut depths: Vec<u32> = Vec::with_capacity(trace.slices.len());
        for (slice, row) in trace.slices.iter().zip(&hierarchy.row_of) {
            let depth = slice.parent.map_or(0, |parent| depths[parent as usize] + 1);
            depths.push(depth);
            if slice.time.end >= cutoff {
                self.slices.push([
                    slice.thread.into(),
                    depth.into(),
                    slice.time.start as i64,
                    slice.time.len() as i64,
                    (slice.time.len() - slice.own) as i64,
                    slice.label.into(),
                    row.map_or(NONE, |row| positions[row as usize]),
                    optional(slice.job),
                    slice.amount as i64,
                    optional(slice.copy),
                    slice.is_continued.into(),
                ]);
            }
        }
    }

    fn add_jobs(&mut self, trace: &Trace, cutoff: Nanos) {
        for (job, id) in trace.jobs.iter().zip(0..).filter(|(job, _)| job.end() >= Some(cutoff)) {
            for edge in trace.edges(job) {
                let (job, container) = (edge.prerequisite.into(), optional(edge.container));
                self.edges.push([job, reason(Some(edge.why)), container]);
            }
            let [time, delay, thread] = job.scheduled.map_or([NONE; 3], |scheduled| {
                let delay = scheduled.ready - scheduled.time;
                [scheduled.time as i64, delay as i64, scheduled.thread.into()]
            });
            let (label, temp) = (optional(job.label), job.temp_bytes as i64);
            self.jobs.push([
                id,
                label,
                time,
                delay,
                thread,
                temp,
                job.is_background.into(),
                optional(trace.enclosing_job(job.scheduled.and_then(|scheduled| scheduled.within))),
                self.edges.rows(),
            ]);
        }
    }
}

impl FrameTables {
    fn new(analysis: &Analysis, cutoff: Nanos) -> Self {
        let mut tables = Self {
            frames: Table::new([
                "start",
                "work",
                "span",
                "least",
                "omitted",
                "timesEnd",
                "sharesEnd",
                "linksEnd",
                "nodesEnd",
                "arrowsEnd",
            ]),
            thread_times: Table::new(["busy", "waiting", "idle"]),
            shares: Table::new(["part", "label", "job", "start", "time", "behind"]),
            links: Table::new(["thread", "label", "job", "start", "length"]),
            nodes: Table::new(["label", "job", "calls", "work", "critical"]),
            arrows: Table::new(["from", "to", "why", "container"]),
        };
        (0..analysis.frames.len()).for_each(|frame| tables.add_frame(analysis, frame, cutoff));
        tables
    }

    fn add_frame(&mut self, analysis: &Analysis, index: usize, cutoff: Nanos) {
        let (time, path) = (analysis.frames[index].time, &analysis.paths[index]);
        let omitted =
            if time.end >= cutoff { self.add_details(analysis, index, cutoff) } else { 0 };
        self.frames.push([
            time.start as i64,
            analysis.load.work(time) as i64,
            path.span as i64,
            analysis.least_time(index).map_or(NONE, |least| least as i64),
            omitted as i64,
            self.thread_times.rows(),
            self.shares.rows(),
            self.links.rows(),
            self.nodes.rows(),
            self.arrows.rows(),
        ]);
    }

    /// Returns how many nodes the frame's graph leaves out.
    fn add_details(&mut self, analysis: &Analysis, index: usize, cutoff: Nanos) -> usize {
        let trace = &analysis.trace;
        for time in analysis.load.threads(analysis.frames[index].time) {
            self.thread_times
                .push([time.busy_ns, time.waiting_ns, time.idle_ns].map(|ns| ns as i64));
        }
        for row in &analysis.breakdowns[index].rows {
            self.shares.push([
                row.longest.part as i64,
                optional(row.longest.label),
                optional(row.longest.job),
                (row.start - analysis.frames[index].time.start) as i64,
                row.time as i64,
                optional(row.behind.and_then(|job| trace.job(job).label)),
            ]);
        }
        for link in analysis.paths[index].links.iter().filter(|link| link.time.end >= cutoff) {
            let slice = link.slice.map(|slice| trace.slice(slice));
            self.links.push([
                slice.map_or(Trace::MAIN, |slice| slice.thread).into(),
                optional(slice.map(|slice| slice.label)),
                optional(slice.filter(|slice| slice.kind == Kind::Job).and_then(|slice| slice.job)),
                link.time.start as i64,
                link.time.len() as i64,
            ]);
        }
        let graph = Graph::of_frame(analysis, index);
        for node in graph.nodes {
            let (label, job) = (node.label.into(), node.first_job.into());
            self.nodes.push([
                label,
                job,
                node.calls as i64,
                node.work as i64,
                node.is_critical.into(),
            ]);
        }
        for arrow in graph.arrows {
            let (why, container) = (reason(arrow.why), optional(arrow.container));
            self.arrows.push([arrow.from as i64, arrow.to as i64, why, container]);
        }
        graph.omitted
    }
}
