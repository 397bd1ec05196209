//! Parallel sorts, as ordinary jobs.
//!
//! ```
//! use piecework::prelude::*;
//! use piecework::sort::{radix_sort, sort_by_key};
//!
//! let mut names = Tracked::new(vec!["pear", "fig", "plum"]);
//! sort_by_key(&mut names, |name| name.len()).schedule();
//! assert_eq!(names.get(), &["fig", "pear", "plum"]);
//!
//! let mut depths = [0.5_f32, -2.0, 0.25];
//! radix_sort(&mut depths).run();
//! assert_eq!(depths, [-2.0, 0.25, 0.5]);
//! ```
//!
//! - **Time** is O(n log n) at worst, and O(n) for input that ascends or strictly descends.
//! - **Memory** is a second slice's worth from [`Temp`](crate::Temp), and up to one byte per
//!   element more for the unstable sorts.
//! - **The result** is the same at any worker count and CPU level, the order of equal elements
//!   included. That takes a comparator that is a total order.
//! - **If the comparator or key function panics**, the job fails. If it is inconsistent, the job
//!   may fail, or end with the elements in any order. Either way, each element is still there
//!   exactly once, with whatever the comparator changed in it through a cell.
//!
//! Threads share the comparator, so it is `Fn + Sync`. They never share an element, so `T: Send`
//! is enough.

mod comparison;
mod presorted;
mod radix;
mod sampling;
mod scatter;
mod span;
mod stripes;
mod tasks;
mod vector;

use std::cmp::Ordering;

pub use radix::RadixKey;

use crate::job;

/// Sorts in ascending order, and keeps equal elements in their order. Like [`slice::sort`].
#[job(levels = "baseline")]
pub fn sort<T: Ord + Send>(data: &mut [T]) {
    comparison::sort_stable(data, &T::lt);
}

/// Sorts by a comparator, and keeps equal elements in their order. Like [`slice::sort_by`].
#[job(levels = "baseline")]
pub fn sort_by<T: Send, F>(data: &mut [T], compare: F)
where
    F: Fn(&T, &T) -> Ordering + Send + Sync,
{
    comparison::sort_stable(data, &|a: &T, b: &T| compare(a, b).is_lt());
}

/// Sorts by a key, and keeps equal elements in their order. Like [`slice::sort_by_key`].
///
/// `key` is called twice per comparison. For a numeric key, [`radix_sort_by_key`] is faster.
#[job(levels = "baseline")]
pub fn sort_by_key<T: Send, K: Ord, F>(data: &mut [T], key: F)
where
    F: Fn(&T) -> K + Send + Sync,
{
    comparison::sort_stable(data, &|a: &T, b: &T| key(a) < key(b));
}

/// Sorts in ascending order, and may reorder equal elements. Like [`slice::sort_unstable`].
#[job(levels = "baseline")]
pub fn sort_unstable<T: Ord + Send>(data: &mut [T]) {
    comparison::sort_unstable(data, &T::lt);
}

/// Sorts by a comparator, and may reorder equal elements. Like [`slice::sort_unstable_by`].
#[job(levels = "baseline")]
pub fn sort_unstable_by<T: Send, F>(data: &mut [T], compare: F)
where
    F: Fn(&T, &T) -> Ordering + Send + Sync,
{
    comparison::sort_unstable(data, &|a: &T, b: &T| compare(a, b).is_lt());
}

/// Sorts integers, floats or tuples of them in ascending order, floats as by [`f32::total_cmp`].
///
/// Equal numbers cannot be told apart, so a vector quicksort takes over where that is faster.
#[job(levels = "baseline")]
pub fn radix_sort<T: RadixKey>(data: &mut [T]) {
    if !T::sort_by_vectors(data) {
        radix::sort(data, &|number: &T| *number);
    }
}

/// Sorts by an integer, a float or a tuple of them, and keeps elements with equal keys in their order.
///
/// Floats are ordered as by [`f32::total_cmp`]. `key` is called several times per element, and
/// must give the same answer each time.
#[job(levels = "baseline")]
pub fn radix_sort_by_key<T: Copy + Send, K: RadixKey, F>(data: &mut [T], key: F)
where
    F: Fn(&T) -> K + Send + Sync,
{
    radix::sort(data, &key);
}

/// Whether the first element belongs before the second.
trait Less<T>: Fn(&T, &T) -> bool + Sync {}

impl<T, F: Fn(&T, &T) -> bool + Sync> Less<T> for F {}
