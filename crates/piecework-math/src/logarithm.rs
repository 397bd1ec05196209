//! Logarithms to the bases e and 2.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use super::coefficients::LN;
use super::primitives::{FRACTION_BITS, polynomial};

/// The natural logarithm of `x`, within 1.5 ulp.
#[inline(always)]
#[must_use]
pub fn ln(x: f32) -> f32 {
    let (exponent, mantissa) = decompose(x);
    exponent * LN_2 + ln_near_one(mantissa)
}

/// The base-2 logarithm of `x`, within 2 ulp, and exact for powers of two.
#[inline(always)]
#[must_use]
pub fn log2(x: f32) -> f32 {
    let (exponent, mantissa) = decompose(x);
    exponent + ln_near_one(mantissa) * LOG2_E
}

/// Writes `x` as `2^exponent * mantissa`, with the mantissa between the square roots of 1/2 and 2.
///
/// Where the logarithm is infinite or NaN, so is the exponent. The mantissa is always in range.
#[inline(always)]
pub(super) fn decompose(x: f32) -> (f32, f32) {
    const LOWEST_MANTISSA: u32 = FRAC_1_SQRT_2.to_bits();
    const FRACTION_MASK: u32 = (1 << FRACTION_BITS) - 1;

    let subnormal = x < f32::MIN_POSITIVE;
    let normal = if subnormal { x * (1 << FRACTION_BITS) as f32 } else { x };
    let offset = normal.to_bits().wrapping_sub(LOWEST_MANTISSA);
    let mantissa = f32::from_bits((offset & FRACTION_MASK) + LOWEST_MANTISSA);

    let correction = if subnormal { FRACTION_BITS as f32 } else { 0.0 };
    let exponent = (offset as i32 >> FRACTION_BITS) as f32 - correction;
    // Only infinity and NaN stay above the exponent. Plain tests for them, chained with the two
    // below, compile to twice the instructions.
    let overflow = x - f32::MAX;
    let exponent = if exponent > overflow { exponent } else { overflow };
    let exponent = if x == 0.0 { f32::NEG_INFINITY } else { exponent };
    let nan_if_negative = if x < 0.0 { u32::MAX } else { 0 };
    (f32::from_bits(exponent.to_bits() | nan_if_negative), mantissa)
}

#[inline(always)]
fn ln_near_one(x: f32) -> f32 {
    let excess = x - 1.0;
    let ratio = excess / (x + 1.0);
    let square = ratio * ratio;
    // The leading term, `2 * ratio`, equals `excess - ratio * excess`. In that form the rounding
    // of the ratio only touches a small correction.
    excess - ratio * (excess - square * polynomial(square, LN))
}
