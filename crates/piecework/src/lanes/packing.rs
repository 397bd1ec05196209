//! Chooses the lanes to exchange so that those still in a loop fill fewer groups.

use super::block::{BLOCK, GROUP, GROUPS, Lane};

/// A bit for each lane of each group.
pub(super) type Masks = [u32; GROUPS];

/// How many lanes may be moved for each turn that this is expected to save a group. A loop is expected
/// to run for as long again as it has.
const MOVES_PER_TURN: usize = 2;

/// Pairs of lanes to exchange.
pub struct Swaps {
    pairs: [[u8; 2]; BLOCK / 2],
    len: usize,
}

impl Swaps {
    #[inline(always)]
    pub fn none() -> Self {
        Self { pairs: [[0; 2]; BLOCK / 2], len: 0 }
    }

    #[inline(always)]
    pub fn pairs(&self) -> impl ExactSizeIterator<Item = (Lane, Lane)> {
        let pairs = &self.pairs[..self.len.min(BLOCK / 2)];
        pairs.iter().map(|&[a, b]| (Lane::new(a.into()), Lane::new(b.into())))
    }

    /// Empties the emptiest groups into the gaps of the others, among the first `len` lanes. Returns
    /// the groups that then have `live` lanes.
    pub(super) fn plan(&mut self, live: Masks, len: usize, turns_taken: usize) -> u8 {
        let counts = live.map(|mask| mask.count_ones() as usize);
        let gaps: Masks = std::array::from_fn(|group| {
            let lanes = len.saturating_sub(group * GROUP).min(GROUP);
            !live[group] & ((1_u64 << lanes) - 1) as u32
        });
        let members = |groups: u8| (0..GROUPS).filter(move |group| groups >> group & 1 != 0);
        let occupied = (0..GROUPS).fold(0, |set, group| set | u8::from(live[group] != 0) << group);

        let mut kept = occupied;
        let mut room: usize = members(kept).map(|group| gaps[group].count_ones() as usize).sum();
        while let Some(emptiest) = members(kept).min_by_key(|&group| counts[group]) {
            let taken_up = counts[emptiest] + gaps[emptiest].count_ones() as usize;
            if taken_up > room || counts[emptiest] > MOVES_PER_TURN.saturating_mul(turns_taken) {
                break;
            }
            room -= taken_up;
            kept &= !(1 << emptiest);
        }

        self.len = 0;
        let mut free = members(kept).flat_map(|group| lanes_in(group, gaps[group]));
        for group in members(occupied & !kept) {
            for (from, to) in lanes_in(group, live[group]).zip(&mut free) {
                self.pairs[self.len] = [from, to];
                self.len += 1;
            }
        }
        kept
    }
}

fn lanes_in(group: usize, mut mask: u32) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some((group * GROUP + bit) as u8)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_live_lane_ends_in_a_kept_group_and_within_the_block() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let (len, share) = (random.usize(1..=BLOCK), random.f32());
            let mut live: Vec<_> = (0..len).map(|_| random.f32() < share).collect();
            let mut masks = [0; GROUPS];
            for lane in (0..len).filter(|&lane| live[lane]) {
                masks[lane / GROUP] |= 1 << (lane % GROUP);
            }
            let mut swaps = Swaps::none();
            let kept = swaps.plan(masks, len, 100);
            swaps.pairs().for_each(|(a, b)| live.swap(a.index(), b.index()));

            assert!((0..len).all(|lane| !live[lane] || kept >> (lane / GROUP) & 1 != 0));
            let fewest = live.iter().filter(|&&live| live).count().div_ceil(GROUP);
            assert!(kept.count_ones() as usize <= fewest + 1);
        }
    }
}
