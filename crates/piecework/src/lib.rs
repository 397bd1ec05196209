//! A job system for frame-paced programs.

pub mod math;
pub mod temp;

pub use temp::Temp;
