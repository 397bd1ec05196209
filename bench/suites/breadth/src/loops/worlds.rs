//! Physics, terrain and what a world's agents see.

use std::collections::BTreeMap;

use fastrand::Rng;
use glam::{Quat, Vec2, Vec3};
use piecework::gather::{KeepFirst, Max};

use super::{byte, point, rotation, signed, zero};
use crate::score::Score;
use crate::shapes::{elements, equal, gathering, random, rows};

pub fn physics(score: &Score<'_>) {
    elements(score, "world: spin bodies", (rotation, point, 0.016), |turn, spin, dt| {
        *turn = (*turn + Quat::from_vec4((*spin * 0.5 * *dt).extend(0.0)) * *turn).normalize();
    });
    let spring = |rng: &mut Rng| (rng.usize(..1024), rng.usize(..1024), rng.f32() * 5.0);
    let knots = random(1024, point);
    elements(score, "world: stretch springs", (zero, spring, knots), |force, spring, knots| {
        let span = knots[spring.1] - knots[spring.0];
        *force = span * (1.0 - spring.2 / (span.length() + 1e-6));
    });
    let corners = [Vec3::splat(-3.0), Vec3::splat(3.0)];
    elements(score, "world: cast at a box", (zero, point, corners), |hit, towards, corners| {
        let [near, far] = corners.map(|corner| (corner - Vec3::Z * 9.0) / *towards);
        let (entry, exit) = (near.min(far).max_element(), near.max(far).min_element());
        *hit = (entry <= exit && exit > 0.0).then_some(entry);
    });
    gathering!(
        score,
        "world: find the fastest",
        equal(point),
        |top: Max<f32>, _i, speed: &Vec3| {
            top.offer(speed.length());
        }
    );
}

pub fn terrain(score: &Score<'_>) {
    let place = |rng: &mut Rng| Vec2::new(rng.f32(), rng.f32()) * 62.0;
    let heights = random(64 * 64, signed);
    elements(
        score,
        "world: sample heights",
        (zero, place, heights),
        |height: &mut f32, at, map| {
            let (cell, Vec2 { x, y }) = (at.y as usize * 64 + at.x as usize, at.fract());
            let across = |cell: usize| map[cell] + (map[cell + 1] - map[cell]) * x;
            *height = across(cell) + (across(cell + 64) - across(cell)) * y;
        },
    );
    rows(score, "world: shade valleys", (usize::isqrt, signed), |y, row: &mut [u8], heights| {
        let (heights, mut horizon) = (&heights[y * row.len()..], f32::MIN);
        for (light, &height) in row.iter_mut().zip(heights) {
            horizon = (horizon - 0.1).max(height);
            *light = if height < horizon { 64 } else { 255 };
        }
    });
    rows(score, "world: pack voxels", (|_| 8, byte), |k, packed: &mut [u8], voxels| {
        for (out, voxel) in packed.iter_mut().zip(&voxels[8 * k..]) {
            *out = voxel >> 4 | voxel << 4 & 0x30;
        }
    });
}

pub fn agents(score: &Score<'_>) {
    type Owners = KeepFirst<BTreeMap<u8, usize>>;

    elements(score, "world: steer to goals", (point, point, 0.1), |velocity, goal, agility| {
        let wanted = goal.normalize_or_zero() * 4.0;
        *velocity += (wanted - *velocity).clamp_length_max(*agility);
    });
    gathering!(
        score,
        "world: list contacts",
        equal(point),
        |contacts: Vec<(u32, f32)>, i, at: &Vec3| {
            let depth = 6.0 - at.length();
            if depth > 0.0 {
                contacts.push((i as u32, depth));
            }
        }
    );
    gathering!(score, "world: claim tiles", equal(byte), |owners: Owners, i, tile: &u8| {
        owners.insert(*tile / 4, i);
    });
}
