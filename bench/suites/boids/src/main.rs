//! The boids example beside the same algorithm on rayon.

#[path = "../../../../examples/boids/flock/mod.rs"]
mod flock;
#[path = "../../../../examples/boids/jobs.rs"]
mod jobs;
mod on_rayon;
#[path = "../../../../examples/boids/plain.rs"]
mod plain;

use flock::{Bird, Flock, Statistics, checksum};
use harness::{Suite, Target};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const BOIDS: usize = 100_000;
/// By then the boids have formed flocks, and the work is uneven.
const SETTLING_FRAMES: usize = 120;
/// Every sample flies the same frames, after one that is not timed and touches the memory.
const TIMED_FRAMES: usize = 20;

fn settled_flock() -> Flock {
    let scattered = Flock::scattered(BOIDS);
    let grid = scattered.grid;
    let mut simulation = jobs::Simulation::new(scattered);
    (0..SETTLING_FRAMES).for_each(|_| simulation.schedule_frame());
    Flock { grid, boids: simulation.boids().to_vec(), hawks: simulation.hawks().to_vec() }
}

fn boids(suite: &Suite) {
    let Some(row) = suite.row("frame of 100,000 boids") else { return };
    let flock = settled_flock();
    let mut plain = plain::Simulation::new(flock.clone());
    let expected = (0..TIMED_FRAMES).fold(plain.step(), |_, _| plain.step());
    let check = |boids: &[Bird], statistics: Statistics| {
        assert_eq!(checksum(boids), checksum(plain.boids()));
        assert!((statistics.mean_speed() - expected.mean_speed()).abs() < 0.01);
        assert!((statistics.agreement() - expected.agreement()).abs() < 0.01);
    };

    row.budget(15, 0.0)
        .target(Target::times(1.3, "rayon"))
        .target(Target::times(1.3, "rayon").on_p99())
        .ours(|timer| {
            let mut simulation = jobs::Simulation::new(flock.clone());
            let mut frame = || {
                simulation.schedule_frame();
                simulation.boids().len()
            };
            frame();
            (0..TIMED_FRAMES).for_each(|_| _ = timer.time(&mut frame));
            check(simulation.boids(), simulation.statistics());
        })
        .tuned_peer("rayon", &[128, 2048], |timer, grain| {
            let mut simulation = on_rayon::Simulation::new(flock.clone(), grain);
            let first = simulation.step();
            let last = (0..TIMED_FRAMES).fold(first, |_, _| timer.time(|| simulation.step()));
            check(simulation.boids(), last);
        })
        .run();
}

fn main() {
    let suite = Suite::from_args("Boids");
    let pool = rayon::ThreadPoolBuilder::new().num_threads(harness::threads());
    pool.use_current_thread().build_global().expect("rayon's pool starts");
    boids(&suite);
    suite.note(format!("Piecework's jobs ran at CPU level {}.", piecework::cpu::Level::current()));
    suite.finish();
}
