//! Systems as jobs over the component columns of a small world, ordered by inference alone.
//!
//! `cargo run --release --example ecs`

mod plain;
mod systems;
mod world;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;
use piecework::trace;
use systems::World;

/// Balls that bounce, hurt each other and vanish, checked in every frame against a plain loop.
#[derive(Parser)]
struct Options {
    /// How many entities there are at first
    #[arg(long, default_value_t = 20_000)]
    entities: usize,
    /// How many frames to run
    #[arg(long, default_value_t = 120, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
}

struct Report {
    job_time: Duration,
    survivors: usize,
    sprites: usize,
    equals_plain: bool,
}

fn simulate(options: &Options) -> Report {
    let side = world::arena_side(options.entities);
    let mut columns = world::spawn(options.entities);
    let mut world = World::new(columns.clone(), side);
    let expected: Vec<_> = (0..options.frames).map(|_| plain::frame(&mut columns, side)).collect();

    let start = Instant::now();
    let mut equal_frames = true;
    for sprites in &expected {
        world.schedule_frame();
        equal_frames &= world.sprites() == sprites;
        trace::frame();
    }
    Report {
        job_time: start.elapsed(),
        survivors: columns.health.len(),
        sprites: world.sprites().len(),
        equals_plain: equal_frames && world.into_columns() == columns,
    }
}

fn main() -> ExitCode {
    let options = Options::parse();
    let report = simulate(&options);
    println!("entities                 {} of {} survive", report.survivors, options.entities);
    println!("drawn in the last frame  {}", report.sprites);
    println!("time                     {:.2?} per frame", report.job_time / options.frames);
    println!("same as the plain loop   {}", report.equals_plain);
    if report.equals_plain { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

#[test]
fn the_systems_give_the_plain_loops_result_on_any_number_of_workers() {
    for workers in [0, 1, 3] {
        let pool = piecework::Pool::builder().workers(workers).build().unwrap();
        let report = pool.enter(|| simulate(&Options { entities: 800, frames: 25 }));
        assert!(report.equals_plain);
        assert!((1..800).contains(&report.survivors) && report.sprites > 1);
    }
}
