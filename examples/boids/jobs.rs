//! A frame as a graph of jobs. It names no dependency: Piecework infers this graph from what each
//! job reads and writes.
//!
//! ```text
//! locate ── sort ── pack ──┬── steer ──┬── integrate
//! fly_hawks ───────────────┘           │
//! measure ─────────────────────────────┘
//! ```
//!
//! `sort` uses one thread, and the others run `measure` and `fly_hawks` meanwhile.

use glam::Vec2;
use piecework::Gather;
use piecework::prelude::*;

use crate::flock::{self, Bird, Block, Flock, Grid, LANES, Statistics};

#[job(expect_vectorized)]
fn locate(#[each] boid: &Bird, #[each] cell: &mut u32, grid: Grid) {
    *cell = grid.cell_at(boid.position);
}

#[job]
fn sort(boids: &[Bird], cells: &[u32], sorted: &mut [Bird], starts: &mut Vec<u32>, grid: Grid) {
    grid.sort(boids, cells, sorted, starts);
}

#[job]
fn measure(#[each] boid: &Bird, #[gather] statistics: &mut Statistics) {
    statistics.add(*boid);
}

#[job]
fn fly_hawks(hawks: &mut [Bird], grid: Grid) {
    flock::fly_hawks(hawks, grid);
}

#[job]
fn pack(#[each] boids: &[Bird], #[each] block: &mut Block) {
    block.fill(boids);
}

#[job(expect_vectorized)]
fn steer(
    #[each] boid: &Bird,
    #[each] force: &mut Vec2,
    starts: &[u32],
    blocks: &[Block],
    hawks: &[Bird],
    grid: Grid,
) {
    *force = flock::steer(*boid, grid, starts, blocks, hawks);
}

#[job]
fn integrate(#[each] boid: &Bird, #[each] force: &Vec2, #[each] moved: &mut Bird) {
    *moved = boid.advanced(*force);
}

/// Each batch of `measure` fills its own `Statistics`. They are merged in a fixed order, so even
/// these float sums do not depend on the number of workers.
impl Gather for Statistics {
    fn empty(&self) -> Self {
        Self::default()
    }

    fn merge(&mut self, later: &mut Self) {
        self.combine(std::mem::take(later));
    }
}

pub struct Simulation {
    grid: Grid,
    boids: Tracked<Vec<Bird>>,
    hawks: Tracked<Vec<Bird>>,
    cells: Tracked<Vec<u32>>,
    sorted: Tracked<Vec<Bird>>,
    starts: Tracked<Vec<u32>>,
    blocks: Tracked<Vec<Block>>,
    forces: Tracked<Vec<Vec2>>,
    statistics: Tracked<Statistics>,
}

impl Simulation {
    pub fn new(Flock { grid, boids, hawks }: Flock) -> Self {
        let count = boids.len();
        Self {
            grid,
            boids: Tracked::new(boids),
            hawks: Tracked::new(hawks),
            cells: Tracked::new(vec![0; count]),
            sorted: Tracked::new(vec![Bird::default(); count]),
            starts: Tracked::new(Vec::new()),
            blocks: Tracked::new(vec![Block::default(); count.div_ceil(LANES)]),
            forces: Tracked::new(vec![Vec2::ZERO; count]),
            statistics: Tracked::new(Statistics::default()),
        }
    }

    /// Schedules a frame and returns at once.
    pub fn schedule_frame(&mut self) {
        let Self { grid, boids, hawks, cells, sorted, starts, blocks, forces, statistics } = self;

        locate(&*boids, cells, *grid).schedule();
        sort(&*boids, &*cells, sorted, starts, *grid).schedule();
        measure(&*boids, statistics).schedule();
        fly_hawks(hawks, *grid).schedule();
        pack(sorted.chunks(LANES), blocks).schedule();
        steer(&*sorted, forces, &*starts, &*blocks, &*hawks, *grid).schedule();
        integrate(&*sorted, &*forces, boids).schedule();
    }

    /// Waits for the whole frame, and helps with it.
    pub fn boids(&self) -> &[Bird] {
        self.boids.get()
    }

    /// Waits for `fly_hawks` alone.
    pub fn hawks(&self) -> &[Bird] {
        self.hawks.get()
    }

    /// The flock as the frame found it. Waits for `measure` alone.
    pub fn statistics(&self) -> Statistics {
        *self.statistics.get()
    }
}
