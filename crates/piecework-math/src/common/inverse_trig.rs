//! Arcsine, arccosine and arctangent.

use super::Float;
use super::coefficients::{ASIN, ATAN, ATAN_DIVISOR};
use super::consts::{FRAC_PI_2, FRAC_PI_4, PI};
use super::primitives::{lesser, polynomial};

/// The arcsine of `x` in radians, within 2.5 ulp. NaN if `|x| > 1`.
#[inline(always)]
#[must_use]
pub fn asin(x: Float) -> Float {
    let (steep, angle) = reduced_asin(x.abs());
    (if steep { FRAC_PI_2 - 2.0 * angle } else { angle }).copysign(x)
}

/// The arccosine of `x` in radians, within 1.5 ulp. NaN if `|x| > 1`.
#[inline(always)]
#[must_use]
pub fn acos(x: Float) -> Float {
    let (steep, angle) = reduced_asin(x.abs());
    let from_end = if x < 0.0 { PI - 2.0 * angle } else { 2.0 * angle };
    if steep { from_end } else { FRAC_PI_2 - angle.copysign(x) }
}

/// The arctangent of `x` in radians, within 2.5 ulp.
#[inline(always)]
#[must_use]
pub fn atan(x: Float) -> Float {
    let slope = x.abs();
    first_quadrant_angle(lesser(slope, 1.0 / slope), slope > 1.0).copysign(x)
}

/// The angle of the point `(x, y)` in radians, from -pi to pi, as `y.atan2(x)`. Within 3 ulp.
#[inline(always)]
#[must_use]
pub fn atan2(y: Float, x: Float) -> Float {
    let (rise, run) = (y.abs(), x.abs());
    // Two zeros or two infinities have no quotient.
    let tie = if rise == 0.0 { 0.0 } else { 1.0 };
    let steep = rise > run;
    let slope = (if steep { run } else { rise }) / (if steep { rise } else { run });
    let angle = first_quadrant_angle(if rise == run { tie } else { slope }, steep);
    (if x.is_sign_negative() { PI - angle } else { angle }).copysign(y)
}

/// Returns `(false, asin(x))` up to 1/2, and `(true, acos(x) / 2)` above, where no polynomial
/// follows the arcsine.
#[inline(always)]
fn reduced_asin(x: Float) -> (bool, Float) {
    // The two cases cross at 1/2. Given one condition for every choice, the compiler would make two
    // paths of them, and evaluate the polynomial on each.
    let steep_square = 0.5 - 0.5 * x;
    let (square, sine) = (lesser(x * x, steep_square), lesser(x, steep_square.sqrt()));
    (x > 0.5, sine + sine * square * polynomial(square, ASIN))
}

/// The angle of a slope from 0 to 1, or of its inverse if that is `steep`.
#[inline(always)]
fn first_quadrant_angle(slope: Float, steep: bool) -> Float {
    let square = slope * slope;
    let correction = slope * square * polynomial(square, ATAN) / polynomial(square, ATAN_DIVISOR);
    let angle = if slope == 1.0 { FRAC_PI_4 } else { slope + correction };
    if steep { FRAC_PI_2 - angle } else { angle }
}
