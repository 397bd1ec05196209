//! The calling thread's part in each pool that it has used.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::ptr;
use std::rc::Rc;

use super::participant::{Inner, Participant};
use crate::sync::local;

local! {
    /// The last one used comes first.
    static ALL: List = List(RefCell::new(Vec::new()));
}
local! {
    /// Null, or the first of `ALL`. Every job needs that, and this has no destructor to check for.
    static FIRST: Cell<*const Inner> = Cell::new(ptr::null());
}

struct List(RefCell<Vec<Participant>>);

impl Drop for List {
    fn drop(&mut self) {
        set_first(None);
    }
}

fn set_first(participant: Option<&Participant>) {
    let _ = FIRST.try_with(|first| {
        first.set(participant.map_or(ptr::null(), |participant| Rc::as_ptr(&participant.0)))
    });
}

#[inline]
pub(super) fn last_used() -> Option<Participant> {
    let first = FIRST.try_with(Cell::get).ok()?;
    if first.is_null() {
        return None;
    }
    // SAFETY: the pointer is cleared before the list is changed or dropped, so the list still has
    // a count on that participant.
    unsafe {
        Rc::increment_strong_count(first);
        Some(Participant(Rc::from_raw(first)))
    }
}

/// `None` if the thread is ending.
pub(super) fn edit<R>(change: impl FnOnce(&mut Vec<Participant>) -> R) -> Option<R> {
    let edit = |List(list): &List| {
        let mut list = list.borrow_mut();
        set_first(None);
        let result = change(&mut list);
        set_first(list.first());
        result
    };
    ALL.try_with(edit).ok()
}
