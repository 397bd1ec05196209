//! Loops that build a list, a total or a map.

use std::collections::{HashMap, HashSet};

use glam::{IVec3, Vec3};
use piecework::Gather;
use piecework::gather::{Histogram, MergeValues, Mesh, Min, MultiMap, Sum};

use super::{byte, point};
use crate::score::Score;
use crate::shapes::{equal, gathering};

#[derive(Clone, PartialEq)]
struct Bounds(Vec3, Vec3);

impl Gather for Bounds {
    fn empty(&self) -> Self {
        Self(Vec3::MAX, Vec3::MIN)
    }

    fn merge(&mut self, later: &mut Self) {
        *self = Self(self.0.min(later.0), self.1.max(later.1));
    }
}

pub fn culling(score: &Score<'_>) {
    let spheres = equal(|rng| (point(rng), rng.f32()));
    gathering!(score, "cull spheres", spheres, |seen: Vec<u32>, i, (at, radius): &(Vec3, f32)| {
        let sides = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y].map(|side| side + Vec3::Z * 0.7);
        if sides.iter().all(|side| side.dot(*at) > -radius) {
            seen.push(i as u32);
        }
    });
    gathering!(score, "list the dead", equal(byte), |dead: Vec<usize>, i, health: &u8| {
        if *health == 0 {
            dead.push(i);
        }
    });
    gathering!(score, "emit sprites", equal(point), |mesh: Mesh<Vec3>, _i, at: &Vec3| {
        if at.z > 5.0 {
            let corners = [Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Y, Vec3::Y].map(|step| at + step);
            mesh.add(corners, [0, 1, 2, 0, 2, 3]);
        }
    });
    gathering!(score, "find the nearest", equal(point), |best: Min<(f32, usize)>, i, at: &Vec3| {
        best.offer((at.length_squared(), i));
    });
}

pub fn counting(score: &Score<'_>) {
    let is_close = |a: &Sum<f32>, b: &Sum<f32>| (a.0 / b.0 - 1.0).abs() < 1e-2;
    gathering!(
        score,
        "add up energy",
        (Sum(0.0), is_close, point),
        |total: Sum<f32>, _i, velocity: &Vec3| {
            total.0 += 0.5 * velocity.length_squared();
        }
    );
    gathering!(score, "count the bright", equal(byte), |count: Sum<u32>, _i, level: &u8| {
        count.0 += u32::from(*level > 200);
    });
    let none = Bounds(Vec3::MAX, Vec3::MIN);
    gathering!(
        score,
        "bound points",
        (none, PartialEq::eq, point),
        |bounds: Bounds, _i, at: &Vec3| {
            *bounds = Bounds(bounds.0.min(*at), bounds.1.max(*at));
        }
    );
    let bins = Histogram::new(256);
    gathering!(
        score,
        "count levels",
        (bins, PartialEq::eq, byte),
        |bins: Histogram, _i, level: &u8| {
            bins.add(usize::from(*level));
        }
    );
}

pub fn grouping(score: &Score<'_>) {
    type Damage = MergeValues<HashMap<u32, Sum<u32>>>;
    type Grid = MultiMap<IVec3, u32>;

    let hits = equal(|rng| (rng.u32(..50), rng.u32(..100)));
    gathering!(score, "damage by player", hits, |damage: Damage, _i, hit: &(u32, u32)| {
        damage.value_mut(hit.0).0 += hit.1;
    });
    gathering!(score, "find dirty chunks", equal(point), |dirty: HashSet<IVec3>, _i, at: &Vec3| {
        dirty.insert((*at / 4.0).floor().as_ivec3());
    });
    let same_cells = |a: &Grid, b: &Grid| {
        a.len() == b.len() && a.iter().all(|(cell, members)| b.get(cell) == members)
    };
    gathering!(
        score,
        "fill a spatial hash",
        (Grid::new(), same_cells, point),
        |grid: Grid, i, at: &Vec3| {
            grid.insert(at.floor().as_ivec3(), i as u32);
        }
    );
}
