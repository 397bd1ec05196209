//! Spreads a long span over buckets of neighbouring keys, on all threads at once.
//!
//! Keys are counted in many narrow bins, and neighbouring bins are then grouped into buckets of
//! about one size. Floats need that: their top bits are an exponent, and most share a few.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use piecework_core::tuning::{SHORTEST_SPREAD_BUCKET, SHORTEST_SPREAD_LANE, SPREAD_BIN_BITS};

use super::key::Bits;
use super::{Key, KeyRange, inconsistent_key};
use crate::Temp;
use crate::sort::scatter::{MAX_BUCKETS, Outlets};
use crate::sort::span::Span;
use crate::sort::tasks::for_each_task;

const BINS: usize = 1 << SPREAD_BIN_BITS;

/// One task's share of the pass.
struct Lane<'a, T> {
    /// Borrowed exclusively because `T` need not be `Sync`.
    elements: &'a mut [T],
    bins: &'a mut [u32; BINS],
    outlets: Outlets<'a, T>,
}

impl<'a, T> AsMut<Outlets<'a, T>> for Lane<'a, T> {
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
    let lanes = span.tasks().lanes(len, SHORTEST_SPREAD_LANE);
    let lane_len = len.div_ceil(lanes).min(u32::MAX as usize);
    let (least, shift) = (range.least, range.width.saturating_sub(SPREAD_BIN_BITS));
    let bin = move |element: &T| key(element).digits_above(least, shift) % BINS;

    let pass = |elements: &mut [T], out: &mut [MaybeUninit<T>]| {
        Temp::with(|temp| {
            let mut lanes = temp.vec();
            lanes.extend(elements.chunks_mut(lane_len).map(|elements| Lane {
                elements,
                bins: temp.alloc([0; BINS]),
                outlets: Outlets::new(),
            }));
            for_each_task(&mut lanes, &|lane| count(lane.elements, lane.bins, bin));
            let bucket_of_bin = group_bins(&mut lanes, len, buckets);
            Outlets::share_out(out, &mut lanes, bounds);
            let bucket_of_bin = &bucket_of_bin;
            for_each_task(&mut lanes, &|lane| {
                if !lane.outlets.scatter(lane.elements, move |_, x| bucket_of_bin[bin(x)]) {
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

/// Assigns each bin to a bucket, and counts each lane's elements per bucket.
fn group_bins<T>(lanes: &mut [Lane<T>], len: usize, buckets: usize) -> [u8; BINS] {
    let bucket_len = len / buckets + 1;
    let (mut bucket_of_bin, mut before) = ([0; BINS], 0);
    for (bin, bucket) in bucket_of_bin.iter_mut().enumerate() {
        let count: usize = lanes.iter().map(|lane| lane.bins[bin] as usize).sum();
        // Going by its middle gives a large bin a bucket of its own.
        *bucket = ((before + count / 2) / bucket_len) as u8;
        before += count;
    }
    for lane in lanes {
        for (count, bucket) in lane.bins.iter().zip(bucket_of_bin) {
            lane.outlets.counts[usize::from(bucket)] += *count as usize;
        }
    }
    bucket_of_bin
}
