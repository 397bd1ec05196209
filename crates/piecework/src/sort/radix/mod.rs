//! The plan of a radix sort.
//!
//! Each step first finds the range of its keys, and takes its digits from the top of that range. A
//! long span is spread over buckets in parallel. One that fits the cache is sorted by just enough
//! digits to tell most keys apart, and the few groups left in disorder go round again. So the work
//! depends on the number of elements, and hardly on the width of the key.

mod digits;
mod key;
mod spread;

use piecework_core::tuning::{
    LEAST_PER_KEY_SCAN_TASK, LONGEST_INSERTION_SORT, MOST_RADIX_BYTES_IN_CACHE, SHORTEST_SPREAD,
};

use digits::sort_by_top_digits;
pub use key::RadixKey;
use key::{Bits, Number, Sorter};
use spread::spread;

use super::presorted::sort_if_presorted;
use super::scatter::{MAX_BUCKETS, for_each_bucket};
use super::span::Span;
use super::tasks::{Tasks, fork};

/// Each step takes ten bits off the range or most elements off the span, so real keys need fewer.
const MAX_DEPTH: u32 = 64;

/// An element's key, as an unsigned integer.
trait Key<T, B>: Fn(&T) -> B + Sync {}

impl<T, B, F: Fn(&T) -> B + Sync> Key<T, B> for F {}

pub(super) fn sort<T: Copy + Send, K: RadixKey>(
    mut data: &mut [T],
    key: &(impl Fn(&T) -> K + Sync),
) {
    K::sort_by(&mut data, key);
}

impl<T: Copy + Send> Sorter<T> for &mut [T] {
    fn sort_by_number<N: Number>(&mut self, key: impl Fn(&T) -> N + Sync) {
        let key = |element: &T| key(element).ordered_bits();
        let tasks = Tasks::new(self.len());
        if size_of::<T>() != 0 && !sort_if_easy(self, tasks, &key) {
            Span::with(self, tasks, |span| sort_span::<T, N>(span, &key, 0));
        }
    }
}

/// Sorts `data` if it is short or presorted, and says whether it did.
fn sort_if_easy<T: Send, B: Bits>(data: &mut [T], tasks: Tasks, key: &impl Key<T, B>) -> bool {
    if data.len() > LONGEST_INSERTION_SORT {
        return sort_if_presorted(data, tasks, &|a: &T, b: &T| key(a) < key(b));
    }
    for next in 1..data.len() {
        let (mut place, next_key) = (next, key(&data[next]));
        while place > 0 && next_key < key(&data[place - 1]) {
            data.swap(place - 1, place);
            place -= 1;
        }
    }
    true
}

fn sort_span<T: Copy + Send, K: Number>(
    span: &mut Span<T>,
    key: &impl Key<T, K::Bits>,
    depth: u32,
) {
    if depth > MAX_DEPTH {
        inconsistent_key();
    }
    let tasks = span.tasks();
    let (least, width) = key_range(span.elements(), tasks, key);
    let range = KeyRange { least, width, linear_bits: K::LINEAR_BITS };
    let sort_part = |part: &mut Span<T>| {
        if !sort_if_easy(part.elements(), tasks, key) {
            sort_span::<T, K>(part, key, depth + 1);
        }
    };

    if span.len() >= SHORTEST_SPREAD && size_of_val(span.elements()) > MOST_RADIX_BYTES_IN_CACHE {
        let mut bounds = [0; MAX_BUCKETS + 1];
        let bounds = spread(span, range, &mut bounds, key);
        return for_each_bucket(span, bounds, tasks, &sort_part, &|_: &mut Span<T>, _| ());
    }

    let unsorted_bits = sort_by_top_digits(span, range, key);
    let prefix = |element: &T| key(element).digits_above(least, unsorted_bits);
    let mut sorted = if unsorted_bits == 0 { span.len() } else { 0 };
    while let Some(descent) = first_descent(&span.elements()[sorted..], key) {
        let (before, after) = span.elements().split_at(sorted + descent);
        let shared = prefix(&after[0]);
        let in_group = |element: &&T| prefix(element) == shared;
        let start = before.len() - before[sorted..].iter().rev().take_while(in_group).count();
        sorted = before.len() + 1 + after[1..].iter().take_while(in_group).count();
        if !sort_if_easy(&mut span.elements()[start..sorted], tasks, key) {
            span.narrow(start..sorted, |group| sort_span::<T, K>(group, key, depth + 1));
        }
    }
}

/// All keys of a span are less than `2^width` above `least`.
#[derive(Clone, Copy)]
struct KeyRange<B> {
    least: B,
    width: u32,
    /// The bits above these are a float's exponent.
    linear_bits: u32,
}

/// A key that none is less than, and how many bits it takes to write each key's distance from it.
fn key_range<T: Send, B: Bits>(data: &mut [T], tasks: Tasks, key: &impl Key<T, B>) -> (B, u32) {
    // If the first few keys need every bit, the others cannot need more.
    let (least, greatest) = extremes(&mut data[..LONGEST_INSERTION_SORT], tasks, key);
    if greatest.width_above(least) == B::BITS {
        return (B::ZERO, B::BITS);
    }
    let (least, greatest) = extremes(data, tasks, key);
    (least, greatest.width_above(least))
}

/// The least and greatest key. `data` is borrowed exclusively because `T` need not be `Sync`.
fn extremes<T: Send, B: Bits>(data: &mut [T], tasks: Tasks, key: &impl Key<T, B>) -> (B, B) {
    let widen = |a: (B, B), b: (B, B)| (a.0.min(b.0), a.1.max(b.1));
    let first = key(&data[0]);
    if !tasks.should_split(data.len(), LEAST_PER_KEY_SCAN_TASK) {
        return data.iter().map(key).fold((first, first), |range, key| widen(range, (key, key)));
    }
    let (front, back) = data.split_at_mut(data.len() / 2);
    let (mut of_front, mut of_back) = ((first, first), (first, first));
    fork(|| of_front = extremes(front, tasks, key), || of_back = extremes(back, tasks, key));
    widen(of_front, of_back)
}

/// The index of the first element whose key is less than the one before it.
#[inline(never)]
fn first_descent<T, B: Bits>(data: &[T], key: &impl Key<T, B>) -> Option<usize> {
    Some(1 + data.windows(2).position(|pair| key(&pair[1]) < key(&pair[0]))?)
}

#[cold]
fn inconsistent_key() -> ! {
    panic!(
        "the key function gave one element different keys; \
         make it depend on the element alone, or store each key in its element first"
    )
}
