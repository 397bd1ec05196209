//! The same frame in plain loops, to compare the time and the result with.

use glam::Vec2;

use crate::flock::{self, Bird, Block, Flock, LANES, Statistics};

pub struct Simulation {
    flock: Flock,
    cells: Vec<u32>,
    sorted: Vec<Bird>,
    starts: Vec<u32>,
    blocks: Vec<Block>,
    forces: Vec<Vec2>,
}

impl Simulation {
    pub fn new(flock: Flock) -> Self {
        let count = flock.boids.len();
        Self {
            flock,
            cells: vec![0; count],
            sorted: vec![Bird::default(); count],
            starts: Vec::new(),
            blocks: vec![Block::default(); count.div_ceil(LANES)],
            forces: vec![Vec2::ZERO; count],
        }
    }

    /// Moves the flock on by a frame, and returns its statistics from before the move.
    pub fn step(&mut self) -> Statistics {
        let Self { flock: Flock { grid, boids, hawks }, cells, sorted, starts, blocks, forces } =
            self;

        for (boid, cell) in boids.iter().zip(&mut *cells) {
            *cell = grid.cell_at(boid.position);
        }
        grid.sort(boids, cells, sorted, starts);
        let mut statistics = Statistics::default();
        for boid in &*boids {
            statistics.add(*boid);
        }
        flock::fly_hawks(hawks, *grid);
        for (boids, block) in sorted.chunks(LANES).zip(&mut *blocks) {
            block.fill(boids);
        }
        for (boid, force) in sorted.iter().zip(&mut *forces) {
            *force = flock::steer(*boid, *grid, starts, blocks, hawks);
        }
        for ((boid, force), moved) in sorted.iter().zip(&*forces).zip(boids) {
            *moved = boid.advanced(*force);
        }
        statistics
    }

    pub fn boids(&self) -> &[Bird] {
        &self.flock.boids
    }
}
