//! The example's frame on rayon, with the same stages overlapping.

use glam::Vec2;
use rayon::prelude::*;

use crate::flock::{self, Bird, Block, Flock, LANES, Statistics};

/// For the stages that spend a nanosecond or two on a boid.
const LIGHT_GRAIN: usize = 4096;

pub struct Simulation {
    flock: Flock,
    steering_grain: usize,
    cells: Vec<u32>,
    sorted: Vec<Bird>,
    starts: Vec<u32>,
    blocks: Vec<Block>,
    forces: Vec<Vec2>,
}

impl Simulation {
    pub fn new(flock: Flock, steering_grain: usize) -> Self {
        let count = flock.boids.len();
        Self {
            flock,
            steering_grain,
            cells: vec![0; count],
            sorted: vec![Bird::default(); count],
            starts: Vec::new(),
            blocks: vec![Block::default(); count.div_ceil(LANES)],
            forces: vec![Vec2::ZERO; count],
        }
    }

    pub fn step(&mut self) -> Statistics {
        let Self { flock, steering_grain, cells, sorted, starts, blocks, forces } = self;
        let (grid, boids, hawks) = (flock.grid, &mut flock.boids, &mut flock.hawks);

        let located = boids.par_iter().zip(&mut *cells).with_min_len(LIGHT_GRAIN);
        located.for_each(|(boid, cell)| *cell = grid.cell_at(boid.position));

        let ((), statistics) = rayon::join(
            || grid.sort(boids, cells, sorted, starts),
            || {
                flock::fly_hawks(hawks, grid);
                measure(boids)
            },
        );

        let packed = sorted.par_chunks(LANES).zip(&mut *blocks).with_min_len(LIGHT_GRAIN / LANES);
        packed.for_each(|(boids, block)| block.fill(boids));

        // An upper bound, because rayon's own splitting leaves pieces too large for uneven work.
        let steered = sorted.par_iter().zip(&mut *forces).with_max_len(*steering_grain);
        let (starts, blocks, hawks) = (&starts[..], &blocks[..], &hawks[..]);
        steered.for_each(|(boid, force)| *force = flock::steer(*boid, grid, starts, blocks, hawks));

        let moves = sorted.par_iter().zip(&*forces).zip(boids).with_min_len(LIGHT_GRAIN);
        moves.for_each(|((boid, force), moved)| *moved = boid.advanced(*force));
        statistics
    }

    pub fn boids(&self) -> &[Bird] {
        &self.flock.boids
    }
}

fn measure(boids: &[Bird]) -> Statistics {
    let parts = boids.par_chunks(LIGHT_GRAIN).map(|boids| {
        let mut part = Statistics::default();
        boids.iter().for_each(|boid| part.add(*boid));
        part
    });
    parts.reduce(Statistics::default, |mut earlier, later| {
        earlier.combine(later);
        earlier
    })
}
