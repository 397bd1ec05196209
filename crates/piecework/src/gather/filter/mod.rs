//! A parallel filter that keeps order.
//!
//! One pass tests the elements and records the answers as bits, in a loop that vectorises. That
//! tells where each block's survivors go, so a second pass copies them straight to their place.
//! A block with few survivors sets them aside in the first pass, and is not read again.

mod select;

use piecework_core::tuning::FILTER_MASKS_PER_BLOCK;

use self::select::{TILE, push_selected};
use super::room::{Room, extend_by_rooms};
use crate::{Job, Temp, job};

const BLOCK: usize = FILTER_MASKS_PER_BLOCK * TILE;

/// The bytes that a block may set aside. It doubles the scratch memory that its masks take.
const ASIDE_BYTES: usize = FILTER_MASKS_PER_BLOCK * size_of::<u64>();

/// Which elements of a block to keep: either `masks` or `aside` is empty.
struct Selection<'a, T> {
    count: usize,
    masks: Room<'a, u64>,
    aside: Room<'a, T>,
}

/// Replaces the contents of `output` with the elements of `input` that `keep` accepts, in order.
///
/// ```
/// use piecework::gather::filter;
/// use piecework::prelude::*;
///
/// let scores = Tracked::new(vec![12, 70, 45, 91]);
/// let mut high = Tracked::new(Vec::new());
/// filter(&scores, &mut high, |&score| score > 50).schedule();
/// assert_eq!(*high.get(), [70, 91]);
/// ```
///
/// `keep` is called once for each element. It runs as vector code if it is simple and free of
/// branches, so prefer `&` to `&&` in it. Small elements that need no drop are copied without a
/// branch too, for which some that were rejected are cloned and forgotten.
#[job(crate = crate, levels = "baseline")]
pub fn filter<T, F>(input: &[T], output: &mut Vec<T>, keep: F)
where
    T: Clone + Send + Sync,
    F: Fn(&T) -> bool + Sync,
{
    output.clear();
    Temp::with(|temp| {
        let blocks = input.len().div_ceil(BLOCK);
        let aside_len = (ASIDE_BYTES / size_of::<T>().max(1)).max(1);
        let masks = temp
            .alloc_uninit(blocks * FILTER_MASKS_PER_BLOCK)
            .chunks_mut(FILTER_MASKS_PER_BLOCK)
            .map(Room::new);
        let aside = temp.alloc_uninit(blocks * aside_len).chunks_mut(aside_len).map(Room::new);
        let mut selections = temp.vec();
        selections.extend(masks.zip(aside).map(|(masks, aside)| Selection {
            count: 0,
            masks,
            aside,
        }));
        test_blocks(input.chunks(BLOCK), &mut selections[..], &keep).run();

        let mut counts = temp.vec();
        counts.extend(selections.iter().map(|selection| selection.count));
        extend_by_rooms(output, &counts, |rooms| {
            copy_blocks(input.chunks(BLOCK), &mut selections[..], rooms).run();
        });
    });
}

#[job(crate = crate)]
fn test_blocks<T: Clone, F: Fn(&T) -> bool>(
    #[each] block: &[T],
    #[each] selection: &mut Selection<'_, T>,
    keep: &F,
) {
    let mut masks = [0; FILTER_MASKS_PER_BLOCK];
    let (tiles, rest) = block.as_chunks::<TILE>();
    for (mask, tile) in masks.iter_mut().zip(tiles) {
        select::prefetch_beyond(tile);
        *mask = test_tile(tile, keep);
    }
    if !rest.is_empty() {
        masks[tiles.len()] = test_tile(rest, keep);
    }
    selection.count = masks.iter().map(|mask| mask.count_ones() as usize).sum();
    if selection.count <= selection.aside.free().len() {
        push_selected(&mut selection.aside, block, &masks, selection.count);
    } else {
        masks.into_iter().for_each(|mask| selection.masks.push(mask));
    }
}

#[inline(always)]
fn test_tile<T>(tile: &[T], keep: &impl Fn(&T) -> bool) -> u64 {
    let mut answers = [0; TILE];
    for (answer, element) in answers.iter_mut().zip(tile) {
        *answer = if keep(element) { u8::MAX } else { 0 };
    }
    select::top_bits(&answers)
}

#[job(crate = crate)]
fn copy_blocks<T: Clone>(
    #[each] block: &[T],
    #[each] selection: &mut Selection<'_, T>,
    #[each] room: &mut Room<'_, T>,
) {
    match selection.masks.values() {
        [] => room.append_room(&mut selection.aside),
        masks => push_selected(room, block, masks, selection.count),
    }
}
