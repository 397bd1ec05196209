//! A job system for games, simulations and other frame-paced programs.
//!
//! Write sequential Rust. It runs on every core and with the CPU's widest vectors, cannot race, and
//! gives the same result as running each job on the spot.
//!
//! ```
//! use piecework::prelude::*;
//!
//! #[job]
//! fn integrate(#[each] position: &mut f32, #[each] velocity: &f32, dt: f32) {
//!     *position += velocity * dt;
//! }
//!
//! #[job]
//! fn find_escaped(#[each] i: usize, #[each] position: &f32, #[gather] out: &mut Vec<usize>) {
//!     if *position > 50.0 {
//!         out.push(i);
//!     }
//! }
//!
//! let mut position = Tracked::new(vec![0.0, 49.0, 20.0]);
//! let velocity = Tracked::new(vec![4.0; 3]);
//! let mut escaped = Tracked::new(Vec::new());
//!
//! integrate(&mut position, &velocity, 0.5).schedule(); // returns at once
//! find_escaped(.., &position, &mut escaped).schedule(); // runs after `integrate`
//! assert_eq!(*escaped.get(), [1]); // waits for these two jobs and no others
//! ```
//!
//! # A tour
//!
//! - [`#[job]`](macro@job) declares a job, and [`job`](fn@job), [`job_with`] and [`for_each`] make
//!   one from a closure. [`Job`] has the ways to start it.
//! - [`Tracked`] wraps data that jobs share. Their order follows from who reads and who writes it.
//! - [`pick`] and [`rows`] pass scattered elements and uneven rows, and [`Recycler`] lends lists.
//! - [`JobHandle`] waits for a job, polls it or cancels it, and [`JobError`] says why one failed.
//! - [`group`] gives many jobs one handle, and [`Signal`] gives one to an event outside.
//! - [`Local`] makes jobs that stay on one thread.
//! - [`scope`] lets jobs borrow from the stack.
//! - [`join`](fn@join) forks a recursion, and [`find_map`] is a search that stops early.
//! - [`gather`] builds lists, maps and totals from many threads, and [`Temp`] is scratch memory.
//! - [`sort`] has parallel sorts, and [`math`] has functions that vectorise.
//! - [`Pool`] sets up threads, where the default will not do, and [`cpu`] reports the vector level.
//! - [`trace`] records where a frame's time goes.

// Lets `#[job]` be used in this crate as in any other.
extern crate self as piecework;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
#[allow(missing_debug_implementations, reason = "users cannot name the types that lack it")]
pub mod args;
pub mod cpu;
mod disjoint;
mod error;
pub mod gather;
mod gathering;
mod handle;
mod identity;
#[allow(missing_debug_implementations, reason = "users cannot name the types that lack it")]
mod jobs;
mod join;
#[allow(missing_debug_implementations, missing_docs, reason = "only generated code names these")]
mod lanes;
mod pool;
mod scope;
mod signal;
pub mod sort;
mod tracked;
mod tuples;

use piecework_core::environment;

pub use args::{all, pick, rows};
pub use disjoint::{Disjoint, DisjointError};
pub use error::{AccessError, JobError};
pub use gathering::Gather;
pub use handle::{JobHandle, group, is_cancelled};
pub use jobs::{Job, Local, find_map, for_each, job, job_with};
pub use join::join;
#[doc(inline)]
pub use piecework_core::Priority;
#[doc = include_str!("jobs/attribute.md")]
pub use piecework_macros::job;
#[doc(inline)]
pub use piecework_math as math;
#[doc(inline)]
pub use piecework_temp as temp;
#[doc(inline)]
pub use piecework_trace as trace;
pub use pool::{Pool, PoolBuilder, thread_index, worker_count};
pub use scope::{Scope, scope};
pub use signal::Signal;
#[doc(inline)]
pub use temp::Temp;
pub use tracked::{Recycler, Tracked};

/// What most programs need: `use piecework::prelude::*;`.
pub mod prelude {
    #[doc(no_inline)]
    pub use crate::{Job, JobHandle, Priority, Temp, Tracked, for_each, job, job_with};
}
