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
    if N <= 3 {
        let mut value = coefficients[N - 1];
        for index in (0..N - 1).rev() {
            value = value * x + coefficients[index];
        }
        return value;
    }
    // Horner's rule over pairs of terms: one more step, but half as long a chain of dependent ones.
    let square = x * x;
    let pair = |low: usize| coefficients[low] + coefficients[low + 1] * x;
    let mut value = if N % 2 == 1 { coefficients[N - 1] } else { pair(N - 2) };
    for index in (0..(N - 1) / 2).rev() {
        value = value * square + pair(2 * index);
    }
    value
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
