//! Small programs that loom runs in every interleaving, against the library that ships.
//!
//! Built with `--cfg piecework_loom`, the scheduler takes its atomics, cells, locks and threads from
//! loom. A model then fails on a data race, on memory that is freed too early, and on a hang. Most
//! use a pool with no workers and threads that wait, which runs the same code in fewer steps.
//!
//! `mutations.toml` lists faults that the models must catch.
#![cfg(piecework_loom)]

mod engine;
mod forks;
mod freeing;
mod graph;
mod harness;
mod loops;
mod tracing;
mod waiting;
mod workers;

#[allow(dead_code, reason = "the rest of the crate uses more of this file")]
#[path = "../../../../compat/rayon-core/src/slots.rs"]
mod slots;

// Nothing is recorded under loom, so the model of a chunk takes its source, and what that uses.
#[allow(dead_code, reason = "the recorder uses more of these files")]
#[path = "../../../../crates/piecework-trace/src"]
mod recorder {
    pub mod chunk;
    pub mod clock;
    pub mod event;
    pub mod site;
}
use recorder::{chunk, clock, event, site};
