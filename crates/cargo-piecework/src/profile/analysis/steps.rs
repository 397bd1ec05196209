//! Everything that happened in a frame, as one list in which causes come before their effects.

use super::frames::Frame;
use crate::profile::trace::{JobId, Kind, Nanos, SliceId, ThreadId, Trace};

#[derive(Clone, Copy, Debug)]
pub enum Step {
    Enter(SliceId),
    Leave(SliceId),
    Schedule(JobId),
    /// A job without a body became ready, and so ended.
    Pass(JobId),
}

/// Which of two steps on different threads goes first when the clock cannot tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    EndOfWork,
    Pass,
    EndOfWait,
    Schedule,
    Enter,
}

#[derive(Clone, Copy, Debug)]
pub struct Timed {
    pub time: Nanos,
    pub step: Step,
    rank: Rank,
}

/// Slices that reach beyond the frame are entered at its start and left at its end.
pub fn in_order(trace: &Trace, frame: &Frame) -> Vec<Timed> {
    let mut steps = Vec::with_capacity(2 * frame.slices.len() + frame.jobs.len());
    let thread_of = |id: SliceId| -> ThreadId { trace.slice(id).thread };
    for slices in frame.slices.chunk_by(|&a, &b| thread_of(a) == thread_of(b)) {
        add_thread(trace, frame, slices, &mut steps);
    }
    for &id in &frame.jobs {
        let job = trace.job(id);
        let Some(scheduled) = job.scheduled else { continue };
        let [time, ready] =
            [scheduled.time, scheduled.ready].map(|t| t.clamp(frame.time.start, frame.time.end));
        steps.push(Timed { time, step: Step::Schedule(id), rank: Rank::Schedule });
        if job.run.is_none() {
            steps.push(Timed { time: ready, step: Step::Pass(id), rank: Rank::Pass });
        }
    }
    // Stable, and quick on the sorted runs that it is given.
    steps.sort_by_key(|step| (step.time, step.rank));
    steps
}

fn add_thread(trace: &Trace, frame: &Frame, slices: &[SliceId], steps: &mut Vec<Timed>) {
    // A rank is raised where need be, so that sorting keeps each thread's own order.
    let mut floor = (0, Rank::EndOfWork);
    let mut add = |time, rank, step| {
        floor = floor.max((time, rank));
        steps.push(Timed { time: floor.0, step, rank: floor.1 });
    };
    let mut open: Vec<SliceId> = Vec::new();
    for next in slices.iter().copied().map(Some).chain([None]) {
        let parent = next.and_then(|id| trace.slice(id).parent);
        while let Some(id) = open.pop_if(|id| Some(*id) != parent) {
            let slice = trace.slice(id);
            let rank = if slice.kind == Kind::Wait { Rank::EndOfWait } else { Rank::EndOfWork };
            add(slice.time.clip(frame.time).end, rank, Step::Leave(id));
        }
        if let Some(id) = next {
            add(trace.slice(id).time.clip(frame.time).start, Rank::Enter, Step::Enter(id));
            open.push(id);
        }
    }
}
