//! A pool's settings, and their defaults.

use std::num::NonZero;
use std::sync::{Arc, LazyLock};

use crate::environment;

/// More than this from the environment is taken for a slip of the finger.
const MOST_WORKERS_FROM_ENVIRONMENT: usize = 4096;

pub(crate) type StartHook = Arc<dyn Fn(usize) + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct Config {
    pub(crate) workers: usize,
    pub(crate) stack_size: Option<usize>,
    pub(crate) thread_name: Option<String>,
    pub(crate) on_thread_start: Option<StartHook>,
}

impl Config {
    /// `PIECEWORK_WORKERS`, or else enough to fill the CPUs together with the calling thread.
    pub(crate) fn default_workers() -> usize {
        static WORKERS: LazyLock<usize> = LazyLock::new(|| {
            let valid = format!("a number of workers from 0 to {MOST_WORKERS_FROM_ENVIRONMENT}");
            let parse = |text: &str| {
                text.parse().ok().filter(|&workers| workers <= MOST_WORKERS_FROM_ENVIRONMENT)
            };
            let has_threads = !cfg!(all(target_family = "wasm", not(target_feature = "atomics")));
            environment::read("PIECEWORK_WORKERS", &valid, parse)
                .unwrap_or_else(|| if has_threads { (hardware_threads() - 1).max(1) } else { 0 })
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
