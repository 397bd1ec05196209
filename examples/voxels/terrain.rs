//! The landscape, as a function of position.

use glam::{IVec2, IVec3};
use piecework::math::{self, noise};

/// A chunk's width and depth, in blocks.
pub const SIDE: i32 = 16;
/// The world's height, and so a chunk's.
pub const HEIGHT: usize = 48;
pub const OCTAVES: u32 = 4;
const SEA_LEVEL: i32 = 15;
const WIDEST_HILLS: f32 = 130.0;
/// The same seed gives the same world, on any machine.
const SEED: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Block {
    Air,
    Water,
    Sand,
    Grass,
    Rock,
    Snow,
}

/// A side of a block that touches the air.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Face {
    pub at: IVec3,
    pub normal: IVec3,
    pub block: Block,
}

/// The sides that can be seen, with z upwards. The ground has no overhangs, so no underside can.
pub const NORMALS: [IVec3; 5] = [IVec3::Z, IVec3::X, IVec3::NEG_X, IVec3::Y, IVec3::NEG_Y];

/// Where a chunk's `i`-th column stands in the world.
#[inline(always)]
pub fn column_position(chunk: IVec2, i: usize) -> IVec2 {
    chunk * SIDE + IVec2::new(i as i32 % SIDE, i as i32 / SIDE)
}

/// One layer of hills. Each is half as wide and half as high as the one before.
#[inline(always)]
pub fn hills(at: IVec2, octave: u32) -> f32 {
    let frequency = (1 << octave) as f32;
    let point = at.as_vec2() * (frequency / WIDEST_HILLS);
    noise::simplex(point.to_array(), SEED + octave) / frequency
}

/// The height of the highest solid block, from the sum of the octaves' hills.
#[inline(always)]
pub fn ground(hills: f32) -> i32 {
    let relief = 0.55 + 0.25 * hills;
    math::to_i32((4.0 + relief * relief * 48.0).min(HEIGHT as f32 - 2.0))
}

pub fn block(ground: i32, z: i32) -> Block {
    match z {
        _ if z > ground.max(SEA_LEVEL) => Block::Air,
        _ if z > ground => Block::Water,
        ..=16 => Block::Sand,
        17..=26 => Block::Grass,
        27..=33 => Block::Rock,
        _ => Block::Snow,
    }
}
