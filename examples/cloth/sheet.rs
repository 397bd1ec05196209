//! The cloth and its physics, which the jobs and the plain loops share.
//!
//! It is position-based dynamics in small steps: each substep moves the particles, relaxes every
//! link once, and pushes the particles that touch the sphere out of it.

use glam::Vec3;
use piecework::Disjoint;

pub const SUBSTEPS: usize = 16;
pub const SPHERE_CENTRE: Vec3 = Vec3::new(0.0, 0.0, SPHERE_RADIUS + 0.3);
pub const SPHERE_RADIUS: f32 = 0.45;

const WIDTH: f32 = 2.0;
const START_HEIGHT: f32 = 1.35;
const SUBSTEP_SECONDS: f32 = 1.0 / 60.0 / SUBSTEPS as f32;
const FALL: Vec3 = Vec3::new(0.0, 0.0, -9.81 * SUBSTEP_SECONDS * SUBSTEP_SECONDS);
/// The part of its speed that a particle keeps over a substep, in the air and against the sphere.
const AIR: f32 = 0.998;
const FRICTION: f32 = 0.7;
const THICKNESS: f32 = 0.01;
/// A particle may gain this much distance in a frame beyond what its speed promises.
const CONTACT_MARGIN: f32 = 0.02;
/// Diagonal links give way, which lets the cloth fold.
const SHEAR_STIFFNESS: f32 = 0.05;

#[derive(Clone, Copy)]
pub struct Link {
    rest_length: f32,
    stiffness: f32,
}

/// Links of which no two share a particle, and the particles at their ends.
#[derive(Clone)]
pub struct Colour {
    pub ends: Disjoint<2>,
    pub links: Vec<Link>,
}

/// A square of `side` by `side` particles, row by row.
#[derive(Clone)]
pub struct Sheet {
    pub side: usize,
    pub positions: Vec<Vec3>,
    /// Where each was a substep ago, which stands for its velocity.
    pub previous: Vec<Vec3>,
    pub colours: Vec<Colour>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
}

impl Sheet {
    /// A level sheet at rest, above the sphere and a little off its centre.
    pub fn new(side: u32) -> Self {
        let along = |step: u32| (step as f32 / (side - 1) as f32 - 0.47) * WIDTH;
        let cells = |count| (0..count).flat_map(move |y| (0..count).map(move |x| (x, y)));
        let positions =
            Vec::from_iter(cells(side).map(|(x, y)| Vec3::new(along(x), along(y), START_HEIGHT)));

        let at = |x, y| y * side + x;
        let rows = cells(side).filter(|&(x, _)| x > 0).map(|(x, y)| [at(x - 1, y), at(x, y)]);
        let columns = cells(side).filter(|&(_, y)| y > 0).map(|(x, y)| [at(x, y - 1), at(x, y)]);
        let falling = cells(side - 1).map(|(x, y)| [at(x, y), at(x + 1, y + 1)]);
        let rising = cells(side - 1).map(|(x, y)| [at(x + 1, y), at(x, y + 1)]);
        let threads = rows.chain(columns).map(|ends| (ends, 1.0));
        let diagonals = falling.chain(rising).map(|ends| (ends, SHEAR_STIFFNESS));

        let link = |([a, b], stiffness): ([u32; 2], f32)| Link {
            rest_length: positions[a as usize].distance(positions[b as usize]),
            stiffness,
        };
        let colours = Disjoint::groups(threads.chain(diagonals), |&(ends, _)| ends)
            .into_iter()
            .map(|(ends, links)| Colour { ends, links: links.into_iter().map(link).collect() })
            .collect();
        Self { side: side as usize, previous: positions.clone(), positions, colours }
    }
}

/// Whether a particle can reach the sphere within this frame.
#[inline]
pub fn may_touch(position: Vec3, previous: Vec3) -> bool {
    let reach = position.distance(previous) * SUBSTEPS as f32 + CONTACT_MARGIN;
    position.distance(SPHERE_CENTRE) < SPHERE_RADIUS + THICKNESS + reach
}

#[inline]
pub fn fall(position: &mut Vec3, previous: &mut Vec3) {
    let next = *position + (*position - *previous) * AIR + FALL;
    (*previous, *position) = (*position, next);
}

#[inline]
pub fn relax([a, b]: [&mut Vec3; 2], link: &Link) {
    let span = *b - *a;
    let stretch = 1.0 - link.rest_length / (span.length() + f32::MIN_POSITIVE);
    let pull = span * (0.5 * link.stiffness * stretch);
    (*a, *b) = (*a + pull, *b - pull);
}

#[inline]
pub fn collide(position: &mut Vec3, previous: &mut Vec3) {
    let (outwards, surface) = (*position - SPHERE_CENTRE, SPHERE_RADIUS + THICKNESS);
    let distance = outwards.length();
    if distance < surface {
        *position = SPHERE_CENTRE + outwards * (surface / distance);
        *previous = *position - (*position - *previous) * FRICTION;
    }
}

/// Fills row `y` of the vertices.
#[inline]
pub fn shade_row(y: usize, vertices: &mut [Vertex], positions: &[Vec3]) {
    let side = vertices.len();
    let row = |y: usize| &positions[y.min(side - 1) * side..][..side];
    let (before, here, after) = (row(y.saturating_sub(1)), row(y), row(y + 1));
    for (x, vertex) in vertices.iter_mut().enumerate() {
        let across = here[(x + 1).min(side - 1)] - here[x.saturating_sub(1)];
        let normal = across.cross(after[x] - before[x]).normalize_or_zero();
        *vertex = Vertex { position: here[x], normal };
    }
}
