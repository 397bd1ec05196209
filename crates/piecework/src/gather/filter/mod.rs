//! A parallel filter that keeps order.
//!
//! One pass tests the elements and records the answers as bits, in a loop that vectorises. That
//! tells where each block's survivors go, so a second pass copies them straight to their place.

mod select;

use self::select::{GROUP, push_selected};
use super::room::{Room, extend_by_rooms};
use crate::{Job, Temp, job};

/// Long enough to hide the cost of a block, short enough to share a list of modest length.
const BLOCK: usize = 64 * GROUP;

/// Which elements of a block to keep.
#[derive(Clone, Copy)]
struct Selection {
    masks: [u64; BLOCK / GROUP],
    count: usize,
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
        let nothing = Selection { masks: [0; _], count: 0 };
        let selections = temp.alloc_slice_fill(input.len().div_ceil(BLOCK), nothing);
        test_blocks(input.chunks(BLOCK), &mut *selections, &keep).run();
        extend_by_rooms(output, selections.iter().map(|selection| selection.count), |rooms| {
            copy_blocks(input.chunks(BLOCK), &*selections, rooms).run();
        });
    });
}

#[job(crate = crate)]
fn test_blocks<T, F: Fn(&T) -> bool>(
    #[each] block: &[T],
    #[each] selection: &mut Selection,
    keep: &F,
) {
    let (groups, rest) = block.as_chunks::<GROUP>();
    for (mask, group) in selection.masks.iter_mut().zip(groups) {
        *mask = test_group(group, keep);
    }
    if !rest.is_empty() {
        selection.masks[groups.len()] = test_group(rest, keep);
    }
    selection.count = selection.masks.iter().map(|mask| mask.count_ones() as usize).sum();
}

#[inline(always)]
fn test_group<T>(group: &[T], keep: &impl Fn(&T) -> bool) -> u64 {
    let mut answers = [0; GROUP];
    for (answer, element) in answers.iter_mut().zip(group) {
        *answer = if keep(element) { u8::MAX } else { 0 };
    }
    select::top_bits(&answers)
}

#[job(crate = crate)]
fn copy_blocks<T: Clone>(
    #[each] block: &[T],
    #[each] selection: &Selection,
    #[each] room: &mut Room<'_, T>,
) {
    push_selected(room, block, &selection.masks, selection.count);
}
