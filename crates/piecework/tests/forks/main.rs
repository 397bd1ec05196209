//! `join` and `find_map`, through the public API at every pool size.
#![forbid(unsafe_code)]

mod joining;
mod searching;
#[path = "../support/mod.rs"]
mod support;
