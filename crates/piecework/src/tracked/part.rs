//! Parts and rows of a tracked container, as arguments.
//!
//! A container's length is known only when a job starts, so that is when these are checked.
#![allow(unsafe_code)]

use std::fmt;
use std::ops::{Bound, Range, RangeBounds};
use std::ptr;

use piecework_core::misuse;

use super::{CellPtr, Tracked, Writing};

/// A range whose end may be that of the container.
#[derive(Clone, Copy, Debug, Default)]
pub struct Window {
    start: usize,
    end: Option<usize>,
}

impl Window {
    pub(super) fn new(range: &impl RangeBounds<usize>) -> Self {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&start) => start.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => Some(end.saturating_add(1)),
            Bound::Excluded(&end) => Some(end),
            Bound::Unbounded => None,
        };
        Self { start, end }
    }

    /// The range in a container of this length. Fails the current job if it does not fit.
    pub(crate) fn within(self, len: usize) -> Range<usize> {
        let Self { start, end } = self;
        match end {
            Some(end) if start > end => {
                misuse(format_args!("the range {start}..{end} starts after it ends"))
            }
            Some(end) if end > len => misuse(format_args!(
                "the range {start}..{end} goes past the end of a container of length {len}"
            )),
            None if start > len => misuse(format_args!(
                "the range {start}.. starts past the end of a container of length {len}"
            )),
            _ => start..end.unwrap_or(len),
        }
    }
}

/// A part of a tracked container, to read. See [`Tracked::slice`].
#[must_use = "pass this to a job"]
pub struct Slice<'a, C> {
    pub(crate) container: &'a Tracked<C>,
    pub(crate) window: Window,
}

/// A part of a tracked container, to write. See [`Tracked::slice_mut`].
///
/// It is the container under another name, with the range kept inside. That lets it be passed as
/// `&mut`, which reborrows as any other argument does. It has no fixed size, so that two
/// cannot be swapped, which would swap the whole containers:
///
/// ```compile_fail,E0277
/// # use piecework::Tracked;
/// let (mut a, mut b) = (Tracked::new(vec![1, 2]), Tracked::new(vec![3, 4]));
/// std::mem::swap(a.slice_mut(..1), b.slice_mut(..1));
/// ```
#[repr(C)]
pub struct SliceMut<C> {
    container: Tracked<C>,
    _unsized: [()],
}

/// The elements of a tracked container as arrays, to read. See [`Tracked::as_chunks`].
#[must_use = "pass this to a job"]
pub struct Arrays<'a, C, const N: usize>(pub(crate) Slice<'a, C>);

/// The elements of a tracked container as arrays, to write. See [`Tracked::as_chunks_mut`].
#[repr(transparent)]
pub struct ArraysMut<C, const N: usize>(pub(crate) SliceMut<C>);

/// The rows of a tracked container, to read. See [`Tracked::chunks`].
#[must_use = "pass this to a job"]
pub struct Chunks<'a, C> {
    pub(crate) part: Slice<'a, C>,
    pub(crate) row_len: usize,
}

/// The rows of a tracked container, to write. See [`Tracked::chunks_mut`].
#[must_use = "pass this to a job"]
pub struct ChunksMut<'a, C> {
    pub(crate) part: &'a mut SliceMut<C>,
    pub(crate) row_len: usize,
}

impl<'a, C> Slice<'a, C> {
    /// This part in rows of `row_len` elements. The last may be short.
    pub fn chunks(self, row_len: usize) -> Chunks<'a, C> {
        Chunks { part: self, row_len }
    }

    /// This part as arrays of `N` elements. See [`Tracked::as_chunks`].
    pub fn as_chunks<const N: usize>(self) -> Arrays<'a, C, N> {
        const { assert!(N > 0, "a container cannot be cut into arrays of 0 elements") };
        Arrays(self)
    }
}

impl<C> SliceMut<C> {
    pub(super) fn new(container: &mut Tracked<C>, window: Window) -> &mut Self {
        container.window = window;
        let with_empty_tail = ptr::slice_from_raw_parts_mut(ptr::from_mut(container), 0);
        // SAFETY: it is the container and nothing after it, and has no invariant of its own.
        unsafe { &mut *(with_empty_tail as *mut Self) }
    }

    /// This part in rows of `row_len` elements, to read. The last may be short.
    pub fn chunks(&self, row_len: usize) -> Chunks<'_, C> {
        self.shared().chunks(row_len)
    }

    /// This part in rows of `row_len` elements, to write. The last may be short.
    pub fn chunks_mut(&mut self, row_len: usize) -> ChunksMut<'_, C> {
        ChunksMut { part: self, row_len }
    }

    /// This part as arrays of `N` elements, to read. See [`Tracked::as_chunks`].
    pub fn as_chunks<const N: usize>(&self) -> Arrays<'_, C, N> {
        self.shared().as_chunks()
    }

    /// This part as arrays of `N` elements, to write. See [`Tracked::as_chunks_mut`].
    #[must_use = "pass this to a job"]
    pub fn as_chunks_mut<const N: usize>(&mut self) -> &mut ArraysMut<C, N> {
        const { assert!(N > 0, "a container cannot be cut into arrays of 0 elements") };
        // SAFETY: `ArraysMut` is a transparent wrapper, and has no invariant of its own.
        unsafe { &mut *(ptr::from_mut(self) as *mut ArraysMut<C, N>) }
    }

    fn shared(&self) -> Slice<'_, C> {
        Slice { container: &self.container, window: self.container.window }
    }

    /// As [`Tracked::for_writer`], with the range.
    pub(crate) fn for_writer(&mut self) -> (Writing<'_>, CellPtr<C>, Window) {
        let window = self.container.window;
        let (access, cell) = self.container.for_writer();
        (access, cell, window)
    }
}

impl<C> Clone for Slice<'_, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C> Copy for Slice<'_, C> {}

impl<C> Clone for Chunks<'_, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C> Copy for Chunks<'_, C> {}

impl<C, const N: usize> Clone for Arrays<'_, C, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C, const N: usize> Copy for Arrays<'_, C, N> {}

impl<C, const N: usize> fmt::Debug for Arrays<'_, C, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Arrays").field(&self.0).field(&N).finish()
    }
}

impl<C, const N: usize> fmt::Debug for ArraysMut<C, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ArraysMut").field(&&self.0).field(&N).finish()
    }
}

impl<C> fmt::Debug for Slice<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Slice").field(&self.window).finish()
    }
}

impl<C> fmt::Debug for SliceMut<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SliceMut").field(&self.container.window).finish()
    }
}

impl<C> fmt::Debug for Chunks<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Chunks").field(&self.part).field(&self.row_len).finish()
    }
}

impl<C> fmt::Debug for ChunksMut<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ChunksMut").field(&self.part).field(&self.row_len).finish()
    }
}
