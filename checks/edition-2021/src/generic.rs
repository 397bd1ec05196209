//! Generic jobs that know nothing of their element type.

use ::core::cmp::Ord;
use ::core::marker::Copy;
use ::core::ops::AddAssign;

use ::renamed::{job, Job};

/// Adds each of `steps` to the value beside it.
#[job(crate = ::renamed)]
pub fn advance<T: AddAssign + Copy>(#[each] value: &mut T, #[each] step: &T) {
    *value += *step;
}

/// Advances the values and then sorts them, so that `advance` is instantiated from another job.
#[job(crate = ::renamed)]
pub fn advance_and_rank<T: AddAssign + Copy + Ord>(values: &mut [T], steps: &[T]) {
    advance(values, steps).run();
    ::renamed::sort::sort(values).run();
}
