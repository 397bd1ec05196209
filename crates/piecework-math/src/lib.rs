//! Functions, casts, random numbers and noise that vectorise inside a job and give the same bits
//! everywhere.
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
//! - [`sin`], [`exp`], [`sum`] and the like take `f32`, and [`double`] has each of them for `f64`.
//! - [`to_i32`], [`to_u32`] and [`to_u8`] stand in for `as`.
//! - [`Random`] gives each element numbers of its own, and [`noise`] has smooth random fields.
//!
//! Each function states its largest error in units in the last place (ulp) of the exact result.
//! NaN, infinities, zeros and subnormals behave as in std; which NaN comes back is unspecified.
//! Only [`sin`], [`cos`], [`sin_cos`] and [`tan`] limit their range.

// Everything here is built from operations that IEEE 754 defines exactly. `mul_add` is one of them,
// but it is a library call on baseline x86-64, as are `round` and `floor`.

mod cast;
pub mod double;
pub mod noise;
mod random;
mod single;

pub use cast::{to_i32, to_u8, to_u32};
pub use random::Random;
pub use single::{
    acos, asin, atan, atan2, cos, dot, exp, exp2, ln, log2, powf, sin, sin_cos, sum, tan,
};
