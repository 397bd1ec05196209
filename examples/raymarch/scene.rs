//! The scene, as the distance from any point to its nearest surface.
//!
//! Only what is inlined into a job runs in vectors, hence `#[inline(always)]`.

use glam::{Vec2, Vec3};

pub const EYE: Vec3 = Vec3::new(0.0, 1.6, -4.5);
pub const SUN: Vec3 = Vec3::new(-0.64, 0.6, -0.48);
pub const SKY: Vec3 = Vec3::new(0.55, 0.7, 0.95);

#[inline(always)]
pub fn distance(p: Vec3) -> f32 {
    let ball = (p - Vec3::new(-0.3, 1.0, 0.6)).length() - 1.0;
    let q = p - Vec3::new(0.9, 0.3, -0.3);
    let ring = Vec2::new(Vec2::new(q.x, q.z).length() - 0.9, q.y).length() - 0.28;
    let from_post = (p - Vec3::new(-2.4, 0.6, 0.0)).abs() - Vec3::new(0.3, 0.6, 0.3);
    let post = from_post.max(Vec3::ZERO).length() - 0.1;
    blend(ball, ring).min(post).min(p.y)
}

/// The lesser distance, rounded where the two surfaces meet.
#[inline(always)]
fn blend(a: f32, b: f32) -> f32 {
    let overlap = (0.5 - (a - b).abs()).max(0.0);
    a.min(b) - overlap * overlap * 0.5
}

#[inline(always)]
pub fn normal(p: Vec3) -> Vec3 {
    const STEP: f32 = 0.002;
    let (x, y, z) = (p + Vec3::X * STEP, p + Vec3::Y * STEP, p + Vec3::Z * STEP);
    (Vec3::new(distance(x), distance(y), distance(z)) - distance(p)).normalize()
}

#[inline(always)]
pub fn paint(p: Vec3) -> Vec3 {
    let tiles = (p.x.floor() + p.z.floor()) * 0.5;
    let floor = if tiles == tiles.floor() { 0.7 } else { 0.45 };
    if p.y < 0.01 { Vec3::splat(floor) } else { Vec3::new(0.9, 0.25 + 0.2 * p.y, 0.15) }
}
