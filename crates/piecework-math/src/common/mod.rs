//! The functions, written once for both precisions.
//!
//! This folder is compiled twice, as a child of `single` and of `double`. Each parent supplies the
//! types `Float` and `Bits`, its `coefficients`, and in `extended` the two steps that need more
//! digits than a `Float` has. A trait would do the same, but would make every `+` a call in a debug
//! build.

pub(super) mod exponential;
pub(super) mod inverse_trig;
pub(super) mod logarithm;
pub(super) mod power;
pub(crate) mod primitives;
pub(super) mod reduce;
pub(super) mod trig;

use super::{Bits, Float, coefficients, consts, extended};
