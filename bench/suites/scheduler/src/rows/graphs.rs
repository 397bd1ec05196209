//! The cost of one small job, from building the graph to its last result.

use bench_scheduler::graph::{Chain, Graph, Independent, Shape, Wavefront};
use harness::{Row, Suite, Target, Timer};

use crate::ours;
use crate::peers::{self, Peer, Sides, cpp};

pub const JOBS: usize = 100_000;

pub fn run(suite: &Suite) {
    independent(suite);
    dependent(suite, "chain of 100,000 jobs", Chain(JOBS), &format!("chain {JOBS}"));
    dependent(suite, "256 × 256 wavefront", Wavefront, "wavefront");
    tracked_chain(suite);
}

/// The side that runs `graph` with `runner`.
pub fn side<S: Shape>(
    graph: &'static Graph<S>,
    runner: fn(&'static Graph<S>),
) -> impl Fn(&mut Timer) + Copy + Send {
    move |timer| {
        timer.time(|| runner(graph));
        graph.check_and_reset();
    }
}

impl<'a, S: Shape> Sides<'a> for &'static Graph<S> {
    fn add<P: Peer>(&self, row: Row<'a>) -> Row<'a> {
        match P::graph_runner() {
            Some(runner) => row.peer(P::NAME, side(self, runner)),
            None => row,
        }
    }
}

fn independent(suite: &Suite) {
    let Some(row) = suite.row("100,000 independent jobs") else { return };
    let graph = Graph::leak(Independent(JOBS));
    let row = row
        .per(JOBS, "job")
        .budget(9, 3.0)
        .target(Target::times(2.5, "rayon"))
        .ours(side(graph, ours::jobs_in_scope))
        .reference("piecework with handles", side(graph, ours::jobs_with_handles));
    cpp::add_all(peers::add_all(row, &graph), &format!("independent {JOBS}"), &[]).run();
}

fn dependent(suite: &Suite, name: &str, shape: impl Shape, cpp_work: &str) {
    let Some(row) = suite.row(name) else { return };
    let graph = Graph::leak(shape);
    let row = row
        .per(shape.tasks(), "job")
        .budget(9, 3.0)
        .target(Target::times(2.5, "Taskflow"))
        .target(Target::times(1.0, "rayon"))
        .ours(side(graph, ours::dependent_jobs));
    cpp::add_all(peers::add_all(row, &graph), cpp_work, &[]).run();
}

fn tracked_chain(suite: &Suite) {
    const EXPLICIT: &str = "piecework with after";
    let Some(row) = suite.row("chain of 100,000 jobs through a Tracked") else { return };
    row.per(JOBS, "job")
        .budget(9, 1.0)
        .target(Target::within(1.3, EXPLICIT))
        .ours(|timer| assert_eq!(timer.time(|| ours::tracked_chain(JOBS)), JOBS))
        .reference(EXPLICIT, side(Graph::leak(Chain(JOBS)), ours::dependent_jobs))
        .run();
}
