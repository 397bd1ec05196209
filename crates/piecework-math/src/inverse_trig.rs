//! Arcsine, arccosine and arctangent.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use super::coefficients::{ASIN, ATAN};
use super::primitives::polynomial;

/// The arcsine of `x` in radians, within 2.5 ulp. NaN if `|x| > 1`.
#[inline(always)]
#[must_use]
pub fn asin(x: f32) -> f32 {
    let (steep, angle) = reduced_asin(x.abs());
    (if steep { FRAC_PI_2 - 2.0 * angle } else { angle }).copysign(x)
}

/// The arccosine of `x` in radians, within 1.5 ulp. NaN if `|x| > 1`.
#[inline(always)]
#[must_use]
pub fn acos(x: f32) -> f32 {
    let (steep, angle) = reduced_asin(x.abs());
    let from_end = if x < 0.0 { PI - 2.0 * angle } else { 2.0 * angle };
    if steep { from_end } else { FRAC_PI_2 - angle.copysign(x) }
}

/// The arctangent of `x` in radians, within 2.5 ulp.
#[inline(always)]
#[must_use]
pub fn atan(x: f32) -> f32 {
    first_quadrant_angle(x.abs(), 1.0).copysign(x)
}

/// The angle of the point `(x, y)` in radians, from -pi to pi, as `y.atan2(x)`. Within 3 ulp.
#[inline(always)]
#[must_use]
pub fn atan2(y: f32, x: f32) -> f32 {
    let at_origin = (x == 0.0) & (y == 0.0);
    let angle = first_quadrant_angle(y.abs(), if at_origin { 1.0 } else { x.abs() });
    (if x.is_sign_negative() { PI - angle } else { angle }).copysign(y)
}

/// Returns `(false, asin(x))` up to 1/2, and `(true, acos(x) / 2)` above, where no polynomial
/// follows the arcsine.
#[inline(always)]
fn reduced_asin(x: f32) -> (bool, f32) {
    let steep = x > 0.5;
    let square = if steep { 0.5 - 0.5 * x } else { x * x };
    let sine = if steep { square.sqrt() } else { x };
    (steep, sine + sine * square * polynomial(square, ASIN))
}

#[inline(always)]
fn first_quadrant_angle(y: f32, x: f32) -> f32 {
    let steep = y > x;
    let slope = (if steep { x } else { y }) / (if steep { y } else { x });
    let square = slope * slope;
    let angle = slope + slope * square * polynomial(square, ATAN);
    // Two infinities have no slope.
    let angle = if x == y { FRAC_PI_4 } else { angle };
    if steep { FRAC_PI_2 - angle } else { angle }
}
