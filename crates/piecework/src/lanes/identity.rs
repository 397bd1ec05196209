//! Recognises primitives in code that is generic over any type.
//!
//! A trait would steer the inference of the user's types; this does not. Each test folds to a constant.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::mem::transmute_copy;

/// # Safety
///
/// The type has no lifetime in it.
pub(super) unsafe trait Primitive: Copy + 'static {}

macro_rules! primitives {
    ($($primitive:ty)*) => {$(
        // SAFETY: a number has no lifetime.
        unsafe impl Primitive for $primitive {}
    )*};
}
primitives!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64);

/// `value`, if it is a `P` or a reference to one.
#[inline]
pub(super) fn as_primitive<P: Primitive, T>(value: &T) -> Option<P> {
    if const { size_of::<T>() == size_of::<P>() } && typeid::of::<T>() == TypeId::of::<P>() {
        // SAFETY: `T` is `P`, which has no lifetime that could differ.
        Some(unsafe { transmute_copy(value) })
    } else if const { size_of::<T>() == size_of::<&P>() } && typeid::of::<T>() == TypeId::of::<&P>()
    {
        // SAFETY: `T` is a `&P`, which is valid for as long as `value` is.
        Some(*unsafe { transmute_copy::<T, &P>(value) })
    } else {
        None
    }
}

/// `value`, if `T` is `P`.
#[inline]
pub(super) fn from_primitive<P: Primitive, T>(value: P) -> Option<T> {
    // SAFETY: `T` is `P`, which has no lifetime that could differ.
    (typeid::of::<T>() == TypeId::of::<P>()).then(|| unsafe { transmute_copy(&value) })
}
