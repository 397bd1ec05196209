//! The components, and the rules for one entity, which the jobs and the plain version share.

use fastrand::Rng;
use glam::Vec3;

/// Two entities touch when their centres are closer than this.
pub const DIAMETER: f32 = 1.0;
const FULL_HEALTH: i32 = 100;
const CONTACT_DAMAGE: i32 = 12;
const TIME_STEP: f32 = 1.0 / 60.0;
const GRAVITY: Vec3 = Vec3::new(0.0, -2.0, 0.0);
const ROOM_PER_ENTITY: f32 = 24.0;

/// An index into each column.
pub type Entity = usize;

/// Two entities that touch, the lower one first.
pub type Contact = (Entity, Entity);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sprite {
    pub entity: Entity,
    pub depth: f32,
}

/// A column for each component.
#[derive(Clone, Debug, PartialEq)]
pub struct Columns {
    pub position: Vec<Vec3>,
    pub velocity: Vec<Vec3>,
    pub health: Vec<i32>,
}

/// The side of the cube that holds this many entities.
pub fn arena_side(entities: usize) -> f32 {
    (entities as f32 * ROOM_PER_ENTITY).cbrt()
}

pub fn spawn(entities: usize) -> Columns {
    let mut rng = Rng::with_seed(1);
    let mut random = || Vec3::new(rng.f32(), rng.f32(), rng.f32());
    Columns {
        position: (0..entities).map(|_| random() * arena_side(entities)).collect(),
        velocity: (0..entities).map(|_| random() * 12.0 - 6.0).collect(),
        health: vec![FULL_HEALTH; entities],
    }
}

/// Moves an entity, and turns it back at the walls.
#[inline]
pub fn advance(position: &mut Vec3, velocity: &mut Vec3, side: f32) {
    *velocity += GRAVITY * TIME_STEP;
    *position += *velocity * TIME_STEP;
    *velocity = Vec3::select(position.cmplt(Vec3::ZERO), velocity.abs(), *velocity);
    *velocity = Vec3::select(position.cmpgt(Vec3::splat(side)), -velocity.abs(), *velocity);
}

#[inline]
pub fn healed(health: i32) -> i32 {
    (health + 1).min(FULL_HEALTH)
}

#[inline]
pub fn touch(a: Vec3, b: Vec3) -> bool {
    a.distance_squared(b) < DIAMETER * DIAMETER
}

pub fn bounce((a, b): Contact, position: &[Vec3], velocity: &mut [Vec3]) {
    let normal = (position[b] - position[a]).normalize_or_zero();
    let impulse = normal * (velocity[a] - velocity[b]).dot(normal).max(0.0);
    velocity[a] -= impulse;
    velocity[b] += impulse;
}

pub fn hurt((a, b): Contact, health: &mut [i32]) {
    health[a] -= CONTACT_DAMAGE;
    health[b] -= CONTACT_DAMAGE;
}

/// What the camera, which looks along z from the middle of the arena, sees of an entity.
#[inline]
pub fn sprite(entity: Entity, position: Vec3, side: f32) -> Option<Sprite> {
    let offset = position - side / 2.0;
    (offset.x.abs().max(offset.y.abs()) < offset.z).then_some(Sprite { entity, depth: offset.z })
}
