//! Forking in two.

use std::panic::Location;

use piecework_core::Label;
use piecework_core::fork::{self, Caller};

/// Runs two closures, on two threads if that pays, and returns both results.
///
/// They may borrow. A call usually costs a nanosecond or two, so a recursion needs no cut-off. It
/// works inside and outside jobs, in the current pool and at the current priority.
///
/// The calling thread runs `a`, and then `b` unless another thread has taken it. So neither may wait
/// for the other. While the caller waits for `b` it runs nothing but `b`'s own work, and so it may
/// hold a lock.
///
/// ```
/// fn sum(values: &[u64]) -> u64 {
///     if let [] | [_] = values {
///         return values.iter().sum();
///     }
///     let (left, right) = values.split_at(values.len() / 2);
///     let (left, right) = piecework::join(|| sum(left), || sum(right));
///     left + right
/// }
///
/// assert_eq!(sum(&Vec::from_iter(1..=100)), 5050);
/// ```
///
/// # Panics
///
/// Both closures always run. Once they have ended, a panic of either resumes with its own payload,
/// and that of `a` if both panicked.
#[inline(always)]
#[track_caller]
pub fn join<A, B, RA, RB>(a: A, b: B) -> (RA, RB)
where
    A: FnOnce() -> RA + Send,
    B: FnOnce() -> RB + Send,
    RA: Send,
    RB: Send,
{
    if fork::is_saturated() {
        fork::in_turn(a, b)
    } else {
        fork::consider(&Join, Location::caller(), a, |_| b())
    }
}

struct Join;

impl Caller for Join {
    fn label(&self, location: &'static Location<'static>) -> Label {
        let mut label = Label { location, ..Label::here("join") };
        piecework_trace::order::scheduled(&mut label);
        label
    }
}
