//! Scratch memory for jobs, and the collections that live in it.
//!
//! All threads share a pool of fixed-size blocks. A thread borrows one when it first allocates and
//! gives it back when it runs out of work, so the same few addresses serve every job. Start at
//! [`Temp`].

/// Defines an iterator that hides one of another crate, so that its type stays out of ours.
macro_rules! wrap_iterator {
    ($(#[$doc:meta])* $name:ident<$($life:lifetime),+, $($param:ident),+>($inner:ty) -> $item:ty) => {
        $(#[$doc])*
        pub struct $name<$($life),+, $($param),+>($inner);

        impl<$($life),+, $($param),+> Iterator for $name<$($life),+, $($param),+> {
            type Item = $item;

            #[inline]
            fn next(&mut self) -> Option<$item> {
                self.0.next()
            }

            #[inline]
            fn size_hint(&self) -> (usize, Option<usize>) {
                self.0.size_hint()
            }
        }

        impl<$($life),+, $($param),+> ExactSizeIterator for $name<$($life),+, $($param),+> {}

        impl<$($life),+, $($param),+> std::iter::FusedIterator for $name<$($life),+, $($param),+> {}

        impl<$($life),+, $($param),+> std::fmt::Debug for $name<$($life),+, $($param),+> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).field("len", &self.len()).finish_non_exhaustive()
            }
        }
    };
}

mod allocator;
mod arena;
mod block;
mod error;
mod handle;
mod heap;
mod holdings;
mod lease;
pub mod map;
mod overflow;
mod pool;
mod stats;
mod tuning;
pub mod vec;

pub use error::TryReserveError;
pub use handle::Temp;
pub use heap::{PeekMut, TempHeap};
#[doc(hidden)]
pub use lease::{Lease, Meter, Usage};
pub use map::TempMap;
#[doc(hidden)]
pub use overflow::{OverflowObserver, observe_overflows};
pub use stats::Stats;
pub use vec::TempVec;
