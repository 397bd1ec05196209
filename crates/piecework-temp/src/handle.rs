//! [`Temp`], the handle to one scope.
#![allow(unsafe_code)]

use std::alloc::{Layout, handle_alloc_error};
use std::fmt;
use std::mem::MaybeUninit;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::ptr::NonNull;
use std::slice;

use super::arena::{ARENA, Arena, Depth};
use super::{Lease, TempHeap, TempMap, TempVec};

/// Scratch memory that is released when the call that lent it returns.
///
/// A job gets one through a `#[temp] temp: &Temp` parameter, and other code through
/// [`Temp::with`]. Allocating moves a pointer forward, and returning moves it back.
///
/// ```
/// # use piecework_temp::Temp;
///
/// let median = Temp::with(|temp| {
///     let mut samples = temp.vec();
///     samples.extend([9, 2, 7, 4, 5]);
///     samples.sort_unstable();
///     samples[samples.len() / 2]
/// });
/// assert_eq!(median, 5);
/// ```
///
/// A `Temp` is neither `Send` nor `Sync`, and it is a compile error for its memory to outlive it.
pub struct Temp {
    arena: NonNull<Arena>,
    pub(super) depth: Depth,
}

// No user code runs while an arena is half updated.
impl UnwindSafe for Temp {}
impl RefUnwindSafe for Temp {}

#[allow(clippy::mut_from_ref, reason = "each call returns memory of its own")]
impl Temp {
    /// Calls `body` with a `Temp`, and releases what it took when it returns or panics.
    ///
    /// It works on any thread, inside or outside a job. Outside, each call that allocates borrows
    /// a block from the shared pool, so in a loop call it once and use [`scope`](Self::scope).
    #[inline(always)]
    pub fn with<R>(body: impl FnOnce(&Temp) -> R) -> R {
        let _lease = Lease::begin();
        // `body` runs outside this closure so that it inlines into the caller, at its CPU level.
        let arena = ARENA.with(|arena| NonNull::from(arena));
        let outside = Temp { arena, depth: Depth::NONE };
        outside.arena().count_call();
        outside.scope(body)
    }

    /// Calls `body` with an inner `Temp`, and releases what was taken from that one.
    ///
    /// What `body` takes from `self`, or adds to one of its collections, stays.
    ///
    /// ```
    /// # piecework_temp::Temp::with(|temp| {
    /// let mut totals = temp.vec();
    /// for size in 1..=3 {
    ///     temp.scope(|inner| {
    ///         let row = inner.alloc_slice_fill(size, 10);
    ///         totals.push(row.iter().sum::<u32>());
    ///     });
    /// }
    /// assert_eq!(totals, [10, 20, 30]);
    /// # });
    /// ```
    #[inline(always)]
    pub fn scope<R>(&self, body: impl FnOnce(&Temp) -> R) -> R {
        let scope = self.arena().open();
        let result = body(&Temp { arena: self.arena, depth: scope.depth() });
        scope.close();
        result
    }

    /// Puts `value` in Temp memory.
    ///
    /// The type is `Copy` because no destructor will run. Other types go in a [`vec`](Self::vec).
    #[inline]
    pub fn alloc<T: Copy>(&self, value: T) -> &mut T {
        self.alloc_uninit(1)[0].write(value)
    }

    /// Makes a slice of `len` copies of `value`.
    ///
    /// # Panics
    ///
    /// Like `Vec`, it panics if the size exceeds `isize::MAX` bytes, and calls
    /// [`handle_alloc_error`] if the system refuses the memory.
    #[inline]
    #[track_caller]
    pub fn alloc_slice_fill<T: Copy>(&self, len: usize, value: T) -> &mut [T] {
        let slots = self.alloc_uninit(len);
        if size_of::<T>() != 0 {
            slots.fill(MaybeUninit::new(value));
        }
        // SAFETY: every slot holds a copy of `value`; one of no size needs no writing.
        unsafe { slots.assume_init_mut() }
    }

    /// Copies `values` into Temp memory.
    #[inline]
    pub fn alloc_slice_copy<T: Copy>(&self, values: &[T]) -> &mut [T] {
        self.alloc_uninit(values.len()).write_copy_of_slice(values)
    }

    /// Makes an empty vector. It takes no memory until something is added.
    #[inline]
    #[must_use]
    pub fn vec<T>(&self) -> TempVec<'_, T> {
        TempVec::new(self)
    }

    /// Makes an empty priority queue that yields its greatest element first.
    #[inline]
    #[must_use]
    pub fn heap<T: Ord>(&self) -> TempHeap<'_, T> {
        TempHeap::from(self.vec())
    }

    /// Makes an empty hash map, whose order of iteration is the same in every run.
    #[inline]
    #[must_use]
    pub fn map<K, V>(&self) -> TempMap<'_, K, V> {
        TempMap::new(self)
    }

    #[doc(hidden)]
    #[inline(always)]
    #[track_caller]
    pub fn alloc_uninit<T>(&self, len: usize) -> &mut [MaybeUninit<T>] {
        let Ok(layout) = Layout::array::<T>(len) else { capacity_overflow(len, size_of::<T>()) };
        let Some(start) = self.arena().allocate(self.depth, layout) else {
            handle_alloc_error(layout)
        };
        // SAFETY: the memory fits `len` elements, is nobody else's, and lasts until this scope
        // ends, which is after the borrow of `self` does.
        unsafe { slice::from_raw_parts_mut(start.as_ptr().cast(), len) }
    }

    #[inline(always)]
    pub(super) fn arena(&self) -> &Arena {
        // SAFETY: a `Temp` exists only during a call of `with` and stays on that thread. A
        // thread-local is not freed in the middle of a call that has used it.
        unsafe { self.arena.as_ref() }
    }
}

#[cold]
#[track_caller]
fn capacity_overflow(len: usize, size: usize) -> ! {
    panic!("capacity overflow: {len} elements of {size} bytes do not fit in Temp memory")
}

impl fmt::Debug for Temp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Temp").finish_non_exhaustive()
    }
}
