//! Every thread's chunks, within a cap on memory, and the names that their events refer to.

use std::collections::VecDeque;
use std::env;
use std::sync::Arc;

use crate::chunk::{CHUNK_BYTES, CHUNK_SLOTS, Chunk};
use crate::clock::{self, Ticks};
use crate::event::{self, Event, Kind, Loss};
use crate::journal::Journal;
use crate::site::{Site, SiteId, Sites};

/// The number of no thread. Its chunks hold the names, and are never dropped.
pub(crate) const NAMES: u32 = 0;

#[derive(Default)]
pub(crate) struct Snapshot {
    /// Each thread's are in the order in which it wrote them.
    pub(crate) chunks: Vec<Arc<Chunk>>,
    pub(crate) loss: Loss,
}

#[derive(Default)]
pub(crate) struct Store {
    chunk_limit: usize,
    journal: Option<Journal>,
    names: Vec<Arc<Chunk>>,
    sites: Sites,
    /// At most one for each thread.
    open: Vec<Arc<Chunk>>,
    /// Oldest first, each with the time when it was handed back.
    retired: VecDeque<(Arc<Chunk>, Ticks)>,
    /// To be used again, once no capture that is being saved reads them.
    dropped: VecDeque<(Arc<Chunk>, Ticks)>,
    loss: Loss,
    last_sequence: u64,
}

impl Store {
    /// With a `journal` the chunks lie in its file.
    pub(crate) fn new(memory_cap: usize, journal: Option<Journal>) -> Self {
        let mut store = Self { chunk_limit: memory_cap / CHUNK_BYTES, journal, ..Self::default() };
        let program = env::current_exe().unwrap_or_default();
        let program = program.file_stem().unwrap_or_default().to_string_lossy();
        store.add_name(Kind::ProgramName, SiteId::UNKNOWN, &program);
        store
    }

    /// Gives the site an id, unless it has one or there are too many.
    pub(crate) fn site_id(&mut self, site: Site) -> Option<SiteId> {
        let next = self.sites.len() + 1;
        if self.sites.get(site).is_none() && next < SiteId::LIMIT {
            let id = SiteId(next as u32);
            self.add_name(Kind::SiteName, id, site.name);
            self.add_name(Kind::SitePlace, id, &site.location.to_string());
            self.sites.insert(site, id);
        }
        self.sites.get(site)
    }

    pub(crate) fn retire(&mut self, thread: u32) {
        if let Some(at) = self.open.iter().position(|chunk| chunk.thread() == thread) {
            self.retired.push_back((self.open.swap_remove(at), clock::now()));
        }
    }

    /// Drops the oldest chunks until one more fits. Returns that one, unless it takes fresh memory.
    pub(crate) fn make_room(&mut self) -> Option<Chunk> {
        while self.open.len() + self.retired.len() >= self.chunk_limit
            && let Some((chunk, until)) = self.retired.pop_front()
        {
            // The first is only the thread's name.
            let events = self.loss.events + chunk.event_count().saturating_sub(1);
            self.loss = Loss { events, until };
            self.dropped.push_back((chunk, until));
        }
        if let Some(journal) = &mut self.journal {
            journal.note(self.loss);
        }
        let unread = self.dropped.pop_front_if(|(chunk, _)| Arc::strong_count(chunk) == 1);
        unread.and_then(|(chunk, _)| Arc::into_inner(chunk)).or_else(|| self.chunk_in_file())
    }

    /// Makes `chunk` the one that `thread` writes to.
    pub(crate) fn open(&mut self, mut chunk: Chunk, thread: u32) -> Arc<Chunk> {
        self.last_sequence += 1;
        chunk.begin(thread, self.last_sequence);
        let chunk = Arc::new(chunk);
        let list = if thread == NAMES { &mut self.names } else { &mut self.open };
        list.push(Arc::clone(&chunk));
        chunk
    }

    pub(crate) fn snapshot(&self) -> Snapshot {
        let mut chunks = self.names.clone();
        chunks.extend(self.retired.iter().map(|(chunk, _)| Arc::clone(chunk)));
        chunks.extend_from_slice(&self.open);
        Snapshot { chunks, loss: self.loss }
    }

    /// A long name takes several events.
    fn add_name(&mut self, kind: Kind, site: SiteId, mut name: &str) {
        let event = Event { site, ..Event::instant(kind, 0) };
        while !name.is_empty() {
            let piece = event::cut(name);
            if self.names.last().is_some_and(|chunk| chunk.append(event, piece)) {
                name = &name[piece.len()..];
            } else {
                let chunk = self.chunk_in_file().unwrap_or_else(|| Chunk::new(CHUNK_SLOTS));
                self.open(chunk, NAMES);
            }
        }
    }

    fn chunk_in_file(&mut self) -> Option<Chunk> {
        self.journal.as_mut()?.chunk()
    }
}
