//! Perlin noise: a blend of the slopes through the corners of a square or cube.

use super::gradient::{Gradients, PLANE_LENGTH, SPACE_LENGTH};
use super::lattice::Axis;

/// With heights of these sizes, values vary about as much at a cell's corners as in its middle.
const PLANE_HEIGHT: f32 = 1.0 / 3.0;
const SPACE_HEIGHT: f32 = 1.0 / 2.0;

/// These bring the highest value that any gradients could give to just under 1.
const PLANE_SCALE: f32 = 1.15 / PLANE_LENGTH;
const SPACE_SCALE: f32 = 1.229 / SPACE_LENGTH;

#[inline(always)]
pub(super) fn plane<G: Gradients>([x, y]: [f32; 2], seed: u32) -> f32 {
    let (x, y) = (Axis::new(0, x, seed), Axis::new(1, y, seed));
    let near = edge_of_square::<G>(x, y.hash(0), y.offset);
    let far = edge_of_square::<G>(x, y.hash(1), y.offset - 1.0);
    blend(near, far, y) * PLANE_SCALE
}

#[inline(always)]
pub(super) fn space<G: Gradients>([x, y, z]: [f32; 3], seed: u32) -> f32 {
    let (x, y, z) = (Axis::new(0, x, seed), Axis::new(1, y, seed), Axis::new(2, z, seed));
    let near = face_of_cube::<G>(x, y, z.hash(0), z.offset);
    let far = face_of_cube::<G>(x, y, z.hash(1), z.offset - 1.0);
    blend(near, far, z) * SPACE_SCALE
}

#[inline(always)]
fn edge_of_square<G: Gradients>(x: Axis, hashes: u32, y: f32) -> f32 {
    let (near, far) = (hashes ^ x.hash(0), hashes ^ x.hash(1));
    let near = G::height(near) * PLANE_HEIGHT + G::in_plane(near, [x.offset, y]);
    let far = G::height(far) * PLANE_HEIGHT + G::in_plane(far, [x.offset - 1.0, y]);
    blend(near, far, x)
}

#[inline(always)]
fn face_of_cube<G: Gradients>(x: Axis, y: Axis, hashes: u32, z: f32) -> f32 {
    let near = edge_of_cube::<G>(x, hashes ^ y.hash(0), y.offset, z);
    let far = edge_of_cube::<G>(x, hashes ^ y.hash(1), y.offset - 1.0, z);
    blend(near, far, y)
}

#[inline(always)]
fn edge_of_cube<G: Gradients>(x: Axis, hashes: u32, y: f32, z: f32) -> f32 {
    let (near, far) = (hashes ^ x.hash(0), hashes ^ x.hash(1));
    let near = G::height(near) * SPACE_HEIGHT + G::in_space(near, [x.offset, y, z]);
    let far = G::height(far) * SPACE_HEIGHT + G::in_space(far, [x.offset - 1.0, y, z]);
    blend(near, far, x)
}

/// Goes from `near` to `far` across the cell, with no slope or curvature of its own at either end.
#[inline(always)]
fn blend(near: f32, far: f32, axis: Axis) -> f32 {
    let t = axis.offset;
    near + (far - near) * (t * t * t * (t * (t * 6.0 - 15.0) + 10.0))
}
