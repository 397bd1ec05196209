//! Simplex noise: a sum of fading slopes through the corners of a triangle or tetrahedron.
//!
//! Skewing space along its diagonal turns the triangles into halves of squares, and the tetrahedra
//! into sixths of cubes. The corners around a point lie on the way from its cell's start to the
//! opposite corner that takes the axes in the order of the point's offsets, largest first.

use super::gradient::{Gradients, PLANE_LENGTH, SPACE_LENGTH};
use super::lattice::Axis;

/// These bring the highest value that any gradients could give to just under 1.
const PLANE_SCALE: f32 = 102.25 / PLANE_LENGTH;
const SPACE_SCALE: f32 = 39.29 / SPACE_LENGTH;

/// The square of how far a corner reaches: to the opposite side, so that no seam shows there.
const REACH_SQUARED: f32 = 0.5;

#[inline(always)]
pub(super) fn plane<G: Gradients>([x, y]: [f32; 2], seed: u32) -> f32 {
    /// `(sqrt(3) - 1) / 2` and `(3 - sqrt(3)) / 6`.
    const SKEW: f32 = 0.366_025_4;
    const UNSKEW: f32 = 0.211_324_87;

    let skew = (x + y) * SKEW;
    let (x, y) = (Axis::new(0, x + skew, seed), Axis::new(1, y + skew, seed));
    let unskew = (x.offset + y.offset) * UNSKEW;
    let x_first = x.offset > y.offset;

    let start = corner_in_plane::<G>([x, y], [false; 2], unskew);
    let middle = corner_in_plane::<G>([x, y], [x_first, !x_first], unskew - UNSKEW);
    let end = corner_in_plane::<G>([x, y], [true; 2], unskew - 2.0 * UNSKEW);
    (start + middle + end) * PLANE_SCALE
}

#[inline(always)]
pub(super) fn space<G: Gradients>([x, y, z]: [f32; 3], seed: u32) -> f32 {
    const SKEW: f32 = 1.0 / 3.0;
    const UNSKEW: f32 = 1.0 / 6.0;

    let skew = (x + y + z) * SKEW;
    let axes @ [x, y, z] =
        [Axis::new(0, x + skew, seed), Axis::new(1, y + skew, seed), Axis::new(2, z + skew, seed)];
    let unskew = (x.offset + y.offset + z.offset) * UNSKEW;
    let (x_y, y_z, x_z) = (x.offset >= y.offset, y.offset >= z.offset, x.offset >= z.offset);
    let largest = [x_y & x_z, !x_y & y_z, !x_z & !y_z];
    let not_smallest = [x_y | x_z, !x_y | y_z, !x_z | !y_z];

    let start = corner_in_space::<G>(axes, [false; 3], unskew);
    let second = corner_in_space::<G>(axes, largest, unskew - UNSKEW);
    let third = corner_in_space::<G>(axes, not_smallest, unskew - 2.0 * UNSKEW);
    let end = corner_in_space::<G>(axes, [true; 3], unskew - 3.0 * UNSKEW);
    (start + second + (third + end)) * SPACE_SCALE
}

#[inline(always)]
fn corner_in_plane<G: Gradients>(axes: [Axis; 2], far: [bool; 2], unskew: f32) -> f32 {
    let (x_hash, x) = side(axes[0], far[0], unskew);
    let (y_hash, y) = side(axes[1], far[1], unskew);
    let weight = closeness(x * x + y * y);
    (weight * weight) * (weight * weight) * G::in_plane(x_hash ^ y_hash, [x, y])
}

#[inline(always)]
fn corner_in_space<G: Gradients>(axes: [Axis; 3], far: [bool; 3], unskew: f32) -> f32 {
    let (x_hash, x) = side(axes[0], far[0], unskew);
    let (y_hash, y) = side(axes[1], far[1], unskew);
    let (z_hash, z) = side(axes[2], far[2], unskew);
    // Corners are further apart here, and a fourth power would leave flat gaps between them.
    let weight = closeness(x * x + y * y + z * z);
    weight * weight * weight * G::in_space(x_hash ^ y_hash ^ z_hash, [x, y, z])
}

/// The hash of the cell's near or far side, and the point's offset from a corner on that side.
#[inline(always)]
fn side(axis: Axis, is_far: bool, unskew: f32) -> (u32, f32) {
    let (near, far) = ((axis.hash(0), axis.offset), (axis.hash(1), axis.offset - 1.0));
    let (hash, offset) = if is_far { far } else { near };
    (hash, offset - unskew)
}

#[inline(always)]
fn closeness(distance_squared: f32) -> f32 {
    let closeness = REACH_SQUARED - distance_squared;
    if closeness > 0.0 { closeness } else { 0.0 }
}
