//! What the models are made of.
#![allow(unsafe_code)]

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

use loom::cell::UnsafeCell;
use loom::sync::{Condvar, Mutex};
use loom::thread::{Builder, JoinHandle};
use piecework::Pool;

/// In words. loom's default is too small for a debug build.
const STACK_SIZE: usize = 32 << 10;

/// Runs `program` in a pool, in every interleaving that has at most so many preemptions.
/// `LOOM_MAX_PREEMPTIONS` overrides the bound.
pub fn model(workers: usize, preemptions: usize, program: fn()) {
    explore(preemptions, move || {
        loom::stop_exploring();
        let pool = Pool::builder().workers(workers).build().unwrap();
        // Makes this thread a participant.
        pool.enter(piecework::worker_count);
        loom::explore();
        pool.enter(program);
        loom::skip_branch();
    });
}

/// As [`model`], for a program that makes and drops its own pool.
pub fn explore(preemptions: usize, program: impl Fn() + Copy + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(preemptions);
    builder.max_branches = 10_000;
    builder.check(move || spawn(program).join().unwrap());
}

pub fn spawn(work: impl FnOnce() + Send + 'static) -> JoinHandle<()> {
    Builder::new().stack_size(STACK_SIZE).spawn(work).unwrap()
}

/// Has another thread wait for a job, and so run it if it is first.
pub fn complete_elsewhere(handle: &piecework::JobHandle) -> JoinHandle<()> {
    let handle = handle.clone();
    spawn(move || handle.complete())
}

/// A counter with no synchronisation of its own: only the scheduler orders its uses.
#[derive(Clone, Default)]
pub struct Probe(Arc<Unguarded>);

#[derive(Default)]
struct Unguarded(UnsafeCell<u32>);

// SAFETY: loom runs one thread at a time, and panics before any access that is not ordered.
unsafe impl Sync for Unguarded {}

impl Probe {
    pub fn count(&self) -> u32 {
        // SAFETY: loom has checked this access.
        self.0.0.with(|count| unsafe { *count })
    }

    pub fn bump(&self) {
        // SAFETY: loom has checked this access.
        self.0.0.with_mut(|count| unsafe { *count += 1 });
    }

    /// A job's body that finds the count at `expected`, and raises it.
    pub fn step(&self, expected: u32) -> impl FnOnce() + Send + 'static {
        let probe = self.clone();
        move || {
            assert_eq!(probe.count(), expected);
            probe.bump();
        }
    }
}

/// Blocks a thread without the scheduler's knowledge, so that the thread runs no job meanwhile.
#[derive(Default)]
pub struct Latch {
    is_raised: Mutex<bool>,
    raised: Condvar,
}

impl Latch {
    pub fn new() -> Arc<Self> {
        Arc::default()
    }

    pub fn raise(&self) {
        *self.is_raised.lock().unwrap() = true;
        self.raised.notify_all();
    }

    /// Waits for the latch, and lowers it.
    pub fn take(&self) {
        let mut is_raised = self.is_raised.lock().unwrap();
        while !std::mem::take(&mut *is_raised) {
            is_raised = self.raised.wait(is_raised).unwrap();
        }
    }

    pub fn raiser(self: &Arc<Self>) -> impl FnOnce() + Send + 'static {
        let latch = Arc::clone(self);
        move || latch.raise()
    }

    pub fn taker(self: &Arc<Self>) -> impl FnOnce() + Send + 'static {
        let latch = Arc::clone(self);
        move || latch.take()
    }
}

impl Wake for Latch {
    fn wake(self: Arc<Self>) {
        self.raise();
    }
}

pub fn block_on<F: Future>(future: F) -> F::Output {
    let (mut future, woken) = (pin!(future), Latch::new());
    let waker = Waker::from(Arc::clone(&woken));
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(output) => return output,
            Poll::Pending => woken.take(),
        }
    }
}
