//! What `piecework` calls as it puts a job together, so that a trace shows why it follows others.
//!
//! Each call is an inlined test of one flag, with a cold twin that does the recording.

use std::any::type_name;
use std::panic::Location;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use piecework_core::{JobRef, Label, TraceId};

use crate::clock;
use crate::environment::with_writer;
use crate::event::{Event, Kind};
use crate::recording::may_be_on;
use crate::site::Site;
use crate::writer::Writer;

/// A container's type, and where it was made.
#[derive(Debug)]
pub struct Origin {
    site: Site,
    /// Tells it from all others, which its address does not. 0 until a recording sees it.
    id: AtomicU64,
}

impl Origin {
    /// For a container that the caller is making.
    #[inline]
    #[track_caller]
    pub fn here<T>() -> Self {
        let site = Site { name: type_name::<T>(), location: Location::caller() };
        Self { site, id: AtomicU64::new(0) }
    }

    #[inline]
    fn id(&self, writer: &mut Writer) -> u64 {
        match self.id.load(Relaxed) {
            0 => {
                // Several threads may be scheduling its first readers.
                let new = writer.new_id();
                self.id.compare_exchange(0, new, Relaxed, Relaxed).err().unwrap_or(new)
            }
            id => id,
        }
    }
}

/// A job that is still being put together names `earlier`, which may have finished.
#[inline(always)]
pub fn follows(job: &mut TraceId, earlier: &JobRef) {
    #[cold]
    fn record(job: &mut TraceId, earlier: TraceId) {
        with_writer(&mut |writer| {
            let job = writer.id_of(job);
            writer.write(Event { job, ..Event::instant(Kind::After, earlier.0) }, "");
        });
    }

    if may_be_on() {
        record(job, earlier.label().trace);
    }
}

/// A job that is still being put together will read a container.
#[inline(always)]
pub fn reads(job: &mut TraceId, container: &Origin) {
    if may_be_on() {
        record_access(job, Kind::Reads, container);
    }
}

/// A job that is still being put together will write a container.
#[inline(always)]
pub fn writes(job: &mut TraceId, container: &Origin) {
    if may_be_on() {
        record_access(job, Kind::Writes, container);
    }
}

#[cold]
fn record_access(job: &mut TraceId, kind: Kind, container: &Origin) {
    with_writer(&mut |writer| {
        let event = Event { job: writer.id_of(job), ..Event::instant(kind, container.id(writer)) };
        writer.write_at(event, container.site, "");
    });
}

/// A job is about to be scheduled or run. Gives it its id, unless one of the calls above has.
#[inline(always)]
pub fn scheduled(label: &mut Label) {
    #[cold]
    fn record(label: &mut Label) {
        with_writer(&mut |writer| {
            let job = writer.id_of(&mut label.trace);
            writer.write_for(Event { job, ..Event::instant(Kind::Scheduled, clock::now()) }, label);
        });
    }

    if may_be_on() {
        record(label);
    }
}
