//! Async tasks that await a record.
//!
//! Their wakers are kept here, by the record's address, so that neither records nor handles need
//! room for them. A task registers first and watches second; the finisher closes the record first
//! and takes the wakers second. So a task that was in time to watch is always found.

use std::task::{Poll, Waker};

use hashbrown::HashTable;

use super::record_set::hash;
use super::run_unserved;
use crate::scheduler::graph::Watchers;
use crate::scheduler::{Context, JobRef, contain, pool, priority};
use crate::sync::{Mutex, global};

/// How far back a repeated poll looks for its own waker. A miss costs only a second wake-up.
const RECENT_WAKERS: usize = 16;
/// An empty table that is larger than this gives its memory back.
const KEPT_CAPACITY: usize = 1024;

struct Awaited {
    address: usize,
    wakers: Vec<Waker>,
}

impl Awaited {
    fn wake(self) {
        self.wakers.into_iter().for_each(|waker| contain(|| waker.wake()));
    }
}

global! {
    static WAKERS: Mutex<HashTable<Awaited>> = Mutex::default();
}

pub(crate) fn poll_task(record: &JobRef, waker: &Waker) -> Poll<()> {
    if record.is_finished() {
        return Poll::Ready(());
    }
    if !Context::with(|context| context.is_background()) {
        priority::lift([record]);
    }
    if pool::any_workerless() && super::poll(record) {
        return Poll::Ready(());
    }
    register(record, waker);
    if pool::any_workerless() || Context::with(|context| context.record.is_some()) {
        // What remains waits for another thread. This task must hear when that makes more ready.
        run_unserved(record, Watchers::HELPING_TASKS);
    }
    if record.watch_finish(Watchers::AWAITING_TASKS) {
        Poll::Pending
    } else {
        wake(record.address());
        Poll::Ready(())
    }
}

fn register(record: &JobRef, waker: &Waker) {
    // A waker's clone and drop are user code, so they happen outside the lock.
    let mut waker = Some(waker.clone());
    let mut table = WAKERS.lock();
    let address = record.address();
    let entry = table.entry(hash(address), |it| it.address == address, |it| hash(it.address));
    let wakers = &mut entry.or_insert(Awaited { address, wakers: Vec::new() }).into_mut().wakers;
    let mut recent = wakers.iter().rev().take(RECENT_WAKERS);
    let new = waker.take_if(|waker| !recent.any(|known| known.will_wake(waker)));
    wakers.extend(new);
    drop(table);
}

pub(super) fn wake(address: usize) {
    let mut table = WAKERS.lock();
    let Ok(entry) = table.find_entry(hash(address), |it| it.address == address) else { return };
    let (awaited, _) = entry.remove();
    if table.is_empty() && table.capacity() > KEPT_CAPACITY {
        *table = HashTable::new();
    }
    drop(table);
    awaited.wake();
}

/// Each task registers again when it is next polled.
pub(super) fn wake_all() {
    let table = std::mem::take(&mut *WAKERS.lock());
    table.into_iter().for_each(Awaited::wake);
}
