//! What the scheduler tells an observer of. While there is none, each event costs one branch.

use std::marker::PhantomData;
use std::panic::Location;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::clock;
use crate::failure::Failure;
use crate::label::Label;
use crate::sync::Padded;

/// False where there is no clock; under loom, whose models are about the scheduler alone; and in the
/// build that the benchmark compares with, to see what events cost.
pub const SUPPORTED: bool = !(clock::STOPPED || cfg!(piecework_no_hooks));

/// Something that a thread does for a while. A thread's spans nest.
#[derive(Clone, Copy)]
pub enum Span<'a> {
    /// It runs a job, or helps with it.
    Job(&'a Label),
    /// It runs this many indivisible parts of that job's loop.
    Batches(usize),
    Wait {
        /// What the user called.
        call: &'static str,
        location: &'static Location<'static>,
        /// What it waits for, where that is one job.
        job: Option<&'a Label>,
        /// Whether that has finished already.
        is_over: bool,
    },
    /// It is parked.
    Sleep,
}

/// The copies that a job's loop may have, from the narrowest.
pub const COPIES: [&str; 6] = [
    "baseline",
    "baseline with lanes",
    "x86-64-v3",
    "x86-64-v3 with lanes",
    "x86-64-v4",
    "x86-64-v4 with lanes",
];

pub trait Observer: Sync {
    /// Returns whether it wants to hear of the span's end.
    fn enter(&self, span: Span<'_>) -> bool;

    /// The innermost span that it wanted has ended.
    fn exit(&self);

    /// The innermost job runs the copy of its loop that has this index in [`COPIES`].
    fn chose_copy(&self, index: usize);

    /// A job is being scheduled with background priority, its own or inherited.
    fn in_background(&self, job: &Label);

    /// A job has panicked, or was cancelled or skipped.
    fn failed(&self, job: &Label, failure: &Failure);
}

static OBSERVER: OnceLock<&'static dyn Observer> = OnceLock::new();
/// Only a hint, hence relaxed: an observer copes with events that come a moment late.
static IS_OBSERVED: Padded<AtomicBool> = Padded(AtomicBool::new(false));

/// Starts to tell `observer` of events. A process has only ever the first one.
pub fn start_observing(observer: &'static dyn Observer) {
    OBSERVER.get_or_init(|| observer);
    IS_OBSERVED.store(true, Relaxed);
}

pub fn stop_observing() {
    IS_OBSERVED.store(false, Relaxed);
}

#[inline(always)]
pub(crate) fn is_observed() -> bool {
    SUPPORTED && IS_OBSERVED.load(Relaxed)
}

#[must_use = "the span ends when this is dropped"]
pub struct Entered {
    is_wanted: bool,
    _on_one_thread: PhantomData<*const ()>,
}

#[inline(always)]
pub fn enter<'a>(span: impl FnOnce() -> Span<'a>) -> Entered {
    #[cold]
    #[inline(never)]
    fn tell(span: Span<'_>) -> bool {
        OBSERVER.get().is_some_and(|observer| observer.enter(span))
    }

    Entered { is_wanted: is_observed() && tell(span()), _on_one_thread: PhantomData }
}

impl Drop for Entered {
    #[inline(always)]
    fn drop(&mut self) {
        #[cold]
        #[inline(never)]
        fn tell() {
            OBSERVER.get().inspect(|observer| observer.exit());
        }

        if self.is_wanted {
            tell();
        }
    }
}

#[inline(always)]
pub fn chose_copy(index: impl FnOnce() -> usize) {
    #[cold]
    #[inline(never)]
    fn tell(index: usize) {
        OBSERVER.get().inspect(|observer| observer.chose_copy(index));
    }

    if is_observed() {
        tell(index());
    }
}

#[cold]
pub fn in_background(job: &Label) {
    if is_observed() {
        OBSERVER.get().inspect(|observer| observer.in_background(job));
    }
}

#[cold]
#[inline(never)]
pub(crate) fn failed(job: &Label, failure: &Failure) {
    if is_observed() {
        OBSERVER.get().inspect(|observer| observer.failed(job, failure));
    }
}
