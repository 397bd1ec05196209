//! Atomics, cells, locks and threads: std's, or loom's when the models are built.
//!
//! The scheduler takes these from here and nowhere else, so loom checks the code that ships.

#[cfg(piecework_counters)]
pub mod counted;
#[cfg(piecework_loom)]
mod modelled;

use std::num::NonZero;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::PoisonError;
use std::time::Duration;

#[cfg(piecework_loom)]
use loom as platform;
#[cfg(not(piecework_loom))]
use std as platform;

#[cfg(piecework_counters)]
pub use counted::{AtomicBool, AtomicIsize, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize};
#[cfg(piecework_loom)]
pub use modelled::{OnceLock, UnsafeCell, thread};
pub use platform::sync::MutexGuard;
pub use platform::sync::atomic::fence;
#[cfg(not(piecework_counters))]
pub use platform::sync::atomic::{
    AtomicBool, AtomicIsize, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize,
};
#[cfg(not(piecework_loom))]
pub use std::{sync::OnceLock, thread};

/// What `bench/contention` counts. In any other build, counting compiles to nothing.
#[derive(Clone, Copy)]
pub enum Event {
    /// An atomic write or a lock, at this address.
    Write(usize),
    FailedSteal,
    WakeUp,
}

#[inline(always)]
pub fn count(_event: Event) {
    #[cfg(piecework_counters)]
    counted::count(_event);
}

#[inline(always)]
pub fn count_write<T>(place: &T) {
    count(Event::Write(std::ptr::from_ref(place).addr()));
}

/// A mutex that ignores poisoning: no user code runs under the scheduler's locks.
#[derive(Debug, Default)]
pub struct Mutex<T>(platform::sync::Mutex<T>);

impl<T> Mutex<T> {
    pub fn new(value: T) -> Self {
        Self(platform::sync::Mutex::new(value))
    }

    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, T> {
        count_write(self);
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub fn get_mut(&mut self) -> &mut T {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Debug, Default)]
pub struct Condvar(platform::sync::Condvar);

impl Condvar {
    pub fn wait<'a, T>(&self, guard: MutexGuard<'a, T>) -> MutexGuard<'a, T> {
        self.0.wait(guard).unwrap_or_else(PoisonError::into_inner)
    }

    /// Also returns whether the time ran out.
    pub fn wait_timeout<'a, T>(
        &self,
        guard: MutexGuard<'a, T>,
        limit: Duration,
    ) -> (MutexGuard<'a, T>, bool) {
        let (guard, wait) =
            self.0.wait_timeout(guard, limit).unwrap_or_else(PoisonError::into_inner);
        (guard, wait.timed_out())
    }

    pub fn notify_all(&self) {
        self.0.notify_all();
    }
}

/// std's cell behind loom's interface, which brackets each access so that it can be checked.
#[cfg(not(piecework_loom))]
#[derive(Debug)]
pub struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

#[cfg(not(piecework_loom))]
impl<T> UnsafeCell<T> {
    #[inline]
    pub fn new(value: T) -> Self {
        Self(std::cell::UnsafeCell::new(value))
    }

    #[inline]
    pub fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
        read(self.0.get())
    }

    #[inline]
    pub fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
        write(self.0.get())
    }
}

/// Keeps a value on cache lines of its own. Two lines, because CPUs fetch them in pairs.
#[derive(Debug, Default)]
#[repr(align(128))]
pub struct Padded<T>(pub T);

impl<T> Deref for Padded<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

/// Declares a static that is made on first use, and afresh for each run of a model.
macro_rules! global {
    ($(#[$attribute:meta])* static $name:ident: $type:ty = $value:expr;) => {
        #[cfg(not(piecework_loom))]
        $(#[$attribute])*
        static $name: std::sync::LazyLock<$type> = std::sync::LazyLock::new(|| $value);
        #[cfg(piecework_loom)]
        loom::lazy_static! { static ref $name: $type = $value; }
    };
}
pub(crate) use global;

/// Declares a thread-local with a constant initial value.
macro_rules! local {
    ($(#[$attribute:meta])* static $name:ident: $type:ty = $value:expr;) => {
        #[cfg(not(piecework_loom))]
        std::thread_local! { $(#[$attribute])* static $name: $type = const { $value }; }
        #[cfg(piecework_loom)]
        loom::thread_local! { static $name: $type = $value; }
    };
}
pub(crate) use local;

/// What a new thread runs. With one type for all, the code that starts threads is compiled once.
pub(crate) type ThreadBody<'a> = Box<dyn FnOnce() + Send + 'a>;

/// Tells live threads apart. If a new thread gets the mark of one that has ended, the system has
/// ordered the one after the other.
#[inline(always)]
pub(crate) fn this_thread() -> NonZero<usize> {
    local! {
        static MARK: u8 = 0;
    }
    MARK.with(|mark| NonNull::from(mark).addr())
}
