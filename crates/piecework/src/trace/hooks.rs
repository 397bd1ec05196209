//! What the rest of the library calls to be traced.
//!
//! Each hook is an inlined test of one flag, with a cold twin that does the recording. Those that
//! time something return a guard, which is empty while nothing is recorded.

use std::any::type_name;
use std::mem;
use std::panic::Location;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::clock::{self, Ticks};
use super::event::{Event, Kind};
use super::local::{Batches, Writer, with_writer};
use super::recording::{self, may_be_on};
use super::site::Site;
use crate::scheduler::{Failure, JobRef, Label, Name};
use crate::temp::Meter;

/// Tells a job from all others, which its record's address does not. The default is that of a job
/// that was scheduled while nothing was recorded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct TraceId(u64);

impl TraceId {
    #[inline]
    fn or_new(&mut self, writer: &mut Writer) -> u64 {
        if self.0 == 0 {
            self.0 = writer.new_id();
        }
        self.0
    }
}

/// A container's type, and where it was made.
pub(crate) struct Origin {
    site: Site,
    /// Tells it from all others, which its address does not. 0 until a recording sees it.
    id: AtomicU64,
}

impl Origin {
    #[inline]
    #[track_caller]
    pub(crate) fn here<T>() -> Self {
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
pub(crate) fn follows(job: &mut TraceId, earlier: &JobRef) {
    #[cold]
    fn record(job: &mut TraceId, earlier: TraceId) {
        with_writer(|writer| {
            let job = job.or_new(writer);
            writer.write(Event { job, ..Event::instant(Kind::After, earlier.0) }, "");
        });
    }

    if may_be_on() {
        record(job, earlier.label().trace);
    }
}

/// A job that is still being put together will read a container.
#[inline(always)]
pub(crate) fn reads(job: &mut TraceId, container: &Origin) {
    if may_be_on() {
        record_access(job, Kind::Reads, container);
    }
}

/// A job that is still being put together will write a container.
#[inline(always)]
pub(crate) fn writes(job: &mut TraceId, container: &Origin) {
    if may_be_on() {
        record_access(job, Kind::Writes, container);
    }
}

#[cold]
fn record_access(job: &mut TraceId, kind: Kind, container: &Origin) {
    with_writer(|writer| {
        let event = Event { job: job.or_new(writer), ..Event::instant(kind, container.id(writer)) };
        writer.write_at(event, container.site, "");
    });
}

/// A job is about to be scheduled or run. Gives it its id, unless one of the hooks above has.
#[inline(always)]
pub(crate) fn scheduled(label: &mut Label) {
    #[cold]
    fn record(label: &mut Label) {
        with_writer(|writer| {
            let job = label.trace.or_new(writer);
            write_for(
                writer,
                Event { job, ..Event::instant(Kind::Scheduled, clock::now()) },
                label,
            );
        });
    }

    if may_be_on() {
        record(label);
    }
}

#[inline]
fn write_for(writer: &mut Writer, event: Event, Label { name, location, .. }: &Label) {
    match name {
        Name::Static(name) => writer.write_at(event, Site { name, location }, ""),
        Name::Owned(name) => writer.write_at(event, Site { name: "", location }, name),
    }
}

#[cold]
pub(crate) fn failed(label: &Label, failure: &Failure) {
    if may_be_on() {
        let (kind, message) = match (failure.began_at(label), failure.panic_message()) {
            (true, Some(message)) => (Kind::Panicked, message),
            (true, None) => (Kind::Cancelled, ""),
            (false, _) => (Kind::Skipped, ""),
        };
        with_writer(|writer| {
            writer
                .write(Event { job: label.trace.0, ..Event::instant(kind, clock::now()) }, message);
        });
    }
}

/// Something that is recorded when it ends.
pub(crate) trait Open {
    fn close(self);
}

#[must_use = "what it times ends when it is dropped"]
pub(crate) struct Guard<T: Open>(Option<T>);

impl<T: Open> Guard<T> {
    #[inline(always)]
    fn open(cold: impl FnOnce() -> Option<T>) -> Self {
        if may_be_on() { Self::open_in_place(cold) } else { Self(None) }
    }

    /// Inlined, it would have the guard built aside and copied even when it is empty. Reading back
    /// a word that was just stored, as part of a wider load, stalls the CPU.
    #[cold]
    #[inline(never)]
    fn open_in_place(cold: impl FnOnce() -> Option<T>) -> Self {
        Self(cold())
    }
}

impl<T: Open> Drop for Guard<T> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.0.is_some() {
            close(&mut self.0);
        }
    }
}

#[cold]
fn close(open: &mut Option<impl Open>) {
    open.take().into_iter().for_each(Open::close);
}

/// The time, if a recording is on.
#[cold]
pub(super) fn start_time() -> Option<Ticks> {
    recording::current().map(|_| clock::now())
}

/// This thread runs a job, or helps with it. Drop the guard before the job can finish.
#[inline(always)]
pub(crate) fn stretch(label: &Label) -> Guard<Stretch<'_>> {
    Guard::open(|| Stretch::open(label))
}

pub(crate) struct Stretch<'a> {
    label: &'a Label,
    /// Those of the stretch that this one is nested in.
    outer_batches: Batches,
    temp: Meter,
    start: Ticks,
}

impl<'a> Stretch<'a> {
    #[cold]
    fn open(label: &'a Label) -> Option<Self> {
        let outer_batches = with_writer(|writer| mem::take(&mut writer.batches))?;
        Some(Self { label, outer_batches, temp: Meter::start(), start: clock::now() })
    }
}

impl Open for Stretch<'_> {
    #[inline]
    fn close(self) {
        let Self { label, outer_batches, temp, start } = self;
        let ran = Event::ending_now(Kind::Ran, start);
        let temp_bytes = temp.finish().peak_bytes;
        with_writer(|writer| {
            let job = { label.trace }.or_new(writer);
            let note = |kind| Event { job, ..Event::instant(kind, ran.end) };
            if temp_bytes > 0 {
                writer.write(Event { count: saturate(temp_bytes), ..note(Kind::TempUsed) }, "");
            }
            let Batches { count, time, longest } = mem::replace(&mut writer.batches, outer_batches);
            if count > 1 {
                writer.write(Event { start: time - longest, ..note(Kind::Parallel) }, "");
            }
            write_for(writer, Event { job, count: saturate(count), ..ran }, label);
        });
    }
}

fn saturate(count: usize) -> u32 {
    count.try_into().unwrap_or(u32::MAX)
}

/// The current stretch runs this many indivisible parts of a loop.
#[inline(always)]
pub(crate) fn batches(count: usize) -> Guard<SomeBatches> {
    Guard::open(|| start_time().map(|start| SomeBatches { count, start }))
}

pub(crate) struct SomeBatches {
    count: usize,
    start: Ticks,
}

impl Open for SomeBatches {
    fn close(self) {
        let time = clock::now().saturating_sub(self.start);
        with_writer(|Writer { batches, .. }| {
            batches.count = batches.count.saturating_add(self.count);
            batches.time += time;
            batches.longest = batches.longest.max(time / self.count.max(1) as u64);
        });
    }
}

/// The user's `call` waits for `targets`.
///
/// A wait for a job that has finished is recorded too, because the code after it still depends on
/// that job. But only the first is: `get()` may be called in a tight loop.
#[inline(always)]
pub(crate) fn wait(
    call: &'static str,
    targets: &[JobRef],
    location: &'static Location<'static>,
) -> Guard<Timed> {
    #[cold]
    fn open(site: Site, targets: &[JobRef]) -> Option<Timed> {
        let mut job = 0;
        if let [target] = targets {
            job = target.label().trace.0;
            if with_writer(|writer| writer.has_waited_for(job))? && target.is_finished() {
                return None;
            }
        }
        Timed::open(Kind::Waited, Some(site), job)
    }

    Guard::open(|| open(Site { name: call, location }, targets))
}

/// The leader of a loop has run out of it, and waits for its helpers.
#[inline(always)]
pub(crate) fn wait_for_helpers(record: &JobRef) -> Guard<Timed> {
    Guard::open(|| {
        let Label { location, trace, .. } = *record.label();
        let site = Site { name: "parallel loop", location };
        if record.is_finished() { None } else { Timed::open(Kind::Waited, Some(site), trace.0) }
    })
}

/// This thread parks.
#[inline(always)]
pub(crate) fn sleep() -> Guard<Timed> {
    Guard::open(|| Timed::open(Kind::Slept, None, 0))
}

pub(crate) struct Timed {
    kind: Kind,
    site: Option<Site>,
    job: u64,
    start: Ticks,
}

impl Timed {
    #[cold]
    fn open(kind: Kind, site: Option<Site>, job: u64) -> Option<Self> {
        start_time().map(|start| Self { kind, site, job, start })
    }
}

impl Open for Timed {
    fn close(self) {
        let event = Event { job: self.job, ..Event::ending_now(self.kind, self.start) };
        with_writer(|writer| match self.site {
            Some(site) => writer.write_at(event, site, ""),
            None => writer.write(event, ""),
        });
    }
}

/// Times a request for Temp memory that has missed the fast path, in case it overflows the block.
pub(crate) struct TempRequest(Option<Ticks>);

impl TempRequest {
    #[inline(always)]
    pub(crate) fn begin() -> Self {
        Self(if may_be_on() { start_time() } else { None })
    }

    #[inline]
    pub(crate) fn overflowed(self, bytes: usize) {
        if let Some(start) = self.0 {
            let count = saturate(bytes.div_ceil(1 << 10));
            let event = Event { count, ..Event::ending_now(Kind::TempGrew, start) };
            with_writer(|writer| writer.write(event, ""));
        }
    }
}
