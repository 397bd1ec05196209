//! The rows: which sides do which work, and the targets.

pub mod contended;
pub mod crowded;
pub mod fork_join;
pub mod frames;
pub mod graphs;
pub mod loops;
pub mod task_bench;
