//! The sequential kernel of the unstable sorts.
//!
//! std's is as fast for integers, but it ends with branches for floats and for anything over eight
//! bytes. This one ends with a network, and leaves all that is unusual to std.
#![allow(unsafe_code)]

use std::hint::select_unpredictable;
use std::mem::{ManuallyDrop, needs_drop};
use std::ptr;

use piecework_core::tuning::{LARGEST_QUICKSORTED, MOST_LOPSIDED_PARTITIONS};

use super::for_std;
use super::network::{self, sort_by_network};
use crate::sort::Less;

pub(super) fn quicksort<T>(data: &mut [T], less: &impl Less<T>) {
    // An element that owns memory is usually compared through it, and a network compares more.
    if const { size_of::<T>() <= LARGEST_QUICKSORTED && !needs_drop::<T>() } {
        sort(data, MOST_LOPSIDED_PARTITIONS, less);
    } else {
        data.sort_unstable_by(for_std(less));
    }
}

fn sort<T>(mut data: &mut [T], mut patience: u32, less: &impl Less<T>) {
    while patience > 0 {
        if data.len() <= network::MAX_LEN {
            return sort_by_network(data, less);
        }
        data.swap(0, choose_pivot(data, less));
        let (pivot, rest) = data.split_at_mut(1);
        let mid = partition(rest, &pivot[0], less);
        data.swap(0, mid);
        patience -= u32::from(mid.min(data.len() - mid) < data.len() / 16);
        let (front, back) = data.split_at_mut(mid);
        sort(front, patience, less);
        data = &mut back[1..];
    }
    data.sort_unstable_by(for_std(less));
}

/// A median of medians of 3, 9 or 27 elements.
fn choose_pivot<T>(data: &[T], less: &impl Less<T>) -> usize {
    let median = |a: usize, b: usize, c: usize| {
        let less = |i: usize, j: usize| less(&data[i], &data[j]);
        let (ab, bc, ac) = (less(a, b), less(b, c), less(a, c));
        select_unpredictable(ab == bc, b, select_unpredictable(ab == ac, c, a))
    };
    let step = data.len() / 27;
    let of_3 = |first| median(first, first + 9 * step, first + 18 * step);
    let of_9 = |first| median(of_3(first), of_3(first + 3 * step), of_3(first + 6 * step));
    match data.len() {
        ..64 => of_3(4 * step),
        64..512 => of_9(step),
        _ => median(of_9(0), of_9(step), of_9(2 * step)),
    }
}

/// Moves the elements less than `pivot` to the front of `data`, which is not empty, and counts them.
///
/// This is Lomuto's scheme without a branch. The first element is lifted out, and the gap that it
/// leaves trails the scan, which makes each swap two plain copies.
#[inline(never)]
pub(super) fn partition<T>(data: &mut [T], pivot: &T, less: &impl Less<T>) -> usize {
    assert!(!data.is_empty());
    let (len, data) = (data.len(), data.as_mut_ptr());
    // SAFETY: `data + count <= gap.slot` throughout, and the gap moves up to the last element. It
    // is the one slot without a value whenever `less` runs, and dropping `gap` fills it.
    unsafe {
        let mut gap = Gap { value: ManuallyDrop::new(data.read()), slot: data };
        let mut count = 0;
        let mut step = || {
            let next = gap.slot.add(1);
            let is_less = less(&*next, pivot);
            ptr::copy(data.add(count), gap.slot, 1);
            ptr::copy_nonoverlapping(next, data.add(count), 1);
            gap.slot = next;
            count += usize::from(is_less);
        };
        for _ in 0..(len - 1) / 4 {
            step();
            step();
            step();
            step();
        }
        for _ in 0..(len - 1) % 4 {
            step();
        }
        let is_less = less(&gap.value, pivot);
        ptr::copy(data.add(count), gap.slot, 1);
        gap.slot = data.add(count);
        count + usize::from(is_less)
    }
}

/// A value lifted out of a slice, and the vacant slot that it returns to.
struct Gap<T> {
    value: ManuallyDrop<T>,
    slot: *mut T,
}

impl<T> Drop for Gap<T> {
    fn drop(&mut self) {
        // SAFETY: the slot is vacant, and `value` is not used again.
        unsafe { ptr::copy_nonoverlapping(&*self.value, self.slot, 1) }
    }
}
