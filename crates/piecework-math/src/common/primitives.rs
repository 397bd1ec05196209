//! The steps that the functions share.

use super::{Bits, Float};

pub(crate) const SIGN_BIT: Bits = 1 << (Bits::BITS - 1);
pub(crate) const FRACTION_BITS: u32 = Float::MANTISSA_DIGITS - 1;
/// What is added to an exponent before it is stored.
pub(crate) const BIAS: Bits = Float::MAX_EXP as Bits - 1;
/// From here to its double, the last bit of a float counts ones.
pub(crate) const UNIT_STEPS: Float = ((1 as Bits) << FRACTION_BITS) as Float;

/// Evaluates the polynomial with these coefficients, constant term first.
#[inline(always)]
pub(crate) fn polynomial<const N: usize>(x: Float, coefficients: [Float; N]) -> Float {
    series::<N>(x, |power| coefficients[power])
}

/// The same, with `N` coefficients from a function.
///
/// It has no loop, since the compiler would unroll that too late to move a test that follows it,
/// such as a bounds check, out of the caller's loop.
#[inline(always)]
pub(crate) fn series<const N: usize>(x: Float, coefficient: impl Fn(usize) -> Float) -> Float {
    const { assert!(3 <= N && N <= 12) };
    let pair = |low: usize| coefficient(low) + coefficient(low + 1) * x;
    if N == 3 {
        return pair(1) * x + coefficient(0);
    }
    // Horner's rule over pairs of terms: one more step, but half as long a chain of dependent ones.
    let square = x * x;
    let step = |value, low| if low + 2 < N { value * square + pair(low) } else { value };
    let highest = if N % 2 == 1 { coefficient(N - 1) } else { pair(N - 2) };
    step(step(step(step(step(highest, 8), 6), 4), 2), 0)
}

/// Rounds `x`, of magnitude below half of [`UNIT_STEPS`], to the nearest integer.
///
/// Also returns a word whose low bits are that integer plus `offset`.
#[inline(always)]
pub(crate) fn round(x: Float, offset: Bits) -> (Float, Bits) {
    // Adding this pushes the fraction out.
    let shift = 1.5 * UNIT_STEPS + offset as Float;
    let shifted = x + shift;
    (shifted - shift, shifted.to_bits())
}

/// The power of two whose stored exponent is in the low bits of `biased`.
#[inline(always)]
pub(crate) fn power_of_two(biased: Bits) -> Float {
    Float::from_bits(biased << FRACTION_BITS)
}

/// Negates `x` if the sign bit of `bits` is set.
#[inline(always)]
pub(crate) fn flip_sign(x: Float, bits: Bits) -> Float {
    Float::from_bits(x.to_bits() ^ (bits & SIGN_BIT))
}

/// The smaller of two numbers, or `b` if either is NaN. `min` takes three instructions.
#[inline(always)]
pub(crate) fn lesser(a: Float, b: Float) -> Float {
    if a < b { a } else { b }
}
