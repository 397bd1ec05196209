//! Questions about types, which the macro cannot answer and so leaves to rustc.
//!
//! Generated code declares a [`Check`] at its top, ties it to a value where that is in scope, and
//! settles it at its end, when inference knows every type. Settling calls a method that several traits
//! have, each for another number of `&`s, so that rustc takes the first whose bounds hold. The verdict
//! is a type, and so flows back to the top, where a failed check sends the calls to the plain body.
//!
//! The type of a failed verdict has no values. Code that follows [`Check::permit`] is then unreachable,
//! and the borrow checker does not look at it. That is how a body compiles although cutting it would move
//! a value that is partly gone, or let a borrow outlive its local.

use std::marker::PhantomData;
use std::ops::{Deref, Range, RangeInclusive};

pub struct Passed;
pub enum Failed {}

pub trait Verdict {
    const PASSED: bool;
    fn proof() -> Self;
}

impl Verdict for Passed {
    const PASSED: bool = true;

    #[inline(always)]
    fn proof() -> Self {
        Self
    }
}

impl Verdict for Failed {
    const PASSED: bool = false;

    fn proof() -> Self {
        unreachable!("a body that fails a check is not run in lanes")
    }
}

/// The verdict `V` on the type `T`.
pub struct Check<T: ?Sized, V>(PhantomData<fn(&T) -> V>);

impl<T: ?Sized, V> Clone for Check<T, V> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized, V> Copy for Check<T, V> {}

impl<T: ?Sized, V: Verdict> Check<T, V> {
    pub const OPEN: Self = Self(PhantomData);

    /// Only for inference: it is called in unreachable code, so it borrows nothing.
    pub fn tie(self, _value: *const T) {}

    #[inline(always)]
    pub fn failed(self) -> bool {
        !V::PASSED
    }

    #[inline(always)]
    pub fn permit(self) -> V {
        V::proof()
    }

    /// The start of the call that settles it.
    #[inline(always)]
    pub fn subject(self) -> Subject<T> {
        Subject(PhantomData)
    }

    #[inline(always)]
    pub fn settle(self, _verdict: PhantomData<V>) {}
}

impl<T: ?Sized> Check<T, Passed> {
    /// This question needs no settling.
    #[inline(always)]
    pub fn has_destructor(self) -> bool {
        std::mem::needs_drop::<T>()
    }
}

pub struct Subject<T: ?Sized>(PhantomData<fn(&T)>);

/// One answer to a question. Of those that apply, the one with the most `&`s wins.
macro_rules! answer {
    ($name:ident: $question:ident is $verdict:ident for $subject:ty where $($bounds:tt)*) => {
        pub trait $name {
            #[inline(always)]
            fn $question(&self) -> PhantomData<$verdict> {
                PhantomData
            }
        }
        impl<T> $name for $subject where $($bounds)* {}
    };
}

answer!(IsCopy: is_copy is Passed for &Subject<T> where T: Copy);
answer!(IsNotCopy: is_copy is Failed for Subject<T> where T: ?Sized);

answer!(IsPure: is_pure is Passed for &Subject<T> where T: Pure + ?Sized);
answer!(IsNotPure: is_pure is Failed for Subject<T> where T: ?Sized);

// A guess. If a type that passes does hold a borrow of a local, the borrow checker objects.
answer!(IsReference: is_owned is Failed for &&&&Subject<T> where T: Reference);
answer!(IsData: is_owned is Passed for &&&Subject<T> where T: Copy);
answer!(IsPointer: is_owned is Failed for &&Subject<T> where T: Deref);
answer!(IsIterator: is_owned is Failed for &Subject<T> where T: Iterator);
answer!(IsOther: is_owned is Passed for Subject<T> where T: ?Sized);

/// What a `for` goes through. If that is not iterable, `start` still compiles, so that the user's mistake
/// gives one error.
pub struct Header<I>(pub I);

pub trait IsIterable<I: IntoIterator> {
    fn start(self) -> I::IntoIter;
}

impl<I: IntoIterator> IsIterable<I> for Header<I> {
    #[inline(always)]
    fn start(self) -> I::IntoIter {
        self.0.into_iter()
    }
}

pub trait IsNotIterable {
    fn start<T>(&self) -> std::iter::Empty<T> {
        std::iter::empty()
    }
}

impl<I> IsNotIterable for Header<I> {}

pub trait Reference {}
impl<T: ?Sized> Reference for &T {}
impl<T: ?Sized> Reference for &mut T {}
impl<T: Reference> Reference for Option<T> {}
impl<T: Reference, E> Reference for Result<T, E> {}
impl<T: Reference, U> Reference for (T, U) {}

/// Types whose operators, `len`, indexing and iterators are std's own, and have no side effects.
pub trait Pure {}
impl<T> Pure for [T] {}
impl<T, const N: usize> Pure for [T; N] {}
impl<T> Pure for Vec<T> {}
impl<T> Pure for Box<[T]> {}
impl<T: Pure> Pure for Range<T> {}
impl<T: Pure> Pure for RangeInclusive<T> {}
impl<T: Pure + ?Sized> Pure for &T {}

macro_rules! pure {
    ($($primitive:ty)*) => { $(impl Pure for $primitive {})* };
}
pure!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool char);
