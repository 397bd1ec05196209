//! The landscape, as a function of position.

use glam::{IVec2, IVec3, Vec2};

/// A chunk's width and depth, in blocks.
pub const SIDE: i32 = 16;
/// The world's height, and so a chunk's.
pub const HEIGHT: usize = 48;
const SEA_LEVEL: i32 = 15;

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
pub fn column_position(chunk: IVec2, i: usize) -> IVec2 {
    chunk * SIDE + IVec2::new(i as i32 % SIDE, i as i32 / SIDE)
}

/// The height of the highest solid block.
pub fn ground(at: IVec2) -> i32 {
    let octave = |size: f32| noise(at.as_vec2() / size) * size;
    let hills = (octave(48.0) + octave(21.0) + octave(9.0)) / 78.0;
    (4.0 + hills * hills * 54.0).min(HEIGHT as f32 - 2.0) as i32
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

/// Smooth value noise, from 0 to 1.
fn noise(at: Vec2) -> f32 {
    let corner = |x, y| {
        let corner = at.floor().as_ivec2() + IVec2::new(x, y);
        let seed = u64::from(corner.x as u32) << 32 | u64::from(corner.y as u32);
        fastrand::Rng::with_seed(seed.wrapping_mul(0x9E37_79B9_7F4A_7C15)).f32()
    };
    let t = (at - at.floor()).map(|t| t * t * (3.0 - 2.0 * t));
    let row = |y| corner(0, y) * (1.0 - t.x) + corner(1, y) * t.x;
    row(0) * (1.0 - t.y) + row(1) * t.y
}
