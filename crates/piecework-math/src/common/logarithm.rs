//! Logarithms to the bases e and 2.

use super::coefficients::LN;
use super::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};
use super::primitives::{BIAS, FRACTION_BITS, UNIT_STEPS, polynomial};
use super::{Bits, Float};

/// The natural logarithm of `x`, within 1.5 ulp for `f32` and 2 for `f64`.
#[inline(always)]
#[must_use]
pub fn ln(x: Float) -> Float {
    let (exponent, mantissa) = decompose(x);
    exponent * LN_2 + ln_near_one(mantissa)
}

/// The base-2 logarithm of `x`, within 2 ulp, and exact for powers of two.
#[inline(always)]
#[must_use]
pub fn log2(x: Float) -> Float {
    let (exponent, mantissa) = decompose(x);
    exponent + ln_near_one(mantissa) * LOG2_E
}

/// Writes `x` as `2^exponent * mantissa`, with the mantissa between the square roots of 1/2 and 2.
///
/// Where the logarithm is infinite or NaN, so is the exponent. The mantissa is always in range.
#[inline(always)]
pub(crate) fn decompose(x: Float) -> (Float, Float) {
    const LOWEST_MANTISSA: Bits = FRAC_1_SQRT_2.to_bits();
    const FRACTION_MASK: Bits = (1 << FRACTION_BITS) - 1;
    const ZERO_EXPONENT: Float = UNIT_STEPS + BIAS as Float;

    let subnormal = x < Float::MIN_POSITIVE;
    let normal = if subnormal { x * UNIT_STEPS } else { x };
    let offset = normal.to_bits().wrapping_add((BIAS << FRACTION_BITS) - LOWEST_MANTISSA);
    let mantissa = Float::from_bits((offset & FRACTION_MASK) + LOWEST_MANTISSA);

    // Only x86-64-v4 could convert a vector of 64-bit integers.
    let stored = Float::from_bits(UNIT_STEPS.to_bits() | offset >> FRACTION_BITS);
    let zero = if subnormal { ZERO_EXPONENT + FRACTION_BITS as Float } else { ZERO_EXPONENT };
    let exponent = stored - zero;
    // Only infinity and NaN stay above the exponent. Plain tests for them, chained with the two
    // below, compile to twice the instructions.
    let overflow = x - Float::MAX;
    let exponent = if exponent > overflow { exponent } else { overflow };
    let exponent = if x == 0.0 { Float::NEG_INFINITY } else { exponent };
    let nan_if_negative = if x < 0.0 { Bits::MAX } else { 0 };
    (Float::from_bits(exponent.to_bits() | nan_if_negative), mantissa)
}

#[inline(always)]
fn ln_near_one(x: Float) -> Float {
    let excess = x - 1.0;
    let ratio = excess / (x + 1.0);
    let square = ratio * ratio;
    // The leading term, `2 * ratio`, equals `excess - ratio * excess`. In that form the rounding
    // of the ratio only touches a small correction.
    excess - ratio * (excess - square * polynomial(square, LN))
}
