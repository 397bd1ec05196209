//! Pieces together what the threads recorded: which events a capture keeps, and each job's story.

use std::ops::Range;

use crate::clock::{Rate, Ticks};
use crate::edges::{self, Edge};
use crate::event::{Entry, Event, Kind};
use crate::index::{Index, sorted_by};
use crate::site::SiteId;
use crate::spans;
use crate::store::Snapshot;

/// A site, as the source code has it.
#[derive(Default)]
pub(crate) struct Source {
    pub(crate) name: String,
    pub(crate) place: String,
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
    pub(crate) events: u64,
    pub(crate) nanos: u64,
}

#[derive(Default)]
pub(crate) struct History {
    pub(crate) program: String,
    /// By their ids.
    pub(crate) sites: Vec<Source>,
    /// Those that have entries, by number. A name may be empty.
    pub(crate) threads: Vec<(u32, String)>,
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
        let mut history = Self { origin: window.start, rate, ..Self::default() };
        let order = history.read(&snapshot, &window);
        let loss = snapshot.loss;
        if loss.until > window.start {
            let (origin, before) =
                (first_whole_frame(&history.entries, loss.until), history.entries.len());
            history.entries.retain(|entry| entry.event.end >= origin);
            let events = loss.events.saturating_add((before - history.entries.len()) as u64);
            history.dropped = Some(Dropped { events, nanos: history.nanos(origin) });
            history.origin = origin;
        }
        spans::untangle(&mut history.entries);
        history.gather_jobs();
        history.link(order);
        history
    }

    /// Takes the names, and the entries that end in `window`. Returns the events about order.
    fn read(&mut self, snapshot: &Snapshot, window: &Range<Ticks>) -> Vec<Event> {
        let (mut order, mut parallel, mut thread_name) = (Vec::new(), 0, String::new());
        self.site(SiteId::UNKNOWN).name.push_str("(unknown)");
        // The chunks of one thread come in a row, so its events do too.
        for position in sorted_by(&mut snapshot.chunks.iter().map(|chunk| chunk.thread().into())) {
            let thread = snapshot.chunks[position].thread();
            for (event, text) in snapshot.chunks[position].events() {
                // Even a site whose names a journal has lost gets its place in the list.
                let site = self.site(event.site);
                match event.kind {
                    Kind::SiteName => site.name += &text,
                    Kind::SitePlace => site.place += &text,
                    Kind::ProgramName => self.program += &text,
                    Kind::ThreadName => thread_name = text,
                    Kind::After | Kind::Reads | Kind::Writes | Kind::Background => {
                        order.push(event)
                    }
                    Kind::Parallel => parallel = event.start,
                    _ if !(window.start..=window.end).contains(&event.end) => parallel = 0,
                    _ => {
                        if self.threads.last().is_none_or(|last| last.0 != thread) {
                            self.threads.push((thread, thread_name.clone()));
                        }
                        let (text, parallel) = (text.into(), std::mem::take(&mut parallel));
                        self.entries.push(Entry { event, text, thread, parallel, crosses: false });
                    }
                }
            }
        }
        order
    }

    fn site(&mut self, id: SiteId) -> &mut Source {
        while self.sites.len() <= id.0 as usize {
            self.sites.push(Source::default());
        }
        &mut self.sites[id.0 as usize]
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
        let in_order = sorted_by(&mut scheduled.iter().map(|(_, entry)| entry.event.start));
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
        let mut known = Vec::new();
        for event in order {
            match self.job(event.job) {
                Some(job) if event.kind == Kind::Background => self.jobs[job].is_background = true,
                Some(job) => known.push((job, event)),
                None => {}
            }
        }
        // Of the jobs from before the capture, only the ids tell which came first.
        let mut ranks = known.iter().map(|&(job, event)| match self.jobs[job].scheduled {
            None => event.job,
            Some(_) => 1 << 63 | job as u64,
        });
        let edges =
            edges::infer(sorted_by(&mut ranks).into_iter().map(|at| known[at]), |id| self.job(id));
        let by_job = sorted_by(&mut edges.iter().map(|edge| edge.job as u64));
        self.edges = by_job.iter().map(|&position| edges[position]).collect();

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
