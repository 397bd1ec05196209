//! A job system for frame-paced programs.

pub mod math;
pub mod temp;

pub use temp::Temp;
#[allow(dead_code, reason = "the scheduler does not call its hooks yet")]
pub mod trace;
