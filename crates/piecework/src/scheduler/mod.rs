//! The scheduler. It knows records, pools and threads, and nothing of users' types.
//!
//! - [`graph`]: records, and the edges between them.
//! - [`execute`]: from ready to finished.
//! - [`pool`]: queues, workers, and how they sleep.
//! - [`waiting`]: a waiter's search for the work that it needs.
//! - [`parallel`]: sharing one loop between threads.
//!
//! `docs/architecture.md` in the repository shows how they fit together.

mod clock;
mod context;
pub(crate) mod execute;
mod failure;
mod graph;
mod job_set;
mod label;
pub(crate) mod parallel;
pub(crate) mod pool;
mod priority;
pub(crate) mod waiting;

pub(crate) use context::{Context, misuse};
pub use failure::Cancelled;
pub(crate) use failure::{AbortOnUnwind, Failure, ReportCount, contain, drop_with_care};
pub(crate) use graph::{Group, Kind, Link, Payload, Unpublished};
pub use graph::{JobRef, Prerequisites, Spares};
pub(crate) use job_set::JobSet;
pub(crate) use label::{Label, Name};
pub(crate) use pool::PoolId;
