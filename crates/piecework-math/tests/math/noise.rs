use std::array;
use std::ops::RangeInclusive;

use piecework_math::Random;
use piecework_math::noise::{cellular, perlin, simplex};

type Point = [f32; 3];

struct Field {
    name: &'static str,
    /// A field of the plane ignores the last coordinate.
    at: fn(Point, u32) -> f32,
    range: RangeInclusive<f32>,
    /// More than its value can change over a unit.
    steepest: f32,
}

#[rustfmt::skip]
const FIELDS: [Field; 6] = [
    Field { name: "simplex 2", at: |[x, y, _], seed| simplex([x, y], seed), range: -1.0..=1.0, steepest: 8.0 },
    Field { name: "simplex 3", at: simplex, range: -1.0..=1.0, steepest: 8.0 },
    Field { name: "perlin 2", at: |[x, y, _], seed| perlin([x, y], seed), range: -1.0..=1.0, steepest: 4.0 },
    Field { name: "perlin 3", at: perlin, range: -1.0..=1.0, steepest: 4.0 },
    Field { name: "cellular 2", at: |[x, y, _], seed| cellular([x, y], seed), range: 0.0..=1.0, steepest: 1.01 },
    Field { name: "cellular 3", at: cellular, range: 0.0..=1.0, steepest: 1.01 },
];

fn points(reach: f32) -> impl Iterator<Item = Point> + Clone {
    (0..10_000).map(move |stream| {
        let mut random = Random::new(3, stream);
        array::from_fn(|_| random.range(-reach..reach))
    })
}

fn correlation(pairs: impl Iterator<Item = [f32; 2]>) -> f32 {
    let pairs: Vec<_> = pairs.collect();
    let mean =
        |term: &dyn Fn(&[f32; 2]) -> f32| pairs.iter().map(term).sum::<f32>() / pairs.len() as f32;
    let means = [0, 1].map(|side| mean(&|pair| pair[side]));
    let moment = |a: usize, b: usize| mean(&|pair| (pair[a] - means[a]) * (pair[b] - means[b]));
    moment(0, 1) / (moment(0, 0) * moment(1, 1)).sqrt()
}

#[test]
fn values_stay_in_their_range_and_use_most_of_it() {
    for Field { name, at, range, .. } in FIELDS {
        let mut values: Vec<f32> = points(1000.0).map(|point| at(point, 1)).collect();
        values.sort_by(f32::total_cmp);
        let (lowest, highest) = (values[0], values[values.len() - 1]);
        assert!(range.contains(&lowest) && range.contains(&highest), "{name}");
        assert!(
            highest - lowest > 0.6 * (range.end() - range.start()),
            "{name}: {lowest} to {highest}"
        );
    }
}

#[test]
fn huge_coordinates_and_nan_stay_in_range_too() {
    let values = [0.3, 4.2e6, 8.4e6, 3e9, 1e15, f32::MAX, f32::INFINITY, f32::NAN];
    let values = values.map(|x| [x, -x]).concat();
    for Field { name, at, range, .. } in FIELDS {
        for n in 0..values.len().pow(3) {
            let point =
                array::from_fn(|axis| values[n / values.len().pow(axis as u32) % values.len()]);
            assert!(range.contains(&at(point, n as u32)), "{name} at {point:?}");
        }
    }
}

#[test]
fn lines_through_the_origin_and_along_borders_meet_no_jump() {
    const STEP: f32 = 1.0 / 512.0;
    // Whole directions keep to the borders of cells and simplices, where coordinates tie.
    let whole =
        [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 1.0], [1.0, -1.0, 0.0], [0.0, 1.0, 1.0]];
    for Field { name, at, steepest, .. } in FIELDS {
        for (seed, direction) in (0..).zip(whole.into_iter().chain(points(1.0).take(10))) {
            let length = direction.iter().map(|x| x * x).sum::<f32>().sqrt();
            let value = |step: i16| at(direction.map(|x| x * f32::from(step) * STEP), seed);
            let values: Vec<f32> = (-2000..2000).map(value).collect();
            let jump = values.windows(2).map(|pair| (pair[0] - pair[1]).abs()).fold(0.0, f32::max);
            assert!(jump <= steepest * STEP * length, "{name} jumps by {jump} along {direction:?}");
        }
    }
}

#[test]
fn other_seeds_mirror_images_and_distant_places_are_unrelated() {
    type Change = fn(Point, u32) -> (Point, u32);
    let changes: [Change; 7] = [
        |point, seed| (point, seed + 1),
        |point, seed| (point, seed ^ 1 << 31),
        |[x, y, z], seed| ([x + 1.0, y, z], seed + 1),
        |[x, y, z], seed| ([-x, -y, z], seed),
        |[x, y, z], seed| ([y, x, z], seed),
        |[x, y, z], seed| ([x + 256.0, y, z], seed),
        |[x, y, z], seed| ([x, y + 65_536.0, z], seed),
    ];
    for Field { name, at, .. } in FIELDS {
        for (index, change) in changes.iter().enumerate() {
            let likeness = correlation(points(300.0).take(3000).map(|point| {
                let (other_point, other_seed) = change(point, 0);
                [at(point, 0), at(other_point, other_seed)]
            }));
            assert!(likeness.abs() < 0.08, "{name} keeps {likeness} after change {index}");
        }
    }
}

#[test]
fn perlin_noise_varies_as_much_on_its_lattice_as_between() {
    for Field { name, at, .. } in &FIELDS[2..4] {
        let [on, between] = [0.0, 0.5].map(|offset| {
            let values = points(300.0).map(|point| at(point.map(|x| x.round() + offset), 2));
            values.map(|value| value * value).sum::<f32>().sqrt()
        });
        assert!((0.8..1.25).contains(&(on / between)), "{name}: {on} and {between}");
    }
}

#[test]
fn features_are_as_wide_along_an_axis_as_along_a_diagonal() {
    for Field { name, at, .. } in FIELDS {
        let [axis, diagonal] = [[0.25, 0.0], [0.177, 0.177]].map(|[right, up]| {
            correlation(
                points(300.0).map(|[x, y, z]| [at([x, y, z], 2), at([x + right, y + up, z], 2)]),
            )
        });
        assert!((axis - diagonal).abs() < 0.04, "{name}: {axis} and {diagonal}");
    }
}
