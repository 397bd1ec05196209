//! The forces on one boid. Nearly all of a frame is spent here.

use std::array::from_fn;

use glam::Vec2;

use super::grid::WideVec2;
use super::{Bird, Block, Grid, HAWKS, LANES};

const ALIGNMENT: f32 = 6.0;
const COHESION: f32 = 60.0;
const SEPARATION: f32 = 1.1;
/// Bounds the push between two boids that are in nearly the same place.
const SOFTENING: f32 = 0.003;
const HAWK_RANGE: f32 = 4.5;
const FEAR: f32 = 25.0;
const EDGE_MARGIN: f32 = 3.0;
const EDGE_PUSH: f32 = 10.0;

/// The force on `boid`, which must itself be in `blocks`.
#[inline(always)]
pub fn steer(boid: Bird, grid: Grid, starts: &[u32], blocks: &[Block], hawks: &[Bird]) -> Vec2 {
    let mut neighbours = Neighbours::default();
    for row in grid.blocks_around(boid.position, starts) {
        for block in &blocks[row] {
            neighbours.add(block, boid.position);
        }
    }
    neighbours.force(boid.velocity) + flee(boid.position, hawks) + turn_back(boid.position, grid)
}

/// Sums over a boid's neighbours. The compiler may not reorder float additions, so a single running
/// sum would stay scalar; a sum per lane is a vector addition as written.
#[derive(Default)]
struct Neighbours {
    weights: [f32; LANES],
    pulls: WideVec2,
    pushes: WideVec2,
}

impl Neighbours {
    /// Has no branch: a boid that is out of sight gets a weight of zero.
    #[inline(always)]
    fn add(&mut self, block: &Block, position: Vec2) {
        for lane in 0..LANES {
            let offset = block.positions.get(lane) - position;
            let weight = (1.0 - offset.length_squared()).max(0.0);
            let crowding = weight / (offset.length_squared() + SOFTENING);
            let pull = offset * (COHESION / ALIGNMENT) + block.velocities.get(lane);
            self.weights[lane] += weight;
            self.pulls.set(lane, self.pulls.get(lane) + pull * weight);
            self.pushes.set(lane, self.pushes.get(lane) - offset * crowding);
        }
    }

    /// The pull is a mean and the push is a sum, so a crowd stops growing denser.
    #[inline(always)]
    fn force(self, velocity: Vec2) -> Vec2 {
        let pull = Vec2::new(total(self.pulls.x), total(self.pulls.y)) / total(self.weights);
        let push = Vec2::new(total(self.pushes.x), total(self.pushes.y));
        (pull - velocity) * ALIGNMENT + push * SEPARATION
    }
}

/// Adds the upper half of the lanes to the lower half, until one is left.
#[inline(always)]
fn total(lanes: [f32; LANES]) -> f32 {
    let lanes: [f32; 8] = from_fn(|lane| lanes[lane] + lanes[lane + 8]);
    let lanes: [f32; 4] = from_fn(|lane| lanes[lane] + lanes[lane + 4]);
    (lanes[0] + lanes[2]) + (lanes[1] + lanes[3])
}

#[inline(always)]
fn flee(position: Vec2, hawks: &[Bird]) -> Vec2 {
    let mut force = Vec2::ZERO;
    // With a constant length this is unrolled, and leaves `steer` no scalar loop.
    for hawk in &hawks[..HAWKS] {
        let away = position - hawk.position;
        let alarm = 1.0 - away.length_squared() / (HAWK_RANGE * HAWK_RANGE);
        if alarm > 0.0 {
            force += away * alarm * FEAR;
        }
    }
    force
}

#[inline(always)]
fn turn_back(position: Vec2, grid: Grid) -> Vec2 {
    let from_low_edges = (EDGE_MARGIN - position).max(Vec2::ZERO);
    let from_high_edges = (position + EDGE_MARGIN - grid.size()).max(Vec2::ZERO);
    (from_low_edges - from_high_edges) * EDGE_PUSH
}
