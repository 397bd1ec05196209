//! A flock of boids on every core, beside the same flock in plain loops.
//!
//! ```text
//! cargo run --release --example boids
//! ```
//!
//! `jobs.rs` is the part to copy.

mod flock;
mod jobs;
mod picture;
mod plain;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::{Parser, value_parser};
use indicatif::{ProgressBar, ProgressStyle};
use piecework::cpu::Level;
use piecework::trace;

use flock::{Flock, checksum};

/// Simulates a flock of boids with jobs, then with plain loops, and compares the two.
#[derive(Parser)]
#[command(name = "boids")]
struct Options {
    /// How many boids
    #[arg(long, default_value_t = 100_000, value_parser = value_parser!(u32).range(1..))]
    boids: u32,

    /// How many frames
    #[arg(long, default_value_t = 500, value_parser = value_parser!(u32).range(1..))]
    frames: u32,

    /// Where to save the picture of the last frame
    #[arg(long, default_value = "target/boids.png")]
    picture: PathBuf,
}

/// Runs the frames under a progress bar, which only a terminal shows, and returns the median time.
fn time_frames(label: &'static str, frames: u32, mut frame: impl FnMut()) -> Duration {
    let style = ProgressStyle::with_template("{prefix:12} {bar:40} frame {pos}/{len}, {eta} left");
    let progress = ProgressBar::new(frames.into()).with_prefix(label);
    progress.set_style(style.expect("the template is valid"));
    let mut times = Vec::new();
    for _ in 0..frames {
        let start = Instant::now();
        frame();
        times.push(start.elapsed());
        progress.inc(1);
    }
    progress.finish_and_clear();
    times.sort();
    times[times.len() / 2]
}

fn main() -> ExitCode {
    let Options { boids, frames, picture } = Options::parse();
    if cfg!(debug_assertions) {
        eprintln!("warning: a debug build is very slow and has no vector code; add --release");
    }
    println!("{boids} boids, {frames} frames");
    println!("CPU level    {}", Level::current());
    println!("workers      {}, and the main thread", piecework::worker_count());
    let flock = Flock::scattered(boids as usize);

    let mut with_jobs = jobs::Simulation::new(flock.clone());
    let job_time = time_frames("jobs", frames, || {
        with_jobs.schedule_frame();
        // A game would play sound or read input here, and then draw the boids.
        std::hint::black_box(with_jobs.boids());
        trace::frame();
    });
    println!("jobs         {job_time:.2?} per frame (median)");

    let mut with_loops = plain::Simulation::new(flock.clone());
    let plain_time = time_frames("plain loops", frames, || {
        std::hint::black_box(with_loops.step());
    });
    let ratio = plain_time.div_duration_f64(job_time);
    println!("plain loops  {plain_time:.2?} per frame (median), {ratio:.1} times as long");

    let statistics = with_jobs.statistics();
    let (speed, agreement) = (statistics.mean_speed(), statistics.agreement());
    println!("flock        mean speed {speed:.3}, agreement {agreement:.3}");

    let (job_sum, plain_sum) = (checksum(with_jobs.boids()), checksum(with_loops.boids()));
    if job_sum != plain_sum {
        eprintln!("error: the jobs' checksum is {job_sum:016x}, the plain loops' {plain_sum:016x}");
        return ExitCode::FAILURE;
    }
    println!("checksum     {job_sum:016x}, the same for both");

    if let Err(error) = picture::save(&picture, flock.grid, with_jobs.boids(), with_jobs.hawks()) {
        eprintln!("error: cannot save {}: {error}; --picture sets the path", picture.display());
        return ExitCode::FAILURE;
    }
    println!("picture      {}", picture.display());
    ExitCode::SUCCESS
}
