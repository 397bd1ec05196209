//! A debug build has one copy of each job, so only `--release` tells the CPU levels apart.

use std::env;
use std::process::Command;

use crate::flock::{Flock, checksum};
use crate::{jobs, plain};

const RESULT: &str = "checksum and statistics: ";

#[test]
fn jobs_match_plain_loops() {
    // The counts leave the last block short, and the largest makes several batches.
    for count in [1, 50, 2003] {
        let flock = Flock::scattered(count);
        let mut with_jobs = jobs::Simulation::new(flock.clone());
        let mut with_loops = plain::Simulation::new(flock.clone());
        let mut expected = Default::default();
        // Nothing waits between the frames, so their order is inferred too.
        for _ in 0..3 {
            with_jobs.schedule_frame();
            expected = with_loops.step();
        }
        assert_ne!(with_jobs.boids(), flock.boids);
        assert_eq!(checksum(with_jobs.boids()), checksum(with_loops.boids()));
        // One long sum rounds differently from a sum of batches.
        let statistics = with_jobs.statistics();
        assert!((statistics.mean_speed() - expected.mean_speed()).abs() < 1e-3);
        assert!((statistics.agreement() - expected.agreement()).abs() < 1e-3);
        println!("{RESULT}{:016x} {statistics:?}", checksum(with_jobs.boids()));
    }
}

/// Both settings are read once per process, so the test above is run in processes of its own.
#[test]
fn results_are_the_same_at_every_worker_count_and_cpu_level() {
    let results = |workers: &str, level: Option<&str>| -> Vec<String> {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["--exact", "tests::jobs_match_plain_loops", "--nocapture"]);
        command.env("PIECEWORK_WORKERS", workers).env_remove("PIECEWORK_CPU");
        let output = command.envs(level.map(|level| ("PIECEWORK_CPU", level))).output().unwrap();
        assert!(output.status.success(), "with {workers} workers at {level:?}: {output:?}");
        let text = String::from_utf8(output.stdout).unwrap();
        text.lines().filter_map(|line| Some(line.split_once(RESULT)?.1.to_owned())).collect()
    };
    let expected = results("0", Some("baseline"));
    assert_eq!(expected.len(), 3);
    for workers in ["0", "1", "2", "8"] {
        for level in [Some("baseline"), cfg!(target_arch = "x86_64").then_some("x86-64-v3"), None] {
            assert_eq!(results(workers, level), expected, "with {workers} workers at {level:?}");
        }
    }
}
