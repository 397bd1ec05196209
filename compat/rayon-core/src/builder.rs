//! A pool's settings, and which kind of threads they call for.

use std::any::Any;
use std::cell::OnceCell;
use std::error::Error;
use std::sync::Arc;
use std::{env, fmt, io, mem, thread};

use piecework_core::hosted;
use piecework_core::pool::Config;
use piecework_core::sync::Mutex;

use crate::latch::Latch;
use crate::place::{Index, Level, Place};
use crate::pool::{ThreadPool, max_num_threads};
use crate::registry::{GLOBAL, Lifeline, PanicHandler, Registry, Threads};
use crate::slots::Slots;
use crate::threads::{
    CustomSpawn, DefaultSpawn, ThreadBuilder, ThreadHandler, ThreadSpawn, std_builder,
};

/// Why a pool could not be built.
#[derive(Debug)]
pub struct ThreadPoolBuildError(Cause);

#[derive(Debug)]
enum Cause {
    GlobalPoolAlreadyInitialized,
    CurrentThreadAlreadyInPool,
    Spawning(io::Error),
}

impl fmt::Display for ThreadPoolBuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            // Programs look for this text, since the error has no kind to ask for.
            Cause::GlobalPoolAlreadyInitialized => {
                f.write_str("The global thread pool has already been initialized.")
            }
            Cause::CurrentThreadAlreadyInPool => {
                f.write_str("`use_current_thread` needs a thread that is in no pool yet")
            }
            Cause::Spawning(error) => error.fmt(f),
        }
    }
}

impl Error for ThreadPoolBuildError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        if let Cause::Spawning(error) = &self.0 { Some(error) } else { None }
    }
}

type Built<T> = Result<T, ThreadPoolBuildError>;

/// The settings of a [`ThreadPool`], or of the global pool.
pub struct ThreadPoolBuilder<S = DefaultSpawn> {
    settings: Settings,
    spawner: S,
}

#[derive(Default)]
struct Settings {
    num_threads: usize,
    uses_current_thread: bool,
    panic_handler: Option<PanicHandler>,
    thread_name: Option<Box<dyn FnMut(usize) -> String>>,
    stack_size: Option<usize>,
    start_handler: Option<ThreadHandler>,
    exit_handler: Option<ThreadHandler>,
}

impl Settings {
    /// `None` leaves it to us.
    fn size(&self) -> Option<usize> {
        let read = |name| env::var(name).ok()?.parse().ok();
        let asked = Some(self.num_threads).filter(|&size| size > 0);
        let size =
            asked.or_else(|| read("RAYON_NUM_THREADS")).or_else(|| read("RAYON_RS_NUM_CPUS"));
        size.filter(|&size| size > 0).map(|size| size.min(max_num_threads()))
    }

    /// Whether Piecework's default pool, with its callers, is all that these ask for.
    fn can_share(&self) -> bool {
        let workers = hosted::default_workers();
        let shapes_threads = self.thread_name.is_some()
            || self.stack_size.is_some()
            || self.start_handler.is_some()
            || self.exit_handler.is_some();
        !shapes_threads && self.size().is_none_or(|size| size == workers + 1) && workers > 0
    }
}

/// Starts the global pool with no settings. Where there are no threads, the caller is its only one.
#[cold]
pub(crate) fn start_global() -> &'static Arc<Registry> {
    let alone = || ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global();
    let outcome = ThreadPoolBuilder::new().build_global().or_else(|error| match &error.0 {
        Cause::Spawning(cause) if cause.kind() == io::ErrorKind::Unsupported => alone(),
        _ => Err(error),
    });
    GLOBAL.get().unwrap_or_else(|| panic!("rayon's global pool could not start: {outcome:?}"))
}

impl Default for ThreadPoolBuilder {
    fn default() -> Self {
        Self { settings: Settings::default(), spawner: DefaultSpawn }
    }
}

impl ThreadPoolBuilder {
    /// Starts describing a pool.
    pub fn new() -> Self {
        Self::default()
    }

    /// Builds a pool of scoped threads, each of which calls `wrapper`, and lends it to `with_pool`.
    pub fn build_scoped<W, F, R>(self, wrapper: W, with_pool: F) -> Built<R>
    where
        W: Fn(ThreadBuilder) + Sync,
        F: FnOnce(&ThreadPool) -> R,
    {
        thread::scope(|scope| {
            let wrapper = &wrapper;
            let spawn =
                |thread| std_builder(&thread).spawn_scoped(scope, || wrapper(thread)).map(drop);
            Ok(with_pool(&self.spawn_handler(spawn).build()?))
        })
    }
}

impl<S: ThreadSpawn> ThreadPoolBuilder<S> {
    /// Starts a pool with threads of its own.
    pub fn build(self) -> Built<ThreadPool> {
        self.check_current_thread()?;
        self.start_threads(&Arc::default())
    }

    /// Starts the global pool, unless that has started. It shares Piecework's threads, unless the
    /// settings ask for other ones.
    pub fn build_global(self) -> Built<()> {
        static BUILDING: std::sync::LazyLock<Mutex<()>> = std::sync::LazyLock::new(Mutex::default);
        let building = BUILDING.lock();
        if GLOBAL.get().is_some() {
            return Err(ThreadPoolBuildError(Cause::GlobalPoolAlreadyInitialized));
        }
        self.check_current_thread()?;
        if S::IS_DEFAULT && self.settings.can_share() {
            self.share_threads();
            return Ok(());
        }
        let started = Arc::default();
        let ThreadPool { registry, _lifeline } = self.start_threads(&started)?;
        mem::forget(_lifeline);
        let registry = GLOBAL.get_or_init(|| registry);
        drop(building);
        registry.wait_on(&started);
        Ok(())
    }

    fn check_current_thread(&self) -> Built<()> {
        if self.settings.uses_current_thread && Place::with(|place| place.is_some()) {
            return Err(ThreadPoolBuildError(Cause::CurrentThreadAlreadyInPool));
        }
        Ok(())
    }

    fn share_threads(self) {
        let pool = hosted::default_pool();
        let size = pool.workers() + 1;
        let threads = Threads::Shared(Slots::new(size));
        let registry = Registry::new(size, pool, threads, self.settings.panic_handler);
        let registry = GLOBAL.get_or_init(|| registry);
        if let (Threads::Shared(slots), true) =
            (&registry.threads, self.settings.uses_current_thread)
        {
            let slot = Index::Slot(slots, OnceCell::from(slots.take_index(0)));
            Place::new(registry, slot, Level::Top).settle();
        }
    }

    /// Each thread keeps `started` shut until its start handler has returned.
    fn start_threads(self, started: &Arc<Latch>) -> Built<ThreadPool> {
        let Self { mut settings, mut spawner } = self;
        let size = settings.size().unwrap_or_else(|| Config::default_workers() + 1);
        let first = usize::from(settings.uses_current_thread);
        let pool = hosted::new_pool(size - first);
        let lifeline = Arc::new(Lifeline(Arc::clone(&pool)));
        let threads = Threads::Own(Arc::downgrade(&lifeline));
        let registry = Registry::new(size, pool, threads, settings.panic_handler);
        for index in first..size {
            let thread = ThreadBuilder {
                registry: Arc::clone(&registry),
                index,
                name: settings.thread_name.as_mut().map(|name| name(index)),
                stack_size: settings.stack_size,
                start_handler: settings.start_handler.clone(),
                exit_handler: settings.exit_handler.clone(),
                starting: started.ticket(),
            };
            spawner.spawn(thread).map_err(|error| ThreadPoolBuildError(Cause::Spawning(error)))?;
        }
        if settings.uses_current_thread {
            // The thread stays in the pool, so the pool must stay too.
            let kept = Box::leak(Box::new((Arc::clone(&registry), Arc::clone(&lifeline))));
            Place::new(&kept.0, Index::Fixed(0), Level::Top).settle();
        }
        Ok(ThreadPool { registry, _lifeline: lifeline })
    }
}

impl<S> ThreadPoolBuilder<S> {
    /// Has `spawn` start each thread, which must then call [`ThreadBuilder::run`].
    pub fn spawn_handler<F>(self, spawn: F) -> ThreadPoolBuilder<CustomSpawn<F>>
    where
        F: FnMut(ThreadBuilder) -> io::Result<()>,
    {
        ThreadPoolBuilder { settings: self.settings, spawner: CustomSpawn(spawn) }
    }

    /// Names each thread after its index.
    pub fn thread_name<F: FnMut(usize) -> String + 'static>(mut self, closure: F) -> Self {
        self.settings.thread_name = Some(Box::new(closure));
        self
    }

    /// Sets the number of threads. 0 stands for `RAYON_NUM_THREADS`, or else for as many as
    /// Piecework's default pool has with its caller.
    pub fn num_threads(mut self, num_threads: usize) -> Self {
        self.settings.num_threads = num_threads;
        self
    }

    /// Makes the calling thread the pool's thread 0, for good. It works only while it waits or yields.
    pub fn use_current_thread(mut self) -> Self {
        self.settings.uses_current_thread = true;
        self
    }

    /// Sets what is done with a panic that has no caller to go to. The default is to abort.
    pub fn panic_handler<H>(mut self, panic_handler: H) -> Self
    where
        H: Fn(Box<dyn Any + Send>) + Send + Sync + 'static,
    {
        self.settings.panic_handler = Some(Box::new(panic_handler));
        self
    }

    /// Sets each thread's stack size in bytes.
    pub fn stack_size(mut self, stack_size: usize) -> Self {
        self.settings.stack_size = Some(stack_size);
        self
    }

    /// A hint, which changes nothing here.
    #[deprecated(note = "use `scope_fifo` and `spawn_fifo`")]
    pub fn breadth_first(self) -> Self {
        self
    }

    /// Has each thread call `start_handler` with its index, before it runs any work.
    pub fn start_handler<H: Fn(usize) + Send + Sync + 'static>(mut self, start_handler: H) -> Self {
        self.settings.start_handler = Some(Arc::new(start_handler));
        self
    }

    /// Has each thread call `exit_handler` with its index, when the pool ends.
    pub fn exit_handler<H: Fn(usize) + Send + Sync + 'static>(mut self, exit_handler: H) -> Self {
        self.settings.exit_handler = Some(Arc::new(exit_handler));
        self
    }
}

impl<S> fmt::Debug for ThreadPoolBuilder<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ThreadPoolBuilder")
            .field("num_threads", &self.settings.num_threads)
            .field("use_current_thread", &self.settings.uses_current_thread)
            .field("stack_size", &self.settings.stack_size)
            .finish_non_exhaustive()
    }
}
