//! Draws the flock: a short stroke per boid, coloured by its heading.

use std::f32::consts::TAU;
use std::io;
use std::path::Path;

use glam::{UVec2, Vec2, Vec3};
use piecework_examples::save_png;

use crate::flock::{Bird, Grid};

const WIDTH: f32 = 1600.0;
const SKY: Vec3 = Vec3::new(0.03, 0.04, 0.08);
/// A stroke is as long as the way flown in this many seconds.
const EXPOSURE: f32 = 0.05;
const BOID_BRIGHTNESS: f32 = 1.1;
const HAWK_PIXELS: i32 = 5;

struct Canvas {
    size: UVec2,
    light: Vec<Vec3>,
}

impl Canvas {
    fn add(&mut self, point: Vec2, colour: Vec3) {
        if point.cmpge(Vec2::ZERO).all() && point.cmplt(self.size.as_vec2()).all() {
            let pixel = point.as_uvec2();
            self.light[(pixel.y * self.size.x + pixel.x) as usize] += colour;
        }
    }

    fn stroke(&mut self, from: Vec2, to: Vec2, colour: Vec3) {
        let dots = from.distance(to).ceil().max(1.0);
        for dot in 0..dots as u32 {
            self.add(from.lerp(to, dot as f32 / dots), colour);
        }
    }

    fn disc(&mut self, centre: Vec2, radius: i32, colour: Vec3) {
        for y in -radius..=radius {
            for x in (-radius..=radius).filter(|x| x * x + y * y < radius * radius) {
                self.add(centre + Vec2::new(x as f32, y as f32), colour);
            }
        }
    }

    /// Like film, which never quite saturates, so that crowds keep their detail.
    fn develop(&self) -> Vec<u8> {
        let channels = self.light.iter().flat_map(|light| (1.0 - (-*light).exp()).to_array());
        channels.map(|channel| (channel * 255.0) as u8).collect()
    }
}

fn heading_colour(velocity: Vec2) -> Vec3 {
    let phases = Vec3::new(0.0, 1.0, 2.0) * (TAU / 3.0) + velocity.to_angle();
    0.58 + 0.42 * phases.map(f32::cos)
}

pub fn save(path: &Path, grid: Grid, boids: &[Bird], hawks: &[Bird]) -> io::Result<()> {
    let scale = WIDTH / grid.size().x;
    let size = (grid.size() * scale).round().as_uvec2();
    let mut canvas = Canvas { size, light: vec![SKY; size.element_product() as usize] };
    for &Bird { position, velocity } in boids {
        let colour = heading_colour(velocity) * BOID_BRIGHTNESS;
        canvas.stroke(position * scale, (position - velocity * EXPOSURE) * scale, colour);
    }
    for hawk in hawks {
        canvas.disc(hawk.position * scale, HAWK_PIXELS, Vec3::splat(5.0));
    }
    save_png(path, size, &canvas.develop())
}
