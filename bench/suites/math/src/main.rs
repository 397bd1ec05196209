//! `piecework::math` in a job's loop on one thread, beside std and the wide crate.

mod functions;

use std::env;
use std::process::Command;

use functions::{FUNCTIONS, Function, Kernel};
use harness::{Suite, Target, Timer};
use piecework::Pool;
use piecework::cpu::Level;

/// Fits a second-level cache, and is more than a branch predictor can learn.
const LEN: usize = 1 << 15;
/// Makes this program serve wide's side of the row with that name.
const SERVE_VARIABLE: &str = "BENCH_MATH_SERVE";

fn main() {
    if let Ok(name) = env::var(SERVE_VARIABLE) {
        let function = FUNCTIONS.iter().find(|f| f.name == name).expect("the row exists");
        let mut sample = side(function, function.wide);
        return harness::serve(|timer, _| sample(timer));
    }
    let suite = Suite::from_args("Math, on one thread");
    let one_thread = Pool::builder().workers(0).build().expect("it starts no thread");
    one_thread.enter(|| FUNCTIONS.iter().for_each(|function| row(&suite, function)));
    suite.note(format!(
        "Piecework and std run in a job's loop, at {}. wide runs in a plain loop, and its native \
         side is built with `-C target-cpu=native`.",
        Level::current()
    ));
    suite.finish();
}

fn row(suite: &Suite, function: &Function) {
    let Some(mut row) = suite.row(function.name) else { return };
    if ["sin", "cos", "exp", "ln"].contains(&function.name) {
        row = row.target(Target::times(4.0, "std"));
    }
    let native = env::current_exe().expect("it has a path").with_file_name("bench-math-native");
    row.per(LEN, "value")
        .budget(7, 0.4)
        .ours(side(function, function.ours))
        .peer("std", side(function, function.std))
        .peer("wide", side(function, function.wide))
        .peer_process("wide, native", &[], Command::new(native).env(SERVE_VARIABLE, function.name))
        .run();
}

/// Times `kernel`, and checks its results against std's.
fn side(function: &Function, kernel: Kernel) -> impl FnMut(&mut Timer) {
    let mut random = fastrand::Rng::with_seed(1);
    let (low, high) = function.arguments;
    let [xs, ys]: [Vec<f32>; 2] =
        [(); 2].map(|()| (0..LEN).map(|_| low + random.f32() * (high - low)).collect());
    let mut expected = vec![0.0; LEN];
    (function.std)(&xs, &ys, &mut expected);
    move |timer| {
        let mut results = vec![0.0; LEN];
        timer.time_warm(8, || kernel(&xs, &ys, &mut results));
        let is_close = |(a, b): (&f32, &f32)| (a - b).abs() <= 1e-3 * b.abs().max(1.0);
        assert!(results.iter().zip(&expected).all(is_close), "{} is wrong", function.name);
    }
}
