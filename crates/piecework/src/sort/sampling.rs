//! Samples that are spread over the input, and the same each time.

use std::array;

/// This many keys show up to about twenty as few.
const SAMPLE_LEN: usize = 32;

/// An index in the `i`-th of `parts` equal parts of `len`, at an offset that follows no period.
#[inline]
pub(super) fn sample_index(i: usize, parts: usize, len: usize) -> usize {
    let part = len / parts;
    let hash = (i as u32 + 1).wrapping_mul(0x9e37_79b9).wrapping_pow(2) >> 16;
    i * part + ((u64::from(hash) * part as u64) >> 16) as usize
}

/// Whether most keys of a sample are in it more than once. `elements` is not empty.
pub(super) fn has_few_keys<T, K: Eq>(elements: &[T], key: impl Fn(&T) -> K) -> bool {
    let sample: [K; SAMPLE_LEN] =
        array::from_fn(|i| key(&elements[sample_index(i, SAMPLE_LEN, elements.len())]));
    let is_single = |key: &&K| sample.iter().filter(|other| other == key).count() == 1;
    sample.iter().filter(is_single).nth(SAMPLE_LEN / 4).is_none()
}
