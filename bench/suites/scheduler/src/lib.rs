//! The work of the scheduler's rows, and the checks of its results. `cpp/work.hpp` is its twin.

pub mod elements;
pub mod graph;
pub mod pace;
pub mod recursion;
