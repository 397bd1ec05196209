//! Work that was not meant for a frame, but that the frame had to wait for.

use std::cmp::Reverse;

use super::frames::Frame;
use super::gaps::Step;
use crate::profile::trace::{Edge, JobId, Kind, LabelId, Nanos, Trace, Why};

/// A job that takes under this part of a frame is not worth naming.
const LEAST_DIVISOR: Nanos = 20;
/// An ordinary reader is named only from this part of a slow frame on: most frames have some.
const LEAST_READER_DIVISOR: Nanos = 2;

#[derive(Clone, Copy, Debug)]
pub struct Pull {
    pub job: JobId,
    /// How much of the frame went on it, running or queued.
    pub time: Nanos,
    /// The frame's own job that came after it, and why, if it follows this job directly.
    pub by: Option<(JobId, Option<Edge>)>,
    /// The call in which the main thread waited meanwhile.
    pub wait: Option<LabelId>,
}

/// Finds background jobs; and in a slow frame, jobs from an earlier one, and readers whose result the
/// next job does not need. `steps` are the frame's, the last first. The longest pull comes first.
pub fn find(trace: &Trace, frame: &Frame, steps: &[Step]) -> Vec<Pull> {
    let mut pulls = Vec::new();
    let mut follower: Option<JobId> = None;
    for steps in steps.chunk_by(|a, b| a.job == b.job) {
        let Some(id) = steps[0].job else {
            follower = None;
            continue;
        };
        let job = trace.job(id);
        let time: Nanos = steps.iter().map(|step| step.time.len()).sum();
        let is_from_before = job.scheduled.is_none_or(|it| it.time < frame.time.start);
        let is_foreign =
            !trace.is_signal(job) && (job.is_background || frame.is_slow && is_from_before);
        let may_be_a_reader = frame.is_slow && time > frame.time.len() / LEAST_READER_DIVISOR;
        let edge = follower.filter(|_| is_foreign || may_be_a_reader);
        let edge = edge.and_then(|follower| strongest_edge(trace, follower, id));
        if is_foreign || edge.is_some_and(|edge| edge.why == Why::WriteAfterRead) {
            let by = follower.map(|follower| (follower, edge));
            pulls.push(Pull { job: id, time, by, wait: wait_of_main(trace, steps[0].time.end) });
        }
        if !is_foreign {
            follower = Some(id);
        }
    }

    // The calls of one job are one pull, which the longest stands for.
    let label = |pull: &Pull| trace.job(pull.job).label;
    pulls.sort_by_key(|pull| (label(pull), Reverse(pull.time)));
    pulls.dedup_by(|shorter, longest| {
        let is_same = label(shorter) == label(longest);
        if is_same {
            longest.time += shorter.time;
            longest.by = longest.by.filter(|by| by.1.is_some()).or(shorter.by).or(longest.by);
        }
        is_same
    });
    pulls.retain(|pull| pull.time > frame.time.len() / LEAST_DIVISOR);
    pulls.sort_by_key(|pull| Reverse(pull.time));
    pulls
}

/// Of the reasons why `job` follows `earlier`, one that needs its result, if there is one.
fn strongest_edge(trace: &Trace, job: JobId, earlier: JobId) -> Option<Edge> {
    let edges = trace.edges(trace.job(job)).iter().filter(|edge| edge.prerequisite == earlier);
    edges.min_by_key(|edge| edge.why == Why::WriteAfterRead).copied()
}

fn wait_of_main(trace: &Trace, time: Nanos) -> Option<LabelId> {
    let around = trace.outwards(trace.open_before(Trace::MAIN, time).0);
    around.filter(|slice| slice.kind == Kind::Wait).last().map(|wait| wait.label)
}
