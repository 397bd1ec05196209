//! Pieces together what the threads recorded: which events a capture keeps, and each job's story.

use std::ops::Range;
use std::sync::Arc;

use crate::clock::{Rate, Ticks};
use crate::edges::{self, Edge};
use crate::event::{Event, Kind};
use crate::index::{Index, sorted_by};
use crate::recording::{Snapshot, Thread};

/// An event with what its chunk knew about it.
pub(crate) struct Entry {
    pub(crate) event: Event,
    pub(crate) text: Box<str>,
    pub(crate) thread: u32,
    /// What more cores could have saved a stretch.
    pub(crate) parallel: Ticks,
}

/// A job, as positions in [`History::entries`].
#[derive(Default)]
pub(crate) struct Job {
    /// Absent if that was before the capture.
    pub(crate) scheduled: Option<usize>,
    /// The stretch that started first, and the one that ended last.
    pub(crate) stretches: Option<(usize, usize)>,
    /// A range of [`History::edges`].
    pub(crate) edges: Range<usize>,
    /// When it was scheduled and all its prerequisites had ended. Working this out here saves the
    /// scheduler a reading of the clock.
    pub(crate) ready: Option<Ticks>,
    pub(crate) is_background: bool,
}

pub(crate) struct Dropped {
    pub(crate) events: usize,
    pub(crate) nanos: u64,
}

pub(crate) struct History {
    /// Those that have entries, by number.
    pub(crate) threads: Vec<Arc<Thread>>,
    /// Everything that has a time. Each thread's entries are in a row, in the order in which they ended.
    pub(crate) entries: Vec<Entry>,
    /// In the order in which they were scheduled.
    pub(crate) jobs: Vec<Job>,
    pub(crate) edges: Vec<Edge>,
    pub(crate) dropped: Option<Dropped>,
    job_by_id: Index,
    origin: Ticks,
    rate: Rate,
}

impl History {
    pub(crate) fn new(snapshot: Snapshot, window: Range<Ticks>, rate: Rate) -> Self {
        let (mut threads, mut entries, mut order) =
            (Vec::<Arc<Thread>>::new(), Vec::new(), Vec::new());
        let mut parallel = 0;
        // The parts of one thread come in a row, so its events do too.
        for position in sorted_by(snapshot.parts.iter().map(|part| part.thread.number.into())) {
            let part = &snapshot.parts[position];
            let thread = part.thread.number;
            for (event, text) in part.chunk.events() {
                if event.kind.is_about_order() {
                    order.push(event);
                } else if event.kind == Kind::Parallel {
                    parallel = event.start;
                } else {
                    let parallel = std::mem::take(&mut parallel);
                    if (window.start..=window.end).contains(&event.end) {
                        if threads.last().is_none_or(|last| last.number != thread) {
                            threads.push(Arc::clone(&part.thread));
                        }
                        entries.push(Entry { event, text: text.into(), thread, parallel });
                    }
                }
            }
        }

        let (mut origin, mut dropped) = (window.start, None);
        if snapshot.loss.until > window.start {
            origin = first_whole_frame(&entries, snapshot.loss.until);
            let before = entries.len();
            entries.retain(|entry| entry.event.end >= origin);
            let events = snapshot.loss.events + before - entries.len();
            dropped = Some(Dropped { events, nanos: rate.nanos(origin - window.start) });
        }

        untangle_spans(&mut entries);
        let (jobs, job_by_id) = Default::default();
        let mut history =
            Self { threads, entries, jobs, edges: Vec::new(), dropped, job_by_id, origin, rate };
        history.gather_jobs();
        history.link(order);
        history
    }

    /// Nanoseconds since the start of what was kept.
    pub(crate) fn nanos(&self, time: Ticks) -> u64 {
        self.rate.nanos(time.saturating_sub(self.origin))
    }

    pub(crate) fn length(&self, ticks: Ticks) -> u64 {
        self.rate.nanos(ticks)
    }

    /// The position in `jobs` of the job that has this id in events.
    pub(crate) fn job(&self, id: u64) -> Option<usize> {
        self.job_by_id.get(id)
    }

    fn gather_jobs(&mut self) {
        let of_kind = |kind| {
            let entries = self.entries.iter().enumerate();
            entries.filter(move |(_, entry)| entry.event.kind == kind)
        };
        let scheduled = Vec::from_iter(of_kind(Kind::Scheduled));
        let in_order = sorted_by(scheduled.iter().map(|(_, entry)| entry.event.start));
        let mentions = in_order.into_iter().map(|position| scheduled[position]);

        for (position, Entry { event, .. }) in mentions.chain(of_kind(Kind::Ran)) {
            let index = self.job_by_id.get_or_add(event.job);
            self.jobs.resize_with(self.job_by_id.len(), Job::default);
            let job = &mut self.jobs[index];
            if event.kind == Kind::Scheduled {
                job.scheduled = Some(position);
                continue;
            }
            let (first, last) = job.stretches.get_or_insert((position, position));
            if event.start < self.entries[*first].event.start {
                *first = position;
            }
            if event.end > self.entries[*last].event.end {
                *last = position;
            }
        }
    }

    /// Finds the edges whose two jobs are both known, and works out when each job became ready.
    fn link(&mut self, order: Vec<Event>) {
        let with_job = |event: Event| Some((self.job(event.job)?, event));
        let mut order = Vec::from_iter(order.into_iter().filter_map(with_job));
        order.retain(|&(job, event)| {
            self.jobs[job].is_background |= event.kind == Kind::Background;
            event.kind != Kind::Background
        });
        // Of the jobs from before the capture, only the ids tell which came first.
        let ranks = order.iter().map(|&(job, event)| match self.jobs[job].scheduled {
            None => event.job,
            Some(_) => 1 << 63 | job as u64,
        });
        let edges =
            edges::infer(sorted_by(ranks).into_iter().map(|at| order[at]), |id| self.job(id));
        let by_job = sorted_by(edges.iter().map(|edge| edge.job as u64));
        self.edges = by_job.into_iter().map(|position| edges[position]).collect();

        let mut next = 0;
        for index in 0..self.jobs.len() {
            let count = self.edges[next..].iter().take_while(|edge| edge.job == index).count();
            let edges = next..next + count;
            next = edges.end;
            let ends = self.edges[edges.clone()].iter().map(|edge| self.end_of(edge.prerequisite));
            let scheduled = self.jobs[index].scheduled.map(|at| self.entries[at].event.start);
            let ready = scheduled.map(|scheduled| ends.flatten().fold(scheduled, Ticks::max));
            self.jobs[index].edges = edges;
            self.jobs[index].ready = ready;
        }
    }

    /// A job without a body, such as a combined handle, ends as soon as it is ready.
    fn end_of(&self, job: usize) -> Option<Ticks> {
        let job = &self.jobs[job];
        job.stretches.map(|(_, last)| self.entries[last].event.end).or(job.ready)
    }
}

/// Where a trace that is whole from `from` on should start: at a mark, if a whole frame follows.
fn first_whole_frame(entries: &[Entry], from: Ticks) -> Ticks {
    let marks = entries.iter().filter(|entry| entry.event.kind == Kind::Frame);
    let marks = marks.map(|entry| entry.event.end).filter(|&time| time >= from);
    marks.clone().min().filter(|_| marks.count() > 1).unwrap_or(from)
}

/// Viewers need each thread's slices to nest, but `current = span("next")` opens one span before it
/// drops the other. So a span ends, at the latest, where something that outlives it begins.
fn untangle_spans(entries: &mut [Entry]) {
    let mut earlier = Vec::<usize>::new();
    for position in 0..entries.len() {
        let start = entries[position].event.start;
        if earlier.last().is_some_and(|&last| entries[last].thread != entries[position].thread) {
            earlier.clear();
        }
        while earlier.pop_if(|at| entries[*at].event.start >= start).is_some() {}
        if let Some(Entry { event, .. }) = earlier.last().map(|&at| &mut entries[at])
            && event.kind == Kind::Span
        {
            event.end = event.end.min(start);
        }
        earlier.push(position);
    }
}
