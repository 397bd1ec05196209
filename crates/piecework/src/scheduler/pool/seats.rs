//! The calling thread's seats.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::ptr;
use std::rc::Rc;

use super::seat::{Occupied, Seat};
use crate::sync::local;

local! {
    /// The last one used comes first.
    static SEATS: Seats = Seats(RefCell::new(Vec::new()));
}
local! {
    /// Null, or the first of `SEATS`. Every job needs that, and this has no destructor to check for.
    static FIRST: Cell<*const Occupied> = Cell::new(ptr::null());
}

struct Seats(RefCell<Vec<Seat>>);

impl Drop for Seats {
    fn drop(&mut self) {
        set_first(None);
    }
}

fn set_first(seat: Option<&Seat>) {
    let _ = FIRST.try_with(|first| first.set(seat.map_or(ptr::null(), |seat| Rc::as_ptr(&seat.0))));
}

#[inline]
pub(super) fn last_used() -> Option<Seat> {
    let first = FIRST.try_with(Cell::get).ok().filter(|first| !first.is_null())?;
    // SAFETY: the pointer is cleared before the list is changed or dropped, so the list still has
    // a count on that seat.
    unsafe {
        Rc::increment_strong_count(first);
        Some(Seat(Rc::from_raw(first)))
    }
}

/// `None` if the thread is ending.
pub(super) fn edit<R>(change: impl FnOnce(&mut Vec<Seat>) -> R) -> Option<R> {
    let edit = |Seats(seats): &Seats| {
        let mut seats = seats.borrow_mut();
        set_first(None);
        let result = change(&mut seats);
        set_first(seats.first());
        result
    };
    SEATS.try_with(edit).ok()
}
