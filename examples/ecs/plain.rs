//! The same frame on one thread, with another broad phase: a sweep along x.

use glam::Vec3;

use crate::world::{self, Columns, Contact, DIAMETER, Sprite};

pub fn frame(columns: &mut Columns, side: f32) -> Vec<Sprite> {
    let Columns { position, velocity, health } = columns;
    for entity in 0..position.len() {
        world::advance(&mut position[entity], &mut velocity[entity], side);
        health[entity] = world::healed(health[entity]);
    }
    for contact in contacts(position) {
        world::bounce(contact, position, velocity);
        world::hurt(contact, health);
    }
    while let Some(dead) = health.iter().rposition(|&health| health <= 0) {
        position.swap_remove(dead);
        velocity.swap_remove(dead);
        health.swap_remove(dead);
    }
    let seen = position.iter().enumerate().filter_map(|(i, &at)| world::sprite(i, at, side));
    let mut sprites: Vec<_> = seen.collect();
    sprites.sort_by(|a, b| b.depth.total_cmp(&a.depth));
    sprites
}

fn contacts(position: &[Vec3]) -> Vec<Contact> {
    let mut swept: Vec<_> = position.iter().copied().enumerate().collect();
    swept.sort_by(|(_, a), (_, b)| a.x.total_cmp(&b.x));
    let mut contacts = Vec::new();
    for (i, &(a, here)) in swept.iter().enumerate() {
        let near = swept[i + 1..].iter().take_while(|(_, there)| there.x - here.x < DIAMETER);
        let touching = near.filter(|&&(_, there)| world::touch(here, there));
        contacts.extend(touching.map(|&(b, _)| (a.min(b), a.max(b))));
    }
    contacts.sort_unstable();
    contacts
}
