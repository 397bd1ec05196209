//! Sine, cosine and tangent.

use super::coefficients::{COS, COT, SIN};
use super::extended::subtract_quarter_turns;
use super::primitives::{flip_sign, polynomial, series};
use super::{Bits, Float};

/// The sine of `x` radians, within 2.1 ulp for `|x| <= 1e8`.
///
/// Past that limit the angle may be off by the distance to the next float, so accuracy fades. The
/// result is still between -1 and 1, and the same everywhere.
#[inline(always)]
#[must_use]
pub fn sin(x: Float) -> Float {
    let (quarter_turns, rest) = reduce(x);
    sin_of_parts(quarter_turns, rest)
}

/// The cosine of `x` radians, within 2.1 ulp for `|x| <= 1e8`. Past that, see [`sin`].
#[inline(always)]
#[must_use]
pub fn cos(x: Float) -> Float {
    let (quarter_turns, rest) = reduce(x);
    sin_of_parts(quarter_turns.wrapping_add(1), rest)
}

/// Exactly `(sin(x), cos(x))`, for little more than the cost of one.
#[inline(always)]
#[must_use]
pub fn sin_cos(x: Float) -> (Float, Float) {
    let (quarter_turns, rest) = reduce(x);
    let (sin, cos) = (sin_of_parts(0, rest), sin_of_parts(1, rest));
    let (sin, cos) = if quarter_turns & 1 == 0 { (sin, cos) } else { (cos, -sin) };
    (add_half_turns(sin, quarter_turns), add_half_turns(cos, quarter_turns))
}

/// The tangent of `x` radians, within 2.6 ulp for `|x| <= 1e8`.
///
/// Past that limit accuracy fades. The result is still a number, and the same everywhere.
#[inline(always)]
#[must_use]
pub fn tan(x: Float) -> Float {
    let (quarter_turns, rest) = reduce(x);
    let square = rest * rest;
    // The cotangent's series needs half the terms of the tangent's.
    let excess = square * polynomial(square, COT);
    let run = 1.0 + excess;
    // The first case is `rest / run`, in a form where rounding only touches a small correction.
    let (start, fall, run) =
        if quarter_turns & 1 == 0 { (rest, rest * excess, run) } else { (0.0, run, rest) };
    start - fall / run
}

/// Splits `x` into a wrapping count of quarter turns and a rest of about an eighth turn at most.
#[inline(always)]
fn reduce(x: Float) -> (Bits, Float) {
    let (quarter_turns, rest) = subtract_quarter_turns(x);
    // Only an angle far past the limit is clamped, which keeps the polynomials in bounds.
    (quarter_turns, rest.clamp(-0.8, 0.8))
}

#[inline(always)]
fn sin_of_parts(quarter_turns: Bits, rest: Float) -> Float {
    // Choosing each coefficient costs half as much as evaluating both polynomials. With `if`, that
    // would be a branch in scalar code, and a second test of the count in vector code.
    let choose = |even: Float, odd: Float| {
        let odd_mask = (quarter_turns & 1).wrapping_neg();
        Float::from_bits(even.to_bits() ^ ((even.to_bits() ^ odd.to_bits()) & odd_mask))
    };
    let square = rest * rest;
    let first_term = add_half_turns(if quarter_turns & 1 == 0 { rest } else { 1.0 }, quarter_turns);
    let tail = series::<{ COS.len() }>(square, |power| choose(SIN[power], COS[power]));
    // A product, where a sum would lose the sign of zero.
    first_term * (1.0 + square * tail)
}

#[inline(always)]
fn add_half_turns(sine: Float, quarter_turns: Bits) -> Float {
    flip_sign(sine, quarter_turns << (Bits::BITS - 2))
}
