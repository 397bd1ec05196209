//! Task Bench's measure, METG(50%): the smallest job with which a stencil, one column per thread,
//! still does half as much work per second as the threads could.

use std::hint::black_box;
use std::time::Instant;

use bench_scheduler::graph::{Graph, Shape, Stencil, churn};
use harness::{Process, Row, Suite, Timer};

use crate::ours;
use crate::peers::{self, Peer, Sides, cpp};

const STEPS: usize = 1000;
/// Jobs double in size from about 25 ns to 50 µs.
const SMALLEST_ROUNDS: usize = 16;
const SIZES: usize = 12;

pub fn run(suite: &Suite) {
    let Some(row) = suite.row("smallest job with 50% efficiency on a stencil") else { return };
    let sweep = &Sweep::new();
    let row = row.budget(5, 3.0).ours(|timer| sweep.in_process(timer, ours::dependent_jobs));
    let work = format!("stencil {STEPS}");
    let row = cpp::NAMES.into_iter().fold(peers::add_all(row, &sweep), |row, peer| {
        match cpp::command(peer, &work).and_then(|mut c| Process::start(&mut c).ok()) {
            Some(mut program) => row.peer(peer, move |timer| {
                sweep.sample(timer, |graph| program.sample(graph.shape.rounds)[0]);
            }),
            None => row.missing(peer, cpp::NOT_BUILT),
        }
    });
    row.run();
}

struct Sweep {
    graphs: Vec<&'static Graph<Stencil>>,
    /// The least that a round of work can take.
    round_nanoseconds: f64,
}

impl Sweep {
    fn new() -> Self {
        const ROUNDS: usize = 100_000;
        let stencil = |rounds| Stencil { width: harness::threads(), steps: STEPS, rounds };
        let graphs = (0..SIZES).map(|size| Graph::leak(stencil(SMALLEST_ROUNDS << size))).collect();
        let fastest = (0..50).map(|_| nanoseconds(|| churn(black_box(1), black_box(ROUNDS))));
        Self { graphs, round_nanoseconds: fastest.fold(f64::MAX, f64::min) / ROUNDS as f64 }
    }

    fn in_process(&self, timer: &mut Timer, runner: fn(&'static Graph<Stencil>)) {
        self.sample(timer, |graph| {
            let elapsed = nanoseconds(|| runner(graph));
            graph.check_and_reset();
            elapsed
        });
    }

    /// Grows the jobs until the efficiency passes a half, and interpolates. As in Task Bench, a
    /// job's size is the elapsed time × threads ÷ jobs. A side that never gets there is recorded
    /// with its size at the largest job, which flatters it.
    fn sample(&self, timer: &mut Timer, mut elapsed: impl FnMut(&'static Graph<Stencil>) -> f64) {
        let (mut last_size, mut last_efficiency) = (0.0, 0.0);
        for graph in &self.graphs {
            let size = elapsed(graph) * harness::threads() as f64 / graph.shape.tasks() as f64;
            let efficiency = graph.shape.rounds as f64 * self.round_nanoseconds / size;
            if efficiency >= 0.5 {
                let part = (0.5 - last_efficiency) / (efficiency - last_efficiency);
                return timer.record(last_size + (size - last_size) * part);
            }
            (last_size, last_efficiency) = (size, efficiency);
        }
        timer.record(last_size);
    }
}

impl<'a> Sides<'a> for &'a Sweep {
    fn add<P: Peer>(&self, row: Row<'a>) -> Row<'a> {
        let sweep = *self;
        match P::graph_runner() {
            Some(runner) => row.peer(P::NAME, move |timer| sweep.in_process(timer, runner)),
            None => row,
        }
    }
}

fn nanoseconds<R>(work: impl FnOnce() -> R) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_nanos() as f64
}
