//! The slopes at the lattice's points.

use super::lattice::{SPAN, fields};

/// The sum of the magnitudes of a gradient's components. Scaling once, at the end, is cheaper.
pub(super) const PLANE_LENGTH: f32 = SPAN / 2.0;
pub(super) const SPACE_LENGTH: f32 = SPAN;

/// What lies at a lattice point with these hashes. A test supplies the worst case.
pub(super) trait Gradients {
    /// A height for the point itself, within half of [`SPAN`] of zero.
    fn height(hashes: u32) -> f32;
    /// How far the slope through the point has risen at `offset`.
    fn in_plane(hashes: u32, offset: [f32; 2]) -> f32;
    fn in_space(hashes: u32, offset: [f32; 3]) -> f32;
}

/// Gradients spread evenly over a diamond or an octahedron.
///
/// They point every way, unlike the usual table's eight or twelve, and need no square root.
pub(super) struct Hashed;

impl Gradients for Hashed {
    #[inline(always)]
    fn height(hashes: u32) -> f32 {
        fields(hashes)[3]
    }

    #[inline(always)]
    fn in_plane(hashes: u32, [x, y]: [f32; 2]) -> f32 {
        let [along_x, side, ..] = fields(hashes);
        along_x * x + (PLANE_LENGTH - along_x.abs()).copysign(side) * y
    }

    #[inline(always)]
    fn in_space(hashes: u32, [x, y, z]: [f32; 3]) -> f32 {
        let [a, b, side, _] = fields(hashes);
        // This turns a square into the diamond under the octahedron.
        let (along_x, along_y) = (a + b, a - b);
        let along_z = (SPACE_LENGTH - along_x.abs() - along_y.abs()).copysign(side);
        along_x * x + along_y * y + along_z * z
    }
}
