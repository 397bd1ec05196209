//! Any base to any power.

use super::coefficients::{EXP2_WIDE, LOG2_WIDE};
use super::logarithm::decompose;
use super::primitives::{FRACTION_BITS, flip_sign, polynomial, round_wide};

/// `x` to the power `y`, as `x.powf(y)`. Within 1 ulp, and exact where the result is an `f32`.
#[inline(always)]
#[must_use]
pub fn powf(x: f32, y: f32) -> f32 {
    // The logarithm's error is multiplied by up to 150, hence the `f64`.
    let magnitude = exp2_wide(f64::from(y) * log2_wide(x.abs())) as f32;
    // These are 1 even if the other argument is infinite or NaN.
    let magnitude = if (y == 0.0) | (x.abs() == 1.0) { 1.0 } else { magnitude };

    let (whole, odd) = parity(y.abs());
    let complex = (x < 0.0) & (x > f32::NEG_INFINITY) & !whole;
    if complex { f32::NAN } else { flip_sign(magnitude, if odd { x.to_bits() } else { 0 }) }
}

/// Whether `y`, which is not negative, is a whole number, and whether an odd one. Infinity is even.
#[inline(always)]
fn parity(y: f32) -> (bool, bool) {
    /// From here to its double, the last bit of an `f32` counts ones.
    const UNIT_STEPS: f32 = (1 << FRACTION_BITS) as f32;
    let shift = if y < UNIT_STEPS { UNIT_STEPS } else { 0.0 };
    let rounded = y + shift;
    let whole = rounded - shift == y;
    (whole, whole & (y < 2.0 * UNIT_STEPS) & (rounded.to_bits() & 1 == 1))
}

#[inline(always)]
fn log2_wide(x: f32) -> f64 {
    let (exponent, mantissa) = decompose(x);
    let mantissa = f64::from(mantissa);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    f64::from(exponent) + ratio * polynomial(ratio * ratio, LOG2_WIDE)
}

/// `2^x`, as far as an `f32` can tell it from zero and infinity.
#[inline(always)]
fn exp2_wide(x: f64) -> f64 {
    let x = x.clamp(-151.0, 129.0);
    let (doublings, exponent) = round_wide(x);
    let rest = x - doublings;
    let scale = ((exponent as u64) << (f64::MANTISSA_DIGITS - 1)).wrapping_add(1.0_f64.to_bits());
    (1.0 + rest * polynomial(rest, EXP2_WIDE)) * f64::from_bits(scale)
}
