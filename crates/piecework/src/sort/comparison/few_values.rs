//! The unstable sort of input with few distinct values: a quicksort, in place.
//!
//! Threads cannot share a pivot, because elements need not be `Sync`. But here it has many equals,
//! so a partition is cut into stripes that each start at one. Swaps then join what the stripes made.
//! The number of threads decides nothing, since this reorders equal elements.

use piecework_core::tuning::{
    FEW_VALUES_STRIPES, LARGEST_QUICKSORTED, LONGEST_FEW_VALUES_ALONE, LONGEST_FEW_VALUES_FOR_STD,
    SHORTEST_FEW_VALUES_STRIPE, STRIPE_START_SEARCH,
};

use super::for_std;
use super::partition::choose_pivot;
use super::quicksort::partition;
use crate::Temp;
use crate::sort::Less;
use crate::sort::presorted::sort_if_presorted;
use crate::sort::stripes::partition_stripes;
use crate::sort::tasks::Tasks;

/// Sorts `data`, unless its middle value is too rare to share the first partition. It then stays as
/// it was, and the result is false.
pub(super) fn sort_few_values<T: Send>(data: &mut [T], tasks: Tasks, less: &impl Less<T>) -> bool {
    let is_suited = data.len() <= LONGEST_FEW_VALUES_ALONE || {
        let (pivot, _) = choose_pivot(data, true, less);
        [0, data.len() / 2]
            .into_iter()
            .all(|start| find_equal(&data[start..], &data[pivot], less).is_some())
    };
    if is_suited {
        let stripe_len = (data.len() / FEW_VALUES_STRIPES).max(SHORTEST_FEW_VALUES_STRIPE);
        sort(data, stripe_len, 2 * data.len().ilog2(), tasks, less);
    }
    is_suited
}

/// If `passes` partitions are not enough, the pivots have been poor and std takes over.
fn sort<T: Send>(
    data: &mut [T],
    stripe_len: usize,
    passes: u32,
    tasks: Tasks,
    less: &impl Less<T>,
) {
    let len = data.len();
    let max_for_std = if size_of::<T>() <= LARGEST_QUICKSORTED {
        LONGEST_FEW_VALUES_FOR_STD
    } else {
        LONGEST_FEW_VALUES_ALONE
    };
    if passes == 0 || len <= max_for_std {
        return data.sort_unstable_by(for_std(less));
    }
    let (pivot, ties_in_front) = choose_pivot(data, passes.is_multiple_of(2), less);
    data.swap(0, pivot);
    let mid = match (len + stripe_len / 2) / stripe_len {
        stripes @ 2.. if len > LONGEST_FEW_VALUES_ALONE => {
            partition_in_stripes(data, stripes, ties_in_front, less)
        }
        _ => partition_stripe(data, ties_in_front, less),
    };
    let (front, back) = data.split_at_mut(mid);
    let sort = |side: &mut [T]| {
        if !sort_if_presorted(side, tasks, less) {
            sort(side, stripe_len, passes - 1, tasks, less);
        }
    };
    tasks.run_both(len, SHORTEST_FEW_VALUES_STRIPE, || sort(front), || sort(back));
}

/// Partitions `data` around its first element, and returns where the back starts.
#[inline(never)]
fn partition_in_stripes<T: Send>(
    mut data: &mut [T],
    stripes: usize,
    ties_in_front: bool,
    less: &impl Less<T>,
) -> usize {
    Temp::with(|temp| {
        let (len, mut list) = (data.len(), temp.vec());
        for ideal in (1..stripes).rev().map(|stripe| stripe * (len / stripes)) {
            if let Some(equal) = find_equal(&data[ideal..], &data[0], less) {
                let elements = data.split_off_mut(ideal + equal..).expect("it is in `data`");
                list.push(elements);
            }
        }
        list.push(data);
        partition_stripes(list.into_iter().rev(), &|stripe| {
            partition_stripe(stripe, ties_in_front, less)
        })
    })
}

fn find_equal<T>(data: &[T], pivot: &T, less: &impl Less<T>) -> Option<usize> {
    data.iter().take(STRIPE_START_SEARCH).position(|x| !less(x, pivot) & !less(pivot, x))
}

/// Partitions a stripe around its first element, and returns where the back starts.
fn partition_stripe<T>(stripe: &mut [T], ties_in_front: bool, less: &impl Less<T>) -> usize {
    let (pivot, rest) = stripe.split_first_mut().expect("a stripe has a pivot");
    let in_front = match ties_in_front {
        _ if rest.is_empty() => 0,
        true => partition(rest, pivot, &|x: &T, pivot: &T| !less(pivot, x)),
        false => partition(rest, pivot, less),
    };
    stripe.swap(0, in_front);
    in_front + usize::from(ties_in_front)
}
