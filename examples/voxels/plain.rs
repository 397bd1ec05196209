//! A chunk's mesh straight from the landscape, with no jobs and no stored blocks.

use glam::{IVec2, Vec3Swizzles};

use crate::terrain::{self, Block, Face, HEIGHT, NORMALS, OCTAVES, SIDE, block, column_position};

fn ground(at: IVec2) -> i32 {
    terrain::ground((0..OCTAVES).map(|octave| terrain::hills(at, octave)).sum())
}

pub fn mesh(chunk: IVec2) -> Vec<Face> {
    let mut faces = Vec::new();
    for column in (0..(SIDE * SIDE) as usize).map(|i| column_position(chunk, i)) {
        let here = ground(column);
        let beside = NORMALS.map(|normal| (normal, ground(column + normal.xy())));
        for z in 0..HEIGHT as i32 {
            for (normal, there) in beside {
                if block(here, z) != Block::Air && block(there, z + normal.z) == Block::Air {
                    faces.push(Face { at: column.extend(z), normal, block: block(here, z) });
                }
            }
        }
    }
    faces
}
