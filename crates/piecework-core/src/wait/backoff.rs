//! How a waiter spends the time in which it has nothing to run.
//!
//! It spins for a while, and then lends its core and sleeps until there is news. But news need not
//! bring work: a running job may make many short waits and see to each itself. A waiter that kept
//! looking would only slow that job down, while a spare worker could steal from its queue. So one
//! that has long found little to run sleeps for a set time, which only a finish cuts short.

use std::time::Duration;

use super::stuck::warn_if_firer_cannot_run;
use crate::clock::{Spin, Time};
use crate::notify::Listener;
use crate::pool::{Awaiting, Participant};
use crate::record::JobRef;
use crate::tuning::{
    FIRST_TIMED_SLEEP, LONGEST_TIMED_SLEEP, SUSPICIOUS_SIGNAL_WAIT, WAITER_SPIN,
    WAITER_SPIN_AFTER_TIMEOUT,
};

pub(super) struct Backoff {
    spin_until: Time,
    working_since: Option<Time>,
    timed_sleep: Duration,
}

impl Backoff {
    pub(super) fn new() -> Self {
        Self {
            spin_until: Time::now() + WAITER_SPIN,
            working_since: None,
            timed_sleep: FIRST_TIMED_SLEEP,
        }
    }

    pub(super) fn start_working(&mut self) {
        self.working_since = Some(Time::now());
    }

    /// Returns when `target` has finished or there is news, or after a timed sleep. `signal` is one
    /// that the wait needs.
    pub(super) fn wait(&mut self, target: &JobRef, signal: Option<&JobRef>, listener: &Listener) {
        let now = Time::now();
        if let Some(start) = self.working_since.take() {
            // Work uses up none of the time to spin, and earns as much again.
            self.spin_until = (self.spin_until + (now - start).times(2)).min(now + WAITER_SPIN);
        }
        let is_news_idle = now > self.spin_until && listener.has_news();
        let mut spin = Spin::at_most(self.spin_until - now);
        while spin.pause() {
            if target.is_finished() || listener.has_news() {
                return;
            }
        }
        if !target.watch_finish(listener.watchers()) {
            return;
        }
        let participant = Participant::waiting_for(target);
        let awaiting = if signal.is_some() { Awaiting::Signal } else { Awaiting::Jobs };
        let _core =
            participant.as_ref().and_then(|participant| participant.pool().lend_core(awaiting));
        if is_news_idle {
            listener.sleep_until_finish(target, self.timed_sleep);
            self.timed_sleep = (2 * self.timed_sleep).min(LONGEST_TIMED_SLEEP);
            self.spin_until = Time::now() + WAITER_SPIN_AFTER_TIMEOUT;
        } else {
            if !listener.sleep_until_news(signal.map(|_| SUSPICIOUS_SIGNAL_WAIT)) {
                signal.into_iter().for_each(warn_if_firer_cannot_run);
                listener.sleep_until_news(None);
            }
            *self = Self::new();
        }
    }
}
