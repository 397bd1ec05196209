//! The loops. One that updates its output keeps it bounded, however often it runs.

mod building;
mod motion;
mod signals;
mod worlds;

use fastrand::Rng;
use glam::{Quat, Vec3};

use crate::score::Score;

pub fn all(score: &Score<'_>) {
    motion::particles(score);
    motion::transforms(score);
    motion::game_state(score);
    signals::audio(score);
    signals::images(score);
    signals::grids(score);
    building::culling(score);
    building::counting(score);
    building::grouping(score);
    worlds::physics(score);
    worlds::terrain(score);
    worlds::agents(score);
}

fn signed(rng: &mut Rng) -> f32 {
    rng.f32() * 2.0 - 1.0
}

fn point(rng: &mut Rng) -> Vec3 {
    Vec3::new(signed(rng), signed(rng), signed(rng)) * 10.0
}

fn rotation(rng: &mut Rng) -> Quat {
    Quat::from_scaled_axis(point(rng))
}

fn byte(rng: &mut Rng) -> u8 {
    rng.u8(..)
}

fn zero<T: Default>(_: &mut Rng) -> T {
    T::default()
}
