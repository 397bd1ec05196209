//! The critical path of a frame, and its span.
//!
//! A frame is a graph of pieces of code. Each piece follows the one before it in the same body, a
//! job follows the code that scheduled it and its prerequisites, and the code after a wait follows
//! the job waited for. Time spent queued, waiting or asleep is in no piece. One pass over the frame
//! finds the longest chain that leads to the main thread's end of it, by two measures:
//!
//! - the *critical path* takes each job for as long as it really ran;
//! - the *span* supposes a core for every batch, and so is the least that the frame could take.

use super::frames::Frame;
use super::steps::{self, Step};
use crate::profile::trace::{Interval, JobId, Kind, Nanos, SliceId, ThreadId, Trace};

#[derive(Debug)]
pub struct CriticalPath {
    pub links: Vec<Link>,
    pub span: Nanos,
}

impl CriticalPath {
    pub fn length(&self) -> Nanos {
        self.links.iter().map(|link| link.time.len()).sum()
    }
}

/// A part of the path that is spent in one job or span.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    /// `None` is the main thread outside any span. One stretch stands for all of its job's.
    pub slice: Option<SliceId>,
    pub time: Interval,
}

/// The longest chains that lead to some point.
#[derive(Clone, Copy, Default)]
struct Reach {
    length: Nanos,
    /// The last link of the chain that `length` measures, as a position in the trail.
    last: Option<u32>,
    span: Nanos,
}

impl Reach {
    fn join(&mut self, other: Self) {
        if other.length > self.length {
            (self.length, self.last) = (other.length, other.last);
        }
        self.span = self.span.max(other.span);
    }
}

#[derive(Clone, Copy, Default)]
struct JobReach {
    start: Reach,
    end: Reach,
    has_started: bool,
}

/// Code that runs in sequence: a stretch of a job, or a thread's own.
#[derive(Default)]
struct Strand {
    reach: Reach,
    /// The span that it started from.
    first_span: Nanos,
    /// What it has scheduled, background work aside. A wait that names no job, as at the end of a
    /// scope, is taken to be for these.
    scheduled: Vec<JobId>,
}

#[derive(Default)]
struct ThreadState {
    now: Nanos,
    open: Vec<SliceId>,
    own: Strand,
    nested: Vec<Strand>,
}

impl ThreadState {
    fn strand(&mut self) -> &mut Strand {
        self.nested.last_mut().unwrap_or(&mut self.own)
    }
}

/// Keeps its lists from frame to frame, so that a frame costs only what is in it.
pub struct Pathfinder<'a> {
    trace: &'a Trace,
    jobs: Vec<JobReach>,
    threads: Vec<ThreadState>,
    /// Every link of every chain, each with the one before it.
    trail: Vec<(Link, Option<u32>)>,
    window: Interval,
}

impl<'a> Pathfinder<'a> {
    pub fn new(trace: &'a Trace) -> Self {
        let jobs = vec![JobReach::default(); trace.jobs.len()];
        let threads = trace.threads.iter().map(|_| ThreadState::default()).collect();
        Self { trace, jobs, threads, trail: Vec::new(), window: Interval::default() }
    }

    pub fn find(&mut self, frame: &Frame) -> CriticalPath {
        self.window = frame.time;
        self.threads.fill_with(|| ThreadState { now: frame.time.start, ..ThreadState::default() });
        for timed in steps::in_order(self.trace, frame) {
            match timed.step {
                Step::Enter(slice) => self.enter(slice, timed.time),
                Step::Leave(slice) => self.leave(slice, timed.time),
                Step::Schedule(job) => self.schedule(job, timed.time),
                Step::Pass(job) => {
                    let start = self.start(job);
                    self.jobs[job as usize].end.join(start);
                }
            }
        }
        let end = self.advance(Trace::MAIN, frame.time.end).own.reach;
        let path = CriticalPath { links: self.links_to(end), span: end.span };

        let ran = frame.slices.iter().filter_map(|&id| self.trace.slice(id).job);
        for job in ran.chain(frame.jobs.iter().copied()) {
            self.jobs[job as usize] = JobReach::default();
        }
        self.trail.clear();
        path
    }

    /// Brings `thread` up to `time`, and adds that piece to its strand if it was work.
    fn advance(&mut self, thread: ThreadId, time: Nanos) -> &mut ThreadState {
        let state = &mut self.threads[thread as usize];
        let time = Interval { start: std::mem::replace(&mut state.now, time), end: time };
        let slice = state.open.last().copied();
        let is_work = slice.map_or(thread == Trace::MAIN, |id| self.trace.slice(id).kind.is_work());
        if is_work {
            let strand = state.strand();
            strand.reach.span += time.len();
            extend(&mut self.trail, &mut strand.reach, Link { slice, time });
        }
        state
    }

    fn schedule(&mut self, job: JobId, time: Nanos) {
        let Some(scheduled) = self.trace.job(job).scheduled else { return };
        let is_background = self.trace.job(job).is_background;
        let strand = self.advance(scheduled.thread, time).strand();
        if !is_background {
            strand.scheduled.push(job);
        }
        let reach = strand.reach;
        self.jobs[job as usize].start.join(reach);
        self.jobs[job as usize].end.join(reach);
    }

    fn start(&mut self, job: JobId) -> Reach {
        let JobReach { mut start, has_started, .. } = self.jobs[job as usize];
        if !has_started {
            for edge in self.trace.edges(self.trace.job(job)) {
                start.join(self.jobs[edge.prerequisite as usize].end);
            }
            let state = &mut self.jobs[job as usize];
            (state.start, state.has_started) = (start, true);
        }
        start
    }

    fn enter(&mut self, id: SliceId, time: Nanos) {
        let slice = self.trace.slice(id);
        self.advance(slice.thread, time).open.push(id);
        if let (Kind::Job, Some(job)) = (slice.kind, slice.job) {
            let mut reach = self.start(job);
            // The job was under way on some thread since its first stretch began.
            let first = self.trace.job(job).run.unwrap_or(slice.time).clip(self.window).start;
            let time = Interval { start: first.min(time), end: time };
            extend(&mut self.trail, &mut reach, Link { slice: Some(id), time });
            let strand = Strand { reach, first_span: reach.span, scheduled: Vec::new() };
            self.threads[slice.thread as usize].nested.push(strand);
        }
    }

    fn leave(&mut self, id: SliceId, time: Nanos) {
        let (trace, slice) = (self.trace, self.trace.slice(id));
        self.advance(slice.thread, time).open.pop();
        let Self { jobs, threads, window, .. } = self;
        let state = &mut threads[slice.thread as usize];
        match (slice.kind, slice.job) {
            (Kind::Job, Some(job)) => {
                let Strand { mut reach, first_span, .. } = state.nested.pop().unwrap_or_default();
                let in_frame = slice.time.clip(*window).len() as f64 / slice.time.len() as f64;
                let saved = (slice.parallel as f64 * in_frame) as Nanos;
                reach.span = reach.span.saturating_sub(saved).max(first_span);
                jobs[job as usize].end.join(reach);
                // Outside a wait, a job is on this thread because the code around it called it.
                let around = slice.parent.map(|parent| trace.slice(parent).kind);
                if around.map_or(slice.thread == Trace::MAIN, Kind::is_work) {
                    state.strand().reach.join(jobs[job as usize].end);
                }
            }
            (Kind::Wait, Some(job)) => state.strand().reach.join(jobs[job as usize].end),
            (Kind::Wait, None) => {
                let Strand { reach, scheduled, .. } = state.strand();
                let ended = scheduled.drain(..).filter(|&job| trace.job(job).end() <= Some(time));
                ended.for_each(|job| reach.join(jobs[job as usize].end));
            }
            _ => {}
        }
    }

    /// The chain that ends in `end`, with neighbours in one job or span made one.
    fn links_to(&self, end: Reach) -> Vec<Link> {
        let entry = |at: u32| self.trail[at as usize];
        let backwards = std::iter::successors(end.last.map(entry), |(_, before)| before.map(entry));
        let mut links: Vec<_> = backwards.map(|(link, _)| link).collect();
        links.reverse();
        links.dedup_by(|later, earlier| {
            let continues = later.slice == earlier.slice && later.time.start == earlier.time.end;
            if continues {
                earlier.time.end = later.time.end;
            }
            continues
        });
        links
    }
}

fn extend(trail: &mut Vec<(Link, Option<u32>)>, reach: &mut Reach, link: Link) {
    if !link.time.is_empty() {
        trail.push((link, reach.last));
        reach.last = Some(trail.len() as u32 - 1);
        reach.length += link.time.len();
    }
}
