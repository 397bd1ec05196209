//! Atomics, cells, locks and threads: std's, or loom's when the models are built.
//!
//! The scheduler takes these from here and nowhere else, so loom checks the code that ships.

#[cfg(piecework_counters)]
pub(crate) mod counted;
#[cfg(piecework_loom)]
mod modelled;

use std::ops::Deref;
use std::sync::PoisonError;
use std::time::Duration;

#[cfg(piecework_loom)]
use loom as platform;
#[cfg(not(piecework_loom))]
use std as platform;

#[cfg(piecework_counters)]
pub(crate) use counted::{AtomicBool, AtomicIsize, AtomicPtr, AtomicU64, AtomicUsize};
#[cfg(piecework_loom)]
pub(crate) use modelled::{OnceLock, UnsafeCell, thread};
pub(crate) use platform::sync::MutexGuard;
pub(crate) use platform::sync::atomic::fence;
#[cfg(not(piecework_counters))]
pub(crate) use platform::sync::atomic::{
    AtomicBool, AtomicIsize, AtomicPtr, AtomicU64, AtomicUsize,
};
#[cfg(not(piecework_loom))]
pub(crate) use std::{sync::OnceLock, thread};

/// What `bench/contention` counts. In any other build, counting compiles to nothing.
#[derive(Clone, Copy)]
#[cfg_attr(not(piecework_counters), expect(dead_code))]
pub(crate) enum Event {
    /// An atomic write or a lock, at this address.
    Write(usize),
    FailedSteal,
    WakeUp,
}

#[inline(always)]
pub(crate) fn count(_event: Event) {
    #[cfg(piecework_counters)]
    counted::count(_event);
}

#[inline(always)]
pub(crate) fn count_write<T>(place: &T) {
    count(Event::Write(std::ptr::from_ref(place).addr()));
}

/// A mutex that ignores poisoning: no user code runs under the scheduler's locks.
#[derive(Debug, Default)]
pub(crate) struct Mutex<T>(platform::sync::Mutex<T>);

impl<T> Mutex<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(platform::sync::Mutex::new(value))
    }

    #[inline]
    pub(crate) fn lock(&self) -> MutexGuard<'_, T> {
        count_write(self);
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub(crate) fn get_mut(&mut self) -> &mut T {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Condvar(platform::sync::Condvar);

impl Condvar {
    pub(crate) fn wait<'a, T>(&self, guard: MutexGuard<'a, T>) -> MutexGuard<'a, T> {
        self.0.wait(guard).unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn wait_timeout<'a, T>(
        &self,
        guard: MutexGuard<'a, T>,
        limit: Duration,
    ) -> MutexGuard<'a, T> {
        self.0.wait_timeout(guard, limit).unwrap_or_else(PoisonError::into_inner).0
    }

    pub(crate) fn notify_all(&self) {
        self.0.notify_all();
    }
}

/// std's cell behind loom's interface, which brackets each access so that it can be checked.
#[cfg(not(piecework_loom))]
#[derive(Debug)]
pub(crate) struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

#[cfg(not(piecework_loom))]
impl<T> UnsafeCell<T> {
    #[inline]
    pub(crate) fn new(value: T) -> Self {
        Self(std::cell::UnsafeCell::new(value))
    }

    #[inline]
    pub(crate) fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
        read(self.0.get())
    }

    #[inline]
    pub(crate) fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
        write(self.0.get())
    }
}

/// Keeps a value on cache lines of its own. Two lines, because CPUs fetch them in pairs.
#[derive(Debug, Default)]
#[repr(align(128))]
pub(crate) struct Padded<T>(pub(crate) T);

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
