//! Each kernel's input, and the calls of its two jobs.

use std::rc::Rc;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use fastrand::Rng;
use glam::{Vec2, Vec3};
use piecework::Job;

use crate::kernels::{self, Key, Plane, Quote, Sphere, Star};

/// Calls of each kernel: the pixels of a square picture.
pub const LEN: usize = SIDE * SIDE;
const SIDE: usize = 192;

/// Fills the output, which a gather may also shorten.
pub type Run = Box<dyn Fn(&mut Vec<u32>)>;

/// All data is kept as words, which is how ISPC's side takes it.
pub struct Case {
    pub name: &'static str,
    pub kernel: &'static str,
    pub input: Rc<[u32]>,
    pub table: Rc<[u32]>,
    pub entries: usize,
    /// The kernel's number of steps, samples or octaves.
    pub n: u32,
    /// What the output holds to begin with.
    pub output: Vec<u32>,
    pub laned: Run,
    pub plain: Run,
}

/// `$arguments` may use the four names before it, for the input, the output, the table and `n`.
macro_rules! case {
    ($name:literal, $kernel:ident, $data:expr, |$input:ident, $output:ident, $table:ident, $n:ident| $arguments:tt) => {{
        let (input, output, (table, entries), n): (Rc<[u32]>, _, (Rc<[u32]>, _), u32) = $data;
        macro_rules! run {
                            ($twin:ident) => {{
                                let ($input, $table, $n) = (input.clone(), table.clone(), n);
                                Box::new(move |$output| kernels::$kernel::$twin $arguments.run())
                            }};
                        }
        let (laned, plain): (Run, Run) = (run!(laned), run!(plain));
        Case {
            name: $name,
            kernel: stringify!($kernel),
            input,
            table,
            entries,
            n,
            output,
            laned,
            plain,
        }
    }};
}

pub fn all() -> Vec<Case> {
    let none = || (Rc::from([]), 0);
    let zeros = |words: usize| vec![0; LEN * words];
    let rays = || pixels(|at| Vec3::new(at.x, -at.y, 1.5).normalize());
    let balls = |count| {
        let ball = |r: &mut Rng| Sphere {
            centre: cube(r) * 2.0 + Vec3::Z * 4.0,
            radius: 0.2 + r.f32() * 0.6,
        };
        (random(count, ball), count)
    };
    let plane = |at: Vec2| at * Vec2::new(1.5, 1.0) - Vec2::X * 0.5;
    let floor = pixels(|at| Vec3::new(at.x * 3.0, -2.5, 4.0 + at.y * 3.0));
    let stars = (random(128, |r| Star { position: cube(r), mass: r.f32() }), 128);
    let keys = (0..1024)
        .map(|k| Key { time: k as f32 + (k % 7) as f32 * 0.1, value: (k * k % 101) as f32 });
    let bounds = random(LEN, |r| Sphere { centre: cube(r) * 100.0, radius: r.f32() * 3.0 });
    let launches = random(LEN, |r| (cube(r) + Vec3::Y) * 15.0);
    vec![
        case!(
            "Mandelbrot, in order",
            mandelbrot,
            (pixels(plane), zeros(1), none(), 256),
            |input, output, _table, n| (read(&input), write(output), n)
        ),
        case!(
            "Mandelbrot, random points",
            mandelbrot,
            (random(LEN, |r| plane(cube(r).truncate())), zeros(1), none(), 256),
            |input, output, _table, n| (read(&input), write(output), n)
        ),
        case!(
            "ray march",
            ray_march,
            (rays(), zeros(1), none(), 64),
            |input, output, _table, n| (read(&input), write(output), n)
        ),
        case!(
            "nearest of 32 spheres",
            nearest_hit,
            (rays(), zeros(1), balls(32), 0),
            |input, output, table, _n| (read(&input), write(output), read(&table))
        ),
        case!(
            "ambient occlusion",
            occlusion,
            (floor, zeros(1), balls(12), 8),
            |input, output, table, n| (.., read(&input), write(output), read(&table), n)
        ),
        case!(
            "option pricing",
            implied_volatility,
            (random(LEN, quote), zeros(1), none(), 20),
            |input, output, _table, n| (read(&input), write(output), n)
        ),
        case!(
            "n-body",
            gravity,
            (random(LEN, cube), zeros(3), stars, 0),
            |input, output, table, _n| (read(&input), write(output), read(&table))
        ),
        case!(
            "noise with 6 octaves",
            octaves,
            (pixels(|at| at * 9.0), zeros(1), none(), 6),
            |input, output, _table, n| (read(&input), write(output), n)
        ),
        case!(
            "key-frame search",
            key_frames,
            (random(LEN, |r| r.f32() * 1000.0), zeros(1), (words(keys), 1024), 0),
            |input, output, table, _n| (read(&input), write(output), read(&table))
        ),
        case!(
            "frustum culling",
            cull,
            (bounds, zeros(1), (frustum(), 6), 0),
            |input, output, table, _n| (.., read(&input), read(&table), output)
        ),
        verlet(),
        case!(
            "greatest common divisor",
            common_divisor,
            (random(LEN, |r| [r.u32(..), r.u32(..)]), zeros(1), none(), 0),
            |input, output, _table, _n| (read(&input), write(output))
        ),
        case!(
            "trajectory with drag",
            trajectory,
            (launches, zeros(3), none(), 0),
            |input, output, _table, _n| (read(&input), write(output))
        ),
    ]
}

/// It works in place, on the positions and then the previous ones.
fn verlet() -> Case {
    const STEP: Vec3 = Vec3::new(0.001, -0.003, 0.002);
    macro_rules! run {
        ($twin:ident) => {
            Box::new(|output| {
                let (positions, previous) = write::<Vec3>(output).split_at_mut(LEN);
                kernels::verlet::$twin(positions, previous, STEP).run();
            })
        };
    }
    Case {
        name: "Verlet",
        kernel: "verlet",
        input: Rc::from([]),
        table: words([STEP]),
        entries: 1,
        n: 0,
        output: random(LEN, |r| cube(r) + Vec3::Y).repeat(2),
        laned: run!(laned),
        plain: run!(plain),
    }
}

fn read<T: Pod>(words: &[u32]) -> &[T] {
    cast_slice(words)
}

fn write<T: Pod>(words: &mut [u32]) -> &mut [T] {
    cast_slice_mut(words)
}

fn words<T: Pod>(values: impl IntoIterator<Item = T>) -> Rc<[u32]> {
    cast_slice(&Vec::from_iter(values)).into()
}

/// A value for each point of the square from -1 to 1, row by row.
fn pixels<T: Pod>(value: impl Fn(Vec2) -> T) -> Rc<[u32]> {
    let at = |i: usize| Vec2::new((i % SIDE) as f32, (i / SIDE) as f32) * (2.0 / SIDE as f32) - 1.0;
    words((0..LEN).map(at).map(value))
}

fn random<T: Pod>(count: usize, value: impl Fn(&mut Rng) -> T) -> Rc<[u32]> {
    let mut random = Rng::with_seed(count as u64);
    words((0..count).map(|_| value(&mut random)))
}

fn cube(random: &mut Rng) -> Vec3 {
    Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0
}

fn quote(random: &mut Rng) -> Quote {
    let (strike, years) = (80.0 + 40.0 * random.f32(), 0.25 + 2.0 * random.f32());
    Quote {
        spot: 100.0,
        strike,
        years,
        price: (100.0 - strike).max(0.0) + 1.0 + 15.0 * random.f32(),
    }
}

/// It holds about a seventh of the spheres.
fn frustum() -> Rc<[u32]> {
    let sides = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y]
        .map(|side| ((side + Vec3::Z).normalize(), 0.0));
    let planes = sides.into_iter().chain([(Vec3::Z, -0.1), (Vec3::NEG_Z, 90.0)]);
    words(planes.map(|(normal, offset)| Plane { normal, offset }))
}
