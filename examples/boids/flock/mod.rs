//! The simulation, as plain functions that know nothing of threads. `jobs.rs` and `plain.rs` each
//! make a frame out of them.
//!
//! Only code that is inlined into a job's loop is compiled for the CPU's widest vectors, so the
//! large functions here are `#[inline(always)]`.

mod grid;
mod statistics;
mod steering;

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::Vec2;

pub use grid::{Block, Grid, LANES};
pub use statistics::Statistics;
pub use steering::steer;

/// The unit of length is how far a boid sees, which is also the side of a grid cell.
const BOIDS_PER_CELL: f32 = 12.0;
const ASPECT_RATIO: f32 = 16.0 / 9.0;
const TIME_STEP: f32 = 1.0 / 30.0;
const MIN_SPEED: f32 = 3.0;
const MAX_SPEED: f32 = 7.0;
const HAWKS: usize = 6;
const HAWK_SPEED: f32 = 8.0;

/// A boid or a hawk.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bird {
    pub position: Vec2,
    pub velocity: Vec2,
}

impl Bird {
    /// This boid one time step later.
    #[inline(always)]
    pub fn advanced(self, force: Vec2) -> Self {
        let velocity = self.velocity + force * TIME_STEP;
        let speed = velocity.length().max(f32::EPSILON);
        let velocity = velocity * (speed.clamp(MIN_SPEED, MAX_SPEED) / speed);
        Self { position: self.position + velocity * TIME_STEP, velocity }
    }
}

/// Hawks fly straight, and bounce off the edges of the sky.
pub fn fly_hawks(hawks: &mut [Bird], grid: Grid) {
    for Bird { position, velocity } in hawks {
        *velocity = Vec2::select(position.cmplt(Vec2::ZERO), velocity.abs(), *velocity);
        *velocity = Vec2::select(position.cmpgt(grid.size()), -velocity.abs(), *velocity);
        *position += *velocity * TIME_STEP;
    }
}

/// Everything that one frame hands to the next.
#[derive(Clone, Debug)]
pub struct Flock {
    pub grid: Grid,
    pub boids: Vec<Bird>,
    pub hawks: Vec<Bird>,
}

impl Flock {
    /// Always the same flock for a given count, in a sky that grows with it.
    pub fn scattered(boids: usize) -> Self {
        let rows = (boids as f32 / BOIDS_PER_CELL / ASPECT_RATIO).sqrt();
        let grid = Grid::covering(Vec2::new(rows * ASPECT_RATIO, rows));
        let mut random = fastrand::Rng::with_seed(1);
        let mut in_unit_square = || Vec2::new(random.f32(), random.f32());
        let mut bird = |speed| Bird {
            position: in_unit_square() * grid.size(),
            velocity: (in_unit_square() - 0.5).normalize_or(Vec2::X) * speed,
        };
        let hawks = (0..HAWKS).map(|_| bird(HAWK_SPEED)).collect();
        Self { grid, boids: (0..boids).map(|_| bird(MIN_SPEED)).collect(), hawks }
    }
}

/// Depends on every bit of every boid.
pub fn checksum(boids: &[Bird]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for Bird { position, velocity } in boids {
        [position.x, position.y, velocity.x, velocity.y].map(f32::to_bits).hash(&mut hasher);
    }
    hasher.finish()
}
