//! What a small sample says about the input.

use super::block::{BLOCK, with_two_lists};
use super::references::sort_references;
use crate::sort::Less;
use crate::sort::sampling::sample_index;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::sort) enum Shape {
    /// Most values occur many times.
    FewValues,
    /// It mostly rises or mostly falls.
    Trend,
    Disorder,
}

/// `data` has at least a few hundred elements.
pub(in crate::sort) fn shape<T>(data: &[T], less: &impl Less<T>) -> Shape {
    with_sample(data, (data.len().isqrt() / 2).min(BLOCK), |sample, spare| {
        let rare = sample.len() / 8;
        let rises = |sample: &[&T]| sample.windows(2).filter(|pair| less(pair[0], pair[1])).count();
        let (pairs, rises_as_drawn) = (sample.len() - 1, rises(sample));
        if pairs - rises(sort_references(sample, spare, less)) > rare {
            Shape::FewValues
        } else if rises_as_drawn.min(pairs - rises_as_drawn) <= 2 * rare {
            Shape::Trend
        } else {
            Shape::Disorder
        }
    })
}

/// Calls `body` with two copies of a sample of at most [`BLOCK`] elements.
pub(super) fn with_sample<'a, T, R>(
    data: &'a [T],
    len: usize,
    body: impl FnOnce(&mut [&'a T], &mut [&'a T]) -> R,
) -> R {
    with_two_lists(len, |i| &data[sample_index(i, len, data.len())], body)
}
