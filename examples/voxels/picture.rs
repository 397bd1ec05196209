//! Draws meshes in isometric view, with a depth buffer.

use std::io;
use std::path::Path;

use glam::{IVec2, IVec3, Vec3};
use piecework_examples::save_png;

use crate::terrain::{Block, Face};

const SKY: [u8; 3] = [18, 22, 36];
const MARGIN: i32 = 24;
/// A block as it appears: each pixel names the axis that its face looks along.
const SPRITE: [&[u8; 8]; 8] = [
    b"   zz   ",
    b" zzzzzz ",
    b"yzzzzzzx",
    b"yyyzzxxx",
    b"yyyyxxxx",
    b"yyyyxxxx",
    b" yyyxxx ",
    b"   yx   ",
];

/// The top left corner of a block's sprite.
fn project(at: IVec3) -> IVec2 {
    IVec2::new(4 * (at.x - at.y), 2 * (at.x + at.y) - 4 * at.z)
}

fn colour(face: &Face) -> Vec3 {
    let base = match face.block {
        Block::Air | Block::Water => Vec3::new(60.0, 130.0, 215.0),
        Block::Sand => Vec3::new(240.0, 220.0, 160.0),
        Block::Grass => Vec3::new(105.0, 185.0, 85.0),
        Block::Rock => Vec3::new(150.0, 142.0, 135.0),
        Block::Snow => Vec3::splat(250.0),
    };
    base * (0.7 + 0.008 * face.at.z as f32)
}

pub fn save(path: &Path, faces: &[Face]) -> io::Result<()> {
    let corners = || faces.iter().map(|face| project(face.at));
    let origin = corners().reduce(IVec2::min).unwrap_or_default() - MARGIN;
    let size = corners().reduce(IVec2::max).unwrap_or_default() + MARGIN - origin;
    let mut pixels = vec![SKY; size.element_product() as usize];
    let mut nearest = vec![i32::MIN; pixels.len()];

    for face in faces {
        let (axis, light) = match face.normal {
            IVec3::X => (b'x', 0.6),
            IVec3::Y => (b'y', 0.8),
            IVec3::Z => (b'z', 1.0),
            _ => continue,
        };
        let (corner, nearness) = (project(face.at) - origin, face.at.element_sum());
        for (y, row) in (corner.y..).zip(SPRITE) {
            for (x, _) in (corner.x..).zip(row).filter(|(_, pixel)| **pixel == axis) {
                let i = (y * size.x + x) as usize;
                if nearness > nearest[i] {
                    nearest[i] = nearness;
                    pixels[i] = (colour(face) * light).to_array().map(|channel| channel as u8);
                }
            }
        }
    }
    save_png(path, size.as_uvec2(), pixels.as_flattened())
}
