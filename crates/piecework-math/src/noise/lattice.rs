//! Finding a point's cell, and hashing the lattice points around it.
//!
//! Each coordinate is hashed alone, and a point's hash joins those. Neighbouring points so share
//! most of the work, and no step through the lattice repeats the field, as one would if the
//! coordinates were only multiplied and added.

use crate::cast::confine;
use crate::random::split_mix;
use crate::single::common::primitives::round;

/// The width of the range of [`fields`].
pub(super) const SPAN: f32 = (1_u64 << u32::BITS) as f32;

/// Odd numbers with well-mixed bits: the fractions of the square roots of 2, 3, 5, 7 and 11.
const AXIS_FACTORS: [u32; 3] = [0x6a09_e667, 0xbb67_ae85, 0x3c6e_f373];
const COORDINATE_FACTOR: u32 = 0xa54f_f53b;
const POINT_FACTOR: u32 = 0x510e_527f;

/// Where a point lies along one axis.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    /// How far it is into its cell, from 0 to 1.
    pub offset: f32,
    /// The cell's number times `factor`.
    cell: u32,
    factor: u32,
    key: u32,
}

impl Axis {
    #[inline(always)]
    pub fn new(axis: usize, coordinate: f32, seed: u32) -> Self {
        // A point on a border may go to either cell, since both give it the same value.
        let (start, cell) = round(coordinate - 0.5, 0);
        let factor = AXIS_FACTORS[axis];
        Self {
            // This is what keeps huge coordinates and NaN from leaving the range.
            offset: confine(coordinate - start, 0.0, 1.0),
            cell: cell.wrapping_mul(factor),
            factor,
            key: split_mix(seed.into(), axis as u64) as u32,
        }
    }

    /// The hash of the coordinate that is `steps` from the cell's start.
    #[inline(always)]
    pub fn hash(self, steps: i32) -> u32 {
        let bits = self.cell.wrapping_add(self.factor.wrapping_mul(steps as u32));
        let bits = (bits ^ bits >> 16 ^ self.key).wrapping_mul(COORDINATE_FACTOR);
        bits ^ bits >> 16
    }
}

/// Four numbers within half of [`SPAN`] of zero, from the exclusive or of a point's axis hashes.
#[inline(always)]
pub(super) fn fields(hashes: u32) -> [f32; 4] {
    // A product's low bits are its worst, so they only serve as the last digits. The fourth number
    // is for those that use no more than the sign of the third.
    let bits = hashes.wrapping_mul(POINT_FACTOR) as i32;
    [bits as f32, (bits << 8) as f32, (bits << 16) as f32, (bits << 17) as f32]
}
