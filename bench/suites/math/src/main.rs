//! `piecework::math` in a job's loop on one thread, beside std and other crates.

mod functions;
mod noise;
mod random;

use std::env;
use std::process::Command;

use harness::{Suite, Target, Timer};
use piecework::Pool;
use piecework::cpu::Level;

/// Fits a second-level cache, and is more than a branch predictor can learn.
const LEN: usize = 1 << 15;
/// Makes this program serve the native peer of the row with that name.
const SERVE_VARIABLE: &str = "BENCH_MATH_SERVE";

type Sampler = Box<dyn FnMut(&mut Timer)>;

/// One row.
struct Work {
    name: String,
    ours: Sampler,
    peers: Vec<(&'static str, Sampler)>,
    /// A peer that is run from a build for this very CPU.
    native: Option<(&'static str, Sampler)>,
    targets: Vec<Target>,
}

fn main() {
    let one_thread = Pool::builder().workers(0).build().expect("it starts no thread");
    one_thread.enter(|| {
        let mut rows = functions::rows().chain(random::rows()).chain(noise::rows());
        if let Ok(name) = env::var(SERVE_VARIABLE) {
            let work = rows.find(|work| work.name == name).expect("the row exists");
            let (_, mut sample) = work.native.expect("it has a native peer");
            return harness::serve(|timer, _| sample(timer));
        }
        let suite = Suite::from_args("Math, on one thread");
        rows.for_each(|work| run(&suite, work));
        suite.note(format!(
            "Piecework and std run in a job's loop, at {}. The other crates run in a plain loop, \
             and their native sides are built with `-C target-cpu=native`.",
            Level::current()
        ));
        suite.finish();
    });
}

fn run(suite: &Suite, Work { name, ours, peers, native, targets }: Work) {
    let Some(row) = suite.row(&name) else { return };
    let row = row.per(LEN, "value").budget(7, 0.4).ours(ours);
    let row = targets.into_iter().fold(row, |row, target| row.target(target));
    let row = peers.into_iter().fold(row, |row, (name, sample)| row.peer(name, sample));
    let Some((peer, _)) = native else { return row.run() };
    let program = env::current_exe().expect("it has a path").with_file_name("bench-math-native");
    row.peer_process(peer, &[], Command::new(program).env(SERVE_VARIABLE, name)).run();
}

/// Times `fill`, and then has what it filled checked.
fn side<T: Clone + Default>(
    mut fill: impl FnMut(&mut [T]) + 'static,
    check: impl Fn(&[T]) + 'static,
) -> Sampler {
    Box::new(move |timer| {
        let mut results = vec![T::default(); LEN];
        timer.time_warm(8, || fill(&mut results));
        check(&results);
    })
}

/// The same for every side.
fn arguments<const N: usize>((low, high): (f64, f64)) -> [Vec<f64>; N] {
    let mut random = fastrand::Rng::with_seed(1);
    [(); N].map(|()| (0..LEN).map(|_| low + random.f64() * (high - low)).collect())
}
