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

use partition::partition;
use quicksort::{Bounds, choose_pivot, quicksort};
use simd::Simd;
use word::Word;

use super::lanes::partition_lanes;
use super::presorted::sort_if_presorted;
use super::tasks::{Tasks, fork, threads};

/// Less than this is sorted before a sleeping thread can join in.
const MIN_BYTES_PER_TASK: usize = 32 << 10;
/// Less than this is partitioned before a sleeping thread can join in.
const MIN_BYTES_PER_LANE: usize = 1 << 20;

/// Sorts `words` if this CPU has the vectors for it, and says whether it did.
pub(super) fn sort<W: Word>(words: &mut [W]) -> bool {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = avx512::Avx512::detect() {
        sort_with(simd, words);
        return true;
    } else if let Some(simd) = avx2::Avx2::detect() {
        sort_with(simd, words);
        return true;
    }
    #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
    if const { !W::IS_WIDE } {
        sort_with(neon::Neon, words);
        return true;
    }
    false
}

fn sort_with<W: Word, S: Simd<W>>(simd: S, words: &mut [W]) {
    let tasks = Tasks::new(words.len());
    if !sort_if_presorted(words, tasks, &|a: &W, b: &W| a.rank() < b.rank()) {
        let lane_len = (words.len() / threads()).max(MIN_BYTES_PER_LANE / size_of::<W>());
        sort_in_tasks(simd, words, Bounds::new(words), tasks, lane_len);
    }
}

fn sort_in_tasks<W: Word, S: Simd<W>>(
    simd: S,
    words: &mut [W],
    bounds: Bounds,
    tasks: Tasks,
    lane_len: usize,
) {
    let len = words.len();
    if !tasks.should_split(len, MIN_BYTES_PER_TASK / size_of::<W>()) {
        return quicksort(simd, words, bounds);
    }
    let Some(pivot) = choose_pivot(simd, words, bounds) else { return };
    // Joining lanes costs half a pass, so there are only as many as threads would otherwise idle.
    let mid = match len / lane_len {
        ..2 => partition(simd, words, pivot),
        lanes => {
            let lanes = words.chunks_mut(len.div_ceil(lanes));
            partition_lanes(lanes, &|lane| partition(simd, lane, pivot))
        }
    };
    let ((front, back), bounds) = (words.split_at_mut(mid), bounds.split(pivot));
    fork(
        || sort_in_tasks(simd, front, bounds[0], tasks, lane_len),
        || sort_in_tasks(simd, back, bounds[1], tasks, lane_len),
    );
}
