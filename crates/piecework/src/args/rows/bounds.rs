//! Where rows lie in a slice.

use std::ops::Range;

use crate::args::source::{SliceRef, subslice};

#[derive(Clone, Copy)]
pub enum Cuts<'x> {
    /// Rows of this length.
    Even(usize),
    /// Each row's start, and the end of the last.
    Narrow(&'x [u32]),
    /// The same.
    Wide(&'x [usize]),
}

impl<'x> Cuts<'x> {
    /// How many rows a slice of this length has, and how many of them are not cut short.
    #[inline]
    pub(super) fn rows_in(self, len: usize) -> (usize, usize) {
        let rows = match self {
            Self::Even(row_len) => return (len.div_ceil(row_len), len / row_len),
            Self::Narrow(offsets) => offsets.len().saturating_sub(1),
            Self::Wide(offsets) => offsets.len().saturating_sub(1),
        };
        (rows, rows)
    }

    #[inline(always)]
    pub(super) fn start(self, row: usize) -> usize {
        match self {
            Self::Even(row_len) => row.saturating_mul(row_len),
            Self::Narrow(offsets) => offsets[row] as usize,
            Self::Wide(offsets) => offsets[row],
        }
    }

    /// The elements of `rows` in a slice of this length, and the rows' bounds in those elements.
    ///
    /// # Safety
    ///
    /// The cuts are as a `RowSource` promises. There is at least one row, and a short
    /// last one comes by itself.
    #[inline(always)]
    pub(super) unsafe fn run(
        self,
        rows: Range<usize>,
        len: usize,
    ) -> (Range<usize>, RowBounds<'x>) {
        let elements = self.start(rows.start)..self.start(rows.end).min(len);
        let (row_len, narrow, wide) = match self {
            Self::Even(row_len) => (row_len.min(elements.len()), None, None),
            Self::Narrow(offsets) => (0, Some(&offsets[rows.start..=rows.end]), None),
            Self::Wide(offsets) => (0, None, Some(&offsets[rows.start..=rows.end])),
        };
        let (base, len) = (elements.start, elements.len());
        let bounds = RowBounds { row_len, narrow, wide, base, rows: rows.len(), len };
        (elements, bounds)
    }
}

/// Where `rows` rows lie, one after another, in `len` elements.
#[derive(Clone, Copy)]
pub struct RowBounds<'x> {
    /// It is 0 if the rows are uneven, and then they have one of the two lists of offsets. LLVM takes
    /// these tests out of a loop, which it does not do for a `match` on [`Cuts`].
    row_len: usize,
    narrow: Option<&'x [u32]>,
    wide: Option<&'x [usize]>,
    /// The offset of the first element.
    base: usize,
    rows: usize,
    len: usize,
}

impl RowBounds<'_> {
    #[inline(always)]
    pub(super) fn are_even(&self) -> bool {
        self.row_len != 0
    }

    /// The start and the length of a row.
    ///
    /// # Safety
    ///
    /// There is such a row.
    #[inline(always)]
    pub(super) unsafe fn row(&self, index: usize) -> (usize, usize) {
        if self.are_even() {
            return (index * self.row_len, self.row_len);
        }
        // SAFETY: there is a list, with an offset for each row and one more.
        let [start, end] = [index, index + 1].map(|cut| unsafe {
            match self.narrow {
                Some(narrow) => *narrow.get_unchecked(cut) as usize,
                None => *self.wide.unwrap_unchecked().get_unchecked(cut),
            }
        });
        (start - self.base, end - start)
    }
}

/// The rows of one call of generated code. `R` is a reference to their elements.
pub struct RowBatch<'x, R> {
    elements: R,
    bounds: RowBounds<'x>,
    count: usize,
}

impl<'x, R> RowBatch<'x, R> {
    /// The first `count` rows. One check here lets LLVM drop that of each row.
    #[inline(always)]
    pub fn new<T>(elements: R, bounds: RowBounds<'x>, count: usize) -> Self
    where
        R: SliceRef<T>,
    {
        let mut batch = Self { elements, bounds, count };
        assert!(count <= bounds.rows && bounds.len <= batch.elements.pointer().len());
        batch
    }
}

impl<'x, T> RowBatch<'_, &'x [T]> {
    /// The row of a call.
    #[inline(always)]
    pub fn get(&mut self, index: usize) -> &'x [T] {
        assert!(index < self.count);
        // SAFETY: `new` has checked that the rows lie within the elements.
        unsafe {
            let (start, len) = self.bounds.row(index);
            subslice(self.elements.pointer(), start, len).as_ref()
        }
    }
}

impl<T> RowBatch<'_, &mut [T]> {
    /// The row of a call.
    #[inline(always)]
    pub fn get(&mut self, index: usize) -> &mut [T] {
        assert!(index < self.count);
        // SAFETY: as for a shared row.
        unsafe {
            let (start, len) = self.bounds.row(index);
            subslice(self.elements.pointer(), start, len).as_mut()
        }
    }
}
