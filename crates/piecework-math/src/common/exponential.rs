//! Powers of e and of 2.

use super::coefficients::{EXP, EXP2, LN_2_PARTS};
use super::consts::{LN_2, LOG2_E};
use super::primitives::{BIAS, FRACTION_BITS, polynomial, power_of_two, round};
use super::{Bits, Float};

/// 2 to this power is infinite, and to its negative is zero.
pub(crate) const EXPONENT_LIMIT: Float = (BIAS + FRACTION_BITS as Bits + 2) as Float;

/// `e` to the power `x`, within 1.5 ulp.
#[inline(always)]
#[must_use]
pub fn exp(x: Float) -> Float {
    let x = x.clamp(-EXPONENT_LIMIT * LN_2, EXPONENT_LIMIT * LN_2);
    let scale = Scale::nearest(x * LOG2_E);
    let rest = x - scale.exponent * LN_2_PARTS[0] - scale.exponent * LN_2_PARTS[1];
    scale.apply(1.0 + rest * polynomial(rest, EXP))
}

/// 2 to the power `x`, within 1.5 ulp, and exact for whole numbers.
#[inline(always)]
#[must_use]
pub fn exp2(x: Float) -> Float {
    let x = x.clamp(-EXPONENT_LIMIT, EXPONENT_LIMIT);
    let scale = Scale::nearest(x);
    let rest = x - scale.exponent;
    scale.apply(1.0 + rest * polynomial(rest, EXP2))
}

/// A whole power of two. It may be out of a float's range, so it is kept as two factors.
pub(crate) struct Scale {
    pub exponent: Float,
    factors: [Float; 2],
}

impl Scale {
    /// Rounds `exponent`, which is within [`EXPONENT_LIMIT`].
    #[inline(always)]
    pub fn nearest(exponent: Float) -> Self {
        let (exponent, both) = round(exponent, 2 * BIAS);
        let half = both >> 1;
        Self { exponent, factors: [power_of_two(half), power_of_two(both - half)] }
    }

    #[inline(always)]
    pub fn apply(self, x: Float) -> Float {
        x * self.factors[0] * self.factors[1]
    }
}
