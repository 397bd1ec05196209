//! Makes each page of the manual a doctest, and has a type for another crate's generic jobs.

/// A distance, which knows nothing of jobs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Metres(pub u32);

impl std::ops::AddAssign for Metres {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/coming-from.md")]
mod coming_from {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/math.md")]
mod math {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/sorting.md")]
mod sorting {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/forks.md")]
mod forks {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/collections.md")]
mod collections {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/temp.md")]
mod temp {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/jobs.md")]
mod jobs {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/profiler.md")]
mod profiler {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/vectorizing.md")]
mod vectorizing {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/waiting.md")]
mod waiting {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/engine.md")]
mod engine {}
