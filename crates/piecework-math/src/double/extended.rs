//! The steps that need more digits than an `f64` has.
//!
//! They keep a number as a short head and a small tail. Heads have so few bits that their products
//! are exact, which otherwise would take a fused multiply-add.

use std::f64::consts::{FRAC_2_PI, LN_2};

use super::coefficients::{ATANH_TAIL, EXP2_TAIL, HALF_PI_PARTS, LN_2_HALVES, LOG2_FACTOR_HALVES};
use super::common::exponential::{EXPONENT_LIMIT, Scale};
use super::common::logarithm::decompose;
use super::common::primitives::{polynomial, round};

/// The product of two numbers with this many bits is exact.
const HALF: u32 = f64::MANTISSA_DIGITS / 2;
/// So is the cube of one with this many.
const THIRD: u32 = f64::MANTISSA_DIGITS / 3;

/// The wrapping count of quarter turns that is nearest to `x`, and what is left of `x`.
///
/// An `f64` can lie so close to a multiple of pi / 2 that some 80 bits cancel.
#[inline(always)]
pub(super) fn subtract_quarter_turns(x: f64) -> (u64, f64) {
    let (quarter_turns, count) = round(x * FRAC_2_PI, 0);
    let part = |index: usize| quarter_turns * HALF_PI_PARTS[index];
    let exact = x - part(0) - part(1);
    let rounded = exact - part(2);
    let lost = exact - rounded - part(2);
    (count, rounded - (part(3) - lost))
}

/// `x`, which is not negative, to the power `y`. The logarithm's error grows up to 1,075 times.
#[inline(always)]
pub(super) fn positive_power(x: f64, y: f64) -> f64 {
    let (log_head, log_tail) = log2(x);
    let y_head = head(y, HALF);
    let exact = (y_head * log_head, (y - y_head) * log_head + y * log_tail);
    // An infinity has no tail. Past the limit, only the sign matters.
    let rough = y * log_head;
    let beyond = (rough.clamp(-EXPONENT_LIMIT, EXPONENT_LIMIT), 0.0);
    exp2(if rough.abs() < EXPONENT_LIMIT { exact } else { beyond })
}

/// The base-2 logarithm to some 65 bits.
#[inline(always)]
fn log2(x: f64) -> (f64, f64) {
    let (exponent, mantissa) = decompose(x);
    let (series_head, series_tail) = thrice_atanh(ratio(mantissa));
    let [factor_head, factor_tail] = LOG2_FACTOR_HALVES;
    let tail = factor_tail * series_head + (factor_head + factor_tail) * series_tail;
    add(exponent, factor_head * series_head, tail)
}

/// `(x - 1) / (x + 1)` for an `x` near 1, with a head of [`THIRD`] bits.
#[inline(always)]
fn ratio(x: f64) -> (f64, f64) {
    let (excess, inverse) = (x - 1.0, 1.0 / (x + 1.0));
    let (ratio, excess_head) = (head(excess * inverse, THIRD), head(excess, HALF));
    let remainder = excess - 2.0 * ratio - ratio * excess_head - ratio * (excess - excess_head);
    (ratio, remainder * inverse)
}

/// `3x + x^3 + 3x^5 / 5 + ..`, in which the head's first two terms are exact.
#[inline(always)]
fn thrice_atanh((head, tail): (f64, f64)) -> (f64, f64) {
    let x = head + tail;
    let square = x * x;
    let first_terms_tail = tail * (3.0 + (square + head * (x + head)));
    let later_terms = square * square * x * polynomial(square, ATANH_TAIL);
    add(3.0 * head, head * head * head, first_terms_tail + later_terms)
}

#[inline(always)]
fn exp2((x_head, x_tail): (f64, f64)) -> f64 {
    let scale = Scale::nearest(x_head + x_tail);
    let fraction = x_head - scale.exponent;
    let rest = fraction + x_tail;
    let rest_head = head(rest, HALF);
    let linear = rest_head * LN_2_HALVES[0];
    let linear_tail = rest_head * LN_2_HALVES[1] + (fraction - rest_head + x_tail) * LN_2;
    let sum = 1.0 + linear;
    let lost = 1.0 - sum + linear;
    scale.apply(sum + (lost + linear_tail + rest * rest * polynomial(rest, EXP2_TAIL)))
}

/// Adds a short number and two ever smaller ones. The sum's head has [`HALF`] bits.
#[inline(always)]
fn add(short: f64, smaller: f64, smallest: f64) -> (f64, f64) {
    let sum = head(short + smaller + smallest, HALF);
    (sum, short - sum + smaller + smallest)
}

/// The leading `bits` bits of `x`.
#[inline(always)]
fn head(x: f64, bits: u32) -> f64 {
    f64::from_bits(x.to_bits() & (u64::MAX << (f64::MANTISSA_DIGITS - bits)))
}
