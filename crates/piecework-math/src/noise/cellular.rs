//! Cellular noise: the distance to the nearest point, where each cell has one.
//!
//! Only the point's own cell and those that touch it are searched. The others are at least 1 away,
//! and that is where the result is capped, so it is exact and has no seams.
//!
//! Lengths are in units of `1 / SPAN` until the end, which saves scaling each point.

use super::lattice::{Axis, SPAN, fields};
use crate::single::common::primitives::lesser;

/// A layer of cells across one axis: its hash, and the offset from its middle.
type Layer = (u32, f32);

#[inline(always)]
pub(super) fn plane([x, y]: [f32; 2], seed: u32) -> f32 {
    let (xs, [a, b, c]) = (layers(0, x, seed), layers(1, y, seed));
    distance([row(xs, a, None), row(xs, b, None), row(xs, c, None)])
}

#[inline(always)]
pub(super) fn space([x, y, z]: [f32; 3], seed: u32) -> f32 {
    let (xs, ys, [a, b, c]) = (layers(0, x, seed), layers(1, y, seed), layers(2, z, seed));
    distance([slab(xs, ys, a), slab(xs, ys, b), slab(xs, ys, c)])
}

#[inline(always)]
fn layers(axis: usize, coordinate: f32, seed: u32) -> [Layer; 3] {
    let axis = Axis::new(axis, coordinate, seed);
    let offset = (axis.offset - 0.5) * SPAN;
    [(axis.hash(-1), offset + SPAN), (axis.hash(0), offset), (axis.hash(1), offset - SPAN)]
}

#[inline(always)]
fn slab(xs: [Layer; 3], [a, b, c]: [Layer; 3], z: Layer) -> f32 {
    least([row(xs, a, Some(z)), row(xs, b, Some(z)), row(xs, c, Some(z))])
}

#[inline(always)]
fn row([a, b, c]: [Layer; 3], y: Layer, z: Option<Layer>) -> f32 {
    least([cell(a, y, z), cell(b, y, z), cell(c, y, z)])
}

/// The square of the distance to the point of the cell where these layers cross.
#[inline(always)]
fn cell((x_hash, x): Layer, (y_hash, y): Layer, z_layer: Option<Layer>) -> f32 {
    let (z_hash, z) = z_layer.unwrap_or_default();
    let point = fields(x_hash ^ y_hash ^ z_hash);
    let (x, y, z) = (x - point[0], y - point[1], z - point[2]);
    if z_layer.is_some() { x * x + y * y + z * z } else { x * x + y * y }
}

#[inline(always)]
fn distance(squares: [f32; 3]) -> f32 {
    lesser(least(squares).sqrt() / SPAN, 1.0)
}

#[inline(always)]
fn least([a, b, c]: [f32; 3]) -> f32 {
    lesser(lesser(a, b), c)
}
