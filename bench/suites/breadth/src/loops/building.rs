//! Loops that build a list, a total or a map.

use std::collections::{HashMap, HashSet};

use fastrand::Rng;
use glam::Vec3;
use piecework::Gather;
use piecework::gather::{Histogram, MergeValues, Mesh, Min, MultiMap, Sum};

use super::{byte, point};
use crate::score::Score;
use crate::shapes::gathered;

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
    let sphere = |rng: &mut Rng| (point(rng), rng.f32());
    gathered(
        score,
        "cull spheres",
        (Vec::new(), PartialEq::eq, sphere),
        |seen, i, (at, radius)| {
            let sides =
                [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y].map(|side| side + Vec3::Z * 0.7);
            if sides.iter().all(|side| side.dot(*at) > -radius) {
                seen.push(i as u32);
            }
        },
    );
    gathered(score, "list the dead", (Vec::new(), PartialEq::eq, byte), |dead, i, health| {
        if *health == 0 {
            dead.push(i);
        }
    });
    gathered(score, "emit sprites", (Mesh::default(), PartialEq::eq, point), |mesh, _, at| {
        if at.z > 5.0 {
            let corners = [Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Y, Vec3::Y].map(|step| at + step);
            mesh.add(corners, [0, 1, 2, 0, 2, 3]);
        }
    });
    gathered(score, "find the nearest", (Min::default(), PartialEq::eq, point), |best, i, at| {
        best.offer((at.length_squared(), i));
    });
}

pub fn counting(score: &Score<'_>) {
    let is_close = |a: &Sum<f32>, b: &Sum<f32>| (a.0 / b.0 - 1.0).abs() < 1e-2;
    gathered(score, "add up energy", (Sum(0.0), is_close, point), |total, _, velocity| {
        total.0 += 0.5 * velocity.length_squared();
    });
    gathered(score, "count the bright", (Sum(0), PartialEq::eq, byte), |count, _, level| {
        count.0 += u32::from(*level > 200);
    });
    let bounds = Bounds(Vec3::MAX, Vec3::MIN);
    gathered(score, "bound points", (bounds, PartialEq::eq, point), |bounds, _, at| {
        *bounds = Bounds(bounds.0.min(*at), bounds.1.max(*at));
    });
    gathered(
        score,
        "count levels",
        (Histogram::new(256), PartialEq::eq, byte),
        |bins, _, level| {
            bins.add(usize::from(*level));
        },
    );
}

pub fn grouping(score: &Score<'_>) {
    let hit = |rng: &mut Rng| (rng.u32(..50), rng.u32(..100));
    let damage = MergeValues::<HashMap<u32, Sum<u32>>>::default();
    gathered(score, "damage by player", (damage, PartialEq::eq, hit), |damage, _, hit| {
        damage.value_mut(hit.0).0 += hit.1;
    });
    gathered(score, "find dirty chunks", (HashSet::new(), PartialEq::eq, point), |dirty, _, at| {
        dirty.insert((*at / 4.0).floor().as_ivec3());
    });
    let same_cells = |a: &MultiMap<_, _>, b: &MultiMap<_, _>| {
        a.len() == b.len() && a.iter().all(|(cell, members)| b.get(cell) == members)
    };
    gathered(score, "fill a spatial hash", (MultiMap::new(), same_cells, point), |grid, i, at| {
        grid.insert(at.floor().as_ivec3(), i as u32);
    });
}
