//! The scheduler's promises, tested through the public API at every pool size.
#![forbid(unsafe_code)]

mod awaiting;
mod cancelling;
mod deadlocks;
mod exit;
mod failure;
mod growth;
mod local;
mod order;
mod pools;
mod priority;
mod process;
mod scopes;
mod signals;
mod size;
mod sleeping;
mod stopping;
#[path = "../support/mod.rs"]
mod support;
mod waiting;

use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use piecework::prelude::*;

/// Shows a job the handle of one that is scheduled after it, or its own.
type LateHandle = Arc<OnceLock<JobHandle>>;

/// A job that panics with `message`.
fn failing(name: &'static str, message: &'static str) -> impl Job<'static, Output = ()> {
    job(move || panic!("{message}")).named(name)
}

/// Gives something that must not happen the time to. No test needs this in order to pass.
fn linger() {
    thread::sleep(Duration::from_millis(10));
}

/// Clones each variable into a `move` closure.
macro_rules! sharing {
    ($($name:ident),* => $closure:expr) => {{
        $(let $name = $name.clone();)*
        $closure
    }};
}
use sharing;
