//! A job system for frame-paced programs.

pub mod temp;

pub use temp::Temp;
