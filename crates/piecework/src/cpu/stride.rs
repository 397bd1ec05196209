//! Which jobs are better off without a copy for x86-64-v4.
//!
//! LLVM shuffles the fields of neighbouring elements into vectors if they lie at most eight fields
//! apart, and writes them back that way if it writes them all. Otherwise AVX-512 tempts it to a
//! gather or a scatter for each field, which can take twenty times as long as its code for
//! x86-64-v3. Stable Rust cannot turn those instructions off.

use std::marker::PhantomData;

/// An element's alignment stands in for the size of its fields.
const MOST_FIELDS: usize = 8;
/// Eight of the likeliest field, `f32`, which may sit beside more aligned ones.
const MOST_BYTES_READ: usize = 32;
/// Up to here an element tends to be one value, such as a position or a colour, and written whole.
const MOST_BYTES_WRITTEN: usize = 16;
/// A larger element tends to be a container, and the loop that matters runs within it.
const LARGEST_RECORD: usize = 1024;

/// Generated code asks this about the type that each parameter points to.
pub struct Stride<T: ?Sized, const WRITTEN: bool>(PhantomData<T>);

impl<T, const WRITTEN: bool> Stride<[T], WRITTEN> {
    /// Whether a loop over the elements is likely to do without gathers and scatters.
    pub const IS_SHORT: bool = {
        let size = size_of::<T>();
        let most_bytes = if WRITTEN { MOST_BYTES_WRITTEN } else { MOST_BYTES_READ };
        (size <= most_bytes && size <= MOST_FIELDS * align_of::<T>()) || size > LARGEST_RECORD
    };
}

impl<T, const WRITTEN: bool> Stride<Vec<T>, WRITTEN> {
    /// As for a slice.
    pub const IS_SHORT: bool = Stride::<[T], WRITTEN>::IS_SHORT;
}

/// Answers for all other types, since a type's own constant takes precedence over a trait's.
pub trait NoElements {
    /// There is nothing to step through.
    const IS_SHORT: bool = true;
}

impl<T: ?Sized, const WRITTEN: bool> NoElements for Stride<T, WRITTEN> {}
