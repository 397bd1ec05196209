//! Graphs of small tasks. Each task computes its cell from its prerequisites' cells, so one that
//! runs early, or never, leaves a wrong value.

use std::iter;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::sync::atomic::{AtomicU8, AtomicU64};

/// Tasks are numbered so that prerequisites come first, and the roots before all others.
pub trait Shape: Copy + Send + Sync + 'static {
    const HAS_DEPENDENCIES: bool = true;
    /// Whether any task has more than one prerequisite.
    const HAS_JOINS: bool;

    fn tasks(self) -> usize;
    fn roots(self) -> usize;
    /// How far back a prerequisite can be.
    fn reach(self) -> usize;
    fn prerequisites(self, task: usize) -> impl Iterator<Item = usize>;
    fn dependents(self, task: usize) -> impl Iterator<Item = usize>;
    /// How many times a task [`churn`]s its value.
    fn rounds(self) -> usize {
        0
    }
}

#[derive(Clone, Copy)]
pub struct Independent(pub usize);

impl Shape for Independent {
    const HAS_DEPENDENCIES: bool = false;
    const HAS_JOINS: bool = false;

    fn tasks(self) -> usize {
        self.0
    }
    fn roots(self) -> usize {
        self.0
    }
    fn reach(self) -> usize {
        0
    }
    fn prerequisites(self, _: usize) -> impl Iterator<Item = usize> {
        iter::empty()
    }
    fn dependents(self, _: usize) -> impl Iterator<Item = usize> {
        iter::empty()
    }
}

#[derive(Clone, Copy)]
pub struct Chain(pub usize);

impl Shape for Chain {
    const HAS_JOINS: bool = false;

    fn tasks(self) -> usize {
        self.0
    }
    fn roots(self) -> usize {
        1
    }
    fn reach(self) -> usize {
        1
    }
    fn prerequisites(self, task: usize) -> impl Iterator<Item = usize> {
        task.checked_sub(1).into_iter()
    }
    fn dependents(self, task: usize) -> impl Iterator<Item = usize> {
        (task + 1 < self.0).then_some(task + 1).into_iter()
    }
}

/// A square in which each task follows the one above it and the one to its left.
#[derive(Clone, Copy)]
pub struct Wavefront;

const SIDE: usize = 256;

impl Shape for Wavefront {
    const HAS_JOINS: bool = true;

    fn tasks(self) -> usize {
        SIDE * SIDE
    }
    fn roots(self) -> usize {
        1
    }
    fn reach(self) -> usize {
        SIDE
    }
    fn prerequisites(self, task: usize) -> impl Iterator<Item = usize> {
        task.checked_sub(SIDE).into_iter().chain((!task.is_multiple_of(SIDE)).then(|| task - 1))
    }
    fn dependents(self, task: usize) -> impl Iterator<Item = usize> {
        let below = (task + SIDE < SIDE * SIDE).then_some(task + SIDE);
        below.into_iter().chain((!(task + 1).is_multiple_of(SIDE)).then_some(task + 1))
    }
}

/// Task Bench's stencil: each task follows the three nearest of the step before.
#[derive(Clone, Copy)]
pub struct Stencil {
    pub width: usize,
    pub steps: usize,
    pub rounds: usize,
}

impl Stencil {
    fn nearest(self, task: usize, step: Option<usize>) -> std::ops::Range<usize> {
        let column = task % self.width;
        step.filter(|&step| step < self.steps).map_or(0..0, |step| {
            let first = step * self.width;
            first + column.saturating_sub(1)..first + (column + 2).min(self.width)
        })
    }
}

impl Shape for Stencil {
    const HAS_JOINS: bool = true;

    fn tasks(self) -> usize {
        self.width * self.steps
    }
    fn roots(self) -> usize {
        self.width
    }
    fn reach(self) -> usize {
        self.width + 1
    }
    fn prerequisites(self, task: usize) -> impl Iterator<Item = usize> {
        self.nearest(task, (task / self.width).checked_sub(1))
    }
    fn dependents(self, task: usize) -> impl Iterator<Item = usize> {
        self.nearest(task, Some(task / self.width + 1))
    }
    fn rounds(self) -> usize {
        self.rounds
    }
}

/// Work that takes the same time under any compiler, as each operation waits for the last.
#[inline]
pub fn churn(value: u64, rounds: usize) -> u64 {
    (0..rounds).fold(value, |x, _| (x ^ (x >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9))
}

pub struct Graph<S> {
    pub shape: S,
    cells: Vec<AtomicU64>,
    expected: Vec<u64>,
}

impl<S: Shape> Graph<S> {
    /// It lives for good, so that no side pays for counting references to it.
    pub fn leak(shape: S) -> &'static Self {
        let cells = (0..shape.tasks()).map(|_| AtomicU64::new(0)).collect();
        let mut graph = Self { shape, cells, expected: Vec::new() };
        (0..shape.tasks()).for_each(|task| graph.run(task));
        graph.expected = graph.cells.iter().map(|cell| cell.swap(0, Relaxed)).collect();
        Box::leak(Box::new(graph))
    }

    #[inline]
    pub fn run(&self, task: usize) {
        let inputs = self.shape.prerequisites(task).map(|input| self.cells[input].load(Relaxed));
        let sum = inputs.fold(1, u64::wrapping_add);
        self.cells[task].store(churn(sum, self.shape.rounds()), Relaxed);
    }

    /// Asserts that every task ran after its prerequisites, and clears the cells.
    pub fn check_and_reset(&self) {
        for (task, (cell, &expected)) in self.cells.iter().zip(&self.expected).enumerate() {
            assert_eq!(cell.load(Relaxed), expected, "task {task} ran early or not at all");
            cell.store(0, Relaxed);
        }
    }
}

/// A graph for schedulers without dependencies: the last prerequisite to finish spawns the task.
pub struct HandCounted<S: 'static> {
    graph: &'static Graph<S>,
    finished_prerequisites: Vec<AtomicU8>,
}

impl<S: Shape> HandCounted<S> {
    pub fn new(graph: &'static Graph<S>) -> Self {
        let counters = if S::HAS_JOINS { graph.shape.tasks() } else { 0 };
        Self { graph, finished_prerequisites: (0..counters).map(|_| AtomicU8::new(0)).collect() }
    }

    pub fn roots(&self) -> std::ops::Range<usize> {
        0..self.graph.shape.roots()
    }

    #[inline]
    pub fn run(&self, task: usize, spawn: impl FnMut(usize)) {
        let shape = self.graph.shape;
        self.graph.run(task);
        let is_ready = |&next: &usize| {
            !S::HAS_JOINS || {
                let earlier = self.finished_prerequisites[next].fetch_add(1, AcqRel);
                usize::from(earlier) + 1 == shape.prerequisites(next).count()
            }
        };
        shape.dependents(task).filter(is_ready).for_each(spawn);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "ran early")]
    fn a_task_that_runs_early_fails_the_check() {
        let graph = Graph::leak(Stencil { width: 2, steps: 2, rounds: 3 });
        [0, 2, 1, 3].into_iter().for_each(|task| graph.run(task));
        graph.check_and_reset();
    }
}
