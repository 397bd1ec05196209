//! A thread that waits, or pauses a loop for more urgent work, lends its core to another.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::pool::{Identity, Pool, Role};
use crate::route::Priority;
use crate::tuning::LONGEST_PAUSE;

/// A core that its thread has lent to the pool. Dropping this takes it back.
pub(crate) struct LentCore<'a> {
    pool: &'a Pool,
    from_outside: bool,
    awaits_signal: bool,
}

/// What a thread sleeps for while its core is lent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Awaiting {
    Jobs,
    /// Any job may be the one that fires it, so no lift can reach that.
    Signal,
}

impl Drop for LentCore<'_> {
    fn drop(&mut self) {
        let mut threads = self.pool.sleep.threads.lock();
        threads.outside_core_lent &= !self.from_outside;
        threads.lending -= usize::from(!self.from_outside);
        if self.awaits_signal {
            self.pool.sleep.counts.awaiting_signals.fetch_sub(1, Relaxed);
        }
        self.pool.change_vacant(&threads, -1);
    }
}

/// How [`Pool::pause`] ended.
#[derive(PartialEq, Eq)]
pub(crate) enum Pause {
    WorkDone,
    TimedOut,
}

impl Pool {
    /// Lets another thread use the caller's core while the caller sleeps.
    pub(crate) fn lend_core(self: &Arc<Self>, awaiting: Awaiting) -> Option<LentCore<'_>> {
        let role = Identity::role_in(self.id);
        let from_outside = role.is_none();
        let awaits_signal = awaiting == Awaiting::Signal && role == Some(Role::Worker);
        let mut threads = self.sleep.threads.lock();
        if threads.handles.is_empty() || (from_outside && threads.outside_core_lent) {
            return None;
        }
        threads.outside_core_lent |= from_outside;
        threads.lending += usize::from(!from_outside);
        if awaits_signal {
            self.sleep.counts.awaiting_signals.fetch_add(1, Relaxed);
        }
        self.change_vacant(&threads, 1);
        drop(threads);
        self.restore_invariant(1);
        Some(LentCore { pool: self, from_outside, awaits_signal })
    }

    /// Whether a spare must leave other work alone: a long job would keep it from giving the core back.
    #[inline]
    pub(crate) fn is_paused_for_high(&self) -> bool {
        self.sleep.counts.lent_for_high.load(Acquire) > 0
    }

    /// Lends the caller's core until whoever takes it has run out of work above `priority`.
    pub(crate) fn pause(self: &Arc<Self>, priority: Priority) -> Pause {
        let for_high = usize::from(priority == Priority::Normal);
        self.sleep.counts.lent_for_high.fetch_add(for_high, Relaxed);
        let pause = self.lend_and_wait(priority);
        self.sleep.counts.lent_for_high.fetch_sub(for_high, Release);
        self.restore_invariant(1);
        pause
    }

    fn lend_and_wait(self: &Arc<Self>, priority: Priority) -> Pause {
        let Some(_core) = self.lend_core(Awaiting::Jobs) else { return Pause::WorkDone };
        let (mut threads, mut timed_out) = (self.sleep.threads.lock(), false);
        // A high job may have come and gone already, and with it the call of `end_pauses`.
        if self.vacant() <= 0 && (priority == Priority::Background || self.high.has_entries()) {
            threads.paused += 1;
            (threads, timed_out) = self.sleep.changed.wait_timeout(threads, LONGEST_PAUSE);
            threads.paused -= 1;
        }
        if timed_out { Pause::TimedOut } else { Pause::WorkDone }
    }

    /// For a thread that has run out of high work, though there may be other work for it.
    pub(crate) fn end_pauses(&self) {
        if self.sleep.threads.lock().paused > 0 {
            self.sleep.changed.notify_all();
        }
    }
}
