//! Draws each kind of noise: the plane's in the upper row, and a slice of space's in the lower.
//!
//! `cargo run --release --example noise -- docs/images/noise.png`

use std::path::PathBuf;
use std::{env, io};

use glam::UVec2;
use piecework::math::{self, noise};
use piecework::prelude::*;
use piecework_examples::save_png;

const PANEL: usize = 200;
const COLUMNS: usize = 4;
const PIXELS_PER_UNIT: f32 = 20.0;
const SEED: u32 = 1;

/// The origin is in the middle of each panel, where a seam at negative coordinates would show.
#[job]
fn draw(#[each] i: usize, #[each] pixel: &mut [u8; 3]) {
    let (x, y) = (i % (COLUMNS * PANEL), i / (COLUMNS * PANEL));
    let [u, v] = [x, y].map(|at| ((at % PANEL) as f32 - PANEL as f32 / 2.0) / PIXELS_PER_UNIT);
    let column = x / PANEL;
    let shade = if y < PANEL { shade(column, [u, v]) } else { shade(column, [u, v, 0.4]) };
    *pixel = [math::to_u8(shade * 256.0); 3];
}

fn shade<const N: usize>(column: usize, point: [f32; N]) -> f32 {
    let octave = |octave: u32| {
        let frequency = (1 << octave) as f32;
        noise::simplex(point.map(|x| x * frequency / 4.0), SEED + octave) / frequency
    };
    match column {
        0 => 0.5 + 0.5 * noise::simplex(point, SEED),
        1 => 0.5 + 0.5 * noise::perlin(point, SEED),
        2 => noise::cellular(point, SEED),
        _ => 0.5 + 0.35 * (0..5).map(octave).sum::<f32>(),
    }
}

fn main() -> io::Result<()> {
    let path = env::args_os().nth(1).map_or("target/noise.png".into(), PathBuf::from);
    let size = UVec2::new(COLUMNS as u32, 2) * PANEL as u32;
    let mut pixels = vec![[0; 3]; size.element_product() as usize];
    draw(.., &mut pixels).run();
    save_png(&path, size, pixels.as_flattened())?;
    println!("picture  {}", path.display());
    Ok(())
}
