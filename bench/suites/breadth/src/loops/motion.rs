//! Particles, transforms and the state of a game's entities.

use fastrand::Rng;
use glam::{Affine3A, Mat4, Quat, Vec2, Vec3, Vec4};

use super::{point, rotation, signed, zero};
use crate::score::Score;
use crate::shapes::{elements, random};

#[derive(Clone, PartialEq)]
struct Particle {
    position: Vec3,
    velocity: Vec3,
    age: f32,
}

fn particle(rng: &mut Rng) -> Particle {
    Particle { position: point(rng), velocity: point(rng), age: rng.f32() }
}

fn matrix(rng: &mut Rng) -> Mat4 {
    Mat4::from_rotation_translation(rotation(rng), point(rng))
}

pub fn particles(score: &Score<'_>) {
    elements(score, "integrate positions", (point, point, 0.016), |position, velocity, dt| {
        *position += *velocity * *dt;
    });
    elements(score, "bounce particles", (particle, point, 0.016), |particle, wind, dt| {
        particle.velocity += (*wind - particle.velocity * 0.1 - Vec3::Y * 9.8) * *dt;
        particle.position += particle.velocity * *dt;
        if particle.position.y < 0.0 {
            particle.position.y = 0.0;
            particle.velocity.y *= -0.5;
        }
        particle.age += dt;
    });
    elements(score, "respawn particles", (particle, point, 0.016), |particle, spawn, dt| {
        particle.age += dt;
        if particle.age > 1.0 {
            *particle = Particle { position: *spawn, velocity: Vec3::Y, age: 0.0 };
        }
    });
    elements(score, "pull towards 4 wells", (zero, point, random(4, point)), |force, at, wells| {
        let pull = |well: &Vec3| (well - at) / (well.distance_squared(*at) + 0.1);
        *force = wells.iter().map(pull).sum::<Vec3>();
    });
    elements(score, "limit speeds", (zero, point, 8.0), |limited: &mut Vec3, velocity, most| {
        *limited = velocity.clamp_length_max(*most);
    });
    let ramp = random(16, |rng| point(rng).extend(1.0));
    elements(score, "colour by age", (zero, Rng::f32, ramp), |colour: &mut Vec4, age, ramp| {
        let place = age * (ramp.len() - 1) as f32;
        let stop = place as usize;
        *colour = ramp[stop].lerp(ramp[stop + 1], place - stop as f32);
    });
}

pub fn transforms(score: &Score<'_>) {
    let camera = Mat4::from_rotation_y(0.3);
    elements(score, "transform points", (zero, point, camera), |out: &mut Vec3, point, camera| {
        *out = camera.transform_point3(*point);
    });
    elements(
        score,
        "multiply matrices",
        (zero, matrix, camera),
        |out: &mut Mat4, model, camera| {
            *out = *camera * *model;
        },
    );
    let placement = |rng: &mut Rng| (point(rng), rotation(rng), point(rng));
    elements(score, "compose transforms", (zero, placement, ()), |out, &(scale, turn, at), ()| {
        *out = Affine3A::from_scale_rotation_translation(scale, turn, at);
    });
    let poses = |rng: &mut Rng| [rotation(rng), rotation(rng)];
    elements(score, "blend poses", (zero, poses, 0.3), |out: &mut Quat, [from, to], weight| {
        *out = from.lerp(*to, *weight);
    });
    let vertex = |rng: &mut Rng| (point(rng), [(); 4].map(|()| (rng.u8(..64), rng.f32())));
    elements(score, "skin vertices", (zero, vertex, random(64, matrix)), |out, vertex, bones| {
        let moved = |&(bone, weight): &(u8, f32)| {
            bones[usize::from(bone)].transform_point3(vertex.0) * weight
        };
        *out = vertex.1.iter().map(moved).sum::<Vec3>();
    });
    let triangle = |rng: &mut Rng| [(); 3].map(|()| rng.u32(..4096));
    let points = random(4096, point);
    elements(score, "face normals", (zero, triangle, points), |normal: &mut Vec3, corners, all| {
        let [a, b, c] = corners.map(|corner| all[corner as usize]);
        *normal = (b - a).cross(c - a).normalize_or_zero();
    });
}

pub fn game_state(score: &Score<'_>) {
    let timer = |rng: &mut Rng| rng.u16(..600);
    elements(score, "tick cooldowns", (timer, timer, ()), |left, period, ()| {
        *left = if *left == 0 { *period } else { *left - 1 };
    });
    let health = |rng: &mut Rng| rng.f32() * 100.0;
    elements(score, "heal the resting", (health, Rng::bool, 0.5), |health, resting, amount| {
        if *resting {
            *health = (*health + amount).min(100.0);
        }
    });
    elements(score, "choose detail", (zero, point, Vec3::ONE), |level: &mut u8, at, camera| {
        let distance = at.distance(*camera);
        *level = [4.0, 8.0, 12.0].iter().filter(|&&limit| distance > limit).count() as u8;
    });
    let target = |rng: &mut Rng| Vec2::new(signed(rng), signed(rng));
    elements(score, "face targets", (zero, target, ()), |heading: &mut f32, target, ()| {
        *heading = target.y.atan2(target.x);
    });
    elements(score, "hash cells", (zero, point, 0.5), |key: &mut u32, at, size| {
        let cell = (*at / *size).floor().as_ivec3().as_uvec3();
        *key = cell.x.wrapping_mul(0x9E37_79B1) ^ cell.y.wrapping_mul(0x85EB_CA77) ^ cell.z;
    });
}
