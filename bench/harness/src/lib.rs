//! Times Piecework and its peers in one interleaved run.
//!
//! A [`Suite`] is one program. Each of its [`Row`]s is one piece of work, done by several *sides*:
//! ours, the peers', and references. A side is a closure that takes one *sample*: it sets up,
//! gives the work to a [`Timer`], and asserts that the result is right.
//!
//! ```no_run
//! use harness::{Suite, Target};
//!
//! fn sorting(suite: &Suite) {
//!     let Some(row) = suite.row("sort 1,000 integers") else { return };
//!     let input: Vec<u32> = (0..1000).rev().collect();
//!     row.per(input.len(), "element")
//!         .target(Target::times(1.5, "stable"))
//!         .ours(|timer| {
//!             let mut data = input.clone();
//!             timer.time(|| data.sort_unstable());
//!             assert!(data.is_sorted());
//!         })
//!         .peer("stable", |timer| {
//!             let mut data = input.clone();
//!             timer.time(|| data.sort());
//!             assert!(data.is_sorted());
//!         })
//!         .run();
//! }
//!
//! let suite = Suite::from_args("Sorting");
//! sorting(&suite);
//! suite.finish();
//! ```

mod effort;
mod format;
mod outcome;
mod process;
mod quiet;
pub mod report;
mod row;
mod suite;
mod target;
mod timer;

pub use process::{Process, serve};
pub use row::Row;
pub use suite::{Suite, threads};
pub use target::Target;
pub use timer::Timer;
