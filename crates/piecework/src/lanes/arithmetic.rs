//! Integer division and casts from floats, with Rust's exact meaning, in forms that vectorise.
//!
//! The macro knows no types, so it passes every division and cast through here. For other types than
//! these the answer is "do as the body says".
#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use super::faults::Fault;
use super::identity::{Primitive, as_primitive, from_primitive};

pub enum Division<R> {
    NotOfIntegers,
    Gives(R),
    Fails(Fault),
}

/// `a / b`, or `a % b` if `REMAINDER`, in the copy for the CPU level with the number `LEVEL`.
#[inline]
pub fn divide<const LEVEL: u8, const REMAINDER: bool, A, B, R>(a: &A, b: &B) -> Division<R> {
    macro_rules! attempt {
        ($($integer:ty)*) => {$(
            if const { size_of::<R>() == size_of::<$integer>() }
                && let (Some(a), Some(b)) = (as_primitive::<$integer, A>(a), as_primitive(b))
            {
                let Some(exact) = a.checked_div(b) else {
                    return Division::Fails(Fault::of_division(REMAINDER, b == 0));
                };
                let quotient = if const { size_of::<$integer>() <= 4 } {
                    // SAFETY: the quotient fits, as `checked_div` found. Rounding cannot carry it to the
                    // next integer, which is at least 2⁻³³ of it away.
                    unsafe { (a as f64 / b as f64).to_int_unchecked() }
                } else if const { LEVEL >= 2 } {
                    let (a, b) = (a as i128, b as i128);
                    let size = wide_quotient(a.unsigned_abs() as u64, b.unsigned_abs() as u64);
                    (if (a < 0) == (b < 0) { size } else { size.wrapping_neg() }) as $integer
                } else {
                    // Below x86-64-v4 no vector instruction converts integers of 64 bits.
                    exact
                };
                let result =
                    if REMAINDER { a.wrapping_sub(quotient.wrapping_mul(b)) } else { quotient };
                return from_primitive(result).map_or(Division::NotOfIntegers, Division::Gives);
            }
        )*};
    }
    attempt!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
    Division::NotOfIntegers
}

/// A look at the left side of `/=`, which may be a packed field and so cannot be borrowed.
pub struct Dividend<T>(MaybeUninit<T>);

impl<T> Dividend<T> {
    /// # Safety
    ///
    /// `place` has a value, which stays as it is while the result lasts.
    #[inline(always)]
    pub unsafe fn at(place: *const T) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { place.cast::<MaybeUninit<T>>().read_unaligned() })
    }

    #[inline(always)]
    pub fn get(&self) -> &T {
        // SAFETY: these are the bits of a value, and the copy is never dropped.
        unsafe { self.0.assume_init_ref() }
    }
}

/// Two estimates that are never too high. The first is short by at most 2¹⁵ + 1, the second by 1.
#[inline(always)]
fn wide_quotient(a: u64, b: u64) -> u64 {
    /// It outweighs the four roundings, of 2⁻⁵³ each, in an estimate.
    const JUST_UNDER_ONE: f64 = 1.0 - 4.0 * f64::EPSILON;
    let reciprocal = JUST_UNDER_ONE / b.max(1) as f64;
    // SAFETY: the product is at least 0, and at most `rest / b`.
    let estimate = |rest: u64| unsafe { (rest as f64 * reciprocal).to_int_unchecked::<u64>() };
    let first = estimate(a);
    let rest = a.wrapping_sub(first.wrapping_mul(b));
    let second = estimate(rest);
    let last = rest.wrapping_sub(second.wrapping_mul(b)) >= b;
    first.wrapping_add(second).wrapping_add(last.into())
}

/// `value as I`, if `value` is a float.
#[inline]
pub fn cast<I: Integer, T>(value: &T) -> Option<I> {
    as_primitive(value).map(I::from_f32).or(as_primitive(value).map(I::from_f64))
}

#[allow(private_bounds, reason = "it seals the trait")]
pub trait Integer: Primitive {
    fn from_f32(value: f32) -> Self;
    fn from_f64(value: f64) -> Self;
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl Integer for $integer {
            integers!(@from_f32 f32, $integer);
            integers!(@from_f64 f64, $integer);
        }
    )*};
    (@$name:ident $float:ty, $integer:ty) => {
        #[inline(always)]
        fn $name(value: $float) -> Self {
            /// The power of two after the integer's greatest value.
            const BEYOND: $float = (<$integer>::MAX / 2 + 1) as $float * 2.0;
            const LEAST: $float = <$integer>::MIN as $float;
            let within = if value > LEAST { value } else { LEAST };
            let within = if within < const { BEYOND.next_down() } { within } else { const { BEYOND.next_down() } };
            // SAFETY: it is now a number within the integer's range.
            let truncated = unsafe { within.to_int_unchecked() };
            let saturated = if value >= BEYOND { Self::MAX } else { truncated };
            if value.is_nan() { 0 } else { saturated }
        }
    };
}
integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

#[cfg(test)]
mod tests {
    use super::*;

    /// Numbers of every length, and the neighbours of powers of two.
    fn awkward(random: &mut fastrand::Rng) -> u64 {
        let bits = if random.bool() { random.u64(..) } else { u64::MAX };
        let size = (bits >> random.u32(..64)).wrapping_add(random.u64(..3));
        if random.bool() { size } else { size.wrapping_neg() }
    }

    macro_rules! for_each_integer {
        ($test:ident) => {
            for_each_integer!($test: u8 u16 u32 u64 usize i8 i16 i32 i64 isize)
        };
        ($test:ident: $($integer:ty)*) => {{ $($test!($integer);)* }};
    }

    fn outcome<R>(division: Division<R>) -> Option<R> {
        match division {
            Division::NotOfIntegers => panic!("the integers were not recognised"),
            Division::Gives(result) => Some(result),
            Division::Fails(_) => None,
        }
    }

    #[test]
    fn division_is_exact() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..50_000 {
            let (a, b) = (awkward(&mut random), awkward(&mut random));
            macro_rules! test {
                ($integer:ty) => {
                    let (a, b) = (a as $integer, b as $integer);
                    for a in [a, a.wrapping_mul(b), a.wrapping_mul(b).wrapping_sub(1)] {
                        assert_eq!(outcome(divide::<2, false, _, _, _>(&a, &b)), a.checked_div(b));
                        assert_eq!(outcome(divide::<2, true, _, _, _>(&&a, &b)), a.checked_rem(b));
                    }
                };
            }
            for_each_integer!(test);
        }
        assert!(matches!(divide::<2, false, _, _, f32>(&1_f32, &2_f32), Division::NotOfIntegers));
    }

    #[test]
    fn casts_are_exact() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..20_000 {
            let near = awkward(&mut random);
            let any = f64::from_bits(random.u64(..));
            for x in [near as f64, near as i64 as f64 + 0.5, any, f64::NAN, f64::NEG_INFINITY] {
                macro_rules! test {
                    ($integer:ty) => {
                        assert_eq!(cast(&x), Some(x as $integer));
                        assert_eq!(cast(&(x as f32)), Some(x as f32 as $integer));
                    };
                }
                for_each_integer!(test);
            }
        }
        assert_eq!(cast::<u8, _>(&300_u32), None);
    }
}
