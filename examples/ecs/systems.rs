//! Each system is a job. No dependency is written down: the order follows from the columns.

use glam::{IVec3, Vec3};
use piecework::gather::MultiMap;
use piecework::prelude::*;
use piecework::sort::{radix_sort_by_key, sort_unstable};

use crate::world::{self, Columns, Contact, DIAMETER, Entity, Sprite};

/// With cells this wide, all that an entity can touch lies in two by two by two of them.
const CELL_SIDE: f32 = 2.0 * DIAMETER;

type Grid = MultiMap<IVec3, (Entity, Vec3)>;

fn cell_of(position: Vec3) -> IVec3 {
    (position / CELL_SIDE).floor().as_ivec3()
}

#[job]
fn advance(#[each] position: &mut Vec3, #[each] velocity: &mut Vec3, side: f32) {
    world::advance(position, velocity, side);
}

#[job]
fn heal(#[each] health: &mut i32) {
    *health = world::healed(*health);
}

#[job]
fn bin(#[each] entity: usize, #[each] position: &Vec3, #[gather] grid: &mut Grid) {
    grid.insert(cell_of(*position), (entity, *position));
}

#[job]
fn find_contacts(
    #[each] entity: usize,
    #[each] position: &Vec3,
    grid: &Grid,
    #[gather] contacts: &mut Vec<Contact>,
) {
    let lowest = cell_of(position - DIAMETER);
    for corner in 0..8 {
        let cell = lowest + IVec3::new(corner & 1, corner >> 1 & 1, corner >> 2);
        for &(other, there) in grid.get(&cell) {
            if entity < other && world::touch(*position, there) {
                contacts.push((entity, other));
            }
        }
    }
}

#[job]
fn bounce(contacts: &[Contact], position: &[Vec3], velocity: &mut [Vec3]) {
    contacts.iter().for_each(|&contact| world::bounce(contact, position, velocity));
}

#[job]
fn hurt(contacts: &[Contact], health: &mut [i32]) {
    contacts.iter().for_each(|&contact| world::hurt(contact, health));
}

/// The jobs that follow see the new length, though they were scheduled before it was known.
#[job]
fn despawn(position: &mut Vec<Vec3>, velocity: &mut Vec<Vec3>, health: &mut Vec<i32>) {
    for entity in (0..health.len()).rev() {
        if health[entity] <= 0 {
            position.swap_remove(entity);
            velocity.swap_remove(entity);
            health.swap_remove(entity);
        }
    }
}

#[job]
fn cull(
    #[each] entity: usize,
    #[each] position: &Vec3,
    side: f32,
    #[gather] sprites: &mut Vec<Sprite>,
) {
    sprites.extend(world::sprite(entity, *position, side));
}

pub struct World {
    side: f32,
    position: Tracked<Vec<Vec3>>,
    velocity: Tracked<Vec<Vec3>>,
    health: Tracked<Vec<i32>>,
    grid: Tracked<Grid>,
    contacts: Tracked<Vec<Contact>>,
    sprites: Tracked<Vec<Sprite>>,
}

impl World {
    pub fn new(columns: Columns, side: f32) -> Self {
        Self {
            side,
            position: columns.position.into(),
            velocity: columns.velocity.into(),
            health: columns.health.into(),
            grid: Tracked::default(),
            contacts: Tracked::default(),
            sprites: Tracked::default(),
        }
    }

    /// Returns at once. `heal` overlaps the broad phase, and `bounce` overlaps `hurt`.
    pub fn schedule_frame(&mut self) {
        advance(&mut self.position, &mut self.velocity, self.side).schedule();
        heal(&mut self.health).schedule();

        bin(.., &self.position, &mut self.grid).schedule();
        find_contacts(.., &self.position, &self.grid, &mut self.contacts).schedule();
        // Bounces do not commute, and this is an order that any broad phase can reproduce.
        sort_unstable(&mut self.contacts).schedule();

        bounce(&self.contacts, &self.position, &mut self.velocity).schedule();
        hurt(&self.contacts, &mut self.health).schedule();
        despawn(&mut self.position, &mut self.velocity, &mut self.health).schedule();

        cull(.., &self.position, self.side, &mut self.sprites).schedule();
        radix_sort_by_key(&mut self.sprites, |sprite| -sprite.depth).schedule();
    }

    /// Waits for the frame, and gives what to draw, farthest first.
    pub fn sprites(&self) -> &[Sprite] {
        self.sprites.get()
    }

    pub fn into_columns(self) -> Columns {
        Columns {
            position: self.position.into_inner(),
            velocity: self.velocity.into_inner(),
            health: self.health.into_inner(),
        }
    }
}
