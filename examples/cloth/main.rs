//! A sheet of cloth falls over a sphere: scattered writes, contacts that each frame finds anew, and
//! a step that only the main thread may run.
//!
//! `cargo run --release --example cloth`
#![forbid(unsafe_code)]

mod jobs;
mod picture;
mod plain;
mod sheet;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;
use piecework::trace;
use sheet::{Sheet, Vertex};

/// Drapes a cloth over a sphere with jobs and with plain loops, and compares the two.
#[derive(Parser)]
struct Options {
    /// How many particles the sheet has along each edge
    #[arg(long, default_value_t = 316, value_parser = clap::value_parser!(u32).range(2..=2000))]
    side: u32,
    /// How many frames it falls for
    #[arg(long, default_value_t = 34, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// Where to save a picture of the last frame
    #[arg(long, default_value = "target/cloth.png")]
    picture: PathBuf,
}

fn time_per_frame(frames: u32, mut frame: impl FnMut()) -> Duration {
    let start = Instant::now();
    (0..frames).for_each(|_| frame());
    start.elapsed() / frames
}

fn bits(vertices: &[Vertex]) -> impl Iterator<Item = u32> {
    let vectors = vertices.iter().flat_map(|vertex| [vertex.position, vertex.normal]);
    vectors.flat_map(|vector| vector.to_array().map(f32::to_bits))
}

fn main() -> ExitCode {
    let options = Options::parse();
    let sheet = Sheet::new(options.side);
    let links: usize = sheet.colours.iter().map(|colour| colour.links.len()).sum();
    println!("particles     {}", sheet.positions.len());
    println!("links         {links}, in {} colours", sheet.colours.len());

    let mut plain = plain::Simulation::new(sheet.clone());
    println!("plain loops   {:.2?} per frame", time_per_frame(options.frames, || plain.frame()));
    let mut jobs = jobs::Simulation::new(sheet);
    let time = time_per_frame(options.frames, || {
        jobs.schedule_frame().complete();
        trace::frame();
    });
    println!("jobs          {time:.2?} per frame");

    let is_same = bits(&jobs.uploaded()).eq(bits(plain.uploaded()));
    println!("same bits     {}", if is_same { "yes" } else { "NO" });
    if let Err(error) = picture::save(&options.picture, &jobs.uploaded()) {
        eprintln!("cannot write {}: {error}", options.picture.display());
        return ExitCode::FAILURE;
    }
    println!("picture       {}", options.picture.display());
    if is_same { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

#[cfg(test)]
mod tests {
    use piecework::{JobHandle, Pool};

    use super::sheet::{SPHERE_CENTRE, SPHERE_RADIUS};
    use super::*;

    #[test]
    fn the_jobs_drape_the_cloth_as_the_plain_loops_do() {
        let (sheet, frames) = (Sheet::new(14), 25);
        let mut plain = plain::Simulation::new(sheet.clone());
        (0..frames).for_each(|_| plain.frame());
        let gaps = plain.uploaded().iter().map(|vertex| vertex.position.distance(SPHERE_CENTRE));
        let least_gap = gaps.fold(f32::MAX, f32::min) - SPHERE_RADIUS;
        assert!((0.0..0.02).contains(&least_gap), "the cloth is {least_gap} from the sphere");

        for workers in [0, 1, 3] {
            Pool::builder().workers(workers).build().unwrap().enter(|| {
                let mut jobs = jobs::Simulation::new(sheet.clone());
                JobHandle::complete_all(Vec::from_iter((0..frames).map(|_| jobs.schedule_frame())));
                assert!(bits(&jobs.uploaded()).eq(bits(plain.uploaded())));
            });
        }
    }
}
