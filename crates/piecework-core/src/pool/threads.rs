//! Starting a pool's threads, and what each knows of itself.

use std::cell::Cell;
use std::io;
use std::sync::Arc;

use super::{Participant, Pool};
use crate::route::PoolId;
use crate::sync::thread::{Builder, JoinHandle};
use crate::sync::{ThreadBody, local};
use crate::tuning::STACK_SIZE;

local! {
    static IDENTITY: Cell<Option<Identity>> = Cell::new(None);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Worker,
    /// Runs only on a core that another thread has lent.
    Spare,
}

/// The state that a new thread is counted in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Start {
    Asleep,
    Searching,
}

#[derive(Clone, Copy)]
pub(crate) struct Identity {
    pub(crate) pool: PoolId,
    pub(crate) index: usize,
    pub(crate) role: Role,
}

impl Identity {
    /// `None` on a thread that no pool started.
    #[inline]
    pub(crate) fn current() -> Option<Self> {
        IDENTITY.with(Cell::get)
    }

    /// This thread's role, if `pool` started it.
    #[inline]
    pub(crate) fn role_in(pool: PoolId) -> Option<Role> {
        Self::current().filter(|identity| identity.pool == pool).map(|identity| identity.role)
    }

    pub(crate) fn assume(self) {
        IDENTITY.with(|identity| identity.set(Some(self)));
    }

    /// Has this identity while `f` runs, on a thread that goes on afterwards.
    pub(crate) fn assume_while(self, f: impl FnOnce()) {
        let own = IDENTITY.with(|identity| identity.replace(Some(self)));
        f();
        IDENTITY.with(|identity| identity.set(own));
    }
}

/// 0 outside any pool; workers count from 1, and spare workers follow them.
#[inline]
pub fn thread_index() -> usize {
    Identity::current().map_or(0, |identity| identity.index)
}

pub(super) fn spawn(
    pool: Arc<Pool>,
    index: usize,
    role: Role,
    start: Start,
) -> io::Result<JoinHandle<()>> {
    #[cfg(test)]
    tests::fail_if_planned(index)?;
    let name = pool.config.thread_name.as_deref().unwrap_or("piecework");
    let mut builder = Builder::new().name(format!("{name}-{index}"));
    if !cfg!(piecework_loom) {
        builder = builder.stack_size(pool.config.stack_size.unwrap_or(STACK_SIZE));
    }
    builder.spawn::<ThreadBody<'_>, _>(Box::new(move || {
        Identity { pool: pool.id, index, role }.assume();
        (pool.worker)(Participant::join(Arc::clone(&pool)), start);
    }))
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::io;
    use std::sync::Arc;

    use crate::pool::Config;

    thread_local! {
        static FAILING_INDEX: Cell<usize> = const { Cell::new(0) };
    }

    pub(super) fn fail_if_planned(index: usize) -> io::Result<()> {
        if FAILING_INDEX.get() == index { Err(io::Error::other("planned")) } else { Ok(()) }
    }

    #[test]
    #[cfg(not(piecework_loom))]
    fn a_thread_that_fails_to_start_leaves_no_others() {
        for failing in 1..=5 {
            FAILING_INDEX.set(failing);
            // Every thread shares the pool, and so the hook, until it has ended.
            let alive = Arc::new(());
            let held = Arc::clone(&alive);
            let hook = Arc::new(move |_| drop(Arc::clone(&held)));
            let config = Config { workers: 4, on_thread_start: Some(hook), ..Config::default() };
            assert_eq!(crate::runtime::start(config).err().unwrap().to_string(), "planned");
            assert_eq!(Arc::strong_count(&alive), 1);
        }
    }
}
