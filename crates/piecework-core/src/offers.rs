//! Whether a thread's next fork is worth offering to others.
//!
//! An offer costs some thirty times what a bare fork does. So a thread earns one every
//! [`OFFER_PERIOD`], and saves up a few dozen. Forks that are far apart are then all offered. In a
//! dense recursion the savings go to the forks that come first after a long stretch of work, which
//! are those nearest the root. A thread with no savings still makes an offer if it has none open.
//!
//! A thread that has no savings, and an offer that nobody has come for, is *saturated*. That one flag is
//! all that most forks look at.
//!
//! # No offer is missed
//!
//! The owner sets the flag, and then checks that its innermost offer is unseen. A thief marks the
//! offer as seen, and then clears the flag. Both swap the flag, so either the thief's step is the
//! later one, or the owner acquires the mark.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::clock::Time;
use crate::route::PoolId;
use crate::sync::{AtomicBool, local};
use crate::tuning::{OFFER_PERIOD, SAVED_OFFERS};

local! {
    static IS_SATURATED: AtomicBool = AtomicBool::new(false);
}
local! {
    /// The mark of the offer whose first side this thread is in, and that offer's pool.
    static INNERMOST: Cell<Option<(NonNull<AtomicBool>, PoolId)>> = Cell::new(None);
}
local! {
    /// When the offers so far will have been earned.
    static EARNED_AT: Cell<Time> = Cell::new(Time::ZERO);
}

/// Whether a fork should run its sides in turn, and tell nobody.
#[inline(always)]
pub fn is_saturated() -> bool {
    IS_SATURATED.with(|is_saturated| is_saturated.load(Relaxed))
}

/// Has the next fork decide afresh. It is due wherever a thread may turn to another pool's work.
#[inline]
pub fn reconsider() {
    let _ = IS_SATURATED.try_with(|is_saturated| is_saturated.store(false, Relaxed));
}

/// Runs `work` saturated, for a pool in which nobody could take an offer.
pub(crate) fn withhold(work: impl FnOnce()) {
    IS_SATURATED.with(|is_saturated| is_saturated.store(true, Relaxed));
    work();
    reconsider();
}

/// Pays for an offer in `pool`, or else returns false and leaves the thread saturated.
pub(crate) fn try_pay(pool: PoolId, now: Time) -> bool {
    let earned_at = EARNED_AT.with(Cell::get);
    if earned_at > now && try_saturate(pool) {
        return false;
    }
    let savings_since = now - OFFER_PERIOD.times(SAVED_OFFERS);
    EARNED_AT.with(|time| time.set(earned_at.clamp(savings_since, now) + OFFER_PERIOD));
    true
}

fn try_saturate(pool: PoolId) -> bool {
    let Some((is_seen, _)) = INNERMOST.with(Cell::get).filter(|offer| offer.1 == pool) else {
        return false;
    };
    IS_SATURATED.with(|is_saturated| is_saturated.swap(true, Acquire));
    // SAFETY: `Offer::keep_open` is further up this thread's stack, and borrows the mark.
    let is_seen = unsafe { is_seen.as_ref() }.load(Relaxed);
    if is_seen {
        reconsider();
    }
    !is_seen
}

/// What an offer's owner and its thieves tell each other, beside who runs the side.
pub(crate) struct Offer<'a> {
    is_seen: AtomicBool,
    owner_is_saturated: &'a AtomicBool,
}

impl Offer<'_> {
    #[inline]
    pub(crate) fn with<R>(f: impl FnOnce(Offer<'_>) -> R) -> R {
        IS_SATURATED.with(|owner_is_saturated| {
            f(Offer { is_seen: AtomicBool::new(false), owner_is_saturated })
        })
    }

    /// Counts this as the owner's innermost offer while `first_side` runs.
    #[inline]
    pub(crate) fn keep_open(&self, pool: PoolId, first_side: impl FnOnce()) {
        struct Close(Option<(NonNull<AtomicBool>, PoolId)>);

        impl Drop for Close {
            fn drop(&mut self) {
                INNERMOST.with(|innermost| innermost.set(self.0));
                reconsider();
            }
        }

        let own = Some((NonNull::from(&self.is_seen), pool));
        let _close = Close(INNERMOST.with(|innermost| innermost.replace(own)));
        first_side();
    }

    /// A thief has come for it, so the owner should make another.
    pub(crate) fn mark_seen(&self) {
        self.is_seen.store(true, Relaxed);
        self.owner_is_saturated.swap(false, Release);
    }
}
