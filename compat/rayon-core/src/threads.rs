//! A pool's own threads: starting them, and what they do.

use std::sync::Arc;
use std::{env, fmt, io, thread};

use piecework_core::hosted;
use piecework_core::tuning::STACK_SIZE;

use crate::latch::Ticket;
use crate::place::{Index, Level, Place};
use crate::registry::Registry;

pub(crate) type ThreadHandler = Arc<dyn Fn(usize) + Send + Sync>;

/// One thread of a pool, which a [`spawn_handler`](crate::ThreadPoolBuilder::spawn_handler) starts.
pub struct ThreadBuilder {
    pub(crate) registry: Arc<Registry>,
    pub(crate) index: usize,
    pub(crate) name: Option<String>,
    pub(crate) stack_size: Option<usize>,
    pub(crate) start_handler: Option<ThreadHandler>,
    pub(crate) exit_handler: Option<ThreadHandler>,
    pub(crate) starting: Option<Ticket>,
}

impl ThreadBuilder {
    /// Its index in the pool.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The name that it should have.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The size that its stack should have.
    pub fn stack_size(&self) -> Option<usize> {
        self.stack_size
    }

    /// Works for the pool on the calling thread, until the pool ends.
    pub fn run(self) {
        let Self { registry, index, start_handler, exit_handler, starting, .. } = self;
        let call = |handler: Option<ThreadHandler>| {
            handler.inspect(|handler| registry.catch_for_handler(|| handler(index)));
        };
        // The closures that nothing waits for say so themselves.
        Place::new(&registry, Index::Fixed(index), Level::Nested).enter(|| {
            call(start_handler);
            drop(starting);
            hosted::work_in(&registry.pool, index + 1);
            call(exit_handler);
        });
    }
}

impl fmt::Debug for ThreadBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ThreadBuilder")
            .field("index", &self.index)
            .field("name", &self.name)
            .field("stack_size", &self.stack_size)
            .finish_non_exhaustive()
    }
}

/// A way to start threads. Other crates cannot name it.
pub trait ThreadSpawn {
    /// Whether Piecework's workers will do in place of threads started this way.
    const IS_DEFAULT: bool = false;

    fn spawn(&mut self, thread: ThreadBuilder) -> io::Result<()>;
}

#[derive(Debug, Default)]
pub struct DefaultSpawn;

impl ThreadSpawn for DefaultSpawn {
    const IS_DEFAULT: bool = true;

    fn spawn(&mut self, thread: ThreadBuilder) -> io::Result<()> {
        std_builder(&thread).spawn(|| thread.run()).map(drop)
    }
}

#[derive(Debug)]
pub struct CustomSpawn<F>(pub(crate) F);

impl<F: FnMut(ThreadBuilder) -> io::Result<()>> ThreadSpawn for CustomSpawn<F> {
    fn spawn(&mut self, thread: ThreadBuilder) -> io::Result<()> {
        self.0(thread)
    }
}

pub(crate) fn std_builder(thread: &ThreadBuilder) -> thread::Builder {
    let builder =
        thread.name.clone().into_iter().fold(thread::Builder::new(), thread::Builder::name);
    // As large as a Piecework worker's, unless the program has asked std for another size.
    let usual = env::var_os("RUST_MIN_STACK").is_none().then_some(STACK_SIZE);
    thread.stack_size.or(usual).into_iter().fold(builder, thread::Builder::stack_size)
}
