//! A worker's life: search, work, sleep.

use std::cell::Cell;
use std::sync::Arc;
use std::{io, mem};

use super::idle::Sleeper;
use super::pacing::Pacing;
use super::queue::Pushed;
use super::{PoolId, Seat, Shared};
use crate::blocks::{Blocks, PREFETCH_DISTANCE, PooledVec, prefetch};
use crate::scheduler::clock::{Spin, Time};
use crate::scheduler::{Context, JobRef, Kind, contain, execute, parallel};
use crate::sync::thread::{Builder, JoinHandle};
use crate::sync::{Event, count, local};
use crate::temp::Lease;

/// How long a worker searches before it sleeps. It searches for longer while its sleeps are short,
/// and hardly at all in a program that is idle between frames.
const SHORTEST_SEARCH: Time = Time::from_micros(4);
const LONGEST_SEARCH: Time = Time::from_micros(128);
const SHORT_SLEEP: Time = Time::from_micros(500);
/// After foreground work, more is likely. A background batch begun now would make it wait.
const BACKGROUND_DELAY: Time = Time::from_micros(100);
/// The most entries that one steal takes.
const MOST_STOLEN: u32 = 1024;
/// Every so many jobs a worker looks at other queues first, so that jobs which keep scheduling
/// more jobs cannot starve the rest.
const FAIRNESS_INTERVAL: u32 = 1024;

local! {
    static IDENTITY: Cell<Option<(PoolId, usize)>> = Cell::new(None);
}

/// 0 outside any pool; workers count from 1, and spare workers follow them.
#[inline]
pub(crate) fn thread_index() -> usize {
    IDENTITY.with(Cell::get).map_or(0, |(_, index)| index)
}

/// The pool that started this thread.
#[inline]
pub(super) fn home_pool() -> Option<PoolId> {
    IDENTITY.with(Cell::get).map(|(pool, _)| pool)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Worker,
    /// Runs only on a core that a sleeping waiter has lent.
    Spare,
}

/// Starts a thread. An enlisted one searches at once; any other starts asleep.
pub(super) fn spawn(pool: Arc<Shared>, index: usize, enlisted: bool) -> io::Result<JoinHandle<()>> {
    #[cfg(test)]
    tests::fail_if_planned(index)?;
    let name = pool.config.thread_name.as_deref().unwrap_or("piecework");
    let mut builder = Builder::new().name(format!("{name}-{index}"));
    if let Some(bytes) = pool.config.stack_size {
        builder = builder.stack_size(bytes);
    }
    builder.spawn(move || {
        IDENTITY.with(|identity| identity.set(Some((pool.id, index))));
        let worker = Worker::new(Seat::take(Arc::clone(&pool)));
        let hook = pool.start_hook.lock().clone();
        if let Some(hook) = hook {
            Context { pool: Some(pool.id), ..Context::default() }.enter(|| contain(|| hook(index)));
        }
        worker.run(enlisted);
    })
}

struct Worker {
    seat: Seat,
    loot: PooledVec<JobRef>,
    search_time: Time,
    /// Work is often followed by more, so a worker searches for as long as it has just worked.
    earned_search: Time,
    pacing: Pacing,
    background_from: Time,
    jobs_taken: u32,
}

impl Worker {
    fn new(seat: Seat) -> Self {
        Self {
            seat,
            loot: PooledVec::with_capacity_in(MOST_STOLEN as usize, Blocks),
            search_time: SHORTEST_SEARCH,
            earned_search: Time::ZERO,
            pacing: Pacing::default(),
            background_from: Time::ZERO,
            jobs_taken: 0,
        }
    }

    fn role(&self) -> Role {
        if self.seat.is_spare() { Role::Spare } else { Role::Worker }
    }

    fn run(mut self, enlisted: bool) {
        let pool = Arc::clone(self.seat.pool());
        let sleeper = Sleeper::current();
        let mut open = pool.settle(&sleeper, self.role(), enlisted);
        while open {
            if let Some(record) = self.search() {
                pool.end_search();
                self.work(record);
                pool.begin_search();
            } else {
                let fell_asleep = Time::now();
                open = pool.sleep(&sleeper, self.role());
                self.search_time = if fell_asleep.elapsed() < SHORT_SLEEP {
                    (self.search_time + self.search_time).min(LONGEST_SEARCH)
                } else {
                    SHORTEST_SEARCH
                };
            }
        }
    }

    fn search(&mut self) -> Option<JobRef> {
        let time = self.search_time.max(mem::take(&mut self.earned_search));
        let mut spin = Spin::at_most(self.pacing.remaining_pause() + time);
        loop {
            if self.seat.must_retire() {
                return None;
            }
            if let Some(record) = self.take_foreground().or_else(|| self.take_background()) {
                return Some(record);
            }
            // The more threads search, the less often each looks, so few race for one job.
            let pool = self.seat.pool();
            if pool.has_surplus_searchers() || !(0..pool.idle.searching()).all(|_| spin.pause()) {
                self.pacing = Pacing::default();
                return self.take_foreground();
            }
        }
    }

    /// Runs `first`, and then whatever else can be had without searching.
    #[inline(never)]
    fn work(&mut self, first: JobRef) {
        let _temp = Lease::begin();
        let background = first.state().is_background();
        let start = Time::now();
        let mut next = Some(first);
        while let Some(record) = next {
            self.pacing.keep_distance(self.seat.pool());
            next = self.serve(&record);
            if let Some(kept) = &next {
                kept.prefetch_chain(&record);
            }
            if next.is_none() && !background && !self.seat.must_retire() {
                next = self.take_foreground();
            }
        }
        self.seat.queue().trim();
        if !background {
            let now = Time::now();
            self.background_from = now + BACKGROUND_DELAY;
            self.earned_search = (now - start).min(LONGEST_SEARCH);
        }
    }

    /// Takes up a queue's offer. Returns a job that this made ready, to run next.
    #[inline]
    fn serve(&self, record: &JobRef) -> Option<JobRef> {
        if record.kind() == Kind::Loop {
            parallel::help(record);
            return None;
        }
        execute::execute_from(Some(&self.seat), record.claim()?, |ready| {
            ready.pool() == Some(self.seat.id())
                && !ready.state().is_background()
                && !self.seat.must_retire()
        })
    }

    #[inline]
    fn take_foreground(&mut self) -> Option<JobRef> {
        self.jobs_taken = self.jobs_taken.wrapping_add(1);
        let others_first = self.jobs_taken.is_multiple_of(FAIRNESS_INTERVAL);
        (others_first.then(|| self.steal()).flatten())
            .or_else(|| self.seat.queue().pop())
            .or_else(|| self.steal())
    }

    fn take_background(&self) -> Option<JobRef> {
        let pool = self.seat.pool();
        let may = self.role() == Role::Worker
            && pool.background.has_entries()
            && Time::now() >= self.background_from
            && !pool.has_foreground_work();
        may.then(|| pool.pop_background()).flatten()
    }

    /// Robs the first queue after our own that has entries. Returns the oldest of the loot, and
    /// queues the rest where others can steal it in turn.
    fn steal(&mut self) -> Option<JobRef> {
        if self.pacing.remaining_pause() > Time::ZERO {
            return None;
        }
        let (pool, own) = (self.seat.pool(), self.seat.member());
        let later = std::iter::successors(own.next.get(), |member| member.next.get());
        let earlier = pool.members().take_while(|member| member.position < own.position);
        let victim = later.chain(earlier).find(|member| member.queue.has_entries())?;
        victim.queue.steal(MOST_STOLEN, |record| self.loot.push(record));
        self.loot.iter().take(PREFETCH_DISTANCE + 1).for_each(|record| prefetch(record.address()));
        self.pacing.note_steal(victim.position, self.loot.len() == MOST_STOLEN as usize);
        if self.loot.is_empty() {
            count(Event::FailedSteal);
            return None;
        }
        let oldest = self.loot.remove(0);
        if !self.loot.is_empty() && self.seat.queue().append(&mut self.loot) == Pushed::First {
            pool.announce_work();
        }
        Some(oldest)
    }
}

#[cfg(test)]
pub(super) mod tests {
    use std::cell::Cell;
    use std::io;
    use std::sync::Arc;

    use crate::scheduler::pool::{Config, Shared};

    thread_local! {
        static FAILING_INDEX: Cell<usize> = const { Cell::new(0) };
    }

    pub(super) fn fail_if_planned(index: usize) -> io::Result<()> {
        if FAILING_INDEX.get() == index { Err(io::Error::other("planned")) } else { Ok(()) }
    }

    #[test]
    #[cfg(not(piecework_loom))]
    fn a_thread_that_fails_to_start_leaves_no_others() {
        for failing in 1..=5 {
            FAILING_INDEX.set(failing);
            // Every thread shares the pool, and so the hook, until it has ended.
            let alive = Arc::new(());
            let held = Arc::clone(&alive);
            let hook = Arc::new(move |_| drop(Arc::clone(&held)));
            let config = Config { workers: 4, on_thread_start: Some(hook), ..Config::default() };
            assert_eq!(Shared::start(config).err().unwrap().to_string(), "planned");
            assert_eq!(Arc::strong_count(&alive), 1);
        }
    }
}
