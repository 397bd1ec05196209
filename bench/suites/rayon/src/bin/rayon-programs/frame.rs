//! A frame that mixes jobs with a crate that uses rayon.

use piecework::prelude::*;
use rayon::prelude::*;

const FRAMES_PER_SAMPLE: usize = 100;
const SOLVER_PASSES: usize = 4;

fn step(value: &mut f32) {
    *value = (0..24).fold(*value, |x, _| (x * x + 0.5).sqrt() * 0.9);
}

/// What a physics crate does, knowing nothing of jobs.
fn solve(bodies: &mut [f32]) {
    (0..SOLVER_PASSES).for_each(|_| bodies.par_iter_mut().for_each(step));
}

/// Each frame has two chains of loops, a job that calls the crate, and a call from the main thread.
pub fn serve(size: usize) {
    let array = || Tracked::new(vec![1.0_f32; size]);
    let (mut chains, mut bodies, mut cloth) = ([array(), array()], array(), vec![1.0; size]);
    let mut expected = 1.0;
    harness::serve(|timer, _| {
        for _ in 0..FRAMES_PER_SAMPLE {
            timer.time(|| {
                job_with(&mut bodies, |bodies| solve(bodies)).schedule();
                for chain in &mut chains {
                    (0..SOLVER_PASSES).for_each(|_| _ = for_each(&mut *chain, step).schedule());
                }
                solve(&mut cloth);
                JobHandle::complete_all(chains.iter().chain([&bodies]).map(Tracked::handle));
            });
            (0..SOLVER_PASSES).for_each(|_| step(&mut expected));
        }
        let all = chains.iter().chain([&bodies]).map(Tracked::get).chain([&cloth]);
        assert!(all.flatten().all(|&value| value == expected));
    });
}
