//! Spreads a long span over buckets of neighbouring keys, on all threads at once.
//!
//! Keys are counted in many narrow bins, and neighbouring bins are then grouped into buckets of
//! about one size. Floats need that: their top bits are an exponent, and most share a few.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use piecework_core::tuning::{SHORTEST_SPREAD_BUCKET, SHORTEST_SPREAD_STRIPE, SPREAD_BIN_BITS};

use super::key::Bits;
use super::{Key, KeyRange, inconsistent_key};
use crate::Temp;
use crate::sort::scatter::{MAX_BUCKETS, Outlets};
use crate::sort::span::Span;
use crate::sort::tasks::for_each_task;

const BINS: usize = 1 << SPREAD_BIN_BITS;

/// One task's share of the pass.
struct Stripe<'a, T> {
    /// Borrowed exclusively because `T` need not be `Sync`.
    elements: &'a mut [T],
    bins: &'a mut [u32; BINS],
    outlets: Outlets<'a, T>,
}

impl<'a, T> AsMut<Outlets<'a, T>> for Stripe<'a, T> {
    fn as_mut(&mut self) -> &mut Outlets<'a, T> {
        &mut self.outlets
    }
}

/// Moves the elements into buckets, stably. Returns the part of `bounds` that holds their bounds.
#[inline(never)]
pub(super) fn spread<'b, T: Copy + Send, B: Bits>(
    span: &mut Span<T>,
    range: KeyRange<B>,
    bounds: &'b mut [usize],
    key: &impl Key<T, B>,
) -> &'b [usize] {
    let len = span.len();
    let buckets = (len / SHORTEST_SPREAD_BUCKET).min(MAX_BUCKETS);
    let bounds = &mut bounds[..=buckets];
    let stripes = span.tasks().stripes(len, SHORTEST_SPREAD_STRIPE);
    let stripe_len = len.div_ceil(stripes).min(u32::MAX as usize);
    let (least, shift) = (range.least, range.width.saturating_sub(SPREAD_BIN_BITS));
    let bin = move |element: &T| key(element).digits_above(least, shift) % BINS;

    let pass = |elements: &mut [T], out: &mut [MaybeUninit<T>]| {
        Temp::with(|temp| {
            let mut stripes = temp.vec();
            stripes.extend(elements.chunks_mut(stripe_len).map(|elements| Stripe {
                elements,
                bins: temp.alloc([0; BINS]),
                outlets: Outlets::new(),
            }));
            for_each_task(&mut stripes, &|stripe| count(stripe.elements, stripe.bins, bin));
            let bucket_of_bin = group_bins(&mut stripes, len, buckets);
            Outlets::share_out(out, &mut stripes, bounds);
            let bucket_of_bin = &bucket_of_bin;
            for_each_task(&mut stripes, &|stripe| {
                if !stripe.outlets.scatter(stripe.elements, move |_, x| bucket_of_bin[bin(x)]) {
                    inconsistent_key();
                }
            });
        });
    };
    // SAFETY: there are as many slots as elements, and the pass panics if an element finds none.
    unsafe { span.transfer(pass) };
    bounds
}

#[inline(never)]
fn count<T>(elements: &[T], bins: &mut [u32; BINS], bin: impl Fn(&T) -> usize) {
    // Neighbours in nearly sorted input share a bin, and each would wait for the one before.
    let (front, back) = elements.split_at(elements.len() / 2);
    for (first, second) in front.iter().zip(back) {
        let (first, second) = (bin(first), bin(second));
        bins[first] += 1;
        bins[second] += 1;
    }
    back[front.len()..].iter().for_each(|odd| bins[bin(odd)] += 1);
}

/// Assigns each bin to a bucket, and counts each stripe's elements per bucket.
fn group_bins<T>(stripes: &mut [Stripe<T>], len: usize, buckets: usize) -> [u8; BINS] {
    let bucket_len = len / buckets + 1;
    let (mut bucket_of_bin, mut before) = ([0; BINS], 0);
    for (bin, bucket) in bucket_of_bin.iter_mut().enumerate() {
        let count: usize = stripes.iter().map(|stripe| stripe.bins[bin] as usize).sum();
        // Going by its middle gives a large bin a bucket of its own.
        *bucket = ((before + count / 2) / bucket_len) as u8;
        before += count;
    }
    for stripe in stripes {
        for (count, bucket) in stripe.bins.iter().zip(bucket_of_bin) {
            stripe.outlets.counts[usize::from(bucket)] += *count as usize;
        }
    }
    bucket_of_bin
}
