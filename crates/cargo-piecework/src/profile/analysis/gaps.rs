//! Fills the gaps in a frame's critical path, so that its steps add up to the frame.
//!
//! A gap is explained from its end backwards, by asking what came last before each point: a job
//! starts after its time in the queue, joins the queue when its last prerequisite ends or it is
//! scheduled, and a wait ends after the job that it is for.

use std::cell::OnceCell;

use serde::Serialize;

use super::frames::Frame;
use super::path::CriticalPath;
use crate::profile::trace::{Interval, JobId, Kind, LabelId, Nanos, SliceId, ThreadId, Trace};

/// Only a trace whose jobs follow each other in a circle goes this long without getting any earlier.
const MOST_IDLE_MOVES: u32 = 1000;
/// How many of the jobs that ended last in a wait may be the one that it was for.
const CANDIDATES: usize = 64;

/// What held a frame up at some moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    /// A job ran.
    Job,
    /// A job was ready, and no thread had taken it.
    Queued,
    /// A thread was waking up, or waited for something that is no job.
    Waiting,
    /// The main thread ran code of its own.
    Main,
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub part: Part,
    /// Of the job, span or wait. The main thread's code outside spans has none, and nor has a wait
    /// for what the trace does not show.
    pub label: Option<LabelId>,
    /// The job that it is part of.
    pub job: Option<JobId>,
    pub time: Interval,
}

/// What is to be explained next.
#[derive(Clone, Copy)]
enum Point {
    On(ThreadId),
    StartOf(JobId),
}

/// Returns steps that cover the frame exactly, the last first.
pub fn steps_backwards(trace: &Trace, frame: &Frame, path: &CriticalPath) -> Vec<Step> {
    let Interval { start, end } = frame.time;
    let steps = Vec::with_capacity(2 * path.links.len() + 1);
    let mut walk = Walk { trace, frame, now: end, floor: start, steps, ends: OnceCell::new() };
    let mut point = Point::On(Trace::MAIN);
    for link in path.links.iter().rev() {
        walk.explain(point, link.time.end);
        walk.floor = start;
        let thread = link.slice.map_or(Trace::MAIN, |id| trace.slice(id).thread);
        let job = walk.work(thread, link.slice, link.time.start);
        let has_begun = |job: JobId| trace.job(job).run.is_some_and(|run| run.start < walk.now);
        point = job.filter(|&job| !has_begun(job)).map_or(Point::On(thread), Point::StartOf);
    }
    walk.explain(point, start);
    walk.steps
}

struct Walk<'a> {
    trace: &'a Trace,
    frame: &'a Frame,
    /// All after this is explained.
    now: Nanos,
    /// No step reaches back beyond this.
    floor: Nanos,
    steps: Vec<Step>,
    /// The frame's jobs by their ends.
    ends: OnceCell<Vec<(Nanos, JobId)>>,
}

impl Walk<'_> {
    fn explain(&mut self, mut point: Point, since: Nanos) {
        self.floor = since.min(self.now);
        let mut idle_moves = 0;
        while self.now > self.floor && idle_moves < MOST_IDLE_MOVES {
            let before = self.now;
            point = match point {
                Point::On(thread) => self.on_thread(thread),
                Point::StartOf(job) => self.before_start(job),
            };
            idle_moves = if self.now == before { idle_moves + 1 } else { 0 };
        }
        self.add(Part::Waiting, None, None, self.floor);
    }

    fn add(&mut self, part: Part, label: Option<LabelId>, job: Option<JobId>, since: Nanos) {
        let time = Interval { start: since.clamp(self.floor, self.now), end: self.now };
        if !time.is_empty() {
            self.steps.push(Step { part, label, job, time });
            self.now = time.start;
        }
    }

    /// Adds code that ran on `thread`, and returns the job that it is part of.
    fn work(&mut self, thread: ThreadId, slice: Option<SliceId>, since: Nanos) -> Option<JobId> {
        let job = self.trace.enclosing_job(slice);
        let outside_jobs = if thread == Trace::MAIN { Part::Main } else { Part::Waiting };
        let label = slice.map(|id| self.trace.slice(id).label);
        self.add(job.map_or(outside_jobs, |_| Part::Job), label, job, since);
        job
    }

    fn before_start(&mut self, id: JobId) -> Point {
        let (trace, job) = (self.trace, self.trace.job(id));
        let part = if trace.is_signal(job) { Part::Waiting } else { Part::Queued };
        let Some(scheduled) = job.scheduled else {
            self.add(part, job.label, Some(id), self.floor);
            return Point::On(Trace::MAIN);
        };
        self.add(part, job.label, Some(id), scheduled.ready);
        let prerequisites = trace.edges(job).iter().map(|edge| edge.prerequisite);
        let last = prerequisites.max_by_key(|&earlier| trace.job(earlier).end());
        let last = last.filter(|&last| trace.job(last).end() > Some(scheduled.time));
        last.map_or(Point::On(scheduled.thread), |last| self.end_of(last))
    }

    fn end_of(&self, job: JobId) -> Point {
        let last = self.trace.stretches(self.trace.job(job)).max_by_key(|slice| slice.time.end);
        let last = last.filter(|slice| slice.time.start < self.now.min(slice.time.end));
        last.map_or(Point::StartOf(job), |slice| Point::On(slice.thread))
    }

    fn on_thread(&mut self, thread: ThreadId) -> Point {
        let trace = self.trace;
        let (mut innermost, since) = trace.open_before(thread, self.now);
        if let Some(sleep) = innermost.map(|id| trace.slice(id)).filter(|it| it.kind == Kind::Sleep)
        {
            innermost = sleep.parent.or(innermost);
        }
        match innermost.map(|id| trace.slice(id)) {
            Some(wait) if !wait.kind.is_work() => {
                let around = trace.enclosing_job(innermost);
                if let Some(job) = around.filter(|_| wait.job == around) {
                    // A parallel job's first thread waits for its others.
                    self.add(Part::Job, trace.job(job).label, around, since);
                    return Point::On(thread);
                }
                let during = wait.time.start + 1..=self.now;
                let awaited = wait.job.or_else(|| self.last_to_end(wait.time.start));
                let awaited = awaited.and_then(|job| Some((job, trace.job(job).end()?)));
                let awaited = awaited.filter(|(_, end)| during.contains(end));
                self.add(Part::Waiting, Some(wait.label), around, awaited.map_or(since, |it| it.1));
                awaited.map_or(Point::On(thread), |(job, _)| self.end_of(job))
            }
            slice => match (self.work(thread, innermost, since), slice) {
                (Some(id), Some(slice)) if slice.kind == Kind::Job && since == slice.time.start => {
                    let job = trace.job(id);
                    self.add(Part::Job, job.label, Some(id), job.run.unwrap_or(slice.time).start);
                    Point::StartOf(id)
                }
                _ => Point::On(thread),
            },
        }
    }

    /// The job that a wait for several was for. Background work ends at any time, so it is taken only
    /// if no other job explains even half of the wait.
    fn last_to_end(&self, since: Nanos) -> Option<JobId> {
        let trace = self.trace;
        let ends = self.ends.get_or_init(|| {
            let slices = self.frame.slices.iter().map(|&id| trace.slice(id));
            let jobs = slices.filter(|slice| slice.kind == Kind::Job).filter_map(|slice| slice.job);
            let mut ends: Vec<_> = jobs.filter_map(|id| Some((trace.job(id).end()?, id))).collect();
            ends.sort();
            ends
        });
        let ended = &ends[..ends.partition_point(|&(end, _)| end <= self.now)];
        let late = ended.iter().rev().take(CANDIDATES);
        let mut late = late.take_while(|(end, _)| *end > since.midpoint(self.now));
        let foreground = late.find(|(_, job)| !trace.job(*job).is_background);
        foreground.or(ended.last()).map(|&(_, job)| job)
    }
}
