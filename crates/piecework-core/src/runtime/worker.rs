//! A worker's life: search, work, sleep.

use std::mem;
use std::sync::Arc;

use piecework_temp::Lease;

use super::throttle::{self, Throttle};
use crate::clock::{Spin, Time};
use crate::context::Context;
use crate::execute;
use crate::failure::contain;
use crate::memory::PooledVec;
use crate::pool::{Participant, Pushed, Role, Sleeper, Start, hardware_threads, thread_index};
use crate::record::{Claim, Claimed, JobRef, Kind};
use crate::route::{Destination, Priority};
use crate::sync::{Event, count};
use crate::tuning::{
    FAIRNESS_INTERVAL, LONG_SEARCH, MOST_SHORT_SEARCHES, MOST_STOLEN, SHORT_SEARCH,
};

pub(crate) fn run(participant: Participant, start: Start) {
    let pool = Arc::clone(participant.pool());
    let sleeper = Sleeper::current(participant.role().expect("the pool started this thread"));
    let mut worker = Worker::new(participant);
    let hook = pool.start_hook.lock().clone();
    if let Some(hook) = hook {
        Context::in_pool(pool.id(), || contain(|| hook(thread_index())));
    }
    let mut is_open = pool.settle(&sleeper, start);
    while is_open {
        if let Some(callback) = pool.take_broadcast(&sleeper) {
            pool.end_search();
            contain(callback);
            pool.begin_search();
        } else if let Some(record) = worker.search() {
            pool.end_search();
            worker.work(record);
            pool.begin_search();
        } else {
            is_open = pool.sleep(&sleeper);
        }
    }
}

/// Returns a job that this made ready, to run next.
#[inline(always)]
fn run_job(participant: &Participant, claim: Claim<'_>) -> Option<Claimed> {
    let record = claim.record();
    let next = execute::execute_as(Some(participant), claim, |_, route| {
        route.pool == Some(participant.pool_id())
            && route.destination() == Destination::OwnQueue
            && !participant.must_retire()
            && !participant.pool().high.has_entries()
    })?;
    next.record().prefetch_chain(record);
    Some(next)
}

/// Decides how long a worker spins before it sleeps, by whether long spins have been finding work.
///
/// They find none in a program that is idle between frames. Nor do they where the worker has taken
/// the core of the very thread that would schedule the work, however short its sleeps then are.
#[derive(Default)]
struct SpinBudget {
    /// How many short searches the next failure costs.
    penalty: u32,
    short_searches_left: u32,
}

impl SpinBudget {
    fn time(&self) -> Time {
        if self.short_searches_left == 0 { LONG_SEARCH } else { SHORT_SEARCH }
    }

    fn found_work(&mut self, after: Time) {
        if after > SHORT_SEARCH {
            *self = Self::default();
        }
    }

    fn found_nothing(&mut self) {
        if self.short_searches_left > 0 {
            self.short_searches_left -= 1;
        } else {
            self.short_searches_left = self.penalty;
            self.penalty = (2 * self.penalty + 1).min(MOST_SHORT_SEARCHES);
        }
    }
}

struct Worker {
    participant: Participant,
    stolen: PooledVec<JobRef>,
    spin_budget: SpinBudget,
    throttle: Throttle,
    /// How many more entries it may take from its own queue before it looks at the others first.
    until_fair_turn: u32,
    /// Whether the last entry came from the high queue, so that a loop may have paused for it.
    took_high: bool,
}

impl Worker {
    fn new(participant: Participant) -> Self {
        Self {
            participant,
            stolen: PooledVec::with_capacity(MOST_STOLEN as usize),
            spin_budget: SpinBudget::default(),
            throttle: Throttle::default(),
            until_fair_turn: FAIRNESS_INTERVAL,
            took_high: false,
        }
    }

    fn search(&mut self) -> Option<JobRef> {
        throttle::give_way_to_stream(self.participant.pool());
        let mut spin = Spin::at_most(self.throttle.remaining_pause() + self.spin_budget.time());
        loop {
            if self.participant.must_retire() {
                return None;
            }
            // Before the look, which itself is slow on a core that has just woken.
            let waited = spin.elapsed();
            if let Some(record) = self.take_foreground().or_else(|| self.take_background()) {
                self.spin_budget.found_work(waited);
                return Some(record);
            }
            // A spin could keep the paused thread off its own core.
            if self.must_leave_other_work() {
                return None;
            }
            // The more threads search, the less often each looks, so few race for one job.
            let searching = self.participant.pool().awake_searchers();
            if searching >= hardware_threads().max(2) || !(0..searching).all(|_| spin.pause()) {
                self.spin_budget.found_nothing();
                self.throttle = Throttle::default();
                return self.take_foreground();
            }
        }
    }

    /// Runs `first`, and then whatever else can be had without searching.
    #[inline(never)]
    fn work(&mut self, first: JobRef) {
        let _temp = Lease::begin();
        let is_foreground = first.route().priority > Priority::Background;
        let mut next = Some(first);
        let participant = self.participant.clone();
        let mut shown = participant.activity().running.begin();
        while let Some(record) = next {
            if record.kind() == Kind::Region {
                execute::start(shown.show(record).help_region());
            } else {
                let mut job = record.into_claimed();
                while let Some(claimed) = job {
                    self.throttle.keep_distance(participant.pool());
                    job = run_job(&participant, shown.show_claimed(claimed));
                }
            }
            next = if is_foreground { self.take_next(&participant) } else { None };
        }
        participant.queue().trim();
    }

    /// The usual case of [`Self::take_foreground`], which a spare that must retire skips.
    #[inline(always)]
    fn take_next(&mut self, participant: &Participant) -> Option<JobRef> {
        if participant.role() == Some(Role::Worker)
            && !(self.took_high || participant.pool().high.has_entries())
            && self.until_fair_turn > 0
            && let Some(record) = participant.queue().pop()
        {
            self.until_fair_turn -= 1;
            return Some(record);
        }
        if participant.must_retire() { None } else { self.take_foreground() }
    }

    #[inline(never)]
    fn take_foreground(&mut self) -> Option<JobRef> {
        if let Some(high) = self.participant.pool().high.pop() {
            self.took_high = true;
            return Some(high);
        }
        if mem::take(&mut self.took_high) {
            self.participant.pool().end_pauses();
        }
        if self.must_leave_other_work() {
            return None;
        }
        let others_first = self.until_fair_turn == 0;
        self.until_fair_turn = self.until_fair_turn.checked_sub(1).unwrap_or(FAIRNESS_INTERVAL);
        (others_first.then(|| self.steal()).flatten())
            .or_else(|| self.participant.queue().pop())
            .or_else(|| self.steal())
    }

    /// Whether this is a spare on a core that is lent for high work, or was so a moment ago.
    #[inline]
    fn must_leave_other_work(&self) -> bool {
        self.participant.role() == Some(Role::Spare)
            && (self.participant.pool().is_paused_for_high() || self.participant.must_retire())
    }

    fn take_background(&self) -> Option<JobRef> {
        let pool = self.participant.pool();
        let may = pool.background.has_entries()
            && (self.participant.role() == Some(Role::Worker) || pool.spares_serve_background())
            && !pool.has_foreground_work();
        may.then(|| pool.background.pop()).flatten()
    }

    /// Steals from the first queue after our own that has entries. Returns the oldest of them, and
    /// queues the rest where others can steal them in turn.
    fn steal(&mut self) -> Option<JobRef> {
        if self.throttle.remaining_pause() > Time::ZERO {
            return None;
        }
        let (pool, own) = (self.participant.pool(), self.participant.remote());
        let later = std::iter::successors(own.next.get(), |remote| remote.next.get());
        let earlier = pool.remotes().take_while(|remote| remote.position < own.position);
        let victim = later.chain(earlier).find(|remote| remote.queue.has_entries())?;
        victim.queue.steal(MOST_STOLEN, |record| self.stolen.push(record));
        self.throttle.note_steal(victim, self.stolen.len() == MOST_STOLEN as usize);
        if self.stolen.is_empty() {
            count(Event::FailedSteal);
            return None;
        }
        let oldest = self.stolen.remove(0);
        if !self.stolen.is_empty()
            && self.participant.queue().append(&mut self.stolen) == Pushed::First
        {
            pool.announce_work();
        }
        Some(oldest)
    }
}
