//! Each thread's own end of the recording.

use std::borrow::Cow;
use std::cell::RefCell;
use std::panic::Location;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;

use super::chunk::Chunk;
use super::event::{self, Event};
use super::recording::{self, Generation, Thread};
use super::site::{Site, SiteCache};

/// A job's id is its scheduling thread's number above this many bits of that thread's own count.
const JOB_COUNT_BITS: u32 = 40;

thread_local! {
    static WRITER: RefCell<Writer> = RefCell::new(Writer::new());
}

/// Runs `action` if a recording is on, and this thread is not past recording because it is ending.
#[inline]
pub(super) fn with_writer<R>(action: impl FnOnce(&mut Writer) -> R) -> Option<R> {
    let generation = recording::current()?;
    let outcome = WRITER.try_with(|writer| {
        let mut writer = writer.try_borrow_mut().ok()?;
        if writer.generation != generation {
            writer.generation = generation;
            writer.chunk = None;
        }
        Some(action(&mut writer))
    });
    outcome.ok().flatten()
}

pub(super) struct Writer {
    thread: Arc<Thread>,
    generation: Generation,
    chunk: Option<Arc<Chunk>>,
    sites: SiteCache,
    last_job: u64,
}

impl Writer {
    fn new() -> Self {
        static THREADS: AtomicU32 = AtomicU32::new(1);
        let number = THREADS.fetch_add(1, Ordering::Relaxed);
        Self {
            thread: Arc::new(Thread { number, name: thread::current().name().map(str::to_owned) }),
            generation: Generation::default(),
            chunk: None,
            sites: SiteCache::default(),
            last_job: u64::from(number) << JOB_COUNT_BITS,
        }
    }

    #[inline]
    pub(super) fn new_job_id(&mut self) -> u64 {
        self.last_job += 1;
        self.last_job
    }

    #[inline]
    pub(super) fn write(&mut self, event: Event, text: &str) {
        let text = event::cut(text);
        if !self.chunk.as_ref().is_some_and(|chunk| chunk.append(event, text)) {
            self.write_to_next_chunk(event, text);
        }
    }

    #[inline]
    pub(super) fn write_at(&mut self, event: Event, site: Site, text: &str) {
        let site = self.sites.id(site);
        self.write(Event { site, ..event }, text);
    }

    /// A name made at run time goes with the event, so that it counts towards the cap.
    #[inline]
    #[expect(clippy::ptr_arg, reason = "only the variant says whether the name lives for ever")]
    pub(super) fn write_named(
        &mut self,
        event: Event,
        name: &Cow<'static, str>,
        location: &'static Location<'static>,
    ) {
        match name {
            Cow::Borrowed(name) => self.write_at(event, Site { name, location }, ""),
            Cow::Owned(name) => self.write_at(event, Site { name: "", location }, name),
        }
    }

    #[cold]
    fn write_to_next_chunk(&mut self, event: Event, text: &str) {
        // Let go first: a chunk is used again only when nobody else holds it.
        self.chunk = None;
        self.chunk = recording::next_chunk(self.generation, &self.thread);
        if let Some(chunk) = &self.chunk {
            chunk.append(event, text);
        }
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        if self.chunk.take().is_some() {
            recording::retire(self.generation, &self.thread);
        }
    }
}
