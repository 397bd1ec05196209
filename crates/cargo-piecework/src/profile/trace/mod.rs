//! A trace, read from its file and put in order.

mod assemble;
mod file;
mod journal;
mod nesting;
mod stream;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub type Nanos = u64;
/// Positions in the lists of a [`Trace`]. They are narrow because there are millions of them.
pub type LabelId = u32;
pub type SliceId = u32;
pub type JobId = u32;
pub type ThreadId = u32;

#[derive(Debug, Default)]
pub struct Trace {
    pub program: String,
    /// How many CPUs the program was allowed to use.
    pub cpus: u32,
    /// How long the system kept its threads from a CPU, all together. That time looks like work.
    pub cpu_wait: Option<Nanos>,
    pub dropped: Option<Dropped>,
    /// Whether the program was killed, aborted or crashed.
    pub is_cut_short: bool,
    /// The time that spans have lost because they cross too many others.
    pub cut_from_spans: Nanos,
    /// Their names. The first is the main thread: the one that marks the frames.
    pub threads: Vec<String>,
    pub labels: Vec<Label>,
    /// By thread, then by start. A slice comes before those nested in it.
    pub slices: Vec<Slice>,
    /// In the order in which they were scheduled.
    pub jobs: Vec<Job>,
    pub failures: Vec<Failure>,
    /// The times of the frame marks, in order.
    pub marks: Vec<Nanos>,
    /// How many events were of no known kind, and the phase and category of the first.
    pub ignored: Option<(u64, String, String)>,
    /// The lists that the ranges in a [`Job`] point into.
    edges: Vec<Edge>,
    stretches: Vec<SliceId>,
}

impl Trace {
    pub const MAIN: ThreadId = 0;

    pub fn label(&self, id: LabelId) -> &Label {
        &self.labels[id as usize]
    }

    pub fn slice(&self, id: SliceId) -> &Slice {
        &self.slices[id as usize]
    }

    pub fn job(&self, id: JobId) -> &Job {
        &self.jobs[id as usize]
    }

    pub fn job_label(&self, id: JobId) -> Option<&Label> {
        self.job(id).label.map(|label| self.label(label))
    }

    /// Whether it stands for a `Signal`: it is scheduled when that is made, and runs when that fires.
    pub fn is_signal(&self, job: &Job) -> bool {
        job.edges.is_empty() && job.label.is_some_and(|label| self.label(label).name == "signal")
    }

    /// Whether it is no job, but one handle for several.
    pub fn is_handle(&self, job: &Job) -> bool {
        job.run.is_none() && job.label.is_some_and(|it| self.label(it).name == "combined handle")
    }

    /// What `job` had to follow.
    pub fn edges(&self, job: &Job) -> &[Edge] {
        &self.edges[job.edges.start as usize..job.edges.end as usize]
    }

    /// The slices in which `job` ran, by thread and then by start.
    pub fn stretches(&self, job: &Job) -> impl Iterator<Item = &Slice> + Clone {
        let ids = &self.stretches[job.stretches.start as usize..job.stretches.end as usize];
        ids.iter().map(|&id| self.slice(id))
    }

    /// The time that `job` took on all threads together.
    pub fn work(&self, job: &Job) -> Nanos {
        self.stretches(job).map(|stretch| stretch.time.len()).sum()
    }

    /// `slice`, and those that it is nested in.
    pub fn outwards(&self, slice: Option<SliceId>) -> impl Iterator<Item = &Slice> {
        std::iter::successors(slice, |&id| self.slice(id).parent).map(|id| self.slice(id))
    }

    /// The job whose body `slice` is part of.
    pub fn enclosing_job(&self, slice: Option<SliceId>) -> Option<JobId> {
        self.outwards(slice).find(|slice| slice.kind == Kind::Job)?.job
    }

    /// The innermost slice that `thread` was in just before `time`, and since when it was innermost.
    pub fn open_before(&self, thread: ThreadId, time: Nanos) -> (Option<SliceId>, Nanos) {
        let after = self.slices.partition_point(|it| (it.thread, it.time.start) < (thread, time));
        let last = after.checked_sub(1).filter(|&last| self.slices[last].thread == thread);
        let mut innermost = last.map(|id| id as SliceId);
        let mut since = last.map_or(0, |id| self.slices[id].time.start);
        while let Some(ended) = innermost.map(|id| self.slice(id)).filter(|it| it.time.end < time) {
            (innermost, since) = (ended.parent, ended.time.end);
        }
        (innermost, since)
    }
}

/// What the recorder let go to stay within its memory.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Dropped {
    pub events: u64,
    pub time_ns: Nanos,
}

/// From `start` up to `end`, which is never before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Interval {
    pub start: Nanos,
    pub end: Nanos,
}

impl Interval {
    pub fn len(self) -> Nanos {
        self.end - self.start
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// The part inside `window`; if there is none, the nearer end of `window`.
    pub fn clip(self, window: Self) -> Self {
        let [start, end] = [self.start, self.end].map(|time| time.clamp(window.start, window.end));
        Self { start, end }
    }

    /// The same time, as intervals that are in order and apart.
    pub fn merge(mut intervals: Vec<Self>) -> Vec<Self> {
        intervals.sort_by_key(|interval| interval.start);
        intervals.dedup_by(|later, earlier| {
            let overlaps = later.start <= earlier.end;
            if overlaps {
                *earlier = earlier.hull(*later);
            }
            overlaps
        });
        intervals
    }

    /// The least interval that covers both.
    pub fn hull(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Job,
    Span,
    Wait,
    Sleep,
    TempOverflow,
    /// Only of labels.
    Container,
    /// Only of labels.
    Copy,
}

impl Kind {
    /// Whether a thread is at work while this is the innermost thing that it does.
    pub fn is_work(self) -> bool {
        !matches!(self, Self::Wait | Self::Sleep)
    }
}

/// Something in the program's source. Calls of one job from one place share a label.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Label {
    pub kind: Kind,
    pub name: String,
    /// `file:line:column`, or empty.
    pub at: String,
}

/// An unbroken stretch of one thread's time.
#[derive(Clone, Copy, Debug)]
pub struct Slice {
    pub kind: Kind,
    pub label: LabelId,
    pub thread: ThreadId,
    pub time: Interval,
    /// The length, less the slices nested in it. Sleep is left to the wait that it is part of.
    pub own: Nanos,
    pub parent: Option<SliceId>,
    /// Whether it is the rest of a slice that outlasted the one it began in.
    pub is_continued: bool,
    /// The job that runs, or that is waited for.
    pub job: Option<JobId>,
    /// The copy of its loop that a stretch of a `#[job]` had settled on when it ended.
    pub copy: Option<LabelId>,
    /// The batches in a stretch of a parallel job, or the bytes of a Temp overflow. Otherwise 0.
    pub amount: u64,
    /// What a core for each batch would have saved: the time of all batches but the longest.
    pub parallel: Nanos,
}

#[derive(Clone, Debug, Default)]
pub struct Job {
    /// Absent if the file uses this number for no job.
    pub label: Option<LabelId>,
    /// Absent if that was before the trace.
    pub scheduled: Option<Scheduled>,
    /// From the start of its first stretch to the end of its last.
    pub run: Option<Interval>,
    /// The most Temp memory that one call of its body held.
    pub temp_bytes: u64,
    /// Whether it was scheduled with background priority.
    pub is_background: bool,
    edges: Range<u32>,
    stretches: Range<u32>,
}

impl Job {
    /// When it first shows in the trace.
    pub fn first_seen(&self) -> Option<Nanos> {
        self.scheduled.map(|scheduled| scheduled.time).or(self.run.map(|run| run.start))
    }

    /// A job without a body ends as soon as it is ready.
    pub fn end(&self) -> Option<Nanos> {
        self.run.map(|run| run.end).or(self.scheduled.map(|scheduled| scheduled.ready))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Scheduled {
    pub time: Nanos,
    pub ready: Nanos,
    pub thread: ThreadId,
    /// The innermost job or span that was open on that thread.
    pub within: Option<SliceId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub prerequisite: JobId,
    pub why: Why,
    pub container: Option<LabelId>,
}

/// Why one job follows another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Why {
    ReadAfterWrite,
    WriteAfterWrite,
    WriteAfterRead,
    /// Also stands in for a reason that this version does not know.
    #[serde(other)]
    After,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub job: JobId,
    pub time: Nanos,
    /// `panicked`, `cancelled` or `skipped`.
    pub outcome: String,
    pub message: String,
    /// Absent for a job that was skipped because of one that the trace does not show.
    pub cause: Option<Cause>,
}

/// What stopped a job, or the one that made it skip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Cancellation,
    /// Also stands in for a cause that this version does not know.
    #[serde(other)]
    Panic,
}
