//! Tracked lists whose memory is used again.
#![allow(unsafe_code)]

use std::fmt;
use std::sync::{Arc, Weak};

use piecework_core::drop_with_care;
use piecework_core::sync::Mutex;

use super::Tracked;
use super::cell::{Cell, Owned};
use crate::gathering::{Allowance, Footprint};

/// A source of tracked lists that live for a frame or a few, and that allocate nothing once warm.
///
/// A list's memory returns here when the list has been dropped and its last job has finished. It is
/// freed with the recycler, or when it has long been much more than its lists need.
///
/// ```
/// use piecework::{Recycler, prelude::*};
///
/// let lists = Recycler::<u32>::new();
/// let mut total = Tracked::new(0);
/// for frame in 0..3 {
///     let mut hits = lists.take();
///     job_with(&mut hits, move |hits| hits.extend([frame, 10])).schedule();
///     job_with((&hits, &mut total), |(hits, total)| *total += hits.iter().sum::<u32>()).schedule();
/// } // `hits` is dropped here, and its memory returns after both jobs
/// assert_eq!(*total.get(), 33);
/// ```
pub struct Recycler<T> {
    idle: Arc<Idle<T>>,
}

/// The whole cell is kept, so a list needs no new one, and keeps the parts that it was gathered from.
type Idle<T> = Mutex<Vec<Box<RecycledCell<T>>>>;

#[repr(C)]
struct RecycledCell<T> {
    cell: Cell<Vec<T>>,
    home: Weak<Idle<T>>,
    allowance: Allowance,
}

impl<T: Send + Sync + 'static> Recycler<T> {
    /// Makes one with no lists.
    #[must_use]
    pub fn new() -> Self {
        Self { idle: Arc::new(Mutex::new(Vec::new())) }
    }

    /// Gives an empty list, with the memory of the last one that returned.
    #[must_use]
    #[track_caller]
    pub fn take(&self) -> Tracked<Vec<T>> {
        let idle = self.idle.lock().pop();
        Tracked::with(idle.unwrap_or_else(|| {
            let (cell, home) = (Cell::new(Some(Vec::new())), Arc::downgrade(&self.idle));
            Box::new(RecycledCell { cell, home, allowance: Allowance::new() })
        }))
    }
}

// SAFETY: the cell is its first field.
unsafe impl<T: Send + Sync + 'static> Owned for RecycledCell<T> {
    type Value = Vec<T>;

    fn release(mut self: Box<Self>) {
        /// Drops the elements, and leaves the memory.
        struct Elements<'a, T>(&'a mut Vec<T>);

        impl<T> Drop for Elements<'_, T> {
            fn drop(&mut self) {
                self.0.clear();
            }
        }

        // `into_inner` takes the list away.
        let list = self.cell.value().get_or_insert_default();
        let footprint = Footprint::of::<T>(list.len(), list.capacity());
        drop_with_care(Elements(list));
        if !self.allowance.renew(footprint) {
            self.cell = Cell::new(Some(Vec::new()));
        }
        if let Some(home) = self.home.upgrade() {
            home.lock().push(self);
        }
    }
}

impl<T: Send + Sync + 'static> Default for Recycler<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for Recycler<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recycler").field("idle", &self.idle.lock().len()).finish()
    }
}
