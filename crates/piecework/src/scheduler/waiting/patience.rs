//! How a waiter spends the time in which it has nothing to run.
//!
//! It spins for a while, and then lends its core and sleeps until there is news. But news need not
//! bring work: a running job may make many short waits and see to each itself. A waiter that kept
//! looking would only slow that job down, while a spare worker could steal from its queue. So one
//! that has long found little to run takes a *nap*, in which only a finish wakes it.

use std::time::Duration;

use super::bell::Listener;
use crate::scheduler::JobRef;
use crate::scheduler::clock::{Spin, Time};
use crate::scheduler::pool::Seat;

/// About what it costs to sleep and be woken. Most waits within a frame are shorter.
const SPIN: Time = Time::from_micros(60);
/// Just enough to see whether things have changed.
const SPIN_AFTER_NAP: Time = Time::from_micros(10);
/// Naps are timed because the news that they ignore may be of work that nobody else will run.
const FIRST_NAP: Duration = Duration::from_micros(500);
const LONGEST_NAP: Duration = Duration::from_millis(8);

pub(super) struct Patience {
    ends: Time,
    working_since: Option<Time>,
    nap: Duration,
}

impl Patience {
    pub(super) fn new() -> Self {
        Self { ends: Time::now() + SPIN, working_since: None, nap: FIRST_NAP }
    }

    pub(super) fn start_working(&mut self) {
        self.working_since = Some(Time::now());
    }

    /// Returns when `target` has finished or the bell has rung, or after a nap.
    pub(super) fn wait(&mut self, target: &JobRef, listener: &Listener) {
        let now = Time::now();
        if let Some(start) = self.working_since.take() {
            // Work uses up no patience, and earns as much again.
            let worked = now - start;
            self.ends = (self.ends + worked + worked).min(now + SPIN);
        }
        let was_spent = now > self.ends && listener.has_news();
        let mut spin = Spin::at_most(self.ends - now);
        while spin.pause() {
            if target.is_finished() || listener.has_news() {
                return;
            }
        }
        if !target.watch_finish(listener.watchers()) {
            return;
        }
        let seat = Seat::own(target);
        let _loan = seat.as_ref().and_then(|seat| seat.pool().lend_core());
        if was_spent {
            listener.nap(target, self.nap);
            self.nap = (2 * self.nap).min(LONGEST_NAP);
            self.ends = Time::now() + SPIN_AFTER_NAP;
        } else {
            listener.sleep_until_news();
            self.nap = FIRST_NAP;
            self.ends = Time::now() + SPIN;
        }
    }
}
