//! The progress of one of the body's loops through a block.

use piecework_core::tuning::{FEWEST_TURNS_TO_PACK_FOR, MOVES_PER_TURN};

use super::block::{Block, Gangs, Waiting};
use super::packing::Swaps;

pub struct Turns {
    head: u32,
    gangs: Gangs,
    taken: usize,
    most: usize,
    next_survey: usize,
    next_packing: usize,
}

impl Turns {
    /// For the loop whose first piece is `head`, and which takes at `most` so many turns.
    #[inline(always)]
    pub fn new(head: u32, most: Option<usize>) -> Self {
        Self {
            head,
            gangs: Gangs(0),
            taken: 0,
            most: most.unwrap_or(usize::MAX),
            next_survey: 0,
            next_packing: FEWEST_TURNS_TO_PACK_FOR,
        }
    }

    /// Begins a turn, unless every lane has left the loop.
    ///
    /// A turn in a gang whose lanes have all left does nothing, and looking for such gangs costs as
    /// much as a short turn. So the longer a loop has run, the less often it looks. But an inner loop
    /// may move lanes to other gangs, so a loop that has one looks every time.
    #[inline(always)]
    pub fn begin<const LEVEL: u8>(
        &mut self,
        waiting: &Waiting<LEVEL>,
        has_inner_loop: bool,
    ) -> bool {
        if has_inner_loop || self.taken >= self.next_survey {
            self.gangs = waiting.gangs(self.head);
            self.next_survey = self.taken + 1 + (self.taken / 2).min(16);
        }
        self.taken += 1;
        self.gangs.0 != 0
    }

    /// The gangs that may still have lanes in the loop.
    #[inline(always)]
    pub fn gangs(&self) -> Gangs {
        self.gangs
    }

    /// Whether it is worth moving the lanes that are still in the loop into fewer gangs. If so, the
    /// caller applies `swaps` to everything that is kept by lane.
    #[inline(always)]
    pub fn pack<const LEVEL: u8>(
        &mut self,
        waiting: &Waiting<LEVEL>,
        block: Block,
        swaps: &mut Swaps,
    ) -> bool {
        if self.taken < self.next_packing || self.gangs.0.is_power_of_two() {
            return false;
        }
        self.next_packing = 2 * self.taken + 2;
        // A loop is expected to run for as long again as it has.
        let expected = self.taken.min(self.most.saturating_sub(self.taken));
        if expected < FEWEST_TURNS_TO_PACK_FOR {
            return false;
        }
        let most_moves = expected.saturating_mul(MOVES_PER_TURN);
        self.gangs = Gangs(swaps.plan(waiting.masks(self.head), block.calls().len(), most_moves));
        swaps.pairs().len() != 0
    }
}
