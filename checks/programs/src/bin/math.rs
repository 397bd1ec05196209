//! One job per math function, for `cargo piecework check -p check-programs --bin math`.
//!
//! Running it compares each job, at the CPU level in use, with the same function called one value
//! at a time in baseline code. The math crate's tests pin the results of that.

use std::hint::black_box;

use piecework::cpu::Level;
use piecework::math::{self, Random, noise};
use piecework::prelude::*;

const ROW: usize = 301;
const SEED: u32 = 7;

/// Declares a job per function, and `check_elementwise`, which runs them all.
///
/// Each function is of an index and of two floats.
macro_rules! elementwise {
    ($float:ty; $($name:ident($i:pat, $x:pat, $y:pat) -> $output:ty = $result:expr;)*) => {
        $(
            #[job(expect_vectorized)]
            fn $name(
                #[each] i: usize,
                #[each] x: &$float,
                #[each] y: &$float,
                #[each] out: &mut $output,
            ) {
                let ($i, $x, $y) = (i as u64, *x, *y);
                *out = $result;
            }
        )*

        pub fn check_elementwise(xs: &[$float], ys: &[$float]) {
            $(
                let mut results = vec![<$output>::default(); xs.len()];
                $name(.., xs, ys, &mut results).run();
                let scalar: fn(u64, $float, $float) -> $output = black_box(|$i, $x, $y| $result);
                let expected = (0..).zip(xs).zip(ys).map(|((i, &x), &y)| scalar(i, x, y));
                let name = concat!(module_path!(), "::", stringify!($name));
                assert_same_bits(name, &results, expected);
            )*
        }
    };
}

/// Declares a module with the jobs for one precision, and its `check`.
macro_rules! precision {
    ($module:ident, $float:ident, $math:path) => {
        mod $module {
            use super::*;
            use $math as math;

            elementwise! {
                $float;
                sin(_, x, _) -> $float = math::sin(x);
                cos(_, x, _) -> $float = math::cos(x);
                sin_cos(_, x, y) -> $float = {
                    let (sin, cos) = math::sin_cos(x);
                    sin + cos * y
                };
                tan(_, x, _) -> $float = math::tan(x);
                asin(_, x, _) -> $float = math::asin(x);
                acos(_, x, _) -> $float = math::acos(x);
                atan(_, x, _) -> $float = math::atan(x);
                atan2(_, x, y) -> $float = math::atan2(y, x);
                exp(_, x, _) -> $float = math::exp(x);
                exp2(_, x, _) -> $float = math::exp2(x);
                ln(_, x, _) -> $float = math::ln(x);
                log2(_, x, _) -> $float = math::log2(x);
                powf(_, x, y) -> $float = math::powf(x, y);
            }

            #[job(expect_vectorized)]
            fn sum(#[each] row: &[$float], #[each] out: &mut $float) {
                *out = math::sum(row);
            }

            #[job(expect_vectorized)]
            fn dot(#[each] a: &[$float], #[each] b: &[$float], #[each] out: &mut $float) {
                *out = math::dot(a, b);
            }

            /// Arbitrary bit patterns, everyday values, and every pair of special ones.
            pub fn arguments() -> [[Vec<$float>; 2]; 3] {
                let draw = |draw: fn(&mut Random) -> $float| {
                    [0, 1].map(|seed| {
                        Vec::from_iter((0..1 << 18).map(|i| draw(&mut Random::new(seed, i))))
                    })
                };
                let subnormal = $float::MIN_POSITIVE / 100.0;
                let special = [0.0, 1.0, 3.0, subnormal, $float::INFINITY, $float::NAN];
                let special = special.map(|x| [x, -x]).concat();
                let repeated = special.iter().flat_map(|&x| vec![x; special.len()]).collect();
                [
                    draw(|random| $float::from_bits(random.range(0..=!0))),
                    draw(|random| random.range(-10.0..10.0)),
                    [repeated, special.repeat(special.len())],
                ]
            }

            pub fn check(xs: &[$float], ys: &[$float]) {
                check_elementwise(xs, ys);
                let mut results = vec![0.0; xs.len().div_ceil(ROW)];
                sum(xs.chunks(ROW), &mut results).run();
                assert_same_bits("sum", &results, xs.chunks(ROW).map(math::sum));
                dot(xs.chunks(ROW), ys.chunks(ROW), &mut results).run();
                let rows = xs.chunks(ROW).zip(ys.chunks(ROW));
                assert_same_bits("dot", &results, rows.map(|(a, b)| math::dot(a, b)));
            }
        }
    };
}

precision!(single, f32, piecework::math);
precision!(double, f64, piecework::math::double);

mod casts {
    use super::*;

    elementwise! {
        f32;
        to_i32(_, x, _) -> i32 = math::to_i32(x);
        to_u32(_, x, _) -> u32 = math::to_u32(x);
        to_u8(_, x, _) -> u8 = math::to_u8(x);
    }
}

mod procedural {
    use super::*;

    elementwise! {
        f32;
        random_u32(i, _, _) -> u32 = Random::new(1, i).u32();
        random_f32(i, _, _) -> f32 = Random::new(1, i).f32();
        random_f64(i, _, _) -> f64 = Random::new(1, i).f64();
        random_integer(i, _, _) -> i32 = Random::new(1, i).range(-3..1000);
        random_wide_integer(i, _, _) -> u32 = Random::new(1, i).range(0..3_u64 << 61) as u32;
        random_float(i, _, _) -> f32 = Random::new(1, i).range(-3.0..7.0);
        random_normal(i, _, _) -> f32 = Random::new(1, i).normal();
        random_sequence(i, _, _) -> f32 = {
            let mut random = Random::new(1, i);
            random.f32() - random.f32() * random.f32()
        };
        simplex_2(_, x, y) -> f32 = noise::simplex([x, y], SEED);
        simplex_3(_, x, y) -> f32 = noise::simplex([x, y, 0.3 * x], SEED);
        perlin_2(_, x, y) -> f32 = noise::perlin([x, y], SEED);
        perlin_3(_, x, y) -> f32 = noise::perlin([x, y, 0.3 * x], SEED);
        cellular_2(_, x, y) -> f32 = noise::cellular([x, y], SEED);
        cellular_3(_, x, y) -> f32 = noise::cellular([x, y, 0.3 * x], SEED);
    }
}

/// The test for an empty range has to leave the loop, also when the ends are not constants.
#[job(expect_vectorized)]
fn random_ranges(#[each] i: usize, #[each] out: &mut f32, reach: i32) {
    *out = draw_several(i, reach);
}

#[inline(always)]
fn draw_several(i: usize, reach: i32) -> f32 {
    let mut random = Random::new(1, i as u64);
    let spread = random.normal() * random.range(0.0..reach as f32);
    spread + (random.range(-reach..reach) + random.range(0..=reach)) as f32
}

fn assert_same_bits<T: Copy + Into<f64>>(
    name: &str,
    results: &[T],
    expected: impl Iterator<Item = T>,
) {
    for (i, (&result, expected)) in results.iter().zip(expected).enumerate() {
        let (result, expected): (f64, f64) = (result.into(), expected.into());
        let same = result.to_bits() == expected.to_bits() || (result.is_nan() && expected.is_nan());
        assert!(same, "{name} gives {result:e} in a job and {expected:e} outside, at index {i}");
    }
}

fn main() {
    for [xs, ys] in double::arguments() {
        double::check(&xs, &ys);
    }
    for [mut xs, mut ys] in single::arguments() {
        single::check(&xs, &ys);
        casts::check_elementwise(&xs, &ys);
        // The noise at other points is unspecified.
        xs.iter_mut().chain(&mut ys).filter(|x| !x.is_finite()).for_each(|x| *x = f32::MAX);
        procedural::check_elementwise(&xs, &ys);
    }
    let mut results = vec![0.0; 1000];
    random_ranges(.., &mut results, black_box(9)).run();
    assert_same_bits("random_ranges", &results, (0..).map(|i| draw_several(black_box(i), 9)));
    println!("Every function has the same bits at {}.", Level::current());
}
