//! Piecework's scheduler. It knows records, pools and threads, and nothing of users' types.
//!
//! It has no interface of its own: depend on `piecework`. Each module uses only those before it in
//! this list, and `docs/architecture.md` in the repository follows a job through them.
//!
//! | Modules | Hold |
//! |---|---|
//! | [`tuning`], [`clock`], [`sync`], [`memory`], [`environment`] | constants, time, atomics, pooled blocks |
//! | `label`, `failure`, `route` | what a job is called, why it failed, where and how urgently it runs |
//! | `offers` | whether a thread's next fork is worth showing to others |
//! | [`events`] | what an observer is told |
//! | [`record`] | jobs and the edges between them; a step returns what became ready |
//! | `context`, `notify`, [`pool`] | the running job; news for waiters; queues and sleeping threads |
//! | [`execute`], `lift` | from ready to finished; raising priorities |
//! | [`wait`] | a waiter's search for the work that it needs |
//! | [`runtime`] | workers, the default pool, shutting down |
//! | [`submit`], [`scope`], [`local`], [`signal`], `region`, [`loops`], [`fork`] | the ways to start work |
//! | [`hosted`] | what `compat/rayon-core` needs beside those: pools on threads that it starts |
#![allow(missing_docs, missing_debug_implementations, reason = "only Piecework's crates use it")]

pub mod clock;
mod context;
pub mod environment;
pub mod events;
pub mod execute;
mod failure;
pub mod fork;
pub mod hosted;
mod label;
mod lift;
pub mod local;
pub mod loops;
pub mod memory;
mod notify;
mod offers;
pub mod pool;
pub mod record;
mod region;
mod route;
pub mod runtime;
pub mod scope;
pub mod signal;
pub mod submit;
pub mod sync;
pub mod tuning;
pub mod wait;

pub use context::{Context, is_cancelled, misuse};
pub use failure::{AbortOnUnwind, Cancelled, Failure, contain, drop_with_care};
pub use label::{Label, Name, TraceId};
pub use record::{JobRef, JobSet, Kind, Link, Payload, Prerequisites, Unpublished, WeightedRef};
pub use route::{PoolId, Priority};
