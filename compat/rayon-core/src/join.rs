//! Forks, which are all that a parallel iterator is made of.

use std::marker::PhantomData;
use std::panic::Location;
use std::sync::Arc;

use piecework_core::Label;
use piecework_core::fork::{self, Caller, Runner};

use crate::place::{Level, Place};
use crate::registry::{Registry, label};
use crate::slots::Borrower;

/// Tells a closure of [`join_context`] where it runs.
#[derive(Debug)]
pub struct FnContext {
    migrated: bool,
    _on_one_thread: PhantomData<*mut ()>,
}

impl FnContext {
    #[inline]
    fn new(migrated: bool) -> Self {
        Self { migrated, _on_one_thread: PhantomData }
    }

    /// Whether another thread took the closure, or it came from outside the pool.
    #[inline]
    pub fn migrated(&self) -> bool {
        self.migrated
    }
}

/// Runs two closures, on two threads if that pays, and returns both results.
///
/// # Panics
///
/// Once both have ended, with the payload of the first that panicked.
#[inline(always)]
#[track_caller]
pub fn join<A, B, RA, RB>(oper_a: A, oper_b: B) -> (RA, RB)
where
    A: FnOnce() -> RA + Send,
    B: FnOnce() -> RB + Send,
    RA: Send,
    RB: Send,
{
    join_context(|_| oper_a(), |_| oper_b())
}

/// As [`join`], and tells each closure whether it has moved.
#[inline(always)]
#[track_caller]
pub fn join_context<A, B, RA, RB>(oper_a: A, oper_b: B) -> (RA, RB)
where
    A: FnOnce(FnContext) -> RA + Send,
    B: FnOnce(FnContext) -> RB + Send,
    RA: Send,
    RB: Send,
{
    if fork::is_saturated() && Place::with(|place| place.is_some()) {
        fork::in_turn(|| oper_a(FnContext::new(false)), || oper_b(FnContext::new(false)))
    } else {
        consider(Location::caller(), oper_a, oper_b)
    }
}

#[cold]
#[inline(never)]
fn consider<RA: Send, RB: Send>(
    location: &'static Location<'static>,
    oper_a: impl FnOnce(FnContext) -> RA + Send,
    oper_b: impl FnOnce(FnContext) -> RB + Send,
) -> (RA, RB) {
    let is_outside = Place::with(|place| place.is_none());
    let first = move || oper_a(FnContext::new(is_outside));
    let second = move |runner| oper_b(FnContext::new(is_outside || runner == Runner::Thief));
    Registry::with_current(|registry| {
        let fork = || fork::consider(&Forks(registry), location, first, second);
        registry.run(Some(Level::Nested), Borrower::ANYONE, fork)
    })
}

struct Forks<'a>(&'a Arc<Registry>);

impl Caller for Forks<'_> {
    fn label(&self, location: &'static Location<'static>) -> Label {
        label("rayon", location)
    }

    fn admit(&self, take: &mut dyn FnMut()) {
        self.0.run_here(Some(Level::Nested), |slots, own| slots.try_take(&[own]).map(Some), take);
    }
}
