//! The `f64` functions to 64 bits or more, from Taylor series. They share nothing with the crate.
//!
//! They take only arguments for which std's result is finite and not zero.

use std::array;
use std::f64::consts::{self, FRAC_2_PI, FRAC_PI_2};
use std::sync::LazyLock;

use crate::wide::Wide;

const LN_2: Wide = Wide { high: consts::LN_2, low: 2.319_046_813_846_299_6e-17 };
const HALF_PI: [f64; 3] = [FRAC_PI_2, 6.123_233_995_736_766e-17, -1.497_384_904_859_169_8e-33];

static EXP: LazyLock<[Wide; 18]> = LazyLock::new(|| array::from_fn(inverse_factorial));
static SIN: LazyLock<[Wide; 11]> =
    LazyLock::new(|| array::from_fn(|n| inverse_factorial(2 * n + 1)));
static COS: LazyLock<[Wide; 11]> = LazyLock::new(|| array::from_fn(|n| inverse_factorial(2 * n)));
static ATANH: LazyLock<[Wide; 17]> =
    LazyLock::new(|| array::from_fn(|n| Wide::from(1.0) / (2 * n + 1) as f64));

/// `value * 2^exponent`, which keeps its digits where an `f64` would be subnormal.
pub struct Exact {
    pub value: Wide,
    pub exponent: i32,
}

impl<T: Into<Wide>> From<T> for Exact {
    fn from(value: T) -> Self {
        Self { value: value.into(), exponent: 0 }
    }
}

pub fn sin(x: f64) -> Wide {
    sine(x, 0)
}

pub fn cos(x: f64) -> Wide {
    sine(x, 1)
}

pub fn tan(x: f64) -> Wide {
    sin(x) / cos(x)
}

pub fn asin(x: f64) -> Wide {
    angle(x.into(), other_side(x))
}

pub fn acos(x: f64) -> Wide {
    angle(other_side(x), x.into())
}

pub fn atan(x: f64) -> Exact {
    atan2(x, 1.0)
}

pub fn atan2(y: f64, x: f64) -> Exact {
    let ((y_mantissa, y_exponent), (x_mantissa, x_exponent)) = (split(y), split(x));
    let exponent = y_exponent - x_exponent;
    if x > 0.0 && exponent < -100 {
        return Exact { value: Wide::from(y_mantissa) / x_mantissa, exponent };
    }
    angle(scale(y_mantissa, exponent.clamp(-200, 200)).into(), x_mantissa.into()).into()
}

pub fn exp(x: impl Into<Wide>) -> Exact {
    let x = x.into();
    let exponent = (x.high / LN_2.high).round();
    Exact { value: series(x - LN_2 * exponent, &*EXP), exponent: exponent as i32 }
}

pub fn exp2(x: f64) -> Exact {
    exp(LN_2 * x)
}

pub fn ln(x: f64) -> Wide {
    let (mantissa, exponent) = split(x);
    let ratio = Wide::from(mantissa - 1.0) / (Wide::from(mantissa) + 1.0);
    LN_2 * f64::from(exponent) + ratio * series(ratio * ratio, &*ATANH) * 2.0
}

pub fn log2(x: f64) -> Wide {
    ln(x) / LN_2
}

pub fn powf(x: f64, y: f64) -> Exact {
    let Exact { value, exponent } = exp(ln(x.abs()) * y);
    Exact { value: if x < 0.0 && y % 2.0 != 0.0 { -value } else { value }, exponent }
}

/// `x * 2^exponent`, also where the power is out of range.
pub fn scale(x: f64, exponent: i32) -> f64 {
    let power = |exponent: i32| f64::from_bits(((exponent + 1023) as u64) << 52);
    x * power(exponent / 2) * power(exponent - exponent / 2)
}

/// A mantissa between 0.7 and 1.42 in magnitude, and its exponent.
fn split(x: f64) -> (f64, i32) {
    let exponent = x.abs().log2().round() as i32;
    (scale(x, -exponent), exponent)
}

fn sine(x: f64, more_quarter_turns: i64) -> Wide {
    let quarter_turns = (x * FRAC_2_PI).round();
    let parts = HALF_PI.map(|part| Wide::from(part) * quarter_turns);
    let rest = Wide::from(x) - parts[0] - parts[1] - parts[2];
    let (quadrant, square) = (quarter_turns as i64 + more_quarter_turns, -(rest * rest));
    let value =
        if quadrant & 1 == 0 { rest * series(square, &*SIN) } else { series(square, &*COS) };
    if quadrant & 2 == 0 { value } else { -value }
}

/// Corrects std's angle by what is left after turning the point back by it.
fn angle(y: Wide, x: Wide) -> Wide {
    let guess = y.high.atan2(x.high);
    let (sin, cos) = (sin(guess), cos(guess));
    Wide::from(guess) + (y * cos - x * sin).high / (x.high * cos.high + y.high * sin.high)
}

fn other_side(x: f64) -> Wide {
    ((Wide::from(1.0) - x) * (Wide::from(1.0) + x)).sqrt()
}

/// The last two thirds of the terms are too small to need more than an `f64`.
fn series(x: Wide, terms: &[Wide]) -> Wide {
    let (large, small) = terms.split_at(terms.len().div_ceil(3));
    let tail = small.iter().rfold(0.0, |sum, term| sum * x.high + term.high);
    large.iter().rfold(tail.into(), |sum: Wide, &term| sum * x + term)
}

fn inverse_factorial(n: usize) -> Wide {
    (1..=n).fold(1.0.into(), |inverse: Wide, factor| inverse / factor as f64)
}

#[test]
fn it_agrees_with_values_from_mpmath() {
    let cases: [(Exact, f64, f64); 12] = [
        (sin(99999999.5).into(), 0.9918062563530962, -3.3080411e-17),
        (cos(45.553093477052).into(), -6.189806365883577e-19, 5.558005e-36),
        (tan(0.78).into(), 0.989261536876605, -4.3411149e-17),
        (asin(0.999999).into(), 1.5693821131146521, -1.1001016e-16),
        (acos(-0.3).into(), 1.8754889808102941, -2.1748551e-17),
        (atan(0.51), 0.47161556786232767, 1.4266597e-19),
        (atan2(3e200, -7e199), 1.800028260071892, -3.8721214e-17),
        (exp(700.42), 1.5436221957827077e304, -8.4996073e287),
        (exp2(-900.49), 8.423628485561641e-272, -2.6847374e-288),
        (ln(1.0000000001).into(), 1.000000082690371e-10, -4.2169171e-27),
        (log2(1.41).into(), 0.49569516262406876, 1.2481614e-17),
        (powf(1.41, 2000.5), 3.257128308228427e298, 7.5804943e281),
    ];
    for (index, (Exact { value, exponent }, high, low)) in cases.into_iter().enumerate() {
        let expected = Wide { high: scale(high, -exponent), low: scale(low, -exponent) };
        let error = ((value - expected) / expected).high.abs();
        assert!(error < scale(1.0, -64), "case {index} is off by {error:e}");
    }
}
