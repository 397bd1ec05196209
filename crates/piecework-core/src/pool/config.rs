//! A pool's settings, and their defaults.

use std::num::NonZero;
use std::sync::{Arc, LazyLock};

use crate::environment;
use crate::tuning::MOST_WORKERS_FROM_ENVIRONMENT;

pub(crate) const HAS_THREADS: bool =
    !cfg!(all(target_family = "wasm", not(target_feature = "atomics")));

pub type StartHook = Arc<dyn Fn(usize) + Send + Sync>;

#[derive(Clone, Default)]
pub struct Config {
    pub workers: usize,
    pub stack_size: Option<usize>,
    pub thread_name: Option<String>,
    pub on_thread_start: Option<StartHook>,
    /// Whether it has no workers only because the system would start none.
    pub was_refused_threads: bool,
}

impl Config {
    /// `PIECEWORK_WORKERS`, or else enough to fill the CPUs together with the calling thread.
    pub fn default_workers() -> usize {
        static WORKERS: LazyLock<usize> = LazyLock::new(|| {
            let valid = format!("a number of workers from 0 to {MOST_WORKERS_FROM_ENVIRONMENT}");
            let parse = |text: &str| {
                text.parse().ok().filter(|&workers| workers <= MOST_WORKERS_FROM_ENVIRONMENT)
            };
            environment::read("PIECEWORK_WORKERS", &valid, parse)
                .unwrap_or_else(|| if HAS_THREADS { (hardware_threads() - 1).max(1) } else { 0 })
        });
        *WORKERS
    }
}

/// How many threads the process may run at once. std follows CPU affinity and cgroup quotas.
pub(crate) fn hardware_threads() -> usize {
    static THREADS: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
    *THREADS
}
