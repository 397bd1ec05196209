//! Pools with four times as many threads as the other rows have.

use bench_scheduler::elements::{Element, Heavy, Light, fresh};
use bench_scheduler::graph::{Graph, Independent, Shape, Wavefront};
use bench_scheduler::pace::Pace;
use harness::{Row, Suite, Target, Timer};

use super::frames::{ARRAY_LEN, ARRAYS, STAGES, our_frames};
use super::graphs::{JOBS, side};
use crate::ours;
use crate::peers::{self, Peer, Rayon};

const CROWDING: usize = 4;

pub fn run(suite: &Suite) {
    let row = |work| suite.row(&format!("4 threads per CPU: {work}"));
    if let Some(row) = row("100,000 independent jobs") {
        graph(row, Independent(JOBS), ours::jobs_in_scope);
    }
    if let Some(row) = row("256 × 256 wavefront") {
        graph(row, Wavefront, ours::dependent_jobs);
    }
    if let Some(row) = row("frame of 4 × 8 light stages") {
        let pace = Pace::warm::<Light>(ARRAYS * ARRAY_LEN, STAGES);
        let mut elements = fresh::<Light>(ARRAYS * ARRAY_LEN);
        compare(row, &[], our_frames(pace, ARRAYS, ARRAY_LEN, STAGES), |timer, _| {
            pace.sample(timer, &mut elements, |elements, calls| {
                (0..calls / STAGES).for_each(|_| Rayon::spawn_stages(elements, ARRAY_LEN, STAGES));
            });
        });
    }
    if let Some(row) = row("heavy loop of 10,000") {
        parallel_loop::<Heavy>(row, 10_000);
    }
}

fn graph<S: Shape>(row: Row<'_>, shape: S, our_runner: fn(&'static Graph<S>)) {
    let graph = Graph::leak(shape);
    let rayon = |timer: &mut Timer, _| side(graph, Rayon::run_graph)(timer);
    compare(row.per(shape.tasks(), "job"), &[], side(graph, our_runner), rayon);
}

fn parallel_loop<E: Element>(row: Row<'_>, len: usize) {
    let pace = Pace::warm::<E>(len, 1);
    let (mut for_us, mut for_rayon) = (fresh::<E>(len), fresh::<E>(len));
    let ours = |timer: &mut Timer| pace.sample(timer, &mut for_us, ours::run_loops);
    compare(row, &peers::grains(len), ours, |timer, grain| {
        pace.sample(timer, &mut for_rayon, |all, calls| Rayon::run_loops(all, grain, calls));
    });
}

/// rayon's whole sample runs on one of its workers, so it too pays nothing for entering the pool.
fn compare(
    row: Row<'_>,
    grains: &[usize],
    mut ours: impl FnMut(&mut Timer),
    mut rayon: impl FnMut(&mut Timer, usize) + Send,
) {
    let threads = CROWDING * harness::threads();
    let our_pool = piecework::Pool::builder().workers(threads - 1).build().expect("a pool");
    let rayon_pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("a pool");
    row.budget(9, 1.0)
        .target(Target::times(1.0, "rayon"))
        .ours(|timer| our_pool.enter(|| ours(timer)))
        .tuned_peer("rayon", grains, |timer, grain| rayon_pool.install(|| rayon(timer, grain)))
        .run();
}
