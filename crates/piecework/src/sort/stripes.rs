//! A partition in place that threads share. Each takes a stripe, and swaps join what they made.

use super::tasks::for_each_task;
use crate::Temp;

/// One task's share of a partition.
struct Stripe<'a, T> {
    elements: &'a mut [T],
    front_len: usize,
}

/// Partitions the slice that `stripes` make up. Like `partition`, it returns where the back starts.
pub(super) fn partition_stripes<'a, T: Send + 'a>(
    stripes: impl Iterator<Item = &'a mut [T]>,
    partition: &(impl Fn(&mut [T]) -> usize + Sync),
) -> usize {
    Temp::with(|temp| {
        let mut list = temp.vec();
        list.extend(stripes.map(|elements| Stripe { elements, front_len: 0 }));
        for_each_task(&mut list, &|stripe| stripe.front_len = partition(stripe.elements));
        join(&mut list, temp)
    })
}

/// Swaps the stripes' fronts ahead of all their backs, and returns where the backs start.
fn join<T: Send>(stripes: &mut [Stripe<T>], temp: &Temp) -> usize {
    let mid = stripes.iter().map(|stripe| stripe.front_len).sum();
    let (mut too_early, mut too_late) = (temp.vec(), temp.vec());
    let mut to_mid: usize = mid;
    for Stripe { elements, front_len } in stripes {
        let before_mid = to_mid.min(elements.len());
        to_mid -= before_mid;
        if *front_len < before_mid {
            too_early.push(&mut elements[*front_len..before_mid]);
        } else if before_mid < *front_len {
            too_late.push(&mut elements[before_mid..*front_len]);
        }
    }
    let mut swaps = temp.vec();
    while let (Some(early), Some(late)) = (too_early.pop(), too_late.pop()) {
        let len = early.len().min(late.len());
        let (early, late) = (early.split_at_mut(len), late.split_at_mut(len));
        swaps.push((early.0, late.0));
        too_early.extend(Some(early.1).filter(|rest| !rest.is_empty()));
        too_late.extend(Some(late.1).filter(|rest| !rest.is_empty()));
    }
    for_each_task(&mut swaps, &|(early, late)| early.swap_with_slice(late));
    mid
}
