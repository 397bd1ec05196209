//! The kernel's operations in AVX2.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;

use super::simd::{Simd, packings};
use super::word::Word;
use crate::cpu::Level;

// SAFETY: both are 32 plain bytes.
const INDICES: __m256i = unsafe { transmute([0_i32, 1, 2, 3, 4, 5, 6, 7]) };

static PACKINGS: [[u8; 8]; 256] = packings();
static WIDE_PACKINGS: [[u8; 8]; 16] = packings();

#[derive(Clone, Copy)]
pub(super) struct Avx2(());

impl Avx2 {
    #[inline]
    pub fn detect() -> Option<Self> {
        (Level::current() >= Level::X86_64V3).then_some(Self(()))
    }
}

// SAFETY: a vector is 8 or 4 words, and `less` gives a bit for each.
unsafe impl<W: Word> Simd<W> for Avx2 {
    type Vector = __m256i;

    #[inline(always)]
    fn enable<R>(self, body: impl FnOnce() -> R) -> R {
        crate::__at_level! { X86_64V3 fn enabled<R>(body: impl FnOnce() -> R) -> R { body() } }
        // SAFETY: `self` proves the level.
        unsafe { enabled(body) }
    }

    #[inline(always)]
    fn splat(self, bits: i64) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe {
            if W::IS_WIDE { _mm256_set1_epi64x(bits) } else { _mm256_set1_epi32(bits as i32) }
        }
    }

    #[inline(always)]
    fn xor(self, a: __m256i, b: __m256i) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_xor_si256(a, b) }
    }

    #[inline(always)]
    fn flip_negatives(self, vector: __m256i) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let flipped = if W::IS_WIDE {
                _mm256_srli_epi64::<1>(_mm256_cmpgt_epi64(_mm256_setzero_si256(), vector))
            } else {
                _mm256_srli_epi32::<1>(_mm256_srai_epi32::<31>(vector))
            };
            _mm256_xor_si256(vector, flipped)
        }
    }

    #[inline(always)]
    fn less(self, a: __m256i, b: __m256i) -> u32 {
        // SAFETY: `self` proves AVX2.
        unsafe {
            if W::IS_WIDE {
                _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpgt_epi64(b, a))) as u32
            } else {
                _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(b, a))) as u32
            }
        }
    }

    #[inline(always)]
    fn min_max(self, a: __m256i, b: __m256i) -> [__m256i; 2] {
        // SAFETY: `self` proves AVX2.
        unsafe {
            if W::IS_WIDE {
                let swap = _mm256_cmpgt_epi64(a, b);
                [_mm256_blendv_epi8(a, b, swap), _mm256_blendv_epi8(b, a, swap)]
            } else {
                [_mm256_min_epi32(a, b), _mm256_max_epi32(a, b)]
            }
        }
    }

    #[inline(always)]
    fn pack(self, vector: __m256i, mask: u32) -> __m256i {
        // SAFETY: `self` proves AVX2, and the load is of one entry.
        unsafe {
            let packings: &[_] = if W::IS_WIDE { &WIDE_PACKINGS } else { &PACKINGS };
            let order = _mm_loadu_si64(packings[mask as usize % packings.len()].as_ptr());
            _mm256_permutevar8x32_epi32(vector, _mm256_cvtepu8_epi32(order))
        }
    }

    #[inline(always)]
    fn swap_lanes(self, vector: __m256i, bits: usize) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let bits = _mm256_set1_epi32((bits as i32) << u32::from(W::IS_WIDE));
            _mm256_permutevar8x32_epi32(vector, _mm256_xor_si256(INDICES, bits))
        }
    }

    #[inline(always)]
    fn blend(self, clear: __m256i, set: __m256i, bit: usize) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let bit = _mm256_set1_epi32((bit as i32) << u32::from(W::IS_WIDE));
            _mm256_blendv_epi8(clear, set, _mm256_cmpeq_epi32(_mm256_and_si256(INDICES, bit), bit))
        }
    }

    #[inline(always)]
    fn interleave(self, a: __m256i, b: __m256i) -> [__m256i; 2] {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let (low, high) = if W::IS_WIDE {
                (_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b))
            } else {
                (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b))
            };
            [
                _mm256_permute2x128_si256::<0x20>(low, high),
                _mm256_permute2x128_si256::<0x31>(low, high),
            ]
        }
    }
}
