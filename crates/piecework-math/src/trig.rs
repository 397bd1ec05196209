//! Sine, cosine and tangent.

use std::f64::consts::FRAC_2_PI;

use super::coefficients::{COS, HALF_PI_HIGH, HALF_PI_LOW, SIN, TAN};
use super::primitives::{flip_sign, polynomial, round_wide};

/// The sine of `x` radians, within 2.1 ulp for `|x| <= 1e8`.
///
/// Past that limit, where neighbouring `f32`s are more than a turn apart, accuracy fades. The
/// result is still between -1 and 1, and the same everywhere.
#[inline(always)]
#[must_use]
pub fn sin(x: f32) -> f32 {
    sin_cos(x).0
}

/// The cosine of `x` radians, within 2.1 ulp for `|x| <= 1e8`. Past that, see [`sin`].
#[inline(always)]
#[must_use]
pub fn cos(x: f32) -> f32 {
    sin_cos(x).1
}

/// Exactly `(sin(x), cos(x))`, for little more than the cost of one.
#[inline(always)]
#[must_use]
pub fn sin_cos(x: f32) -> (f32, f32) {
    let (quarter_turns, rest) = reduce(x);
    let square = rest * rest;
    // A product, where a sum would lose the sign of zero.
    let sin = rest * (1.0 + square * polynomial(square, SIN));
    let cos = 1.0 + square * polynomial(square, COS);
    let (sin, cos) = if quarter_turns & 1 == 0 { (sin, cos) } else { (cos, -sin) };
    let half_turn = quarter_turns << 30;
    (flip_sign(sin, half_turn), flip_sign(cos, half_turn))
}

/// The tangent of `x` radians, within 2.6 ulp for `|x| <= 1e8`.
///
/// Past that limit accuracy fades. The result is still a number, and the same everywhere.
#[inline(always)]
#[must_use]
pub fn tan(x: f32) -> f32 {
    let (quarter_turns, rest) = reduce(x);
    let square = rest * rest;
    let tan = (rest + rest * square * polynomial(square, TAN)).copysign(rest);
    if quarter_turns & 1 == 0 { tan } else { -1.0 / tan }
}

/// Splits `x` into a wrapping count of quarter turns and a rest of about an eighth turn at most.
///
/// An `f32` can lie so close to a multiple of pi / 2 that some 30 bits cancel, hence the `f64`.
#[inline(always)]
fn reduce(x: f32) -> (u32, f32) {
    let x = f64::from(x);
    let (quarter_turns, count) = round_wide(x * FRAC_2_PI);
    let rest = x - quarter_turns * HALF_PI_HIGH - quarter_turns * HALF_PI_LOW;
    // Only an angle far past the limit is clamped, which keeps the polynomials in bounds.
    (count as u32, (rest as f32).clamp(-0.8, 0.8))
}
