//! The interface of rayon-core, on Piecework's scheduler.
//!
//! With this in a workspace's `Cargo.toml`, rayon and every crate that uses it run on Piecework's
//! threads:
//!
//! ```toml
//! [patch.crates-io]
//! rayon-core = { path = "../piecework/compat/rayon-core" }
//! ```
//!
//! [`join`] is a Piecework fork, and a spawned closure is a job. What this crate adds is rayon's
//! idea of a pool: so many threads, each with an index. A pool has one of two kinds of threads.
//!
//! - The global pool *shares* those of Piecework's default pool, and its callers work too. They can
//!   outnumber the indexes, so a thread takes a *slot* for as long as it runs rayon's closures.
//! - Any other pool has its *own*, and so does a global one that is given a size, names, a stack
//!   size or handlers for its threads. They are the workers of another Piecework pool, and nobody
//!   else runs its closures.
//!
//! `docs/forks.md` in the repository lists where it differs from the original.

mod broadcast;
mod builder;
mod configuration;
mod inbox;
mod join;
mod latch;
mod place;
mod pool;
mod registry;
mod scope;
mod slots;
mod spawn;
mod threads;

pub use broadcast::{BroadcastContext, broadcast, spawn_broadcast};
pub use builder::{ThreadPoolBuildError, ThreadPoolBuilder};
#[allow(deprecated)]
pub use configuration::{Configuration, initialize};
pub use join::{FnContext, join, join_context};
pub use pool::{
    ThreadPool, Yield, current_num_threads, current_thread_has_pending_tasks, current_thread_index,
    max_num_threads, yield_local, yield_now,
};
pub use scope::{Scope, ScopeFifo, in_place_scope, in_place_scope_fifo, scope, scope_fifo};
pub use spawn::{spawn, spawn_fifo};
pub use threads::ThreadBuilder;
