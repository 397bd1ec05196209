//! Which copy of each job's loop runs.
//!
//! In an optimised build for x86-64, [`#[job]`](macro@crate::job) compiles a loop once per
//! [`Level`], and a job with `lanes` has each of those twice: with lanes and without. All give the
//! same result, because Rust never fuses or reorders float operations.
//!
//! A job runs its widest copy that the CPU can run, and `PIECEWORK_CPU` can cap that.

pub(crate) mod copies;
mod level;

pub use level::Level;
