//! `piecework::sort`, against std's sorts.

mod as_jobs;
mod elements;
mod inputs;
mod misbehaviour;
mod order;
mod radix;
#[path = "../support/mod.rs"]
mod support;
mod vector;
