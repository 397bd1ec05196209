//! Merging a job's parts on all cores, so that it is not the serial tail of the job.

use std::ops::DerefMut;

use piecework_core::tuning::{FEWEST_BATCHES, LEAST_PARALLEL_BYTES, LEAST_PARALLEL_ENTRIES};

use super::Gather;
use super::room::extend_by_rooms;
use crate::gathering::Slot;
use crate::{Job, Temp, for_each};

/// Calls `work` on each of `items`, in parallel if `entries`, the size of the whole task, pays.
pub(super) fn each_in_parallel<T: Send>(
    name: &'static str,
    entries: usize,
    items: impl Iterator<Item = T>,
    work: impl Fn(&mut T) + Sync,
) {
    if entries < LEAST_PARALLEL_ENTRIES {
        return items.for_each(|mut item| work(&mut item));
    }
    Temp::with(|temp| {
        let mut list = temp.vec();
        list.extend(items);
        for_each(&mut list[..], &work).named(name).batch_size(1).run();
    });
}

/// Moves the elements of `parts` to the end of `whole`.
pub(super) fn concatenate<T: Send>(
    whole: &mut Vec<T>,
    parts: &mut [impl DerefMut<Target = Vec<T>> + Send],
) {
    let len = parts.iter().map(|part| part.len()).fold(0, usize::saturating_add);
    if parts.len() == 1 || len.saturating_mul(size_of::<T>()) < LEAST_PARALLEL_BYTES {
        whole.reserve(len);
        return parts.iter_mut().for_each(|part| whole.append(part));
    }
    Temp::with(|temp| {
        let mut lens = temp.vec();
        lens.extend(parts.iter().map(|part| part.len()));
        extend_by_rooms(whole, &lens, |rooms| {
            for_each((rooms, parts), |(room, part)| room.append(part)).named("gather: merge").run();
        });
    });
}

/// Merges groups of neighbouring parts in parallel, then the groups into `whole`. It pays when a
/// merge is not much larger than one part. The grouping depends on the number of parts alone.
fn in_groups<G: Gather>(whole: &mut G, parts: &mut [Slot<G>], entries: usize) {
    let group_len = parts.len().isqrt();
    each_in_parallel("gather: merge", entries, parts.chunks_mut(group_len), |group| {
        if let [first, rest @ ..] = group {
            rest.iter_mut().for_each(|part| first.merge(part));
        }
    });
    parts.iter_mut().step_by(group_len).for_each(|first| whole.merge(first));
}

/// Merges sets or maps. If the parts share few keys, every key must be inserted into `whole` by
/// one thread anyway, and merging them with each other first would only add to that.
pub(super) fn keyed<G: Gather>(whole: &mut G, parts: &mut [Slot<G>], len: impl Fn(&G) -> usize) {
    // That is all a job has by default. Which of them it fills can vary, so none should have to grow.
    if parts.len() <= FEWEST_BATCHES {
        return parts.iter_mut().for_each(|part| whole.merge(part));
    }
    let (sample, rest) = parts.split_at_mut(parts.len().isqrt() / 2 + 2);
    let (before, offered) = (len(whole), sample.iter().map(|part| len(part)).sum::<usize>());
    sample.iter_mut().for_each(|part| whole.merge(part));
    if len(whole).saturating_sub(before) <= offered / 2 {
        let entries = rest.iter().map(|part| len(part)).sum();
        in_groups(whole, rest, entries);
    } else {
        rest.iter_mut().for_each(|part| whole.merge(part));
    }
}
