//! Jobs borrow the columns of a hecs world through `scope`.

use glam::Vec3;
use hecs::World;
use piecework::prelude::*;

use crate::support::watchdog;

struct Position(Vec3);
struct Velocity(Vec3);
struct Health(u32);

#[job]
fn integrate(#[each] position: &mut Position, #[each] velocity: &Velocity, dt: f32) {
    position.0 += velocity.0 * dt;
}

/// Three archetypes: things that move, things that move and live, and things that stand.
fn populate() -> World {
    let mut world = World::new();
    let moving = || (Position(Vec3::ZERO), Velocity(Vec3::X));
    world.extend((0..3000).map(|_| moving()));
    world.extend((0..2000).map(|_| (moving().0, moving().1, Health(10))));
    world.extend((0..1000).map(|_| (Position(Vec3::ZERO),)));
    world
}

fn distance_covered(world: &mut World) -> f32 {
    world.query_mut::<&Position>().into_iter().map(|position| position.0.x).sum()
}

#[test]
fn a_parallel_job_runs_over_each_archetypes_columns() {
    watchdog(|| {
        let mut world = populate();
        // hecs's guards must outlive the scope, so they are taken first.
        let mut columns: Vec<_> = world
            .archetypes()
            .filter_map(|table| table.get::<&mut Position>().zip(table.get::<&Velocity>()))
            .collect();
        piecework::scope(|scope| {
            for (positions, velocities) in &mut columns {
                integrate(&mut positions[..], &velocities[..], 0.5).schedule_in(scope);
            }
        });
        drop(columns);
        assert_eq!(distance_covered(&mut world), 2500.0);
    });
}

#[test]
fn whole_systems_share_the_world() {
    let advance = |world: &World| {
        for (position, velocity) in &mut world.query::<(&mut Position, &Velocity)>() {
            position.0 += velocity.0;
        }
    };
    let poison = |world: &World| {
        world.query::<&mut Health>().iter().for_each(|health| health.0 -= 1);
    };
    watchdog(move || {
        let mut world = populate();
        // Plain borrows imply no order, so systems that share a component name one another.
        piecework::scope(|scope| {
            let first = job(|| advance(&world)).schedule_in(scope);
            job(|| poison(&world)).schedule_in(scope);
            job(|| advance(&world)).after(&first).schedule_in(scope);
        });
        assert_eq!(distance_covered(&mut world), 10_000.0);
        assert!(world.query_mut::<&Health>().into_iter().all(|health| health.0 == 9));
    });
}
