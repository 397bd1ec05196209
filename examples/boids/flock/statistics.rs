//! Figures about the whole flock.

use glam::Vec2;

use super::Bird;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Statistics {
    boids: u32,
    total_speed: f32,
    total_velocity: Vec2,
}

impl Statistics {
    #[inline]
    pub fn add(&mut self, boid: Bird) {
        let total_speed = boid.velocity.length();
        self.combine(Self { boids: 1, total_speed, total_velocity: boid.velocity });
    }

    #[inline]
    pub fn combine(&mut self, other: Self) {
        self.boids += other.boids;
        self.total_speed += other.total_speed;
        self.total_velocity += other.total_velocity;
    }

    pub fn mean_speed(self) -> f32 {
        self.total_speed / self.boids as f32
    }

    /// 1 if all the boids fly the same way, and 0 if their velocities cancel out.
    pub fn agreement(self) -> f32 {
        self.total_velocity.length() / self.total_speed
    }
}
