//! `f32` functions that vectorise inside a job and give the same bits everywhere.
//!
//! One call to [`f32::sin`] keeps a whole loop scalar, and its result depends on the platform's C
//! library. The functions here are ordinary scalar functions without calls, tables or branches, so
//! the compiler inlines them and vectorises the loop around them.
//!
//! ```
//! # use piecework_math as math;
//!
//! let (sin, cos) = math::sin_cos(0.5);
//! assert!((math::atan2(sin, cos) - 0.5).abs() < 1e-6);
//! assert_eq!(math::dot(&[1.0, 2.0], &[3.0, 4.0]), 11.0);
//! ```
//!
//! Each function states its largest error in units in the last place (ulp) of the exact result.
//! NaN, infinities, zeros and subnormals behave as in std; which NaN comes back is unspecified.
//! Only [`sin`], [`cos`], [`sin_cos`] and [`tan`] limit their range.

// Everything here is built from operations that IEEE 754 defines exactly. `mul_add` is one of them,
// but it is a library call on baseline x86-64, as are `round` and `floor`.

mod coefficients;
mod exponential;
mod inverse_trig;
mod logarithm;
mod power;
mod primitives;
mod reduce;
mod trig;

pub use exponential::{exp, exp2};
pub use inverse_trig::{acos, asin, atan, atan2};
pub use logarithm::{ln, log2};
pub use power::powf;
pub use reduce::{dot, sum};
pub use trig::{cos, sin, sin_cos, tan};
