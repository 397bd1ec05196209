//! Casts from `f32` that equal `as`.
//!
//! `as` saturates and turns NaN into zero. x86's vector conversions do neither, and the compiler
//! then converts one lane at a time. So these bring the value into range first, which it can do in
//! vectors.
#![allow(unsafe_code, reason = "only an unchecked conversion compiles to the vector instruction")]

/// Elsewhere `as` is one vector instruction.
const IS_X86: bool = cfg!(any(target_arch = "x86", target_arch = "x86_64"));

/// Exactly `x as i32`: rounds towards zero, saturates, and turns NaN into 0.
#[inline(always)]
#[must_use]
pub fn to_i32(x: f32) -> i32 {
    const END: f32 = -(i32::MIN as f32);
    if !IS_X86 {
        return x as i32;
    }
    let fits = x.abs() < END;
    // SAFETY: NaN and the infinities fail the comparison, and whatever passes it is in range.
    let whole: i32 = unsafe { (if fits { x } else { 0.0 }).to_int_unchecked() };
    whole | if x >= END { i32::MAX } else { 0 } | if x <= -END { i32::MIN } else { 0 }
}

/// Exactly `x as u32`: rounds towards zero, saturates, and turns NaN into 0.
#[inline(always)]
#[must_use]
pub fn to_u32(x: f32) -> u32 {
    const END: f32 = (1_u64 << u32::BITS) as f32;
    if !IS_X86 {
        return x as u32;
    }
    let fits = (x > 0.0) & (x < END);
    // SAFETY: NaN and the infinities fail a comparison, and whatever passes both is in range.
    let whole: u32 = unsafe { (if fits { x } else { 0.0 }).to_int_unchecked() };
    whole | if x >= END { u32::MAX } else { 0 }
}

/// Exactly `x as u8`: rounds towards zero, saturates, and turns NaN into 0.
#[inline(always)]
#[must_use]
pub fn to_u8(x: f32) -> u8 {
    if !IS_X86 {
        return x as u8;
    }
    // SAFETY: `confine` returns a number from 0 to 255, even for NaN.
    unsafe { confine(x, 0.0, 255.0).to_int_unchecked::<i32>() as u8 }
}

/// Like `clamp`, but NaN becomes `low`.
#[inline(always)]
pub(crate) fn confine(x: f32, low: f32, high: f32) -> f32 {
    let x = if x > low { x } else { low };
    if x < high { x } else { high }
}
