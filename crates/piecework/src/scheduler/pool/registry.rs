//! The live pools, by id, and the default one.
//!
//! Records name their pool by id, so that scheduling a job clones no `Arc`.

use std::io::{self, Write};
use std::num::NonZero;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use super::{Config, Shared};
use crate::sync::{AtomicUsize, Mutex, global};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PoolId(NonZero<u32>);

#[derive(Default)]
struct Registry {
    pools: Vec<Arc<Shared>>,
    last_id: u32,
}

global! {
    static REGISTRY: Mutex<Registry> = Mutex::default();
}
global! {
    static WORKERLESS_POOLS: AtomicUsize = AtomicUsize::new(0);
}
static DEFAULT: OnceLock<PoolId> = OnceLock::new();

pub(super) fn register(make: impl FnOnce(PoolId) -> Shared) -> Arc<Shared> {
    let mut registry = REGISTRY.lock();
    registry.last_id = registry.last_id.checked_add(1).expect("a process can make 2^32 pools");
    let pool = Arc::new(make(PoolId(NonZero::new(registry.last_id).expect("it was just raised"))));
    WORKERLESS_POOLS.fetch_add(usize::from(pool.workers() == 0), Relaxed);
    registry.pools.push(Arc::clone(&pool));
    pool
}

pub(super) fn unregister(pool: &Shared) {
    REGISTRY.lock().pools.retain(|other| other.id != pool.id);
    WORKERLESS_POOLS.fetch_sub(usize::from(pool.workers() == 0), Relaxed);
}

pub(super) fn find(id: PoolId) -> Option<Arc<Shared>> {
    REGISTRY.lock().pools.iter().find(|pool| pool.id == id).cloned()
}

/// Whether some job might run only if its pollers run it.
#[inline]
pub(crate) fn any_workerless() -> bool {
    WORKERLESS_POOLS.load(Relaxed) > 0
}

/// Makes `pool` the default. Returns false if there is one already.
pub(crate) fn install_default(pool: &Shared) -> bool {
    DEFAULT.set(pool.id).is_ok()
}

#[inline]
pub(super) fn default_pool() -> PoolId {
    *DEFAULT.get_or_init(|| {
        let config = Config { workers: Config::default_workers(), ..Config::default() };
        let pool = Shared::start(config).or_else(|error| {
            // A closed stderr is no reason to stop the program.
            let _ = writeln!(
                io::stderr(),
                "piecework: the default pool could not start its threads ({error}), so jobs run \
                 on the threads that wait for them; PIECEWORK_WORKERS sets how many it starts"
            );
            Shared::start(Config::default())
        });
        pool.expect("a pool with no workers starts no thread").id
    })
}
