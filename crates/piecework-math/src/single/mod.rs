//! The functions for `f32`, which the crate's root exports.

mod coefficients;

#[path = "../common/mod.rs"]
pub(crate) mod common;
mod extended;

pub use common::exponential::{exp, exp2};
pub use common::inverse_trig::{acos, asin, atan, atan2};
pub use common::logarithm::{ln, log2};
pub use common::power::powf;
pub use common::reduce::{dot, sum};
pub use common::trig::{cos, sin, sin_cos, tan};

use std::f32::consts;

type Float = f32;
type Bits = u32;
