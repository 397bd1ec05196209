//! The kernel's operations in NEON, for words of four bytes. Two lanes of eight would do no more
//! work per instruction than scalar code.
#![allow(unsafe_code)]

use std::arch::aarch64::*;
use std::mem::transmute;

use super::simd::{Simd, packings};
use super::word::Word;

// SAFETY: both are 16 plain bytes.
const LANE_BITS: uint32x4_t = unsafe { transmute([1_u32, 2, 4, 8]) };
// SAFETY: as above.
const INDICES: uint32x4_t = unsafe { transmute([0_u32, 1, 2, 3]) };

static PACKINGS: [[u8; 16]; 16] = packings();

/// This module is compiled only for targets that have NEON.
#[derive(Clone, Copy)]
pub(super) struct Neon;

// SAFETY: `less` refuses wide words, and `less` gives a bit for each of four others.
unsafe impl<W: Word> Simd<W> for Neon {
    type Vector = int32x4_t;

    #[inline(always)]
    fn enable<R>(self, body: impl FnOnce() -> R) -> R {
        body()
    }

    #[inline(always)]
    fn splat(self, bits: i64) -> int32x4_t {
        // SAFETY: the target has NEON.
        unsafe { vdupq_n_s32(bits as i32) }
    }

    #[inline(always)]
    fn xor(self, a: int32x4_t, b: int32x4_t) -> int32x4_t {
        // SAFETY: the target has NEON.
        unsafe { veorq_s32(a, b) }
    }

    #[inline(always)]
    fn flip_negatives(self, vector: int32x4_t) -> int32x4_t {
        // SAFETY: the target has NEON.
        unsafe { veorq_s32(vector, vreinterpretq_s32_u32(vshrq_n_u32::<1>(vcltzq_s32(vector)))) }
    }

    #[inline(always)]
    fn less(self, a: int32x4_t, b: int32x4_t) -> u32 {
        assert!(!W::IS_WIDE);
        // SAFETY: the target has NEON.
        unsafe { vaddvq_u32(vandq_u32(vcltq_s32(a, b), LANE_BITS)) }
    }

    #[inline(always)]
    fn min_max(self, a: int32x4_t, b: int32x4_t) -> [int32x4_t; 2] {
        // SAFETY: the target has NEON.
        unsafe { [vminq_s32(a, b), vmaxq_s32(a, b)] }
    }

    #[inline(always)]
    fn pack(self, vector: int32x4_t, mask: u32) -> int32x4_t {
        // SAFETY: the target has NEON, and the load is of one entry.
        unsafe {
            let order = vld1q_u8(PACKINGS[mask as usize % PACKINGS.len()].as_ptr());
            vreinterpretq_s32_u8(vqtbl1q_u8(vreinterpretq_u8_s32(vector), order))
        }
    }

    #[inline(always)]
    fn swap_lanes(self, vector: int32x4_t, bits: usize) -> int32x4_t {
        // SAFETY: the target has NEON.
        unsafe {
            let vector = if bits & 1 == 0 { vector } else { vrev64q_s32(vector) };
            if bits & 2 == 0 { vector } else { vextq_s32::<2>(vector, vector) }
        }
    }

    #[inline(always)]
    fn blend(self, clear: int32x4_t, set: int32x4_t, bit: usize) -> int32x4_t {
        // SAFETY: the target has NEON.
        unsafe { vbslq_s32(vtstq_u32(INDICES, vdupq_n_u32(bit as u32)), set, clear) }
    }

    #[inline(always)]
    fn interleave(self, a: int32x4_t, b: int32x4_t) -> [int32x4_t; 2] {
        // SAFETY: the target has NEON.
        unsafe { [vzip1q_s32(a, b), vzip2q_s32(a, b)] }
    }
}
