//! Powers of e and of 2.

use std::f32::consts::LOG2_E;

use super::coefficients::{EXP, EXP2, LN_2_HIGH, LN_2_LOW};
use super::primitives::{FRACTION_BITS, polynomial, round};

/// `e` to the power `x`, within 1.5 ulp.
#[inline(always)]
#[must_use]
pub fn exp(x: f32) -> f32 {
    // The result is zero or infinite from here on.
    let x = x.clamp(-105.0, 89.0);
    let (doublings, exponent) = round(x * LOG2_E);
    let rest = x - doublings * LN_2_HIGH - doublings * LN_2_LOW;
    scale(1.0 + rest * polynomial(rest, EXP), exponent)
}

/// 2 to the power `x`, within 1.5 ulp, and exact for whole numbers.
#[inline(always)]
#[must_use]
pub fn exp2(x: f32) -> f32 {
    // The result is zero or infinite from here on.
    let x = x.clamp(-151.0, 128.0);
    let (doublings, exponent) = round(x);
    let rest = x - doublings;
    scale(1.0 + rest * polynomial(rest, EXP2), exponent)
}

/// `x * 2^exponent`. The power itself may be out of range, so it is applied in two halves.
#[inline(always)]
fn scale(x: f32, exponent: i32) -> f32 {
    let half = exponent >> 1;
    x * power_of_two(half) * power_of_two(exponent - half)
}

#[inline(always)]
fn power_of_two(exponent: i32) -> f32 {
    f32::from_bits(((exponent << FRACTION_BITS) as u32).wrapping_add(1.0_f32.to_bits()))
}
