//! How a sort shares its work between threads.

use piecework_core::tuning::SORT_TASKS_PER_THREAD;

use crate::{Job, job, worker_count};

/// How finely one sort cuts up its work. It must never decide the order of the result.
#[derive(Clone, Copy)]
pub(super) struct Tasks {
    /// Work on this many elements or fewer is not split.
    grain: usize,
}

impl Tasks {
    /// For sorting `len` elements in the current pool.
    pub fn new(len: usize) -> Self {
        let threads = threads();
        Self { grain: if threads == 1 { len } else { len / (threads * SORT_TASKS_PER_THREAD) } }
    }

    /// Whether to halve work on `len` elements, of which a task needs `minimum` to pay its way.
    #[inline]
    pub fn should_split(self, len: usize, minimum: usize) -> bool {
        len > self.grain && len / 2 >= minimum.max(1)
    }

    /// How many tasks to cut a pass over `len` elements into, when each has a cost of its own.
    pub fn stripes(self, len: usize, minimum: usize) -> usize {
        (len / self.grain.saturating_mul(2).max(minimum)).max(1)
    }

    /// Runs the two halves of work on `len` elements, in parallel if that pays.
    #[inline]
    pub fn run_both(
        self,
        len: usize,
        minimum: usize,
        mut first: impl FnMut() + Send,
        mut second: impl FnMut() + Send,
    ) {
        if self.should_split(len, minimum) {
            fork(first, second);
        } else {
            first();
            second();
        }
    }
}

/// The workers of the current pool, and the caller.
pub(super) fn threads() -> usize {
    worker_count() + 1
}

/// Runs both in parallel. If one panics, so does this, once neither is running.
#[inline]
pub(super) fn fork(mut first: impl FnMut() + Send, mut second: impl FnMut() + Send) {
    fork_erased([&mut first, &mut second]);
}

/// Not generic, so that each sort does not compile a job per place that forks. Inline, so that a
/// program that does not sort compiles none.
#[inline]
fn fork_erased(mut halves: [&mut (dyn FnMut() + Send); 2]) {
    for_each_task(&mut halves, &|half| half());
}

/// Calls `work` with each of `tasks`, in parallel.
pub(super) fn for_each_task<T: Send, F: Fn(&mut T) + Sync>(tasks: &mut [T], work: &F) {
    sort_task(tasks, work).batch_size(1).run();
}

#[job(levels = "baseline")]
fn sort_task<T, F: Fn(&mut T)>(#[each] task: &mut T, work: &F) {
    work(task);
}
