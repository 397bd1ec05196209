//! Declaring jobs and passing them arguments.
#![forbid(unsafe_code)]

mod bad_input;
mod closures;
mod generics;
mod like_a_function;
mod methods;
mod parameters;
mod picks;
mod recycler;
mod reentry;
mod rows;
#[path = "../support/mod.rs"]
mod support;
