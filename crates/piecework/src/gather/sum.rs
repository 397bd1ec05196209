//! Totals.

use std::ops::AddAssign;

use super::Gather;

/// A total, which starts from `T::default()`.
///
/// Batches are added in index order, so a total of floats has the same bits at any worker count.
///
/// ```
/// use piecework::{gather::Sum, prelude::*};
///
/// #[job]
/// fn weigh(#[each] mass: &f32, #[gather] total: &mut Sum<f32>) {
///     total.0 += mass;
/// }
///
/// let mut total = Sum(0.0);
/// weigh(&[1.5, 2.5], &mut total).run();
/// assert_eq!(total.0, 4.0);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sum<T>(pub T);

impl<T: Default + AddAssign + Send> Gather for Sum<T> {
    fn empty(&self) -> Self {
        Self::default()
    }

    fn merge(&mut self, later: &mut Self) {
        self.0 += std::mem::take(&mut later.0);
    }
}
