//! Counting sort by a few digits, lowest first, for a span that fits the cache.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::{array, slice};

use piecework_core::tuning::{MOST_DIGIT_BITS, SHORTEST_SAMPLED_RADIX, SPARE_DIGIT_BITS};

use super::key::Bits;
use super::{Key, KeyRange, inconsistent_key};
use crate::sort::sampling::has_few_keys;
use crate::sort::scatter::BURST;
use crate::sort::span::{Place, Span};

/// Sorts stably by the top bits of `range`, and returns how many lower bits that ignores.
pub(super) fn sort_by_top_digits<T: Copy + Send, B: Bits>(
    span: &mut Span<T>,
    range: KeyRange<B>,
    key: &impl Key<T, B>,
) -> u32 {
    let len_bits = span.len().ilog2() + 1;
    // The more elements there are, the more counters they pay for.
    let digit_bits = len_bits.min(MOST_DIGIT_BITS);
    // Floats crowd into a few of the exponents in their range, so those bits tell little apart.
    let exponent_bits = range.width.saturating_sub(range.linear_bits);
    let enough = if span.len() >= SHORTEST_SAMPLED_RADIX && has_few_keys(span.elements(), key) {
        // One digit tells them apart.
        digit_bits
    } else {
        (len_bits + SPARE_DIGIT_BITS).min(2 * digit_bits) + exponent_bits
    };
    let wanted = enough.min(range.width);
    let digits = wanted.div_ceil(digit_bits);
    // Sorting by all bits saves looking for the groups left in disorder.
    let all_fit = range.width <= digits * digit_bits.min(len_bits - 2);
    let bits = if all_fit { range.width } else { wanted };

    if digits.is_multiple_of(2) {
        // The passes end where they start. Copying now, rather than afterwards, brings both places
        // into the cache in order, before a pass writes all over one of them.
        span.move_to(Place::Slice);
    }
    let ignored = range.width - bits;
    for digit in 0..digits {
        let (start, end) = (bits * digit / digits, bits * (digit + 1) / digits);
        let (shift, mask) = (ignored + start, (1 << (end - start)) - 1);
        sort_by_digit(span, Digit { least: range.least, shift, mask }, key);
    }
    ignored
}

#[derive(Clone, Copy)]
struct Digit<B> {
    least: B,
    shift: u32,
    mask: usize,
}

impl<B: Bits> Digit<B> {
    #[inline(always)]
    fn of(self, key: B) -> usize {
        key.digits_above(self.least, self.shift) & self.mask
    }
}

/// Never inlined, which keeps the counters out of the frames of recursive callers.
#[inline(never)]
fn sort_by_digit<T: Copy + Send, B: Bits>(
    span: &mut Span<T>,
    digit: Digit<B>,
    key: &impl Key<T, B>,
) {
    assert!(u32::try_from(span.len()).is_ok(), "the counters would overflow");
    let mut counters = [MaybeUninit::uninit(); 2 << MOST_DIGIT_BITS];
    let values = digit.mask + 1;
    let (next_slots, ends) = zeroed(&mut counters[..2 * values]).split_at_mut(values);

    count(span.elements(), next_slots, digit, key);
    let mut total = 0;
    for (next_slot, end) in next_slots.iter_mut().zip(&mut *ends) {
        (*next_slot, total) = (total, total + *next_slot);
        *end = total;
    }
    let pass = |elements: &mut [T], out: &mut [MaybeUninit<T>]| {
        scatter(elements, out, next_slots, digit, key);
        if next_slots != ends {
            inconsistent_key();
        }
    };
    // SAFETY: the pass returns only if each digit's elements have filled its own slots exactly.
    unsafe { span.transfer(pass) }
}

#[inline(never)]
fn count<T, B: Bits>(elements: &[T], counts: &mut [u32], digit: Digit<B>, key: &impl Key<T, B>) {
    let counts = &mut counts[..=digit.mask];
    let (bursts, rest) = elements.as_chunks::<BURST>();
    for burst in bursts {
        for value in burst.each_ref().map(|element| digit.of(key(element))) {
            counts[value] += 1;
        }
    }
    rest.iter().for_each(|element| counts[digit.of(key(element))] += 1);
}

#[inline(never)]
fn scatter<T: Copy, B: Bits>(
    elements: &[T],
    out: &mut [MaybeUninit<T>],
    next_slots: &mut [u32],
    digit: Digit<B>,
    key: &impl Key<T, B>,
) {
    let next_slots = &mut next_slots[..=digit.mask];
    let mut take_slot = |element: &T| {
        let next_slot = &mut next_slots[digit.of(key(element))];
        *next_slot += 1;
        (*next_slot - 1) as usize
    };
    let mut write = |slot: usize, element: &T| {
        out.get_mut(slot).unwrap_or_else(|| inconsistent_key()).write(*element);
    };
    let (bursts, rest) = elements.as_chunks::<BURST>();
    for burst in bursts {
        let slots: [usize; BURST] = array::from_fn(|i| take_slot(&burst[i]));
        slots.into_iter().zip(burst).for_each(|(slot, element)| write(slot, element));
    }
    rest.iter().for_each(|element| write(take_slot(element), element));
}

fn zeroed(counters: &mut [MaybeUninit<u32>]) -> &mut [u32] {
    counters.fill(MaybeUninit::new(0));
    // SAFETY: they have all just been written.
    unsafe { slice::from_raw_parts_mut(counters.as_mut_ptr().cast(), counters.len()) }
}
