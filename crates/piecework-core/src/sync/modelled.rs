//! What loom lacks of std, built from what it has.

use std::sync::atomic::Ordering::{Acquire, Release};

use super::{AtomicBool, Mutex};

/// loom's cell, with a drop that counts as a write. So a model fails if memory is freed before
/// every use of it is known to have ended.
#[derive(Debug)]
pub struct UnsafeCell<T>(loom::cell::UnsafeCell<T>);

impl<T> UnsafeCell<T> {
    pub fn new(value: T) -> Self {
        Self(loom::cell::UnsafeCell::new(value))
    }
}

impl<T> std::ops::Deref for UnsafeCell<T> {
    type Target = loom::cell::UnsafeCell<T>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> Drop for UnsafeCell<T> {
    fn drop(&mut self) {
        self.0.with_mut(|_| {});
    }
}

pub struct OnceLock<T> {
    value: std::sync::OnceLock<T>,
    is_set: AtomicBool,
    setting: Mutex<()>,
}

impl<T> Default for OnceLock<T> {
    fn default() -> Self {
        Self { value: Default::default(), is_set: Default::default(), setting: Mutex::new(()) }
    }
}

impl<T> OnceLock<T> {
    pub fn get(&self) -> Option<&T> {
        self.is_set.load(Acquire).then(|| self.value.get()).flatten()
    }

    pub fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        self.get().unwrap_or_else(|| {
            let _setting = self.setting.lock();
            let value = self.value.get_or_init(make);
            self.is_set.store(true, Release);
            value
        })
    }
}

/// loom's own `unpark` also wakes a thread that is blocked on a lock, which std's does not.
pub mod thread {
    use std::sync::Arc;
    use std::time::Duration;

    pub use loom::thread::{JoinHandle, yield_now};

    use crate::sync::{Condvar, Mutex};

    /// In words. loom's default is too small for a debug build.
    const STACK_SIZE: usize = 32 << 10;

    pub struct Builder;

    impl Builder {
        #[allow(clippy::new_ret_no_self, reason = "it stands in for std's")]
        pub fn new() -> loom::thread::Builder {
            loom::thread::Builder::new().stack_size(STACK_SIZE)
        }
    }

    #[derive(Clone, Default)]
    pub struct Thread(Arc<(Mutex<bool>, Condvar)>);

    impl Thread {
        pub fn unpark(&self) {
            let (token, given) = &*self.0;
            *token.lock() = true;
            given.notify_all();
        }
    }

    loom::thread_local! {
        static CURRENT: Thread = Thread::default();
    }

    pub fn current() -> Thread {
        CURRENT.with(Thread::clone)
    }

    pub fn park() {
        let (token, given) = &*current().0;
        let mut token = token.lock();
        while !std::mem::take(&mut *token) {
            token = given.wait(token);
        }
    }

    pub fn sleep(_: Duration) {
        yield_now();
    }
}
