//! Draws the sphere and the cloth from the side and above, with a depth buffer.

use std::io;
use std::path::Path;

use glam::{Mat3, UVec2, Vec2, Vec3, Vec3Swizzles};
use piecework_examples::save_png;

use crate::sheet::{SPHERE_CENTRE, SPHERE_RADIUS, Vertex};

const SIZE: u32 = 800;
const PIXELS_PER_METRE: f32 = 320.0;
const BACKGROUND: [u8; 3] = [18, 22, 36];
const SPHERE: Vec3 = Vec3::new(150.0, 160.0, 175.0);
const CHECKS: [Vec3; 2] = [Vec3::new(215.0, 60.0, 55.0), Vec3::new(245.0, 235.0, 220.0)];
const CHECKS_PER_SIDE: usize = 12;
/// Towards the light, as the camera sees it.
const LIGHT: Vec3 = Vec3::new(-0.45, 0.65, 0.61);

struct Canvas {
    pixels: Vec<[u8; 3]>,
    nearest: Vec<f32>,
}

impl Canvas {
    /// `point` is in metres from the middle of the picture, with z towards the camera.
    fn plot(&mut self, point: Vec3, normal: Vec3, colour: Vec3) {
        let pixel = point.xy() * Vec2::new(1.0, -1.0) * PIXELS_PER_METRE + SIZE as f32 / 2.0;
        if pixel.min_element() < 0.0 || pixel.max_element() >= SIZE as f32 {
            return;
        }
        let i = pixel.y as usize * SIZE as usize + pixel.x as usize;
        if point.z > self.nearest[i] {
            let light = 0.25 + 0.75 * (normal.dot(LIGHT) * normal.z.signum()).max(0.0);
            self.pixels[i] = (colour * light).to_array().map(|channel| channel as u8);
            self.nearest[i] = point.z;
        }
    }
}

pub fn save(path: &Path, vertices: &[Vertex]) -> io::Result<()> {
    let area = (SIZE * SIZE) as usize;
    let mut canvas = Canvas { pixels: vec![BACKGROUND; area], nearest: vec![f32::MIN; area] };
    let camera = Mat3::from_rotation_x(-1.2) * Mat3::from_rotation_z(0.5);

    let radius = (SPHERE_RADIUS * PIXELS_PER_METRE) as i32;
    for (x, y) in (-radius..=radius).flat_map(|y| (-radius..=radius).map(move |x| (x, y))) {
        let across = (Vec2::new(x as f32, y as f32) + 0.5) / (SPHERE_RADIUS * PIXELS_PER_METRE);
        if across.length_squared() < 1.0 {
            let normal = across.extend((1.0 - across.length_squared()).sqrt());
            canvas.plot(normal * SPHERE_RADIUS, normal, SPHERE);
        }
    }

    let side = vertices.len().isqrt();
    for (x, y) in (0..side - 1).flat_map(|y| (0..side - 1).map(move |x| (x, y))) {
        let corners = [0, 1, side, side + 1].map(|step| vertices[y * side + x + step]);
        let [a, b, c, d] = corners.map(|corner| camera * (corner.position - SPHERE_CENTRE));
        let colour = CHECKS[(x * CHECKS_PER_SIDE / side + y * CHECKS_PER_SIDE / side) % 2];
        // Enough points to leave no pixel of the patch out.
        let steps = (a.distance(d).max(b.distance(c)) * PIXELS_PER_METRE * 1.5) as u16 + 1;
        let fractions = || (0..=steps).map(|step| f32::from(step) / f32::from(steps));
        for (u, v) in fractions().flat_map(|v| fractions().map(move |u| (u, v))) {
            canvas.plot(a.lerp(b, u).lerp(c.lerp(d, u), v), camera * corners[0].normal, colour);
        }
    }
    save_png(path, UVec2::splat(SIZE), canvas.pixels.as_flattened())
}
