//! Tasks that are sent into a pool: a broadcast's parts, and the closures of `install`.
//!
//! An idle thread is woken for them. One that waits on a latch looks for itself, so that two pools
//! can call each other, and a thread can broadcast to its own pool.
#![allow(unsafe_code)]

use std::collections::VecDeque;
use std::mem;
use std::thread::{self, Thread};

use piecework_core::sync::Mutex;

use crate::latch::{Latch, Ticket};

pub(crate) struct Task {
    work: Box<dyn FnOnce() + Send>,
    ticket: Option<Ticket>,
}

impl Task {
    pub(crate) fn detached(work: impl FnOnce() + Send + 'static) -> Self {
        Self { work: Box::new(work), ticket: None }
    }

    /// # Safety
    ///
    /// What `work` borrows stays valid until the ticket's latch has opened.
    pub(crate) unsafe fn borrowing(ticket: Ticket, work: impl FnOnce() + Send) -> Self {
        let work: Box<dyn FnOnce() + Send + '_> = Box::new(work);
        // SAFETY: this changes only the lifetime. The work is gone before the ticket, whether the
        // task is run or dropped.
        let work = unsafe { mem::transmute::<Box<_>, Box<dyn FnOnce() + Send>>(work) };
        Self { work, ticket: Some(ticket) }
    }

    fn run(self) {
        (self.work)();
        drop(self.ticket);
    }
}

pub(crate) struct Inbox(Mutex<Tasks>);

struct Tasks {
    for_anyone: VecDeque<Task>,
    by_index: Vec<VecDeque<Task>>,
    waiters: Vec<Thread>,
}

impl Inbox {
    pub(crate) fn new(threads: usize) -> Self {
        let by_index = (0..threads).map(|_| VecDeque::new()).collect();
        Self(Mutex::new(Tasks { for_anyone: VecDeque::new(), by_index, waiters: Vec::new() }))
    }

    pub(crate) fn post(&self, task: Task) {
        let mut tasks = self.0.lock();
        tasks.for_anyone.push_back(task);
        tasks.waiters.iter().for_each(Thread::unpark);
    }

    /// Under one lock, so that all threads meet broadcasts in the same order.
    pub(crate) fn post_to_each(&self, parts: Vec<Task>) {
        let mut tasks = self.0.lock();
        tasks.by_index.iter_mut().zip(parts).for_each(|(queue, part)| queue.push_back(part));
        tasks.waiters.iter().for_each(Thread::unpark);
    }

    /// Runs one task of those for `index`. Returns false if there was none.
    pub(crate) fn serve_index(&self, index: usize) -> bool {
        let task = self.0.lock().by_index[index].pop_front();
        task.map(Task::run).is_some()
    }

    /// Runs one task of those for any thread. Returns false if there was none.
    pub(crate) fn serve_anyone(&self) -> bool {
        let task = self.0.lock().for_anyone.pop_front();
        task.map(Task::run).is_some()
    }

    /// Runs the tasks that thread `index` may run, until `latch` opens.
    pub(crate) fn serve_until(&self, index: usize, latch: &Latch) {
        let me = thread::current();
        self.0.lock().waiters.push(me.clone());
        while !latch.try_open() {
            if !(self.serve_index(index) || self.serve_anyone()) {
                thread::park();
            }
        }
        let waiters = &mut self.0.lock().waiters;
        let own = waiters.iter().rposition(|waiter| waiter.id() == me.id());
        waiters.remove(own.expect("it was added above"));
    }
}
