//! Declaring jobs and passing them arguments.
#![forbid(unsafe_code)]

mod bad_input;
mod closures;
mod generics;
mod parameters;
mod picks;
mod recycler;
mod reentry;
mod rows;
#[path = "../support/mod.rs"]
mod support;
