//! Written by `scripts/math_coefficients.py`: change that script, not this file.
//!
//! Polynomials start with their constant term. Errors are relative, in exact arithmetic.
#![allow(clippy::approx_constant, reason = "a fitted coefficient is near its Taylor term")]

/// `sin x = x + x^3 P(x^2)` for `|x| <= 0.7854`, within 4.0e-09.
#[rustfmt::skip]
pub(super) const SIN: [f32; 3] = [
    -1.6666655e-1,
    8.332189e-3,
    -1.9518286e-4,
];

/// `cos x = 1 + x^2 P(x^2)` for `|x| <= 0.7854`, within 1.2e-10.
#[rustfmt::skip]
pub(super) const COS: [f32; 4] = [
    -5e-1,
    4.1666646e-2,
    -1.388731e-3,
    2.4432327e-5,
];

/// `tan x = x + x^3 P(x^2)` for `|x| <= 0.7854`, within 1.3e-09.
#[rustfmt::skip]
pub(super) const TAN: [f32; 7] = [
    3.333335e-1,
    1.3332675e-1,
    5.4058913e-2,
    2.1286206e-2,
    1.08274575e-2,
    9.821381e-5,
    4.3727206e-3,
];

/// `asin x = x + x^3 P(x^2)` for `|x| <= 0.5`, within 4.9e-09.
#[rustfmt::skip]
pub(super) const ASIN: [f32; 5] = [
    1.6666752e-1,
    7.495308e-2,
    4.546946e-2,
    2.4182796e-2,
    4.2162307e-2,
];

/// `atan x = x + x^3 P(x^2)` for `|x| <= 1.0`, within 1.7e-08.
#[rustfmt::skip]
pub(super) const ATAN: [f32; 8] = [
    -3.3333153e-1,
    1.9993767e-1,
    -1.4211002e-1,
    1.06657684e-1,
    -7.551656e-2,
    4.3204635e-2,
    -1.6363101e-2,
    2.919391e-3,
];

/// `e^x = 1 + x P(x)` for `|x| <= 0.3466`, within 3.1e-09.
#[rustfmt::skip]
pub(super) const EXP: [f32; 6] = [
    1e0,
    4.9999994e-1,
    1.6666521e-1,
    4.1668255e-2,
    8.368662e-3,
    1.3821452e-3,
];

/// `2^x = 1 + x P(x)` for `|x| <= 0.5`, within 3.0e-09.
#[rustfmt::skip]
pub(super) const EXP2: [f32; 6] = [
    6.931472e-1,
    2.4022648e-1,
    5.55036e-2,
    9.618506e-3,
    1.3390809e-3,
    1.5326482e-4,
];

/// `2^x = 1 + x P(x)` for `|x| <= 0.5`, within 4.7e-11.
#[rustfmt::skip]
pub(super) const EXP2_WIDE: [f64; 7] = [
    6.931471807046531e-1,
    2.402265106672889e-1,
    5.5504103656661766e-2,
    9.618038101848803e-3,
    1.333393524666873e-3,
    1.546676732020782e-4,
    1.5196132629638927e-5,
];

/// `ln((1 + x) / (1 - x)) = 2x + x^3 P(x^2)` for `|x| <= 0.1716`, within 8.1e-10.
#[rustfmt::skip]
pub(super) const LN: [f32; 3] = [
    6.6666776e-1,
    3.9977583e-1,
    2.987083e-1,
];

/// `log2((1 + x) / (1 - x)) = x P(x^2)` for `|x| <= 0.1716`, within 4.2e-12.
#[rustfmt::skip]
pub(super) const LOG2_WIDE: [f64; 5] = [
    2.885390081790091e0,
    9.617966733355545e-1,
    5.770835865224114e-1,
    4.116726123664488e-1,
    3.4073222861525765e-1,
];

/// The first 27 bits of `pi / 2`.
pub(super) const HALF_PI_HIGH: f64 = 1.570796325802803e0;
/// The rest of `pi / 2`.
pub(super) const HALF_PI_LOW: f64 = 9.920935796805404e-10;

/// The first 16 bits of `ln 2`.
pub(super) const LN_2_HIGH: f32 = 6.9314575e-1;
/// The rest of `ln 2`.
pub(super) const LN_2_LOW: f32 = 1.4286068e-6;
