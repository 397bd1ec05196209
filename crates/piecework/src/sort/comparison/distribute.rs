//! One pass of a sample sort, which splits the input into up to 256 buckets on all threads at once.
//!
//! Threads cannot share splitters, because elements need not be `Sync`. So each stripe of the input
//! gets a tree of its own, made of neighbours in one sorted sample. The trees nearly agree: buckets
//! overlap a little, and the merges that join them have little to move.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::{array, ptr};

use piecework_core::tuning::{SHORTEST_SAMPLED_BUCKET, TREES_PER_STRIPE};

use crate::Temp;
use crate::sort::Less;
use crate::sort::sampling::sample_index;
use crate::sort::scatter::{MAX_BUCKETS, Outlets};
use crate::sort::span::Span;
use crate::sort::tasks::for_each_task;

/// Elements that descend the tree together, so that the CPU overlaps their comparisons.
const UNROLL: usize = 8;

/// How a slice is distributed. It follows from the length alone, and so does the result.
#[derive(Clone, Copy)]
pub(super) struct Distribution {
    pub buckets: usize,
    stripes: usize,
}

impl Distribution {
    pub fn new(len: usize) -> Self {
        let buckets = 1 << (len / SHORTEST_SAMPLED_BUCKET).min(MAX_BUCKETS).ilog2();
        Self { buckets, stripes: (len.isqrt() / 80).next_power_of_two().clamp(4, 64) }
    }

    fn samples_per_bucket(self) -> usize {
        self.stripes * TREES_PER_STRIPE
    }

    pub fn sample_len(self) -> usize {
        self.buckets * self.samples_per_bucket()
    }

    /// Swaps a sample to the front, for the caller to sort.
    pub fn draw_sample<T>(self, data: &mut [T]) {
        for i in 0..self.sample_len() {
            data.swap(i, sample_index(i, self.sample_len(), data.len()));
        }
    }

    /// The bucket that starts at the splitter in `node`. A tree has its root at 1 and the children
    /// of `n` at `2n` and `2n + 1`. The first bucket needs no splitter, and has node 0.
    fn bucket_at(self, node: usize) -> usize {
        let Some(depth) = node.checked_ilog2() else { return 0 };
        (2 * (node - (1 << depth)) + 1) * (self.buckets >> (depth + 1))
    }
}

/// Moves the elements into buckets, none of them empty, and sets `bounds` to their bounds.
///
/// The span starts with the sorted sample.
pub(super) fn distribute<T: Send>(
    span: &mut Span<T>,
    plan: Distribution,
    bounds: &mut [usize],
    less: &impl Less<T>,
) {
    span.narrow(0..plan.sample_len(), |sample| plant_trees(sample, plan));
    let pass = |elements: &mut [T], out: &mut [MaybeUninit<T>]| {
        Temp::with(|temp| {
            let (sample, rest) = elements.split_at_mut(plan.sample_len());
            let stripe_len = rest.len().div_ceil(plan.stripes);
            let labels = temp.alloc_uninit(rest.len()).chunks_mut(stripe_len);
            let trees = sample.chunks_mut(TREES_PER_STRIPE * plan.buckets);
            let mut stripes = temp.vec();
            stripes.extend(rest.chunks_mut(stripe_len).zip(labels).zip(trees).map(
                |((elements, labels), trees)| Stripe {
                    trees,
                    elements,
                    labels,
                    outlets: Outlets::new(),
                },
            ));
            for_each_task(&mut stripes, &|stripe| stripe.classify(plan, less));
            Outlets::share_out(out, &mut stripes, bounds);
            // SAFETY: every stripe has been classified.
            for_each_task(&mut stripes, &|stripe| unsafe { stripe.scatter(plan) });
        });
    };
    // SAFETY: each element is in one stripe, which copies it once, after all comparisons.
    unsafe { span.transfer(pass) };
}

/// Rearranges the sorted sample into trees. Each takes one element from each bucket's share, and
/// the trees that stripes will use take the first ones.
fn plant_trees<T: Send>(sample: &mut Span<T>, plan: Distribution) {
    assert_eq!(sample.len(), plan.sample_len());
    let pass = |sorted: &mut [T], out: &mut [MaybeUninit<T>]| {
        for (tree, slots) in out.chunks_mut(plan.buckets).enumerate() {
            let rank = tree % TREES_PER_STRIPE * plan.stripes + tree / TREES_PER_STRIPE;
            for (node, slot) in slots.iter_mut().enumerate() {
                let element = &sorted[plan.bucket_at(node) * plan.samples_per_bucket() + rank];
                // SAFETY: the slot is vacant, and nothing treats the copy as a value yet.
                unsafe { ptr::copy_nonoverlapping(element, slot.as_mut_ptr(), 1) };
            }
        }
    };
    // SAFETY: trees map to ranks one to one, as nodes do to buckets, so this is a permutation.
    unsafe { sample.transfer(pass) };
}

/// One task's share of the pass.
struct Stripe<'a, T> {
    /// Its part of the sample, of which the first tree classifies.
    trees: &'a mut [T],
    elements: &'a mut [T],
    /// The bucket of each element.
    labels: &'a mut [MaybeUninit<u8>],
    outlets: Outlets<'a, T>,
}

impl<'a, T> AsMut<Outlets<'a, T>> for Stripe<'a, T> {
    fn as_mut(&mut self) -> &mut Outlets<'a, T> {
        &mut self.outlets
    }
}

impl<T> Stripe<'_, T> {
    fn classify(&mut self, plan: Distribution, less: &impl Less<T>) {
        let Self { trees, elements, labels, outlets: Outlets { counts, .. } } = self;
        let tree = &trees[..plan.buckets];
        counts[..plan.buckets].fill(TREES_PER_STRIPE);
        let (bursts, rest) = elements.as_chunks::<UNROLL>();
        let (burst_labels, rest_labels) = labels.as_chunks_mut::<UNROLL>();
        for (burst, labels) in bursts.iter().zip(burst_labels) {
            label(tree, burst, labels, counts, less);
        }
        for (element, slot) in rest.iter().zip(rest_labels) {
            label(tree, array::from_ref(element), array::from_mut(slot), counts, less);
        }
    }

    /// # Safety
    ///
    /// `classify` has returned.
    unsafe fn scatter(&mut self, plan: Distribution) {
        let labels = &*self.labels;
        assert!(self.outlets.scatter(self.trees, |i, _| plan.bucket_at(i % plan.buckets) as u8));
        // SAFETY: `classify` has written every label.
        let label = move |i: usize, _: &T| unsafe { labels[i].assume_init() };
        assert!(self.outlets.scatter(self.elements, label));
    }
}

#[inline(always)]
fn label<T, const N: usize>(
    tree: &[T],
    elements: &[T; N],
    labels: &mut [MaybeUninit<u8>; N],
    counts: &mut [usize; MAX_BUCKETS],
    less: &impl Less<T>,
) {
    let mut nodes = [1; N];
    for _ in 0..tree.len().ilog2() {
        for (node, element) in nodes.iter_mut().zip(elements) {
            // SAFETY: a node at depth `d` is below `2 << d`, and `2 << d <= tree.len()`.
            let splitter = unsafe { tree.get_unchecked(*node) };
            *node = 2 * *node + usize::from(less(splitter, element));
        }
    }
    for (node, label) in nodes.into_iter().zip(labels) {
        let bucket = *label.write((node - tree.len()) as u8);
        counts[usize::from(bucket)] += 1;
    }
}
