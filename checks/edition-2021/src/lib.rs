//! The code that `#[job]` writes must compile, and give no warning, whatever is around it.
#![no_implicit_prelude]
#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, rust_2018_idioms, rust_2024_compatibility, unreachable_pub)]
#![deny(single_use_lifetimes, unused_lifetimes, unused_qualifications, unused_results)]
#![deny(clippy::pedantic, clippy::nursery)]

pub mod generic;

use ::core::clone::Clone;
use ::core::iter::Iterator;
use ::core::ops::{Fn, Range};
use ::core::option::Option;
use ::std::vec::Vec;

use engine::jobs::{gather::Sum, job, Temp};

/// Stands for a crate that hands the library on under a name of its own.
pub mod engine {
    pub use ::renamed as jobs;
}

/// Elements, an index and a value.
#[job(crate = engine::jobs)]
pub fn ramp(#[each] i: usize, #[each] x: &mut usize, step: usize) {
    *x = i * step;
}

/// Rows and scratch memory.
#[job(crate = ::renamed)]
pub fn mirror(#[each] from: &[usize], #[each] to: &mut [usize], #[temp] temp: &Temp) {
    let row = temp.alloc_slice_copy(from);
    row.reverse();
    to.copy_from_slice(row);
}

/// Batches and a gather.
#[job(crate = crate::engine::jobs, expect_vectorized)]
pub fn total(#[batch] at: Range<usize>, #[batch] xs: &[usize], #[gather] sum: &mut Sum<usize>) {
    ::core::assert_eq!(Iterator::count(at), xs.len());
    sum.0 += xs.iter().sum::<usize>();
}

/// Type parameters, named and not.
#[job(crate = engine::jobs)]
pub fn select<T>(#[each] x: &T, wanted: &impl Fn(&T) -> bool, #[gather(append)] out: &mut Vec<T>)
where
    T: Clone,
{
    if wanted(x) {
        out.push(x.clone());
    }
}

/// Whole values, and a result.
#[job(crate = engine::jobs, levels = "baseline")]
pub fn tally<const BASE: usize>(
    parts: &[&[usize]],
    extra: Option<&usize>,
    calls: &mut u32,
) -> usize {
    *calls += 1;
    BASE + parts.iter().map(|part| part.len()).sum::<usize>() + extra.map_or(0, |extra| *extra)
}

/// Has no parameters, and lives where the usual names mean something else.
pub mod shadowed {
    #![allow(dead_code, non_camel_case_types)]

    struct usize;
    struct u8;
    struct Option;
    trait Send {}
    trait Sized {}
    mod core {}
    mod piecework {}

    /// Does nothing.
    #[::renamed::job(crate = ::renamed)]
    pub fn idle() {}

    /// Uses the names that generated code does.
    #[::renamed::job(crate = ::renamed)]
    pub fn shift(#[each] count: &mut u32, index: u32, item_0: u32) {
        *count += index + item_0;
    }
}
