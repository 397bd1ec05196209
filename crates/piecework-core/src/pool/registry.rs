//! The live pools, by id.

use std::num::NonZero;
use std::sync::Arc;

use super::Pool;
use crate::route::PoolId;
use crate::sync::{Mutex, global};

#[derive(Default)]
struct Registry {
    pools: Vec<Arc<Pool>>,
    last_id: u32,
}

global! {
    static REGISTRY: Mutex<Registry> = Mutex::default();
}

pub(super) fn register(make: impl FnOnce(PoolId) -> Pool) -> Arc<Pool> {
    let mut registry = REGISTRY.lock();
    registry.last_id = registry.last_id.checked_add(1).expect("a process can make 2^32 pools");
    let pool = Arc::new(make(PoolId(NonZero::new(registry.last_id).expect("it was just raised"))));
    registry.pools.push(Arc::clone(&pool));
    pool
}

pub(crate) fn unregister(pool: &Pool) {
    REGISTRY.lock().pools.retain(|other| other.id != pool.id);
}

pub(crate) fn get(id: PoolId) -> Option<Arc<Pool>> {
    find(&|pool| pool.id == id)
}

#[inline(never)]
fn find(is_wanted: &dyn Fn(&Pool) -> bool) -> Option<Arc<Pool>> {
    REGISTRY.lock().pools.iter().find(|pool| is_wanted(pool)).cloned()
}

/// A pool that has queued work, and no thread of its own to run it.
pub(crate) fn find_unserved() -> Option<Arc<Pool>> {
    find(&|pool| pool.workers() == 0 && pool.has_entries() && !pool.has_threads())
}
