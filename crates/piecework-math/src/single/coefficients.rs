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

/// `cos x = 1 + x^2 P(x^2)` for `|x| <= 0.7854`, within 3.9e-08.
#[rustfmt::skip]
pub(super) const COS: [f32; 3] = [
    -4.9999884e-1,
    4.1655716e-2,
    -1.3591017e-3,
];

/// `x cot x = 1 + x^2 P(x^2)` for `|x| <= 0.7854`, within 6.0e-09.
#[rustfmt::skip]
pub(super) const COT: [f32; 4] = [
    -3.3333305e-1,
    -2.2226537e-2,
    -2.09628e-3,
    -2.481941e-4,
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

/// `atan x = x + x^3 P(x^2) / Q(x^2)` for `|x| <= 1.0`, within 3.1e-08.
#[rustfmt::skip]
pub(super) const ATAN: [f32; 3] = [
    -1.2077338e0,
    -6.7457604e-1,
    -1.05799055e-2,
];

/// The `Q` of [`ATAN`].
#[rustfmt::skip]
pub(super) const ATAN_DIVISOR: [f32; 3] = [
    3.6232226e0,
    4.1972494e0,
    1e0,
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

/// `ln((1 + x) / (1 - x)) = 2x + x^3 P(x^2)` for `|x| <= 0.1716`, within 8.1e-10.
#[rustfmt::skip]
pub(super) const LN: [f32; 3] = [
    6.6666776e-1,
    3.9977583e-1,
    2.987083e-1,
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

/// `log2((1 + x) / (1 - x)) = x P(x^2)` for `|x| <= 0.1716`, within 4.2e-12.
#[rustfmt::skip]
pub(super) const LOG2_WIDE: [f64; 5] = [
    2.885390081790091e0,
    9.617966733355545e-1,
    5.770835865224114e-1,
    4.116726123664488e-1,
    3.4073222861525765e-1,
];

/// `pi / 2` as a sum: 27 bits, and the rest.
#[rustfmt::skip]
pub(super) const HALF_PI_PARTS: [f64; 2] = [
    1.570796325802803e0,
    9.920935796805404e-10,
];

/// `ln 2` as a sum: 16 bits, and the rest.
#[rustfmt::skip]
pub(super) const LN_2_PARTS: [f32; 2] = [
    6.9314575e-1,
    1.4286068e-6,
];
