//! Surveying, filling and meshing a chunk. All work by column, so they yield and cancel promptly.

use glam::{IVec2, IVec3, Vec3Swizzles};
use piecework::prelude::*;

use crate::terrain::{self, Block, Face, HEIGHT, NORMALS, OCTAVES, SIDE, column_position};

/// The body has a loop of its own, so it takes `lanes` to put a column in each lane of a vector.
#[job(lanes, expect_vectorized)]
pub fn survey(#[each] i: usize, #[each] ground: &mut i32, chunk: IVec2) {
    let mut hills = 0.0;
    for octave in 0..OCTAVES {
        hills += terrain::hills(column_position(chunk, i), octave);
    }
    *ground = terrain::ground(hills);
}

#[job]
pub fn generate(#[each] ground: &i32, #[each] column: &mut [Block]) {
    for (z, block) in (0..).zip(column) {
        *block = terrain::block(*ground, z);
    }
}

/// `around` holds the blocks of the three by three chunks that have this one in the middle.
#[job]
pub fn mesh(
    #[each] i: usize,
    #[each] column: &[Block],
    around: &[&[Block]],
    chunk: IVec2,
    #[gather] faces: &mut Vec<Face>,
) {
    let corner = ((chunk - 1) * SIDE).extend(0);
    for (z, &block) in (0..).zip(column).filter(|(_, block)| **block != Block::Air) {
        let at = column_position(chunk, i).extend(z);
        let is_open = |normal: &IVec3| block_among(around, at + normal - corner) == Block::Air;
        faces.extend(NORMALS.into_iter().filter(is_open).map(|normal| Face { at, normal, block }));
    }
}

fn block_among(around: &[&[Block]], at: IVec3) -> Block {
    let (chunk, column) = (at.xy() / SIDE, at.xy() % SIDE);
    let blocks = around[(chunk.y * 3 + chunk.x) as usize];
    blocks[(column.y * SIDE + column.x) as usize * HEIGHT + at.z as usize]
}
