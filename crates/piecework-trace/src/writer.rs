//! Each thread's own end of the recording.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;

use piecework_core::tuning::REMEMBERED_WAITS;
use piecework_core::{Label, Name, TraceId};

use crate::chunk::Chunk;
use crate::event::{self, Event, Kind};
use crate::recording::{self, Generation};
use crate::site::{Site, SiteId, Sites};

/// The id of a job or container is a thread's number above this many bits of that thread's count.
const COUNT_BITS: u32 = 40;

thread_local! {
    static WRITER: RefCell<Writer> = RefCell::new(Writer::new());
}

/// Runs `action` if a recording is on, and this thread is not past recording because it is ending.
pub(crate) fn with_writer(action: &mut dyn FnMut(&mut Writer)) {
    let Some(generation) = recording::current() else { return };
    let _ = WRITER.try_with(|writer| {
        if let Ok(mut writer) = writer.try_borrow_mut() {
            if writer.generation != generation {
                writer.join(generation);
            }
            action(&mut writer);
        }
    });
}

pub(crate) struct Writer {
    /// Counts from 1, in the order in which threads first recorded something.
    thread: u32,
    name: String,
    generation: Generation,
    chunk: Option<Arc<Chunk>>,
    sites: Sites,
    last_id: u64,
    waited_for: [u64; REMEMBERED_WAITS],
    next_wait: usize,
}

impl Writer {
    fn new() -> Self {
        static THREADS: AtomicU32 = AtomicU32::new(1);
        let number = THREADS.fetch_add(1, Ordering::Relaxed);
        Self {
            thread: number,
            name: event::cut(thread::current().name().unwrap_or_default()).to_owned(),
            generation: Generation::default(),
            chunk: None,
            sites: Sites::default(),
            last_id: u64::from(number) << COUNT_BITS,
            waited_for: [0; REMEMBERED_WAITS],
            next_wait: 0,
        }
    }

    /// Lets go of what belongs to an earlier recording.
    #[cold]
    fn join(&mut self, generation: Generation) {
        (self.generation, self.chunk, self.sites) = (generation, None, Sites::default());
    }

    #[inline]
    pub(crate) fn new_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    /// Gives the job an id, unless it has one.
    #[inline]
    pub(crate) fn id_of(&mut self, job: &mut TraceId) -> u64 {
        if job.0 == 0 {
            job.0 = self.new_id();
        }
        job.0
    }

    /// Whether this was asked of `job` lately.
    pub(crate) fn has_waited_for(&mut self, job: u64) -> bool {
        let is_known = job == 0 || self.waited_for.contains(&job);
        if !is_known {
            self.waited_for[self.next_wait] = job;
            self.next_wait = (self.next_wait + 1) % REMEMBERED_WAITS;
        }
        is_known
    }

    #[inline(never)]
    pub(crate) fn write(&mut self, event: Event, text: &str) {
        let text = event::cut(text);
        if !self.chunk.as_ref().is_some_and(|chunk| chunk.append(event, text)) {
            self.write_to_next_chunk(event, text);
        }
    }

    #[inline(never)]
    pub(crate) fn write_at(&mut self, event: Event, site: Site, text: &str) {
        let site = self.sites.get(site).unwrap_or_else(|| self.learn(site));
        self.write(Event { site, ..event }, text);
    }

    pub(crate) fn write_for(&mut self, event: Event, Label { name, location, .. }: &Label) {
        match name {
            Name::Static(name) => self.write_at(event, Site { name, location }, ""),
            Name::Owned(name) => self.write_at(event, Site { name: "", location }, name),
        }
    }

    #[cold]
    fn learn(&mut self, site: Site) -> SiteId {
        let id = recording::site_id(self.generation, site);
        id.inspect(|&id| self.sites.insert(site, id)).unwrap_or(SiteId::UNKNOWN)
    }

    #[cold]
    fn write_to_next_chunk(&mut self, event: Event, text: &str) {
        // Let go first: a chunk is used again only when nobody else holds it.
        self.chunk = None;
        self.chunk = recording::next_chunk(self.generation, self.thread);
        if let Some(chunk) = &self.chunk {
            chunk.append(Event::instant(Kind::ThreadName, 0), &self.name);
            chunk.append(event, text);
        }
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        if self.chunk.take().is_some() {
            recording::retire(self.generation, self.thread);
        }
    }
}
