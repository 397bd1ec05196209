//! Chooses the lanes to exchange so that those still in a loop fill fewer gangs.

use super::block::{BLOCK, GANG, GANGS, Lane, Masks};

/// Pairs of lanes to exchange.
pub struct Swaps {
    from: [u8; BLOCK / 2],
    to: [u8; BLOCK / 2],
    len: usize,
}

impl Swaps {
    #[inline(always)]
    pub fn none() -> Self {
        Self { from: [0; BLOCK / 2], to: [0; BLOCK / 2], len: 0 }
    }

    #[inline(always)]
    pub fn pairs(&self) -> impl ExactSizeIterator<Item = (Lane, Lane)> {
        let pairs = self.from.iter().zip(&self.to).take(self.len);
        pairs.map(|(&from, &to)| (Lane::new(from.into()), Lane::new(to.into())))
    }

    /// Empties the emptiest gangs, of at most `most_moves` lanes each, into the gaps of the others among
    /// the first `len` lanes. Returns the gangs that then have `live` lanes.
    pub(super) fn plan(&mut self, live: Masks, len: usize, most_moves: usize) -> u8 {
        // A gang's rank is its count of lanes, with its number in the low bits.
        let (mut ranks, mut gaps, mut room, mut kept) = ([u32::MAX; GANGS], [0; GANGS], 0, 0_u8);
        for gang in (0..GANGS).filter(|&gang| live[gang] != 0) {
            let (count, size) = (live[gang].count_ones(), (len - gang * GANG).min(GANG) as u32);
            ranks[gang] = count * GANGS as u32 + gang as u32;
            gaps[gang] = !live[gang] & (u32::MAX >> (u32::BITS - size));
            room += size - count;
            kept |= 1 << gang;
        }

        let mut emptied = 0_u8;
        loop {
            let rank = ranks.into_iter().fold(u32::MAX, u32::min) as usize;
            let (count, gang) = (rank / GANGS, rank % GANGS);
            let size = len.saturating_sub(gang * GANG).min(GANG) as u32;
            if count > most_moves.min(GANG) || size > room {
                break;
            }
            (room, ranks[gang], gaps[gang]) = (room - size, u32::MAX, 0);
            emptied |= 1 << gang;
        }

        self.len = 0;
        for gang in bits(emptied.into()) {
            for lane in bits(live[gang]) {
                self.from[self.len] = (gang * GANG + lane) as u8;
                self.len += 1;
            }
        }
        let mut free =
            (0..GANGS).flat_map(|gang| bits(gaps[gang]).map(move |lane| gang * GANG + lane));
        for to in &mut self.to[..self.len] {
            *to = free.next().expect("there is room") as u8;
        }
        kept & !emptied
    }
}

/// The positions of the set bits.
#[inline]
fn bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(bit)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_live_lane_ends_in_a_kept_gang_and_within_the_block() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let (len, share) = (random.usize(1..=BLOCK), random.f32());
            let mut live: Vec<_> = (0..len).map(|_| random.f32() < share).collect();
            let mut masks = [0; GANGS];
            for lane in (0..len).filter(|&lane| live[lane]) {
                masks[lane / GANG] |= 1 << (lane % GANG);
            }
            let mut swaps = Swaps::none();
            let kept = swaps.plan(masks, len, 100);
            swaps.pairs().for_each(|(a, b)| live.swap(a.index(), b.index()));

            assert!((0..len).all(|lane| !live[lane] || kept >> (lane / GANG) & 1 != 0));
            let fewest = live.iter().filter(|&&live| live).count().div_ceil(GANG);
            assert!(kept.count_ones() as usize <= fewest + 1);
        }
    }
}
