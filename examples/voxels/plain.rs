//! A chunk's mesh straight from the landscape, with no jobs and no stored blocks.

use glam::{IVec2, Vec3Swizzles};

use crate::terrain::{Block, Face, HEIGHT, NORMALS, SIDE, block, column_position, ground};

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
