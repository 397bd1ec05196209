//! Which copy of each job's loop runs.
//!
//! In an optimised build for x86-64, [`#[job]`](macro@crate::job) compiles a loop once per
//! [`Level`], and a job with `lanes` has each of those twice: with lanes and without. All give the
//! same result, because Rust never fuses or reorders float operations.
//!
//! A job starts with its widest copy that the CPU can run. Now and then it gives a little of its
//! work to another, and changes to one that keeps proving faster. `cargo piecework profile` shows
//! which ran.
//!
//! | Variable | Effect |
//! |---|---|
//! | `PIECEWORK_CPU=x86-64-v3` | runs no copy above that level |
//! | `PIECEWORK_TUNE=off` | always runs the widest copy, with lanes where there are any |

mod contest;
pub(crate) mod copies;
mod level;
pub(crate) mod tuner;

pub use level::Level;
