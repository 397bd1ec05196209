//! Running totals, in parallel.
//!
//! One pass adds up each block, a short loop turns those totals into offsets, and a second pass
//! writes each block's running total on top of its offset.

use std::ops::Add;

use piecework_core::tuning::PREFIX_SUM_BLOCK;

use crate::{Job, Temp, job};

/// Replaces each element with the sum of the elements up to and including it.
///
/// ```
/// use piecework::gather::prefix_sum;
/// use piecework::prelude::*;
///
/// let mut counts = Tracked::new(vec![3, 0, 2, 5]);
/// prefix_sum(&mut counts).schedule();
/// assert_eq!(*counts.get(), [3, 3, 5, 10]);
/// ```
///
/// `T::default()` must be zero. Overflow is whatever `+` makes of it, in the sum of any run of
/// neighbours. Floats round differently than in a plain loop, but alike on any number of threads,
/// and the sums of non-negative floats never decrease.
#[job(crate = crate, levels = "baseline")]
pub fn prefix_sum<T: Copy + Default + Add<Output = T> + Send + Sync>(data: &mut [T]) {
    scan::<T, true>(data);
}

/// Replaces each element with the sum of the elements before it, which turns counts into offsets.
///
/// To get the total as well, end the data with a spare element. Otherwise it is like
/// [`prefix_sum`].
///
/// ```
/// use piecework::gather::exclusive_prefix_sum;
/// use piecework::prelude::*;
///
/// let mut counts = [3, 0, 2, 5, 0];
/// exclusive_prefix_sum(&mut counts).run();
/// assert_eq!(counts, [0, 3, 3, 5, 10]);
/// ```
#[job(crate = crate, levels = "baseline")]
pub fn exclusive_prefix_sum<T: Copy + Default + Add<Output = T> + Send + Sync>(data: &mut [T]) {
    scan::<T, false>(data);
}

fn scan<T, const INCLUSIVE: bool>(data: &mut [T])
where
    T: Copy + Default + Add<Output = T> + Send + Sync,
{
    if data.len() <= PREFIX_SUM_BLOCK {
        return scan_block::<T, INCLUSIVE>(data, T::default());
    }
    Temp::with(|temp| {
        let offsets = temp.alloc_slice_fill(data.len().div_ceil(PREFIX_SUM_BLOCK), T::default());
        let before_last = (offsets.len() - 1) * PREFIX_SUM_BLOCK;
        add_up_blocks(data[..before_last].chunks(PREFIX_SUM_BLOCK), &mut offsets[1..]).run();
        scan_block::<T, true>(offsets, T::default());
        scan_blocks::<T, INCLUSIVE>(data.chunks_mut(PREFIX_SUM_BLOCK), &*offsets).run();
    });
}

#[job(crate = crate)]
fn add_up_blocks<T: Copy + Default + Add<Output = T>>(#[each] block: &[T], #[each] total: &mut T) {
    *total = block.iter().fold(T::default(), |sum, &element| sum + element);
}

#[job(crate = crate, levels = "baseline")]
fn scan_blocks<T: Copy + Default + Add<Output = T>, const INCLUSIVE: bool>(
    #[each] block: &mut [T],
    #[each] offset: &T,
) {
    scan_block::<T, INCLUSIVE>(block, *offset);
}

/// The offset is added last, so a block of floats ends on exactly the next block's offset.
#[inline]
fn scan_block<T, const INCLUSIVE: bool>(block: &mut [T], offset: T)
where
    T: Copy + Default + Add<Output = T>,
{
    let Some((last, rest)) = block.split_last_mut() else { return };
    let mut sum = T::default();
    for element in rest {
        let before = sum;
        sum = sum + *element;
        *element = offset + if INCLUSIVE { sum } else { before };
    }
    // An exclusive sum leaves out the last element, which must then not be able to overflow it.
    *last = offset + if INCLUSIVE { sum + *last } else { sum };
}
