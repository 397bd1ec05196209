//! The kernel's operations in AVX-512.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;

use super::simd::{Simd, packings};
use super::word::Word;
use crate::cpu::Level;

// SAFETY: both are 64 plain bytes.
const INDICES: __m512i =
    unsafe { transmute([0_i32, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]) };
// SAFETY: as above.
const WIDE_INDICES: __m512i = unsafe { transmute([0_i64, 1, 2, 3, 4, 5, 6, 7]) };

static WIDE_PACKINGS: [[u8; 8]; 256] = packings();

#[derive(Clone, Copy)]
pub(super) struct Avx512(());

impl Avx512 {
    #[inline]
    pub fn detect() -> Option<Self> {
        (Level::current() >= Level::X86_64V4).then_some(Self(()))
    }
}

// SAFETY: a vector is 16 or 8 words, and `less` gives a bit for each.
unsafe impl<W: Word> Simd<W> for Avx512 {
    type Vector = __m512i;

    #[inline(always)]
    fn enable<R>(self, body: impl FnOnce() -> R) -> R {
        crate::__at_level! { X86_64V4 fn enabled<R>(body: impl FnOnce() -> R) -> R { body() } }
        // SAFETY: `self` proves the level.
        unsafe { enabled(body) }
    }

    #[inline(always)]
    fn splat(self, bits: i64) -> __m512i {
        // SAFETY: `self` proves AVX-512.
        unsafe { if W::IS_WIDE { _mm512_set1_epi64(bits) } else { _mm512_set1_epi32(bits as i32) } }
    }

    #[inline(always)]
    fn xor(self, a: __m512i, b: __m512i) -> __m512i {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_xor_si512(a, b) }
    }

    #[inline(always)]
    fn flip_negatives(self, vector: __m512i) -> __m512i {
        // SAFETY: `self` proves AVX-512.
        unsafe {
            let flipped = if W::IS_WIDE {
                _mm512_srli_epi64::<1>(_mm512_srai_epi64::<63>(vector))
            } else {
                _mm512_srli_epi32::<1>(_mm512_srai_epi32::<31>(vector))
            };
            _mm512_xor_si512(vector, flipped)
        }
    }

    #[inline(always)]
    fn less(self, a: __m512i, b: __m512i) -> u32 {
        // SAFETY: `self` proves AVX-512.
        unsafe {
            if W::IS_WIDE {
                _mm512_cmplt_epi64_mask(a, b).into()
            } else {
                _mm512_cmplt_epi32_mask(a, b).into()
            }
        }
    }

    #[inline(always)]
    fn min_max(self, a: __m512i, b: __m512i) -> [__m512i; 2] {
        // SAFETY: `self` proves AVX-512.
        unsafe {
            if W::IS_WIDE {
                [_mm512_min_epi64(a, b), _mm512_max_epi64(a, b)]
            } else {
                [_mm512_min_epi32(a, b), _mm512_max_epi32(a, b)]
            }
        }
    }

    #[inline(always)]
    fn pack(self, vector: __m512i, mask: u32) -> __m512i {
        // SAFETY: `self` proves AVX-512, and the load is of one entry.
        unsafe {
            if W::IS_WIDE {
                let order = _mm_loadu_si64(WIDE_PACKINGS[usize::from(mask as u8)].as_ptr());
                _mm512_permutexvar_epi64(_mm512_cvtepu8_epi64(order), vector)
            } else {
                let others = _mm512_maskz_compress_epi32(!mask as u16, vector);
                let others_last = Simd::<W>::swap_lanes(self, others, 15);
                _mm512_mask_compress_epi32(others_last, mask as u16, vector)
            }
        }
    }

    #[inline(always)]
    fn swap_lanes(self, vector: __m512i, bits: usize) -> __m512i {
        // SAFETY: `self` proves AVX-512.
        unsafe {
            let bits = _mm512_set1_epi32((bits as i32) << u32::from(W::IS_WIDE));
            _mm512_permutexvar_epi32(_mm512_xor_si512(INDICES, bits), vector)
        }
    }

    #[inline(always)]
    fn blend(self, clear: __m512i, set: __m512i, bit: usize) -> __m512i {
        // SAFETY: `self` proves AVX-512.
        unsafe {
            let bit = Simd::<W>::splat(self, bit as i64);
            if W::IS_WIDE {
                _mm512_mask_blend_epi64(_mm512_test_epi64_mask(WIDE_INDICES, bit), clear, set)
            } else {
                _mm512_mask_blend_epi32(_mm512_test_epi32_mask(INDICES, bit), clear, set)
            }
        }
    }

    #[inline(always)]
    fn interleave(self, a: __m512i, b: __m512i) -> [__m512i; 2] {
        // SAFETY: `self` proves AVX-512.
        unsafe {
            if W::IS_WIDE {
                let front = _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11);
                let back = _mm512_add_epi64(front, _mm512_set1_epi64(4));
                [_mm512_permutex2var_epi64(a, front, b), _mm512_permutex2var_epi64(a, back, b)]
            } else {
                let front =
                    _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
                let back = _mm512_add_epi32(front, _mm512_set1_epi32(8));
                [_mm512_permutex2var_epi32(a, front, b), _mm512_permutex2var_epi32(a, back, b)]
            }
        }
    }
}
