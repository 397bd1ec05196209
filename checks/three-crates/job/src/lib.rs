//! Generic jobs that know nothing of their element type.

use std::ops::AddAssign;

use piecework::prelude::*;

/// Adds each of `steps` to the value beside it.
#[job]
pub fn advance<T: AddAssign + Copy>(#[each] value: &mut T, #[each] step: &T) {
    *value += *step;
}

/// Advances the values and then sorts them, so that `advance` is instantiated from another job.
#[job]
pub fn advance_and_rank<T: AddAssign + Copy + Ord + Send + Sync>(values: &mut [T], steps: &[T]) {
    advance(values, steps).run();
    piecework::sort::sort(values).run();
}
