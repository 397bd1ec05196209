//! Piecework's sides, written on its public API with default settings.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use bench_scheduler::elements::Element;
use bench_scheduler::graph::{Graph, Independent, Shape};
use bench_scheduler::recursion::{Problem, Split};
use piecework::prelude::*;

#[job]
fn advance<E: Element>(#[each] element: &mut E) {
    element.step();
}

#[job]
fn increment(count: &mut usize) {
    *count += 1;
}

#[job]
fn load(#[each] _batch: usize, work: fn(), finished: &AtomicUsize) {
    work();
    finished.fetch_add(1, Relaxed);
}

pub fn jobs_in_scope(graph: &'static Graph<Independent>) {
    piecework::scope(|scope| {
        for task in 0..graph.shape.tasks() {
            job(move || graph.run(task)).schedule_in(scope);
        }
    });
}

pub fn jobs_with_handles(graph: &'static Graph<Independent>) {
    let schedule = |task| job(move || graph.run(task)).schedule();
    JobHandle::complete_all(Vec::from_iter((0..graph.shape.tasks()).map(schedule)));
}

/// Keeps only the handles that a later task can still name. Those include the graph's last tasks.
pub fn dependent_jobs<S: Shape>(graph: &'static Graph<S>) {
    let mask = graph.shape.reach().next_power_of_two() - 1;
    let mut recent = vec![JobHandle::default(); mask + 1];
    for task in 0..graph.shape.tasks() {
        let mut next = job(move || graph.run(task));
        for prerequisite in graph.shape.prerequisites(task) {
            next = next.after(&recent[prerequisite & mask]);
        }
        recent[task & mask] = next.schedule();
    }
    JobHandle::complete_all(&recent);
}

pub fn tracked_chain(jobs: usize) -> usize {
    let mut count = Tracked::new(0);
    for _ in 0..jobs {
        increment(&mut count).schedule();
    }
    count.into_inner()
}

pub fn run_loops<E: Element>(elements: &mut [E], calls: usize) {
    for _ in 0..calls {
        advance::<E>(&mut *elements).run();
    }
}

/// Schedules `stages` loops over each array, then waits for them all.
pub fn frame<E: Element>(arrays: &mut [Tracked<Vec<E>>], stages: usize) {
    for _ in 0..stages {
        for array in &mut *arrays {
            advance::<E>(array).schedule();
        }
    }
    JobHandle::complete_all(arrays.iter().map(Tracked::handle));
}

/// Runs `foreground` while a background job calls `work` up to `batches` times, and returns how
/// many of those calls were made.
pub fn with_background(batches: usize, work: fn(), foreground: impl FnOnce()) -> usize {
    let finished = AtomicUsize::new(0);
    piecework::scope(|scope| {
        let loading = load(0..batches, work, &finished).batch_size(1);
        let loading = loading.priority(Priority::Background).schedule_in(scope);
        foreground();
        loading.cancel();
        // Joined, because a scope would take the cancellation for a failure.
        let _ = loading.join();
    });
    finished.into_inner()
}

pub fn fork_join<P: Problem>(problem: P) -> u64 {
    match problem.split() {
        Split::Leaf(value) => value,
        Split::Fork(value, left, right) => {
            let mut forked = 0;
            let kept = piecework::scope(|scope| {
                job(|| forked = fork_join(left)).schedule_in(scope);
                fork_join(right)
            });
            value + forked + kept
        }
    }
}
