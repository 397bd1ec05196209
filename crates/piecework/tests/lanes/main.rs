//! `#[job(lanes)]` changes nothing that a body means.
//!
//! Jobs do not run in lanes in an unoptimised test, so each test builds a program of its own, from `programs/`. There
//! every body is declared twice, with the option and without, and the two are compared.
//!
//! `PIECEWORK_LANES_SEEDS=1000..3000` chooses the generated bodies, and `PIECEWORK_LANES_OPT_LEVEL` how
//! they are built.

mod generator;
mod project;

use std::env;

use project::Project;

#[test]
fn written_bodies_match_their_twins() {
    Project::new("written", include_str!("programs/written.rs"), "1").run();
}

#[test]
fn generated_bodies_match_their_twins() {
    const PER_PROGRAM: usize = 250;
    let seeds = env::var("PIECEWORK_LANES_SEEDS").unwrap_or_else(|_| "0..200".to_owned());
    let (first, end) = seeds.split_once("..").expect("the seeds are a range");
    let seeds: Vec<u64> = (first.parse().unwrap()..end.parse().unwrap()).collect();
    for seeds in seeds.chunks(PER_PROGRAM) {
        let report =
            Project::new(&format!("generated-{first}"), &generator::program(seeds), "0").run();
        let interleaved = report.lines().filter(|line| line.contains("interleaved")).count();
        println!(
            "seeds from {}: {interleaved} of {} were seen to run in lanes",
            seeds[0],
            seeds.len()
        );
        assert!(interleaved >= seeds.len() / 4, "too few bodies ran in lanes:\n{report}");
    }
}

#[test]
fn a_mistake_gives_the_errors_that_it_gives_without_lanes() {
    let errors = |option| {
        let source = include_str!("programs/mistakes.rs").replace("#[job(lanes)]", option);
        Project::new("mistakes", &source, "0").diagnostics()
    };
    let plain = errors("#[job]");
    assert!(plain.len() >= 15, "{plain:#?}");
    let laned = errors("#[job(lanes)]");
    let extra: Vec<_> = laned.iter().filter(|error| !plain.contains(error)).collect();
    assert!(laned == plain, "not among those of the plain jobs: {extra:#?}");
}
