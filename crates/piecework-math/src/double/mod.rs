//! The same functions for `f64`.
//!
//! ```
//! # use piecework_math as math;
//! use math::double;
//!
//! assert!((double::ln(double::exp(0.1)) - 0.1).abs() < 1e-15);
//! assert_eq!(double::powf(10.0, 15.0), 1e15);
//! ```

mod coefficients;
#[allow(clippy::duplicate_mod, reason = "it is compiled once for each precision")]
#[path = "../common/mod.rs"]
pub(crate) mod common;
mod extended;

pub use common::exponential::{exp, exp2};
pub use common::inverse_trig::{acos, asin, atan, atan2};
pub use common::logarithm::{ln, log2};
pub use common::power::powf;
pub use common::reduce::{dot, sum};
pub use common::trig::{cos, sin, sin_cos, tan};

use std::f64::consts;

type Float = f64;
type Bits = u64;
