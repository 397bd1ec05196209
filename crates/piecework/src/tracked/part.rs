//! Parts and rows of a tracked container, as arguments.
//!
//! A container's length is known only when a job starts, so that is when these are checked.

use std::fmt;
use std::ops::{Bound, Range, RangeBounds};

use super::Tracked;
use crate::scheduler::misuse;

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
/// `&mut`, which reborrows as any other argument does.
#[repr(transparent)]
pub struct SliceMut<C>(pub(crate) Tracked<C>);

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
}

impl<C> SliceMut<C> {
    /// This part in rows of `row_len` elements, to read. The last may be short.
    pub fn chunks(&self, row_len: usize) -> Chunks<'_, C> {
        Slice { container: &self.0, window: self.window() }.chunks(row_len)
    }

    /// This part in rows of `row_len` elements, to write. The last may be short.
    pub fn chunks_mut(&mut self, row_len: usize) -> ChunksMut<'_, C> {
        ChunksMut { part: self, row_len }
    }

    pub(crate) fn window(&self) -> Window {
        self.0.window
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

impl<C> fmt::Debug for Slice<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Slice").field(&self.window).finish()
    }
}

impl<C> fmt::Debug for SliceMut<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SliceMut").field(&self.window()).finish()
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
