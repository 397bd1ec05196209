//! Turning answers into bit masks, and copying the elements that a mask selects.
#![allow(unsafe_code)]

use std::mem::{MaybeUninit, needs_drop};

use piecework_core::memory::{Intent, LINE, prefetch};
use piecework_core::tuning::{LARGEST_FILTERED_DENSELY, MOST_FILTERED_SPARSELY};

use crate::gather::room::Room;

/// The elements that one mask covers.
pub(super) const TILE: usize = u64::BITS as usize;

/// Asks for the memory a page ahead, since the CPU's own prefetcher stops at the end of each.
#[inline(always)]
pub(super) fn prefetch_beyond<T>(tile: &[T; TILE]) {
    const PAGE: usize = 4096;
    if size_of::<T>() <= LARGEST_FILTERED_DENSELY {
        for line in 0..size_of_val(tile) / LINE {
            prefetch(tile.as_ptr().wrapping_byte_add(PAGE + line * LINE), Intent::Read);
        }
    }
}

/// Collects one bit from each of `answers`, which are all ones or all zeros.
#[inline(always)]
pub(super) fn top_bits(answers: &[u8; TILE]) -> u64 {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    let bits_of = |bytes: &[u8; 16]| {
        use std::arch::x86_64::{_mm_loadu_si128, _mm_movemask_epi8};
        // SAFETY: SSE2 is enabled, and the load reads the 16 bytes of `bytes`.
        unsafe { _mm_movemask_epi8(_mm_loadu_si128(bytes.as_ptr().cast())) as u64 }
    };
    #[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
    let bits_of = |bytes: &[u8; 8]| {
        // Byte i keeps its bit i, and the product adds all the bytes up in the top one.
        (u64::from_le_bytes(*bytes) & 0x8040_2010_0804_0201).wrapping_mul(0x0101_0101_0101_0101)
            >> 56
    };
    let mut mask = 0;
    for (i, bytes) in answers.as_chunks().0.iter().enumerate() {
        mask |= bits_of(bytes) << (i * bytes.len());
    }
    mask
}

/// Pushes clones of the `count` elements of `block` whose bits are set in `masks`.
#[inline(always)]
pub(super) fn push_selected<T: Clone>(
    room: &mut Room<'_, T>,
    block: &[T],
    masks: &[u64],
    count: usize,
) {
    if count <= MOST_FILTERED_SPARSELY {
        return push_sparse(room, block, masks);
    }
    let small = !needs_drop::<T>() && size_of::<T>() <= LARGEST_FILTERED_DENSELY;
    let done = if small { push_dense(room, block, masks) } else { 0 };
    for (tile, mut mask) in block.chunks(TILE).zip(masks.iter().copied()).skip(done) {
        while mask != 0 {
            room.push(tile[mask.trailing_zeros() as usize].clone());
            mask &= mask - 1;
        }
    }
}

/// Lists the positions first. A mask's first two are written whether it has them or not, which
/// leaves only the rare mask with more to take an unpredictable branch.
#[inline(always)]
fn push_sparse<T: Clone>(room: &mut Room<'_, T>, block: &[T], masks: &[u64]) {
    let mut positions = [0; MOST_FILTERED_SPARSELY + 2];
    let mut found = 0;
    for (first, mut mask) in (0_u16..).step_by(TILE).zip(masks.iter().copied()) {
        let end = found + mask.count_ones() as usize;
        let mut next = || {
            let position = first + mask.trailing_zeros() as u16;
            mask &= mask.wrapping_sub(1);
            position
        };
        (positions[found], positions[found + 1]) = (next(), next());
        if end > found + 2 {
            positions[found + 2..end].fill_with(next);
        }
        found = end;
    }
    for &position in &positions[..found] {
        room.push(block[usize::from(position)].clone());
    }
}

/// Handles tiles while there is room for a whole one, and returns how many.
#[inline(always)]
fn push_dense<T: Clone>(room: &mut Room<'_, T>, block: &[T], masks: &[u64]) -> usize {
    #[cfg(target_arch = "x86_64")]
    if matches!(size_of::<T>(), 4 | 8)
        && crate::cpu::Level::current() >= crate::cpu::Level::X86_64V3
    {
        // SAFETY: the CPU has that level.
        return unsafe { avx2::push_dense(room, block, masks) };
    }
    // SAFETY: `compact` does as it must.
    unsafe { push_dense_with(room, block, masks, compact) }
}

/// # Safety
///
/// `compact` gives values to as many of the first slots as the mask has bits set.
#[inline(always)]
unsafe fn push_dense_with<T>(
    room: &mut Room<'_, T>,
    block: &[T],
    masks: &[u64],
    compact: impl Fn(&mut [MaybeUninit<T>; TILE], &[T; TILE], u64),
) -> usize {
    let mut done = 0;
    for (tile, &mask) in block.as_chunks().0.iter().zip(masks) {
        let Some(slots) = room.free().first_chunk_mut() else { break };
        compact(slots, tile, mask);
        // SAFETY: the caller's promise.
        unsafe { room.advance(mask.count_ones() as usize) };
        done += 1;
    }
    done
}

/// Writes every element, and moves on to the next slot only after a selected one.
#[inline(always)]
fn compact<T: Clone>(slots: &mut [MaybeUninit<T>; TILE], tile: &[T; TILE], mask: u64) {
    let mut kept = 0;
    for (i, element) in tile.iter().enumerate() {
        // SAFETY: `kept` is at most `i`.
        unsafe { slots.get_unchecked_mut(kept) }.write(element.clone());
        kept += (mask >> i) as usize & 1;
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::asm;
    use std::mem::MaybeUninit;

    use super::{Room, TILE, push_dense_with};

    /// For each mask, the 32-bit lanes of the selected elements, when an element is `LANES` wide.
    const fn orders<const LANES: usize, const MASKS: usize>() -> [[u8; 8]; MASKS] {
        let mut orders = [[0; 8]; MASKS];
        let mut mask = 0;
        while mask < MASKS {
            let (mut lane, mut kept) = (0, 0);
            while lane < 8 {
                orders[mask][kept] = lane as u8;
                kept += (mask >> (lane / LANES)) & 1;
                lane += 1;
            }
            mask += 1;
        }
        orders
    }

    static ORDERS_OF_EIGHT: [[u8; 8]; 256] = orders::<1, _>();
    static ORDERS_OF_FOUR: [[u8; 8]; 16] = orders::<2, _>();

    crate::__at_level! {
        X86_64V3
        /// For elements of 4 or 8 bytes.
        pub(super) fn push_dense<T: Clone>(
            room: &mut Room<'_, T>,
            block: &[T],
            masks: &[u64],
        ) -> usize {
            let compact = |slots: &mut _, tile: &_, mask| match size_of::<T>() {
                4 => compact::<T, 8>(slots, tile, mask, &ORDERS_OF_EIGHT),
                _ => compact::<T, 4>(slots, tile, mask, &ORDERS_OF_FOUR),
            };
            // SAFETY: `compact` moves the selected elements of each vector in behind the last.
            unsafe { push_dense_with(room, block, masks, compact) }
        }
    }

    crate::__at_level! {
        X86_64V3
        /// Compacts `N` elements, one vector, at a time.
        #[inline]
        fn compact<T: Clone, const N: usize>(
            slots: &mut [MaybeUninit<T>; TILE],
            tile: &[T; TILE],
            mask: u64,
            orders: &[[u8; 8]],
        ) {
            assert_eq!(size_of::<[T; N]>(), 32);
            let mut kept = 0;
            for (i, elements) in tile.as_chunks::<N>().0.iter().enumerate() {
                let bits = (mask >> (i * N)) as usize & ((1 << N) - 1);
                let clones = MaybeUninit::new(elements.clone());
                // SAFETY: it reads the order's 8 bytes and the 32 of `clones`. It writes `N` slots from
                // `kept`, which is at most `i * N`. Intrinsics would not do: an element may have
                // padding or hold a pointer, neither of which survives being read as an integer.
                unsafe {
                    asm!(
                        "vpmovzxbd {lanes}, qword ptr [{order}]",
                        "vpermd {lanes}, {lanes}, ymmword ptr [{from}]",
                        "vmovdqu ymmword ptr [{to}], {lanes}",
                        lanes = out(ymm_reg) _,
                        order = in(reg) &orders[bits],
                        from = in(reg) clones.as_ptr(),
                        to = in(reg) slots.as_mut_ptr().add(kept),
                        options(nostack, preserves_flags),
                    );
                }
                kept += bits.count_ones() as usize;
            }
        }
    }
}
