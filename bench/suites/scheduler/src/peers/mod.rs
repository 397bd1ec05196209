//! The other job systems, each with `harness::threads()` threads, the caller included.

mod bevy;
mod chili;
pub mod cpp;
#[cfg(feature = "newest-peers")]
mod forte;
#[cfg(feature = "newest-peers")]
mod micropool;
mod rayon;

use bench_scheduler::elements::Element;
use bench_scheduler::graph::{Graph, Shape};
use bench_scheduler::recursion::Problem;
use harness::{Row, Suite};

pub use self::rayon::Rayon;

type Spawner = fn(work: fn());

/// What a peer can do. Whatever it has no means for is `None`.
pub trait Peer {
    const NAME: &str;

    /// Calls a parallel loop over `elements`, in pieces of `grain`, `calls` times.
    fn run_loops<E: Element>(elements: &mut [E], grain: usize, calls: usize);

    /// Runs a graph with one spawned task per node.
    fn graph_runner<S: Shape>() -> Option<fn(&'static Graph<S>)> {
        None
    }

    /// Solves a problem with the peer's `join`.
    fn joiner<P: Problem>() -> Option<fn(P) -> u64> {
        None
    }

    /// Starts a task that nobody waits for, as far below other work as the peer allows.
    fn background_spawner() -> Option<Spawner> {
        None
    }
}

/// A row's way to add one peer's side. It is generic, so that no side pays for a dynamic call.
pub trait Sides<'a> {
    fn add<P: Peer>(&self, row: Row<'a>) -> Row<'a>;
}

/// Adds the side of every peer that is written in Rust.
pub fn add_all<'a>(row: Row<'a>, sides: &impl Sides<'a>) -> Row<'a> {
    let row = sides.add::<Rayon>(row);
    let row = sides.add::<bevy::Bevy>(row);
    let row = sides.add::<chili::Chili>(row);
    #[cfg(feature = "newest-peers")]
    let row = sides.add::<micropool::Micropool>(sides.add::<forte::Forte>(row));
    #[cfg(not(feature = "newest-peers"))]
    let row = row.missing("forte and micropool", "need Rust 1.95");
    row
}

pub fn start(suite: &Suite) {
    rayon::start();
    #[cfg(feature = "newest-peers")]
    forte::start();
    cpp::note_versions(suite);
}

/// Piece sizes to tune a loop with. Each makes at least a piece per thread: a loop in one piece is
/// the plain loop, which has a side of its own.
pub fn grains(len: usize) -> Vec<usize> {
    let mut grains = Vec::from([1, 4, 32].map(|pieces| len.div_ceil(pieces * harness::threads())));
    grains.dedup();
    grains
}

fn step_all<E: Element>(elements: &mut [E]) {
    elements.iter_mut().for_each(E::step);
}
