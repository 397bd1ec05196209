//! The steps that the functions share.

use std::ops::{Add, Mul};

pub(super) const SIGN_BIT: u32 = 1 << 31;
pub(super) const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;

/// Evaluates the polynomial with these coefficients, constant term first.
#[inline(always)]
pub(super) fn polynomial<F, const N: usize>(x: F, coefficients: [F; N]) -> F
where
    F: Copy + Add<Output = F> + Mul<Output = F>,
{
    // Horner's rule over pairs of terms: half as long a chain of dependent steps, which is what
    // limits these loops.
    let square = x * x;
    let pair = |low: usize| coefficients[low] + coefficients[low + 1] * x;
    let mut value = if N % 2 == 1 { coefficients[N - 1] } else { pair(N - 2) };
    for index in (0..(N - 1) / 2).rev() {
        value = value * square + pair(2 * index);
    }
    value
}

/// Rounds `x`, of magnitude below 2^22, to the nearest integer, and returns that in both types.
#[inline(always)]
pub(super) fn round(x: f32) -> (f32, i32) {
    /// Adding this pushes the fraction out, and leaves the integer in the lowest bits.
    const SHIFT: f32 = (3 << 22) as f32;
    let shifted = x + SHIFT;
    (shifted - SHIFT, shifted.to_bits().wrapping_sub(SHIFT.to_bits()) as i32)
}

/// Like [`round`], for a magnitude below 2^51. The integer wraps.
#[inline(always)]
pub(super) fn round_wide(x: f64) -> (f64, i32) {
    const SHIFT: f64 = (3_u64 << 51) as f64;
    let shifted = x + SHIFT;
    (shifted - SHIFT, shifted.to_bits() as i32)
}

/// Negates `x` if the sign bit of `bits` is set.
#[inline(always)]
pub(super) fn flip_sign(x: f32, bits: u32) -> f32 {
    f32::from_bits(x.to_bits() ^ (bits & SIGN_BIT))
}
