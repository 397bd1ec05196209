//! The stable sort of one block: it orders references, and then moves each element once.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::{ptr, slice};

use super::references::sort_references;
use crate::sort::Less;
use crate::sort::span::Span;

/// Two lists of this many references fit the first-level cache beside the elements.
pub(super) const BLOCK: usize = 1024;

/// Sorts at most [`BLOCK`] elements into the span's other place.
pub(super) fn sort_block<T: Send>(span: &mut Span<T>, less: &impl Less<T>) {
    let pass = |elements: &mut [T], out: &mut [MaybeUninit<T>]| {
        let elements = &*elements;
        with_two_lists(
            elements.len(),
            |i| &elements[i],
            |list, spare| {
                let nearly_sorted = sort_if_nearly_sorted(elements, list, spare, less);
                let sorted = if nearly_sorted { list } else { sort_references(list, spare, less) };
                for (element, slot) in sorted.iter().zip(out) {
                    // SAFETY: the slot is vacant, and nothing treats the copy as a value yet.
                    unsafe { ptr::copy_nonoverlapping(*element, slot.as_mut_ptr(), 1) };
                }
            },
        );
    };
    // SAFETY: the list starts with each element once, and either sort only reorders it.
    unsafe { span.transfer(pass) }
}

/// Calls `body` with two lists of the first `len` items, at most [`BLOCK`].
///
/// Never inlined, which keeps the lists out of the frames of recursive callers.
#[inline(never)]
pub(super) fn with_two_lists<'a, T: 'a, R>(
    len: usize,
    item: impl Fn(usize) -> &'a T,
    body: impl FnOnce(&mut [&'a T], &mut [&'a T]) -> R,
) -> R {
    let mut lists = [MaybeUninit::<&T>::uninit(); 2 * BLOCK];
    let (list, spare) = lists[..2 * len].split_at_mut(len);
    for (i, (slot, spare_slot)) in list.iter_mut().zip(spare).enumerate() {
        spare_slot.write(*slot.write(item(i)));
    }
    // SAFETY: the loop has written that many.
    let lists = unsafe { slice::from_raw_parts_mut(lists.as_mut_ptr().cast(), 2 * len) };
    let (list, spare) = lists.split_at_mut(len);
    body(list, spare)
}

/// Sets aside the few elements that break the order, sorts those, and puts them back in.
///
/// `list` refers to `elements` in order. If too many break the order, it does so again afterwards,
/// and the result is false.
fn sort_if_nearly_sorted<'a, T>(
    elements: &'a [T],
    list: &mut [&'a T],
    spare: &mut [&'a T],
    less: &impl Less<T>,
) -> bool {
    let came_first = |a: &T, b: &T| ptr::from_ref(a) < ptr::from_ref(b);
    let (strays, spare) = spare.split_at_mut(elements.len() / 2);
    let (mut kept, mut stray) = (0, 0);
    for (seen, element) in elements.iter().enumerate() {
        if kept == 0 || !less(element, list[kept - 1]) {
            list[kept] = element;
            kept += 1;
            continue;
        }
        if stray + 2 > strays.len().min(8 + seen / 4) {
            list[..seen].iter_mut().zip(elements).for_each(|(slot, element)| *slot = element);
            return false;
        }
        // Either of the two may be the one out of place, so both go, in their original order.
        kept -= 1;
        let later = strays[..stray].iter().rev().take_while(|x| came_first(list[kept], x)).count();
        (strays[stray], strays[stray + 1]) = (list[kept], element);
        strays[stray - later..=stray].rotate_right(1);
        stray += 2;
    }
    let strays = sort_references(&mut strays[..stray], &mut spare[..stray], less);
    for (earlier_strays, &stray) in strays.iter().enumerate().rev() {
        let in_front = |x: &&T| if came_first(x, stray) { !less(stray, x) } else { less(x, stray) };
        let place = list[..kept].partition_point(in_front);
        list.copy_within(place..kept, place + earlier_strays + 1);
        list[place + earlier_strays] = stray;
        kept = place;
    }
    true
}
