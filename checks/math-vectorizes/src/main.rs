//! One job per math function, for `cargo piecework check -p check-math-vectorizes`.
//!
//! Running it compares each job, at the CPU level in use, with the same function called one value
//! at a time in baseline code.

use std::hint::black_box;

use piecework::cpu::Level;
use piecework::math;
use piecework::prelude::*;

const ROW: usize = 301;

/// Declares a job per function, and `check_elementwise`, which runs them all.
macro_rules! elementwise {
    ($($name:ident($x:ident, $y:pat) = $result:expr;)*) => {
        $(
            #[job(expect_vectorized)]
            fn $name(#[each] x: &f32, #[each] y: &f32, #[each] out: &mut f32) {
                let ($x, $y) = (*x, *y);
                *out = $result;
            }
        )*

        fn check_elementwise(xs: &[f32], ys: &[f32]) {
            let mut results = vec![0.0; xs.len()];
            $(
                $name(xs, ys, &mut results).run();
                let scalar: fn(f32, f32) -> f32 = black_box(|$x, $y| $result);
                let expected = xs.iter().zip(ys).map(|(&x, &y)| scalar(x, y));
                assert_same_bits(stringify!($name), &results, expected);
            )*
        }
    };
}

elementwise! {
    sin(x, _) = math::sin(x);
    cos(x, _) = math::cos(x);
    sin_cos(x, y) = {
        let (sin, cos) = math::sin_cos(x);
        sin + cos * y
    };
    tan(x, _) = math::tan(x);
    asin(x, _) = math::asin(x);
    acos(x, _) = math::acos(x);
    atan(x, _) = math::atan(x);
    atan2(x, y) = math::atan2(y, x);
    exp(x, _) = math::exp(x);
    exp2(x, _) = math::exp2(x);
    ln(x, _) = math::ln(x);
    log2(x, _) = math::log2(x);
    powf(x, y) = math::powf(x, y);
}

#[job(expect_vectorized)]
fn sum(#[each] row: &[f32], #[each] out: &mut f32) {
    *out = math::sum(row);
}

#[job(expect_vectorized)]
fn dot(#[each] a: &[f32], #[each] b: &[f32], #[each] out: &mut f32) {
    *out = math::dot(a, b);
}

fn check_rows(xs: &[f32], ys: &[f32]) {
    let mut results = vec![0.0; xs.len().div_ceil(ROW)];
    sum(xs.chunks(ROW), &mut results).run();
    assert_same_bits("sum", &results, xs.chunks(ROW).map(math::sum));
    dot(xs.chunks(ROW), ys.chunks(ROW), &mut results).run();
    let rows = xs.chunks(ROW).zip(ys.chunks(ROW));
    assert_same_bits("dot", &results, rows.map(|(a, b)| math::dot(a, b)));
}

fn assert_same_bits(name: &str, results: &[f32], expected: impl Iterator<Item = f32>) {
    for (i, (result, expected)) in results.iter().zip(expected).enumerate() {
        let same = result.to_bits() == expected.to_bits() || (result.is_nan() && expected.is_nan());
        assert!(same, "{name} gives {result:e} in a job and {expected:e} outside, at index {i}");
    }
}

fn main() {
    let patterns = |step: u32| (0..1 << 20).map(move |i| step.wrapping_mul(i));
    let steps = [0x9e37_79b9, 0x85eb_ca6b];
    let [xs, ys] = steps.map(|step| Vec::from_iter(patterns(step).map(f32::from_bits)));
    check_elementwise(&xs, &ys);

    let everyday = |bits: u32| bits.cast_signed() as f32 / 2e8;
    let [xs, ys] = steps.map(|step| Vec::from_iter(patterns(step).map(everyday)));
    check_elementwise(&xs, &ys);
    check_rows(&xs, &ys);

    let special = [0.0, 1.0, 3.0, 1e-40, f32::INFINITY, f32::NAN].map(|x| [x, -x]).concat();
    let xs = Vec::from_iter(special.iter().flat_map(|&x| vec![x; special.len()]));
    check_elementwise(&xs, &special.repeat(special.len()));

    println!("Every function has the same bits at {}.", Level::current());
}
