//! Small programs that loom runs in every interleaving, against the library that ships.
//!
//! Built with `--cfg piecework_loom`, the scheduler takes its atomics, cells, locks and threads from
//! loom. A model then fails on a data race, on memory that is freed too early, and on a hang. Most
//! use a pool with no workers and threads that wait, which runs the same code in fewer steps.
//!
//! `mutations.toml` lists faults that the models must catch.
#![cfg(piecework_loom)]

mod freeing;
mod graph;
mod harness;
mod loops;
mod tracing;
mod waiting;
mod workers;

/// What `crate::sync` means to the library's files that `tracing` includes.
use loom::sync::atomic as sync;
