//! `piecework::math`, against std's `f64` functions.

mod accuracy;
mod functions;
mod same_bits;
mod special_values;
mod sums;
