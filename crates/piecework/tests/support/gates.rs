//! Putting threads in order without sleeping.

use std::sync::{Arc, Condvar, Mutex};

use piecework::prelude::*;

/// A count that threads can wait for. Its clones share it.
#[derive(Clone, Default)]
pub struct Counter(Arc<(Mutex<usize>, Condvar)>);

impl Counter {
    /// Returns the new count.
    pub fn bump(&self) -> usize {
        let mut count = self.0.0.lock().unwrap();
        *count += 1;
        self.0.1.notify_all();
        *count
    }

    pub fn get(&self) -> usize {
        *self.0.0.lock().unwrap()
    }

    pub fn wait_for(&self, least: usize) {
        drop(self.0.1.wait_while(self.0.0.lock().unwrap(), |count| *count < least));
    }

    /// A job that adds one.
    pub fn job(&self) -> impl Job<'static, Output = ()> + use<> {
        let counter = self.clone();
        job(move || _ = counter.bump())
    }

    /// A value that adds one when it is dropped.
    pub fn token(&self) -> Token {
        Token(self.clone())
    }
}

pub struct Token(Counter);

impl Drop for Token {
    fn drop(&mut self) {
        self.0.bump();
    }
}

/// Holds threads back until it is opened. The scheduler cannot see this wait.
#[derive(Clone, Default)]
pub struct Gate(Counter);

impl Gate {
    pub fn open(&self) {
        self.0.bump();
    }

    pub fn is_open(&self) -> bool {
        self.0.get() > 0
    }

    pub fn pass(&self) {
        self.0.wait_for(1);
    }
}

/// A job that cannot finish until this is released or dropped, so a failed test does not hang.
pub struct Blocker {
    pub handle: JobHandle,
    gate: Gate,
}

impl Blocker {
    /// Returns once a worker is in the job, if the pool has any.
    pub fn start() -> Self {
        let (started, gate) = (Gate::default(), Gate::default());
        let (starting, passing) = (started.clone(), gate.clone());
        let body = move || {
            starting.open();
            passing.pass();
        };
        let handle = job(body).named("blocker").schedule();
        if piecework::worker_count() > 0 {
            started.pass();
        }
        Self { handle, gate }
    }

    /// One for each worker.
    pub fn on_every_worker() -> Vec<Self> {
        (0..piecework::worker_count()).map(|_| Self::start()).collect()
    }

    pub fn release(&self) {
        self.gate.open();
    }
}

impl Drop for Blocker {
    fn drop(&mut self) {
        self.release();
    }
}
