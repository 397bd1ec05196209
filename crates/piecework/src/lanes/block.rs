//! A block of calls: where each waits, and which of them run next.

use std::ops::Range;

use super::compare::Cpu;

/// Calls in a block. More would give packing more to choose from, but the slots of a usual body
/// would leave the first-level cache.
pub const BLOCK: usize = 256;
/// Lanes in a gang. LLVM unrolls a loop over 16 before it vectorises it, and then does that badly.
pub(super) const GANG: usize = 32;
pub(super) const GANGS: usize = BLOCK / GANG;
/// Where a call waits once it has returned. Pieces count from 1.
const END: u32 = 0;

/// A bit for each lane of each gang.
pub(super) type Masks = [u32; GANGS];

/// A position in a block. It is below [`BLOCK`], and slots rely on that.
#[derive(Clone, Copy)]
pub struct Lane(usize);

impl Lane {
    #[inline(always)]
    pub(super) fn new(index: usize) -> Self {
        Self(index % BLOCK)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0
    }
}

/// Neighbouring lanes. The range ends at or before [`BLOCK`].
pub struct Lanes(Range<usize>);

impl Iterator for Lanes {
    type Item = Lane;

    #[inline(always)]
    fn next(&mut self) -> Option<Lane> {
        self.0.next().map(Lane)
    }
}

/// The calls `first..first + len` of a run. There are from 1 to [`BLOCK`] of them.
#[derive(Clone, Copy)]
pub struct Block {
    first: usize,
    len: usize,
}

impl Block {
    #[inline(always)]
    pub fn starting_at(first: usize, count: usize) -> Option<Self> {
        (first < count).then(|| Self { first, len: (count - first).min(BLOCK) })
    }

    #[inline(always)]
    pub fn calls(self) -> Range<usize> {
        self.first..self.first + self.len
    }

    #[inline(always)]
    pub fn lanes(self) -> Lanes {
        Lanes(0..self.len)
    }
}

/// A set of gangs, a bit for each.
#[derive(Clone, Copy)]
pub struct Gangs(pub(super) u8);

impl Iterator for Gangs {
    type Item = Lanes;

    #[inline(always)]
    fn next(&mut self) -> Option<Lanes> {
        if self.0 == 0 {
            return None;
        }
        let first = self.0.trailing_zeros() as usize % GANGS * GANG;
        self.0 &= self.0 - 1;
        Some(Lanes(first..first + GANG))
    }
}

/// The piece that each lane waits for. As wide as a float, so that one vector of these masks one
/// vector of those.
#[repr(align(64))]
pub struct Waiting<const LEVEL: u8> {
    pieces: [u32; BLOCK],
    cpu: Cpu<LEVEL>,
}

impl<const LEVEL: u8> Waiting<LEVEL> {
    /// The block's lanes all wait for `piece`, and those past its end for nothing.
    #[inline(always)]
    pub fn all_for(piece: u32, block: Block, cpu: Cpu<LEVEL>) -> Self {
        let mut waiting = Self { pieces: [piece; BLOCK], cpu };
        if block.len < BLOCK {
            waiting.pieces[block.len..].fill(END);
        }
        waiting
    }

    #[inline(always)]
    pub fn get(&self, lane: Lane) -> u32 {
        *lane.of(&self.pieces)
    }

    #[inline(always)]
    pub fn set(&mut self, lane: Lane, piece: u32) {
        *lane.of_mut(&mut self.pieces) = piece;
    }

    /// Sends on the lanes that are still in a loop when its shared iterator ends.
    #[inline(always)]
    pub fn redirect(&mut self, from: u32, to: u32) {
        for piece in &mut self.pieces {
            *piece = if *piece == from { to } else { *piece };
        }
    }

    /// For each gang, the lanes that wait for `piece`.
    #[inline(always)]
    pub(super) fn masks(&self, piece: u32) -> Masks {
        let mut masks = [0; GANGS];
        for (mask, lanes) in masks.iter_mut().zip(self.pieces.as_chunks().0) {
            *mask = self.cpu.equal(lanes, piece);
        }
        masks
    }

    /// The gangs in which some lane waits for `piece`.
    #[inline(always)]
    pub fn gangs(&self, piece: u32) -> Gangs {
        let mut gangs = 0;
        for lanes in self.pieces.as_chunks().0.iter().rev() {
            gangs = gangs << 1 | u8::from(self.cpu.equal(lanes, piece) != 0);
        }
        Gangs(gangs)
    }

    /// The first lane that waits for `piece`.
    #[inline(always)]
    pub fn first(&self, piece: u32) -> Option<Lane> {
        for (gang, lanes) in self.pieces.as_chunks().0.iter().enumerate() {
            let mask = self.cpu.equal(lanes, piece);
            if mask != 0 {
                return Some(Lane::new(gang * GANG + mask.trailing_zeros() as usize));
            }
        }
        None
    }

    /// The lanes that have not ended, in the order of their calls. `origins` is given if packing has
    /// moved any.
    #[inline(always)]
    pub fn in_order(&self, origins: Option<&Origins>) -> InOrder {
        let mut order = InOrder { calls: [0; BLOCK / 64], word: 0, lanes: None };
        let ended = self.masks(END);
        for (calls, &[low, high]) in order.calls.iter_mut().zip(ended.as_chunks().0) {
            *calls = !(u64::from(high) << GANG | u64::from(low));
        }
        if let Some(origins) = origins {
            let (mut calls, mut lanes) = ([0; BLOCK / 64], [0; BLOCK]);
            for lane in order {
                let call = origins.get(lane).0;
                lanes[call] = lane.0 as u8;
                calls[call / 64] |= 1 << (call % 64);
            }
            order = InOrder { calls, word: 0, lanes: Some(lanes) };
        }
        order
    }

    #[inline(always)]
    pub fn swap(&mut self, a: Lane, b: Lane) {
        self.pieces.swap(a.0, b.0);
    }
}

/// See [`Waiting::in_order`].
pub struct InOrder {
    /// A bit for each call that is still to come.
    calls: [u64; BLOCK / 64],
    word: usize,
    lanes: Option<[u8; BLOCK]>,
}

impl Iterator for InOrder {
    type Item = Lane;

    #[inline(always)]
    fn next(&mut self) -> Option<Lane> {
        while *self.calls.get(self.word)? == 0 {
            self.word += 1;
        }
        let mask = &mut self.calls[self.word];
        let call = Lane::new(self.word * 64 + mask.trailing_zeros() as usize);
        *mask &= *mask - 1;
        Some(self.lanes.as_ref().map_or(call, |lanes| Lane::new((*call.of(lanes)).into())))
    }
}

/// The lane in which each lane's call began.
#[repr(align(64))]
pub struct Origins([u32; BLOCK]);

impl Origins {
    #[inline(always)]
    pub fn unmoved() -> Self {
        let mut origins = Self([0; BLOCK]);
        for (lane, origin) in (0..).zip(&mut origins.0) {
            *origin = lane;
        }
        origins
    }

    #[inline(always)]
    pub fn get(&self, lane: Lane) -> Lane {
        Lane::new(*lane.of(&self.0) as usize)
    }

    #[inline(always)]
    pub fn swap(&mut self, a: Lane, b: Lane) {
        self.0.swap(a.0, b.0);
    }
}
