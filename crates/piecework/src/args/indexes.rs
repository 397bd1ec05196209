//! Parameters that count a job's calls.
#![allow(unsafe_code)]

use std::ops::{Range, RangeFull};

use super::calls::{Iterated, LendOne};
use super::checks::argument_trait;
use super::closure::IteratedArguments;
use super::parameter::{Batch, Bound, Concurrent, Item, Lend, Lengths, Parameter};

argument_trait! {
    /// An argument for `#[each] i: usize` or `#[batch] i: Range<usize>`: `a..b`, or `..` to count from
    /// 0 for as long as the other parameters go.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` cannot be passed as a job's indexes",
        label = "expected `a..b` of `usize`, or `..` to follow the other parameters"
    )]
    Indexes[] as []: IndexInput
}

/// Lends the indexes that a batch covers.
pub struct Counter {
    first: usize,
    /// `None` follows the other parameters.
    len: Option<usize>,
}

pub trait IndexInput {
    fn counter(self) -> Counter;
}

impl IndexInput for Range<usize> {
    #[inline]
    fn counter(self) -> Counter {
        Counter { first: self.start, len: Some(self.len()) }
    }
}

impl IndexInput for RangeFull {
    #[inline]
    fn counter(self) -> Counter {
        Counter { first: 0, len: None }
    }
}

/// `#[each] i: usize` or `#[batch] i: Range<usize>`.
#[inline]
pub fn indexes(argument: impl Indexes) -> Bound<(), Counter> {
    // SAFETY: a counter has no source.
    unsafe { Bound::new((), argument.counter()) }
}

impl Lend<'_> for Counter {
    type Item = Range<usize>;
}

impl Parameter for Counter {
    type View = usize;

    #[inline]
    unsafe fn open(&mut self, lengths: &mut Lengths) -> usize {
        lengths.note(self.len);
        self.first
    }

    #[inline(always)]
    unsafe fn lend<'x>(first: &'x usize, range: Range<usize>, _: Batch) -> Item<'x, Self>
    where
        Self: 'x,
    {
        first + range.start..first + range.end
    }
}

// SAFETY: the view is a number.
unsafe impl Concurrent for Counter {}

impl LendOne<'_> for Counter {
    type Element = usize;
    type Data = usize;
    type Layout = ();
}

impl Iterated for Counter {
    #[inline(always)]
    fn unpack<'x>(indexes: Range<usize>) -> (usize, ())
    where
        Self: 'x,
    {
        (indexes.start, ())
    }

    #[inline(always)]
    unsafe fn element<'x>(first: &mut usize, _: &(), index: usize) -> usize
    where
        Self: 'x,
    {
        *first + index
    }
}

macro_rules! index_arguments {
    ($($range:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl IteratedArguments<'_> for $range {
            type Access = ();
            type Parameters = Counter;

            #[inline]
            fn bind(self) -> Bound<(), Counter> {
                indexes(self)
            }
        }
    )*};
}
index_arguments!(Range<usize>, RangeFull);
