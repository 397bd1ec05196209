//! Building one value from the batches of a parallel job, with the same result every time.
//!
//! A `#[gather]` parameter takes any type that implements [`Gather`]: std's lists, sets, `String`
//! and `BinaryHeap`, and the types here. [`filter`](filter()) and [`prefix_sum`](prefix_sum()) are
//! ready jobs for two common ways of building a list.

/// The methods of a gather that has no shape, and whose parts cost only what is put in them.
macro_rules! list_hooks {
    () => {
        #[inline]
        fn reset_like(&mut self, _: &Self) {
            self.reset();
        }

        fn __part_bytes(&self) -> usize {
            0
        }

        fn __spare_key() -> Option<crate::gathering::SpareKey<Self>> {
            crate::gathering::SpareKey::new()
        }
    };
}

mod collections;
#[allow(missing_debug_implementations, missing_docs, reason = "only generated code names these")]
pub(crate) mod exact;
mod extremes;
mod filter;
mod histogram;
mod maps;
mod merge;
mod mesh;
pub mod multi_map;
mod prefix_sum;
mod room;
mod sum;
mod vacant;

pub use extremes::{First, Last, Max, Min};
pub use filter::filter;
pub use histogram::Histogram;
pub use maps::{KeepFirst, KeepLast, Map, MergeValues};
pub use mesh::Mesh;
#[doc(inline)]
pub use multi_map::MultiMap;
pub use prefix_sum::{exclusive_prefix_sum, prefix_sum};
pub use sum::Sum;

#[doc(inline)]
pub use crate::gathering::Gather;
