//! Compares a gang's lanes with one number, and gives a bit for each.
//!
//! This is written by hand because LLVM unrolls the plain loop, and then vectorises the loop over gangs
//! around it, with gathers.
#![allow(unsafe_code)]

use super::block::GANG;

/// Proof that the CPU has the level with this number.
#[derive(Clone, Copy)]
pub struct Cpu<const LEVEL: u8>(());

impl<const LEVEL: u8> Cpu<LEVEL> {
    /// # Safety
    ///
    /// On x86-64, the CPU has AVX2 if `LEVEL` is 1, and AVX-512 if it is 2.
    #[inline(always)]
    pub unsafe fn assume() -> Self {
        Self(())
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub(super) fn equal(self, lanes: &[u32; GANG], number: u32) -> u32 {
        use std::arch::x86_64::*;
        let (lanes, number) = (lanes.as_ptr(), number as i32);
        let width = const {
            if LEVEL == 2 {
                16
            } else if LEVEL == 1 {
                8
            } else {
                4
            }
        };
        let mut mask = 0;
        for vector in 0..GANG / width {
            // SAFETY: the load is within `lanes`, and `self` vouches for the instructions.
            let bits = unsafe {
                let from = lanes.add(vector * width);
                if const { LEVEL == 2 } {
                    let lanes = _mm512_loadu_si512(from.cast());
                    _mm512_cmpeq_epi32_mask(lanes, _mm512_set1_epi32(number)).into()
                } else if const { LEVEL == 1 } {
                    let lanes = _mm256_loadu_si256(from.cast());
                    let equal = _mm256_cmpeq_epi32(lanes, _mm256_set1_epi32(number));
                    _mm256_movemask_ps(_mm256_castsi256_ps(equal))
                } else {
                    let equal =
                        _mm_cmpeq_epi32(_mm_loadu_si128(from.cast()), _mm_set1_epi32(number));
                    _mm_movemask_ps(_mm_castsi128_ps(equal))
                }
            };
            mask |= (bits as u32) << (vector * width);
        }
        mask
    }

    #[cfg(not(target_arch = "x86_64"))]
    #[inline(always)]
    pub(super) fn equal(self, lanes: &[u32; GANG], number: u32) -> u32 {
        (0..GANG).fold(0, |mask, lane| mask | u32::from(lanes[lane] == number) << lane)
    }
}
