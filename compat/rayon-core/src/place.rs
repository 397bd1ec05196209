//! Which pool's closures the calling thread is running, and under which index.
#![allow(unsafe_code)]

use std::cell::{Cell, OnceCell};
use std::ptr;
use std::sync::Arc;

use crate::registry::Registry;
use crate::slots::{Borrower, SlotGuard, Slots};

thread_local! {
    static CURRENT: Cell<*const Place<'static>> = const { Cell::new(ptr::null()) };
}

/// Whether other threads of the pool may be waiting for the running closure.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Level {
    Top,
    /// It is a side of a fork, a task of a scope, or part of a Piecework job.
    Nested,
}

pub(crate) enum Index<'a> {
    /// That of one of the pool's own threads.
    Fixed(usize),
    /// A thread that gave up waiting for a slot has none, until its index is asked for.
    Slot(&'a Slots, OnceCell<SlotGuard<'a>>),
}

pub(crate) struct Place<'a> {
    pub(crate) registry: &'a Arc<Registry>,
    index: Index<'a>,
    level: Cell<Level>,
    /// While its slot is lent, the thread is not in this place.
    borrower: Cell<Option<Borrower>>,
}

impl<'a> Place<'a> {
    #[inline]
    pub(crate) fn new(registry: &'a Arc<Registry>, index: Index<'a>, level: Level) -> Self {
        Self { registry, index, level: Cell::new(level), borrower: Cell::new(None) }
    }

    #[inline(always)]
    fn with_innermost<R>(f: impl for<'p> FnOnce(Option<&Place<'p>>) -> R) -> R {
        // SAFETY: the pointer is null, or to a leaked place, or was set by a call of `enter` that is
        // further up this thread's stack and borrows the place. `f` cannot keep the reference, nor
        // put in it anything that it did not take from it.
        f(unsafe { CURRENT.get().as_ref() })
    }

    #[inline(always)]
    pub(crate) fn with<R>(f: impl for<'p> FnOnce(Option<&Place<'p>>) -> R) -> R {
        Self::with_innermost(|place| f(place.filter(|place| place.borrower.get().is_none())))
    }

    /// As [`Self::with`], for a place in `registry` only.
    #[inline]
    pub(crate) fn with_in<R>(
        registry: &Registry,
        f: impl for<'p> FnOnce(Option<&Place<'p>>) -> R,
    ) -> R {
        Self::with(|place| f(place.filter(|place| ptr::eq(&**place.registry, registry))))
    }

    /// Whom this thread has lent its slot to. Whatever it runs meanwhile may use that slot.
    #[inline]
    pub(crate) fn current_loan() -> Borrower {
        Self::with_innermost(|place| place?.borrower.get()).unwrap_or(Borrower::ANYONE)
    }

    /// Makes this the thread's place while `f` runs.
    #[inline]
    pub(crate) fn enter<R>(&self, f: impl FnOnce() -> R) -> R {
        let outer = CURRENT.replace(ptr::from_ref(self).cast());
        let _restore = OnDrop(|| CURRENT.set(outer));
        f()
    }

    #[inline]
    pub(crate) fn index(&self) -> usize {
        match &self.index {
            Index::Fixed(index) => *index,
            Index::Slot(slots, slot) => slot.get_or_init(|| slots.take(&[])).reveal(),
        }
    }

    pub(crate) fn level(&self) -> Level {
        self.level.get()
    }

    #[inline]
    pub(crate) fn at_level<R>(&self, level: Level, f: impl FnOnce() -> R) -> R {
        let outer = self.level.replace(level);
        let _restore = OnDrop(|| self.level.set(outer));
        f()
    }

    /// Lends the thread's slot, if it has one, until the result is dropped.
    pub(crate) fn lend(&self, borrower: Borrower) -> Option<impl Drop> {
        let Index::Slot(_, slot) = &self.index else { return None };
        let slot = slot.get()?;
        self.borrower.set(Some(borrower));
        slot.lend(borrower);
        Some(OnDrop(move || {
            slot.reclaim(borrower);
            self.borrower.set(None);
        }))
    }
}

impl Place<'static> {
    /// Makes this the thread's place for good.
    pub(crate) fn settle(self) {
        CURRENT.set(Box::leak(Box::new(self)));
    }
}

struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    #[inline]
    fn drop(&mut self) {
        self.0();
    }
}
