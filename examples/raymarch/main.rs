//! Renders a scene with soft shadows from one job, whose loops run in vector lanes.
//!
//! `cargo run --release --example raymarch`

mod render;
mod scene;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;
use glam::UVec2;
use piecework::cpu::Level;
use piecework::prelude::*;
use piecework_examples::save_png;

type Renderer = fn(&mut [[u8; 4]], UVec2);

const RENDERERS: [(&str, Renderer); 3] = [
    ("plain loop", |pixels, size| {
        (0..).zip(pixels).for_each(|(i, pixel)| render::plain(i, pixel, size))
    }),
    ("#[job]", |pixels, size| render::without_lanes(.., pixels, size).run()),
    ("#[job(lanes)]", |pixels, size| render::render(.., pixels, size).run()),
];

/// Renders one picture in a plain loop, as a job, and as a job with `lanes`.
#[derive(Parser)]
struct Options {
    /// The picture's height in pixels
    #[arg(long, default_value_t = 540, value_parser = clap::value_parser!(u32).range(1..=8640))]
    height: u32,
    /// Where to save the picture
    #[arg(long, default_value = "target/raymarch.png")]
    picture: PathBuf,
}

/// The picture, and the best time of three.
fn timed(renderer: Renderer, size: UVec2) -> (Vec<[u8; 4]>, Duration) {
    let mut pixels = vec![[0; 4]; size.element_product() as usize];
    let times = [(); 3].map(|()| {
        let start = Instant::now();
        renderer(&mut pixels, size);
        start.elapsed()
    });
    (pixels, times.into_iter().fold(Duration::MAX, Duration::min))
}

fn main() -> ExitCode {
    let options = Options::parse();
    let size = UVec2::new(options.height * 16 / 9, options.height);
    println!("{} × {} pixels, at {}", size.x, size.y, Level::current());
    let results = RENDERERS.map(|(name, renderer)| (name, timed(renderer, size)));
    let (_, (pixels, plain_time)) = &results[0];
    for (name, (_, time)) in &results {
        println!("{name:<14} {time:>8.1?} {:>6.1}×", plain_time.div_duration_f64(*time));
    }
    if results.iter().any(|(_, (other, _))| other != pixels) {
        eprintln!("the pictures differ");
        return ExitCode::FAILURE;
    }
    let checksum = BuildHasherDefault::<DefaultHasher>::new().hash_one(pixels);
    println!("checksum       {checksum:016x}, for all three");

    let rgb: Vec<_> = pixels.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
    if let Err(error) = save_png(&options.picture, size, &rgb) {
        eprintln!("cannot write {}: {error}", options.picture.display());
        return ExitCode::FAILURE;
    }
    println!("picture        {}", options.picture.display());
    ExitCode::SUCCESS
}
