//! Sorting networks: a fixed list of pairs to order, so no branch depends on the elements.
#![allow(unsafe_code)]

use std::hint::select_unpredictable;
use std::mem::MaybeUninit;
use std::{array, ptr};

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
    // Elements move as integers: x86 has no conditional move for floats or vectors, so choosing
    // between two values of `T` could compile to a branch.
    match size_of::<T>() {
        1 => apply_network::<T, u8>(data, less),
        2 => apply_network::<T, u16>(data, less),
        4 => apply_network::<T, u32>(data, less),
        8 => apply_network::<T, u64>(data, less),
        _ => sort_by_address(data, less),
    }
}

/// Applies the network to the elements' addresses, and then moves each element to its place.
#[inline(always)]
fn sort_by_address<T>(data: &mut [T], less: &impl Less<T>) {
    let (len, data) = (data.len(), data.as_mut_ptr());
    let mut addresses: [*mut T; MAX_LEN] = array::from_fn(|i| data.wrapping_add(i));
    let addresses = &mut addresses[..len];
    let mut sorted = [const { MaybeUninit::<T>::uninit() }; MAX_LEN];
    // SAFETY: the network only reorders the addresses of the `len` elements. Those are copied out
    // and back after the last comparison.
    unsafe {
        apply_network::<_, usize>(addresses, &|a: &*mut T, b: &*mut T| less(&**a, &**b));
        for (address, slot) in addresses.iter().zip(&mut sorted) {
            ptr::copy_nonoverlapping(*address, slot.as_mut_ptr(), 1);
        }
        ptr::copy_nonoverlapping(sorted.as_ptr().cast(), data, len);
    }
}

/// `Word` is an integer of the size of `T`.
#[inline(always)]
fn apply_network<T, Word: Copy>(data: &mut [T], less: &impl Fn(&T, &T) -> bool) {
    assert_eq!(size_of::<T>(), size_of::<Word>());
    let (start, end) = (NETWORKS.starts[data.len()], NETWORKS.starts[data.len() + 1]);
    let data = data.as_mut_ptr();
    // SAFETY: `low < high < len` for each pair in the network for `len`, and a word is an element.
    let order = |[low, high]: [u8; 2]| unsafe {
        let (low, high) = (data.add(low.into()), data.add(high.into()));
        swap_words_if::<Word>(less(&*high, &*low), low.cast(), high.cast());
    };
    let (fours, rest) = NETWORKS.pairs[start.into()..end.into()].as_chunks();
    for &[a, b, c, d] in fours {
        order(a);
        order(b);
        order(c);
        order(d);
    }
    rest.iter().copied().for_each(order);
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
