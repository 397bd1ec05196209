//! Recognises input that is already in order, or in reverse.

use std::convert::identity;
use std::mem;
use std::ops::BitOr;

use piecework_core::tuning::{LEAST_PER_PRESORTED_TASK, PRESORTED_PROBE, PRESORTED_STRIDE};

use super::Less;
use super::tasks::{Tasks, fork};

/// Sorts `data` if it ascends or strictly descends, and says whether it did.
pub(super) fn sort_if_presorted<T: Send>(
    data: &mut [T],
    tasks: Tasks,
    less: &impl Less<T>,
) -> bool {
    let [first, second, ..] = data else { return true };
    if !less(second, first) {
        return is_run(&mut data[1..], tasks, &|a: &T, b: &T| less(b, a));
    }
    let descends = is_run(&mut data[1..], tasks, &|a: &T, b: &T| !less(b, a));
    if descends {
        let (front, back) = data.split_at_mut(data.len() / 2);
        let middle = back.len() - front.len();
        swap_mirrored(front, &mut back[middle..], tasks);
    }
    descends
}

/// `data` is not empty. It is borrowed exclusively because `T` need not be `Sync`.
fn is_run<T: Send>(data: &mut [T], tasks: Tasks, breaks_run: &impl Less<T>) -> bool {
    let probed = PRESORTED_PROBE.min(data.len() - 1);
    if data[..=probed].windows(2).any(|pair| breaks_run(&pair[0], &pair[1])) {
        return false;
    }
    let data = &mut data[probed..];
    if !tasks.should_split(data.len(), LEAST_PER_PRESORTED_TASK) {
        let (earlier, earlier_rest) = data[..data.len() - 1].as_chunks::<PRESORTED_STRIDE>();
        let (later, later_rest) = data[1..].as_chunks::<PRESORTED_STRIDE>();
        let broken = |earlier: &[T], later: &[T]| {
            let mut breaks = earlier.iter().zip(later).map(|(a, b)| breaks_run(a, b));
            // An element that owns memory is usually compared by a call, which vectors cannot make.
            if mem::needs_drop::<T>() {
                breaks.any(identity)
            } else {
                breaks.fold(false, bool::bitor)
            }
        };
        return !(earlier.iter().zip(later).any(|(earlier, later)| broken(earlier, later))
            || broken(earlier_rest, later_rest));
    }
    let (front, back) = data.split_at_mut(data.len() / 2);
    if breaks_run(&front[front.len() - 1], &back[0]) {
        return false;
    }
    let (mut front_is_run, mut back_is_run) = (false, false);
    fork(
        || front_is_run = is_run(front, tasks, breaks_run),
        || back_is_run = is_run(back, tasks, breaks_run),
    );
    front_is_run && back_is_run
}

/// Swaps the first of `front` with the last of `back`, and so on.
fn swap_mirrored<T: Send>(front: &mut [T], back: &mut [T], tasks: Tasks) {
    if !tasks.should_split(2 * front.len(), LEAST_PER_PRESORTED_TASK) {
        return swap_mirrored_alone(front, back);
    }
    let (outer_front, inner_front) = front.split_at_mut(front.len() / 2);
    let (inner_back, outer_back) = back.split_at_mut(inner_front.len());
    fork(
        || swap_mirrored(outer_front, outer_back, tasks),
        || swap_mirrored(inner_front, inner_back, tasks),
    );
}

/// A function of its own, so that the compiler knows that the two do not overlap.
#[inline(never)]
fn swap_mirrored_alone<T>(front: &mut [T], back: &mut [T]) {
    let len = front.len();
    let back = &mut back[..len];
    for i in 0..len {
        mem::swap(&mut front[i], &mut back[len - 1 - i]);
    }
}
