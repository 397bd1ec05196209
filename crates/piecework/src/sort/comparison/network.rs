//! Sorting networks: a fixed list of pairs to order, so no branch depends on the elements.
#![allow(unsafe_code)]

use std::hint::select_unpredictable;
use std::mem::MaybeUninit;
use std::ptr;

use crate::sort::Less;

/// Longer networks make too many more comparisons than partitioning would.
pub(super) const MAX_LEN: usize = 32;

/// The networks for all lengths, one after another.
struct Networks {
    pairs: [[u8; 2]; PAIRS],
    /// The network for length `n` is `pairs[starts[n]..starts[n + 1]]`.
    starts: [u16; MAX_LEN + 2],
}

const PAIRS: usize = 2563;

/// Batcher's merge exchange.
static NETWORKS: Networks = {
    let (mut pairs, mut starts, mut count) = ([[0; 2]; _], [0; _], 0);
    let mut len = 2;
    while len <= MAX_LEN {
        let half = len.next_power_of_two() / 2;
        let mut bit = half;
        while bit > 0 {
            let (mut limit, mut wanted, mut gap) = (half, 0, bit);
            while gap > 0 {
                let mut low = 0;
                while low + gap < len {
                    if low & bit == wanted {
                        pairs[count] = [low as u8, (low + gap) as u8];
                        count += 1;
                    }
                    low += 1;
                }
                (limit, wanted, gap) = (limit / 2, bit, limit - bit);
            }
            bit /= 2;
        }
        len += 1;
        starts[len] = count as u16;
    }
    assert!(count == PAIRS);
    Networks { pairs, starts }
};

/// Sorts at most [`MAX_LEN`] elements, not stably.
#[inline(never)]
pub(super) fn sort_by_network<T>(data: &mut [T], less: &impl Less<T>) {
    let (start, end) = (NETWORKS.starts[data.len()], NETWORKS.starts[data.len() + 1]);
    let data = data.as_mut_ptr();
    // SAFETY: `low < high < len` for each pair in the network for `len`.
    let order = |[low, high]: [u8; 2]| unsafe { order(data, low.into(), high.into(), less) };
    let (fours, rest) = NETWORKS.pairs[start.into()..end.into()].as_chunks();
    for &[a, b, c, d] in fours {
        order(a);
        order(b);
        order(c);
        order(d);
    }
    rest.iter().copied().for_each(order);
}

/// Swaps two elements if they are out of order.
///
/// It never chooses between values of type `T`: x86 has no conditional move for floats or vectors,
/// so that would compile to a branch.
///
/// # Safety
///
/// `low` and `high` index different elements of `data`, which the caller borrows exclusively.
#[inline(always)]
unsafe fn order<T>(data: *mut T, low: usize, high: usize, less: &impl Less<T>) {
    // SAFETY: each arm moves whole elements, and no other code runs until it has ended.
    unsafe {
        let swap = less(&*data.add(high), &*data.add(low));
        match size_of::<T>() {
            4 => swap_words_if::<u32>(swap, data.add(low).cast(), data.add(high).cast()),
            8 => swap_words_if::<u64>(swap, data.add(low).cast(), data.add(high).cast()),
            size => {
                let (low, high) = (low * size, high * size);
                let least = data.byte_add(select_unpredictable(swap, high, low));
                let greatest = data.byte_add(select_unpredictable(swap, low, high));
                let mut spare = MaybeUninit::<T>::uninit();
                ptr::copy_nonoverlapping(greatest, spare.as_mut_ptr(), 1);
                ptr::copy(least, data.byte_add(low), 1);
                ptr::copy_nonoverlapping(spare.as_ptr(), data.byte_add(high), 1);
            }
        }
    }
}

/// `MaybeUninit` carries padding and the provenance of pointers along.
///
/// # Safety
///
/// Both are valid for unaligned reads and writes.
#[inline(always)]
unsafe fn swap_words_if<W: Copy>(swap: bool, a: *mut MaybeUninit<W>, b: *mut MaybeUninit<W>) {
    // SAFETY: the caller's promise.
    unsafe {
        let (from_a, from_b) = (a.read_unaligned(), b.read_unaligned());
        a.write_unaligned(select_unpredictable(swap, from_b, from_a));
        b.write_unaligned(select_unpredictable(swap, from_a, from_b));
    }
}
