//! Any base to any power.

use super::Float;
use super::extended::positive_power;
use super::primitives::{UNIT_STEPS, flip_sign};

/// `x` to the power `y`, as `x.powf(y)`.
///
/// It is within 1 ulp for `f32` and 2 for `f64`, and exact where a float can hold the result.
#[inline(always)]
#[must_use]
pub fn powf(x: Float, y: Float) -> Float {
    let magnitude = positive_power(x.abs(), y);
    // These are 1 even if the other argument is infinite or NaN.
    let magnitude = if (y == 0.0) | (x.abs() == 1.0) { 1.0 } else { magnitude };

    let (whole, odd) = parity(y.abs());
    let complex = (x < 0.0) & (x > Float::NEG_INFINITY) & !whole;
    if complex { Float::NAN } else { flip_sign(magnitude, if odd { x.to_bits() } else { 0 }) }
}

/// Whether `y`, which is not negative, is a whole number, and whether an odd one. Infinity is even.
#[inline(always)]
fn parity(y: Float) -> (bool, bool) {
    let shift = if y < UNIT_STEPS { UNIT_STEPS } else { 0.0 };
    let rounded = y + shift;
    let whole = rounded - shift == y;
    (whole, whole & (y < 2.0 * UNIT_STEPS) & (rounded.to_bits() & 1 == 1))
}
