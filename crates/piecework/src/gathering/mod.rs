//! The [`Gather`] trait, and the keeping of the parts that a job's batches fill.
//!
//! It knows nothing of jobs. The types that implement the trait, which merge by running jobs, are
//! above them in [`gather`](crate::gather).

mod allowance;
mod parts;
mod spare;

use std::mem::needs_drop;

pub(crate) use allowance::{Allowance, Footprint};
pub(crate) use parts::{Filled, Parts, Slot};
pub(crate) use spare::{SpareKey, Vacant};

/// The cost of a part that may be as large as the whole.
pub(crate) const UNKNOWN_BYTES: usize = usize::MAX;

/// A value that the batches of a parallel job fill through a `#[gather]` parameter.
///
/// Each batch fills an empty one, and these are merged in index order. How a job is cut into
/// batches depends only on its length, its [`batch_size`](crate::Job::batch_size) and the
/// gather's shape, so the result is the same at any worker count.
///
/// A type of yours that has a destructor may be dear to make and to merge, so by default its job has
/// few batches: 16 for up to 1,024 calls, 4 for up to a million, and more beyond. If it is cheap and
/// the calls are not, set a `batch_size`.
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

    /// Empties the value, and leaves its shape. Override it to keep capacity.
    fn reset(&mut self) {
        *self = self.empty();
    }

    /// Makes a part that an earlier job filled equal to `whole.empty()`.
    ///
    /// A [`Tracked`](crate::Tracked) gather keeps its parts from one job to the next. Override this
    /// to keep their capacity too. `whole` may have changed its shape since.
    fn reset_like(&mut self, whole: &Self) {
        *self = whole.empty();
    }

    /// Is called once per job, on the merged value. It may run jobs.
    fn finish(&mut self) {}

    /// How many bytes it takes to make and to merge a part, not counting what a plain loop would
    /// have written too.
    #[doc(hidden)]
    fn __part_bytes(&self) -> usize {
        if needs_drop::<Self>() { UNKNOWN_BYTES } else { size_of::<Self>() }
    }

    /// Whether it makes no difference to the merged value which part a call adds to.
    #[doc(hidden)]
    const __COMMUTES: bool = false;

    /// Says whether a part that commutes is to hide what it holds from a body that reads it.
    #[doc(hidden)]
    fn __conceal(&mut self, _is_concealed: bool) {}

    /// The heap memory that `reset_like` would keep.
    #[doc(hidden)]
    fn __footprint(&self) -> Footprint {
        Footprint::default()
    }

    /// Lets the parts of a plain value be kept for the next one.
    #[doc(hidden)]
    fn __spare_key() -> Option<SpareKey<Self>> {
        None
    }

    /// Makes the value the merge of `parts` alone. It may run jobs.
    #[doc(hidden)]
    fn __replace_by(&mut self, parts: &mut [Slot<Self>]) {
        self.reset();
        self.__merge_all(parts);
    }

    /// Merges each of `parts`, in order. It may run jobs.
    #[doc(hidden)]
    fn __merge_all(&mut self, parts: &mut [Slot<Self>]) {
        for part in parts {
            self.merge(part);
        }
    }
}
