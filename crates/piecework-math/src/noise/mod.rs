//! Smooth random fields in two and three dimensions, for terrain, clouds and textures.
//!
//! ```
//! # use piecework_math as math;
//! use math::noise;
//!
//! let (x, y, seed) = (130.0, -47.0, 7);
//! let hills = noise::simplex([x / 50.0, y / 50.0], seed);
//! assert!((-1.0..=1.0).contains(&hills));
//! ```
//!
//! Features are about one unit across, so divide a position by the size that they should have.
//! Each seed gives an unrelated field. The values are a stored format: they are the same on every
//! platform and in every release.
//!
//! The fields are continuous within ±2,000,000 of the origin, where an `f32` has only eight steps
//! to the unit left. Any other point still gives a value in the function's range. Which one is
//! unspecified if a coordinate is infinite or NaN.

// Every corner and cell is written out. The compiler would not unroll loops over them, and only an
// innermost loop is vectorised.

mod cellular;
mod gradient;
mod lattice;
mod perlin;
mod simplex;

use gradient::Hashed;

/// Calls one of two functions, by the number of coordinates.
macro_rules! by_dimension {
    ($point:ident, $seed:ident, $plane:expr, $space:expr) => {{
        const { assert!(N == 2 || N == 3, "noise takes a point with 2 or 3 coordinates") };
        match *$point.as_slice() {
            [x, y] => $plane([x, y], $seed),
            [x, y, z] => $space([x, y, z], $seed),
            _ => unreachable!(),
        }
    }};
}

/// Simplex noise, from -1 to 1: rolling hills with no favoured direction. `N` is 2 or 3.
#[inline(always)]
#[must_use]
pub fn simplex<const N: usize>(point: [f32; N], seed: u32) -> f32 {
    by_dimension!(point, seed, simplex::plane::<Hashed>, simplex::space::<Hashed>)
}

/// Perlin noise, from -1 to 1: wider and softer hills than [`simplex`]'s. `N` is 2 or 3.
///
/// Unlike Perlin's own, it is not zero at whole coordinates, which would show as a grid.
#[inline(always)]
#[must_use]
pub fn perlin<const N: usize>(point: [f32; N], seed: u32) -> f32 {
    by_dimension!(point, seed, perlin::plane::<Hashed>, perlin::space::<Hashed>)
}

/// Cellular (Worley) noise, from 0 to 1: the distance to the nearest of some scattered points.
/// `N` is 2 or 3.
///
/// Each unit square or cube has one point, anywhere in it. The rare distances above 1 become 1.
#[inline(always)]
#[must_use]
pub fn cellular<const N: usize>(point: [f32; N], seed: u32) -> f32 {
    by_dimension!(point, seed, cellular::plane, cellular::space)
}

#[cfg(test)]
mod tests {
    use super::gradient::{Gradients, PLANE_LENGTH, SPACE_LENGTH};
    use super::*;

    /// At every corner, the gradient that gives the highest value.
    struct Steepest;

    impl Gradients for Steepest {
        fn height(_: u32) -> f32 {
            lattice::SPAN / 2.0
        }

        fn in_plane(_: u32, [x, y]: [f32; 2]) -> f32 {
            x.abs().max(y.abs()) * PLANE_LENGTH
        }

        fn in_space(_: u32, [x, y, z]: [f32; 3]) -> f32 {
            x.abs().max(y.abs()).max(z.abs()) * SPACE_LENGTH
        }
    }

    /// Climbs from each point of a grid over a cell, in ever smaller steps.
    fn peak<const N: usize>(field: fn([f32; N], u32) -> f32) -> f32 {
        let digits = |number: usize, base: usize| -> [f32; N] {
            std::array::from_fn(|axis| (number / base.pow(axis as u32) % base) as f32)
        };
        let climb = |start: usize| {
            let mut best = digits(start, 5).map(|digit| digit / 5.0);
            for step in (0..30).map(|round| 0.1 * 0.75_f32.powi(round)) {
                let around = (0..3_usize.pow(N as u32)).map(|way| digits(way, 3)).map(|way| {
                    let point = std::array::from_fn(|axis| best[axis] + (way[axis] - 1.0) * step);
                    (field(point, 0), point)
                });
                best = around.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1;
            }
            field(best, 0)
        };
        (0..5_usize.pow(N as u32)).map(climb).fold(0.0, f32::max)
    }

    #[test]
    fn the_steepest_gradients_come_just_short_of_one() {
        let peaks = [
            peak(simplex::plane::<Steepest>),
            peak(simplex::space::<Steepest>),
            peak(perlin::plane::<Steepest>),
            peak(perlin::space::<Steepest>),
        ];
        assert!(peaks.iter().all(|peak| (0.998..0.9999).contains(peak)), "{peaks:?}");
    }
}
