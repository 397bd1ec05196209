//! Finding neighbours: the boids are sorted by grid cell, then packed for vector code.

use std::ops::Range;

use glam::{UVec2, Vec2};
use piecework::math;

use super::Bird;

/// How many neighbours are looked at together. The number is fixed, and not the width of the CPU's
/// vectors, so that floats are added in the same order on every CPU.
pub const LANES: usize = 16;

/// Where the unused lanes of the last block are: out of every boid's sight.
const FAR_AWAY: Vec2 = Vec2::splat(1e9);

/// Square cells of side 1, numbered row by row. A boid outside belongs to the nearest.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    cells: UVec2,
}

impl Grid {
    pub fn covering(size: Vec2) -> Self {
        Self { cells: size.ceil().as_uvec2().max(UVec2::ONE) }
    }

    #[inline]
    pub fn size(self) -> Vec2 {
        self.cells.as_vec2()
    }

    #[inline]
    pub fn cell_at(self, position: Vec2) -> u32 {
        let cell = self.coordinates(position);
        cell.y * self.cells.x + cell.x
    }

    /// `as u32` would keep the loop around this scalar.
    #[inline]
    fn coordinates(self, position: Vec2) -> UVec2 {
        let inside = position.min(self.size() - 1.0);
        UVec2::new(math::to_u32(inside.x), math::to_u32(inside.y))
    }

    /// A counting sort. Afterwards the boids of cell `c` are `sorted[starts[c]..starts[c + 1]]`.
    pub fn sort(self, boids: &[Bird], cells: &[u32], sorted: &mut [Bird], starts: &mut Vec<u32>) {
        starts.clear();
        starts.resize(self.cells.element_product() as usize + 1, 0);
        for &cell in cells {
            starts[cell as usize] += 1;
        }
        for cell in 1..starts.len() {
            starts[cell] += starts[cell - 1];
        }
        // Each entry is now its cell's end, and filling the cell backwards moves it to the start.
        for (&boid, &cell) in boids.iter().zip(cells).rev() {
            starts[cell as usize] -= 1;
            sorted[starts[cell as usize] as usize] = boid;
        }
    }

    /// The blocks that hold the 3 × 3 cells around `position`, none of them twice. They hold
    /// other boids too, but those are out of sight.
    #[inline(always)]
    pub fn blocks_around(
        self,
        position: Vec2,
        starts: &[u32],
    ) -> impl Iterator<Item = Range<usize>> {
        let cell = self.coordinates(position);
        let (first, end) = (cell.saturating_sub(UVec2::ONE), (cell + 2).min(self.cells));
        let mut next_block = 0;
        (first.y..end.y).map(move |row| {
            let start_of = |column| starts[(row * self.cells.x + column) as usize] as usize;
            let blocks =
                (start_of(first.x) / LANES).max(next_block)..start_of(end.x).div_ceil(LANES);
            next_block = blocks.end;
            blocks
        })
    }
}

/// [`LANES`] vectors, laid out as the CPU's vector registers want them.
#[derive(Clone, Copy, Debug, Default)]
pub struct WideVec2 {
    pub x: [f32; LANES],
    pub y: [f32; LANES],
}

impl WideVec2 {
    #[inline]
    pub fn get(&self, lane: usize) -> Vec2 {
        Vec2::new(self.x[lane], self.y[lane])
    }

    #[inline]
    pub fn set(&mut self, lane: usize, value: Vec2) {
        (self.x[lane], self.y[lane]) = value.into();
    }
}

/// [`LANES`] boids that are next to each other in the sorted order.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub struct Block {
    pub positions: WideVec2,
    pub velocities: WideVec2,
}

impl Block {
    #[inline(always)]
    pub fn fill(&mut self, boids: &[Bird]) {
        for lane in 0..LANES {
            let absent = Bird { position: FAR_AWAY, velocity: Vec2::ZERO };
            let boid = boids.get(lane).unwrap_or(&absent);
            self.positions.set(lane, boid.position);
            self.velocities.set(lane, boid.velocity);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::flock::Flock;

    #[test]
    fn the_blocks_around_a_boid_hold_each_neighbour_once() {
        for count in [1, 17, 40, 500] {
            let Flock { grid, mut boids, .. } = Flock::scattered(count);
            // Some are outside the grid, as in a real flight.
            boids.iter_mut().for_each(|boid| boid.position = boid.position * 1.5 - 1.0);
            let cells: Vec<_> = boids.iter().map(|boid| grid.cell_at(boid.position)).collect();
            let (mut sorted, mut starts) = (boids.clone(), Vec::new());
            grid.sort(&boids, &cells, &mut sorted, &mut starts);
            let blocks: Vec<_> = sorted.chunks(LANES).collect();

            for boid in &boids {
                let is_seen = |other: &&Bird| other.position.distance(boid.position) < 1.0;
                let around = grid.blocks_around(boid.position, &starts).flatten();
                let found = around.flat_map(|block| blocks[block]).filter(is_seen).count();
                assert_eq!(found, boids.iter().filter(is_seen).count());
            }
        }
    }
}
