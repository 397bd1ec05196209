//! Building one value from the batches of a parallel job, with the same result every time.
//!
//! A `#[gather]` parameter takes any type that implements [`Gather`]: std's lists, sets, `String`
//! and `BinaryHeap`, and the types here. [`filter`](filter()) and [`prefix_sum`](prefix_sum()) are
//! ready jobs for two common ways of building a list.

mod collections;
mod extremes;
mod filter;
mod histogram;
mod maps;
mod merge;
pub mod multi_map;
mod parts;
mod prefix_sum;
mod room;
mod sum;

pub use extremes::{First, Last, Max, Min};
pub use filter::filter;
pub use histogram::Histogram;
pub use maps::{KeepFirst, KeepLast, Map, MergeValues};
#[doc(inline)]
pub use multi_map::MultiMap;
pub(crate) use parts::{Part, Parts};
pub use prefix_sum::{exclusive_prefix_sum, prefix_sum};
pub use sum::Sum;

/// A value that the batches of a parallel job fill through a `#[gather]` parameter.
///
/// Each batch fills an empty one, and these are merged in index order. How a job is cut into
/// batches depends only on its length and its [`batch_size`](crate::Job::batch_size), so the result
/// is the same at any worker count.
///
/// ```
/// use piecework::{Gather, prelude::*};
///
/// struct Longest(usize);
///
/// impl Gather for Longest {
///     fn empty(&self) -> Self {
///         Longest(0)
///     }
///
///     fn merge(&mut self, later: &mut Self) {
///         self.0 = self.0.max(later.0);
///     }
/// }
///
/// #[job]
/// fn measure(#[each] word: &String, #[gather] longest: &mut Longest) {
///     longest.0 = longest.0.max(word.len());
/// }
///
/// let mut longest = Longest(0);
/// measure(&["a", "abc", "ab"].map(String::from), &mut longest).run();
/// assert_eq!(longest.0, 3);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be gathered",
    label = "a `#[gather]` parameter's type must implement `Gather`",
    note = "`piecework::gather` has wrappers that say how to merge: `Sum`, `Min`, `Max`, `First` \
            and `Last` for a value; `KeepFirst`, `KeepLast` and `MergeValues` for a map"
)]
pub trait Gather: Send + Sized {
    /// An empty value that is shaped like this one, so that a histogram can size itself.
    #[must_use]
    fn empty(&self) -> Self;

    /// Takes over the contents of `later`. It must be associative.
    fn merge(&mut self, later: &mut Self);

    /// Empties the value. Override it to keep capacity.
    ///
    /// If you do, a [`Tracked`](crate::Tracked) gather keeps its batches' values for the next job.
    /// Then change its shape only through `get_mut`, or in a job that takes an unmarked `&mut`:
    /// those values would not follow a change in `merge`, in `finish` or through a lock.
    fn reset(&mut self) {
        *self = self.empty();
        parts::note_default_reset(self);
    }

    /// Is called once per job, on the merged value. It may run jobs.
    fn finish(&mut self) {}

    /// Whether all empty values are alike, so that parts can be reused whatever became of the whole.
    #[doc(hidden)]
    const __SHAPELESS: bool = false;

    /// Merges each of `parts`, in order. It may run jobs.
    #[doc(hidden)]
    fn __merge_all(&mut self, parts: &mut [&mut Self]) {
        for part in parts {
            self.merge(part);
        }
    }
}
