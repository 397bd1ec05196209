//! A quicksort of bare numbers, in vectors and in place.
//!
//! The kernel is written once, over [`Simd`]. It is generic over the number too, so a program
//! compiles it only for those that it sorts.
// A target without any of the instruction sets has no use for the kernel.
#![cfg_attr(not(target_arch = "x86_64"), allow(dead_code, unused_variables))]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
mod neon;
mod network;
mod partition;
mod quicksort;
mod simd;
mod word;

use piecework_core::tuning::{
    LEAST_BYTES_PER_VECTOR_STRIPE, LEAST_BYTES_PER_VECTOR_TASK, MOST_VECTOR_BYTES_ALONE,
    MOST_VECTOR_BYTES_OF_FEW_VALUES_ALONE,
};

use partition::partition;
use quicksort::{Bounds, choose_pivot, quicksort};
use simd::Simd;
use word::{Encoding, Word};

use super::comparison::{Shape, shape};
use super::presorted::sort_if_presorted;
use super::sampling::has_few_keys;
use super::stripes::partition_stripes;
use super::tasks::{Tasks, fork, threads};

/// Sorts `words` if this CPU's vectors beat counting passes for them, and says whether it did.
pub(super) fn sort<W: Word>(words: &mut [W]) -> bool {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = avx512::Avx512::detect() {
        return sort_with(simd, words);
    } else if let Some(simd) = avx2::Avx2::detect() {
        return sort_with(simd, words);
    }
    #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
    if const { !W::IS_WIDE } {
        return sort_with(neon::Neon, words);
    }
    false
}

fn sort_with<W: Word, S: Simd<W>>(simd: S, words: &mut [W]) -> bool {
    let tasks = Tasks::new(words.len());
    // With equal ends it is presorted only if it has one value, which the kernel sees sooner.
    let has_equal_ends = matches!(words, [first, .., last] if first.bits() == last.bits());
    if !has_equal_ends && sort_if_presorted(words, tasks, &less) {
        return true;
    }
    if const { S::LANES <= 4 } && !suits_four_lanes(words) {
        return false;
    }
    let (bounds, bytes) = (Bounds::new(words), size_of_val(words));
    if bytes <= MOST_VECTOR_BYTES_ALONE
        || (bytes <= MOST_VECTOR_BYTES_OF_FEW_VALUES_ALONE
            && has_few_keys(words, |word| word.bits()))
    {
        quicksort(simd, words, bounds);
    } else {
        let stripe_len =
            (words.len() / threads()).max(LEAST_BYTES_PER_VECTOR_STRIPE / size_of::<W>());
        sort_in_tasks(simd, words, bounds, tasks, stripe_len);
    }
    true
}

/// Such short vectors beat counting passes only where a quicksort needs few partitions.
fn suits_four_lanes<W: Word>(words: &[W]) -> bool {
    // Floats take a pass more, for their exponents.
    let max_len = if matches!(W::ENCODING, Encoding::Float) { 4096 } else { 512 };
    words.len() <= max_len || shape(words, &less) == Shape::FewValues
}

#[inline]
fn less<W: Word>(a: &W, b: &W) -> bool {
    a.rank() < b.rank()
}

fn sort_in_tasks<W: Word, S: Simd<W>>(
    simd: S,
    words: &mut [W],
    bounds: Bounds,
    tasks: Tasks,
    stripe_len: usize,
) {
    let len = words.len();
    if !tasks.should_split(len, LEAST_BYTES_PER_VECTOR_TASK / size_of::<W>()) {
        return quicksort(simd, words, bounds);
    }
    let Some(pivot) = choose_pivot(simd, words, bounds) else { return };
    // Joining stripes costs half a pass, so there are only as many as threads would otherwise idle.
    let mid = match len / stripe_len {
        ..2 => partition(simd, words, pivot),
        stripes => {
            let stripes = words.chunks_mut(len.div_ceil(stripes));
            partition_stripes(stripes, &|stripe| partition(simd, stripe, pivot))
        }
    };
    let ((front, back), bounds) = (words.split_at_mut(mid), bounds.split(pivot));
    fork(
        || sort_in_tasks(simd, front, bounds[0], tasks, stripe_len),
        || sort_in_tasks(simd, back, bounds[1], tasks, stripe_len),
    );
}
