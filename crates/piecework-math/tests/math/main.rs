//! Accuracy against a reference with more digits, special values, and the pinned results.

mod accuracy;
mod casts;
mod functions;
mod noise;
mod random;
mod reference;
mod same_bits;
mod special_values;
mod sums;
mod wide;
