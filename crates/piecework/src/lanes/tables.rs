//! Reading from memory that all lanes share.
//!
//! As in `checks`, the trait that is implemented for more `&`s wins where it applies, and the other
//! does nothing.
#![allow(unsafe_code)]

use std::mem::{MaybeUninit, transmute_copy};

use super::identity::as_primitive;

/// What `[]` treats as a slice.
pub trait Table {
    type Entry;
    fn entries(&self) -> &[Self::Entry];
}

macro_rules! tables {
    ($([$($generics:tt)*] $table:ty,)*) => {$(
        impl<$($generics)*> Table for $table {
            type Entry = T;

            #[inline(always)]
            fn entries(&self) -> &[T] {
                self
            }
        }
    )*};
}
tables!([T] [T], [T, const N: usize] [T; N], [T] Vec<T>, [T] Box<[T]>,);

impl<T: Table + ?Sized> Table for &T {
    type Entry = T::Entry;

    #[inline(always)]
    fn entries(&self) -> &[Self::Entry] {
        T::entries(self)
    }
}

pub struct Probe<'a, T: ?Sized>(pub &'a T);

pub trait IsTable {
    /// The index and the length, if the index is a `usize` that is past the end.
    fn miss<I>(&self, index: &I) -> Option<(usize, usize)>;

    /// The entry, if the index is a `usize`. LLVM does not always drop the check in a second `[]`.
    ///
    /// # Safety
    ///
    /// The index is no miss, and `&table[index]` would have the type `&'r R`.
    unsafe fn entry<'r, I, R: ?Sized>(&self, index: &I) -> Option<&'r R>;
}

impl<T: Table + ?Sized> IsTable for &Probe<'_, T> {
    #[inline(always)]
    fn miss<I>(&self, index: &I) -> Option<(usize, usize)> {
        let (index, len) = (as_primitive(index)?, self.0.entries().len());
        (index >= len).then_some((index, len))
    }

    #[inline(always)]
    unsafe fn entry<'r, I, R: ?Sized>(&self, index: &I) -> Option<&'r R> {
        let index: usize = as_primitive(index)?;
        // SAFETY: the caller's promise. Indexing a table with a `usize` gives an `Entry`, so that is `R`.
        Some(unsafe { transmute_copy(&self.0.entries().as_ptr().add(index)) })
    }
}

pub trait IsNoTable {
    #[inline(always)]
    fn miss<I>(&self, _index: &I) -> Option<(usize, usize)> {
        None
    }

    /// # Safety
    ///
    /// It asks for nothing, but is called as the other is.
    #[inline(always)]
    unsafe fn entry<'r, I, R: ?Sized>(&self, _index: &I) -> Option<&'r R> {
        None
    }
}

impl<T: ?Sized> IsNoTable for Probe<'_, T> {}

pub trait PointsToData {
    fn preload(&self);
}

impl<T: Copy> PointsToData for &Probe<'_, &T> {
    #[inline(always)]
    fn preload(&self) {
        preload(*self.0);
    }
}

pub trait PointsToNoData {
    #[inline(always)]
    fn preload(&self) {}
}

impl<T: ?Sized> PointsToNoData for Probe<'_, T> {}

pub trait HoldsData {
    fn preload_entry<I>(&self, index: &I);
}

impl<T: Table<Entry: Copy> + ?Sized> HoldsData for &Probe<'_, T> {
    #[inline(always)]
    fn preload_entry<I>(&self, index: &I) {
        if let Some(entry) = as_primitive::<usize, I>(index).and_then(|at| self.0.entries().get(at))
        {
            preload(entry);
        }
    }
}

pub trait HoldsNoData {
    #[inline(always)]
    fn preload_entry<I>(&self, _index: &I) {}
}

impl<T: ?Sized> HoldsNoData for Probe<'_, T> {}

/// Loads `value` ahead of a loop over lanes, which then finds it in registers. LLVM would not move a
/// load out of that loop if only some lanes reach it, and would gather it for each vector.
#[inline(always)]
fn preload<T: Copy>(value: &T) {
    macro_rules! load {
        ($word:ty: $($index:literal)*) => {{
            let mut sink = MaybeUninit::<$word>::uninit();
            $(if const { size_of::<T>() > $index * size_of::<$word>() } {
                // SAFETY: the word is within `value` and aligned, and no other thread can be writing to
                // a value that is `Copy`. The volatile write is what keeps the load.
                unsafe {
                    let word = *std::ptr::from_ref(value).cast::<MaybeUninit<$word>>().add($index);
                    (&raw mut sink).write_volatile(word);
                }
            })*
        }};
    }
    if const { align_of::<T>() >= 8 } {
        load!(u64: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    } else if const { align_of::<T>() == 4 } {
        load!(u32: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23);
    } else if const { align_of::<T>() == 2 } {
        load!(u16: 0 1 2 3 4 5 6 7);
    } else {
        load!(u8: 0 1 2 3 4 5 6 7);
    }
}
