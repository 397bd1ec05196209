//! The cost of the hooks, with tracing off and on.

use std::cell::RefCell;
use std::path::PathBuf;
use std::process::{self, Command};
use std::{env, fs};

use harness::{Suite, Target, Timer};
use piecework::trace::{self, Capture};

use crate::flock::{Flock, checksum};
use crate::jobs::Simulation;
use crate::shapes::{JOBS, SHAPES};

/// About what two processes of one build differ by on an idle machine.
const NOISE: f64 = 1.05;

pub fn rows(suite: &Suite) {
    for (name, shape) in SHAPES {
        if let Some(row) = suite.row(&format!("tracing off: 100,000 {name} jobs")) {
            let row =
                row.per(JOBS, "job").budget(15, 1.5).target(Target::within(NOISE, "no hooks"));
            let row = row.ours_process(&mut server(own_path(), name));
            match crate::built("no-hooks/release/bench-tracing") {
                Some(twin) => row.peer_process("no hooks", &[], &mut server(twin, name)).run(),
                None => row.missing("no hooks", "bench/run builds it").run(),
            }
        }
        if let Some(row) = suite.row(&format!("tracing on: 100,000 {name} jobs")) {
            row.per(JOBS, "job")
                .budget(15, 1.5)
                .target(Target::within(1.0, "tracing off").or_behind_by(100.0))
                .ours(|timer| traced(|| shape(timer)))
                .reference("tracing off", shape)
                .run();
        }
        into_a_file(suite, name);
    }
    boids(suite);
}

/// `PIECEWORK_TRACE` records into a mapped file, whose pages cost more than a capture's.
fn into_a_file(suite: &Suite, shape: &str) {
    let Some(row) = suite.row(&format!("tracing to a file: 100,000 {shape} jobs")) else { return };
    let path = env::temp_dir().join(format!("piecework-bench-{}.json", process::id()));
    row.per(JOBS, "job")
        // So few that the cap is not reached: each sample pays for fresh pages.
        .budget(9, 0.0)
        .target(Target::within(1.0, "tracing off").or_behind_by(100.0))
        .ours_process(server(own_path(), shape).env("PIECEWORK_TRACE", &path))
        .peer_process("tracing off", &[], &mut server(own_path(), shape))
        .run();
    let _ = fs::remove_file(path);
}

fn own_path() -> PathBuf {
    env::current_exe().expect("the program has a path")
}

fn server(program: PathBuf, shape: &str) -> Command {
    let mut command = Command::new(program);
    command.args(["--serve", shape]).env_remove("PIECEWORK_TRACE");
    command
}

pub fn serve(wanted: &str) {
    let (_, shape) = SHAPES.into_iter().find(|(name, _)| *name == wanted).expect("a known shape");
    harness::serve(|timer, _| shape(timer));
}

fn traced(work: impl FnOnce()) {
    let _capture = Capture::start();
    work();
}

fn boids(suite: &Suite) {
    const FRAMES: usize = 10;
    let Some(row) = suite.row("tracing on: frame of 100,000 boids") else { return };
    let flock = Flock::scattered(100_000);
    let expected = RefCell::new(None);
    let fly = |timer: &mut Timer| {
        let mut simulation = Simulation::new(flock.clone());
        let mut frame = || {
            simulation.schedule_frame();
            let count = simulation.boids().len();
            trace::frame();
            count
        };
        frame();
        (0..FRAMES).for_each(|_| _ = timer.time(&mut frame));
        let sum = checksum(simulation.boids());
        assert_eq!(*expected.borrow_mut().get_or_insert(sum), sum);
    };
    row.budget(15, 3.0)
        .target(Target::within(1.03, "tracing off"))
        .ours(|timer| traced(|| fly(timer)))
        .reference("tracing off", fly)
        .run();
}
