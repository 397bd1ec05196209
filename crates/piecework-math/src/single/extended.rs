//! The steps that need more digits than an `f32` has. They work in `f64`.

use std::f64::consts::FRAC_2_PI;

use super::coefficients::{EXP2_WIDE, HALF_PI_PARTS, LOG2_WIDE};
use super::common::exponential::EXPONENT_LIMIT;
use super::common::logarithm::decompose;
use crate::double::common::primitives::{BIAS, polynomial, power_of_two, round};

/// The wrapping count of quarter turns that is nearest to `x`, and what is left of `x`.
///
/// An `f32` can lie so close to a multiple of pi / 2 that some 30 bits cancel.
#[inline(always)]
pub(super) fn subtract_quarter_turns(x: f32) -> (u32, f32) {
    let x = f64::from(x);
    let (quarter_turns, count) = round(x * FRAC_2_PI, 0);
    let rest = x - quarter_turns * HALF_PI_PARTS[0] - quarter_turns * HALF_PI_PARTS[1];
    (count as u32, rest as f32)
}

/// `x`, which is not negative, to the power `y`. The logarithm's error is multiplied by up to 150.
#[inline(always)]
pub(super) fn positive_power(x: f32, y: f32) -> f32 {
    exp2(f64::from(y) * log2(x)) as f32
}

#[inline(always)]
fn log2(x: f32) -> f64 {
    let (exponent, mantissa) = decompose(x);
    let mantissa = f64::from(mantissa);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    f64::from(exponent) + ratio * polynomial(ratio * ratio, LOG2_WIDE)
}

/// `2^x`, as far as an `f32` can tell it from zero and infinity.
#[inline(always)]
fn exp2(x: f64) -> f64 {
    let x = x.clamp(-EXPONENT_LIMIT as f64, EXPONENT_LIMIT as f64);
    let (doublings, biased) = round(x, BIAS);
    let rest = x - doublings;
    (1.0 + rest * polynomial(rest, EXP2_WIDE)) * power_of_two(biased)
}
