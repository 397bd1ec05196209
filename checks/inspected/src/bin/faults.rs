//! Jobs that are hard to find, or that `cargo piecework check` must not pass.

use std::hint::black_box;
use std::ops::{AddAssign, DivAssign};

use piecework::prelude::*;

/// Has equal code for `i32` and `u32`.
#[job(expect_vectorized)]
fn shift<T: Copy + AddAssign>(#[each] x: &mut T, by: T) {
    *x += by;
}

/// Is vectorised for floats alone.
#[job(expect_vectorized)]
fn divide<T: Copy + DivAssign>(#[each] x: &mut T, by: T) {
    *x /= by;
}

/// Is scalar at the baseline of x86-64, which is not checked.
#[job(expect_vectorized)]
fn floor(#[each] x: &mut f32) {
    *x = x.floor();
}

#[job(expect_vectorized, levels = "baseline")]
fn floor_at_baseline(#[each] x: &mut f32) {
    *x = x.floor();
}

#[job(expect_vectorized)]
fn wave(#[each] x: &mut f32) {
    *x = x.sin();
}

#[job(expect_vectorized)]
fn wave_around_a_loop(#[each] x: &f32, #[each] bins: &mut [f32; 1280]) {
    let wave = x.sin();
    bins.iter_mut().for_each(|bin| *bin += wave);
}

/// Is fine: the call is made once for a row.
#[job(expect_vectorized)]
fn wave_per_row(#[each] x: &f32, #[each] row: &mut [f32]) {
    let wave = x.sin();
    row.iter_mut().for_each(|value| *value += wave);
}

#[inline(never)]
fn accumulate(values: &mut [f32]) {
    (1..values.len()).for_each(|i| values[i] += values[i - 1]);
}

#[job(expect_vectorized)]
fn delegates_all(#[batch] values: &mut [f32]) {
    accumulate(values);
}

#[job(expect_vectorized)]
fn delegates_half(#[batch] values: &mut [f32]) {
    values.iter_mut().for_each(|value| *value *= 3.0);
    accumulate(values);
}

#[job]
fn unmarked(#[each] x: &mut f32) {
    *x = x.cos();
}

fn data<T>() -> &'static mut [T] {
    black_box(&mut [])
}

fn main() {
    shift(data(), black_box(1_i32)).run();
    shift(data(), black_box(1_u32)).run();
    divide(data(), black_box(3_f32)).run();
    divide(data(), black_box(3_u32)).run();
    floor(data()).run();
    floor_at_baseline(data()).run();
    wave(data()).run();
    wave_around_a_loop(&*data(), data()).run();
    wave_per_row(&*data(), data().chunks_mut(100)).run();
    delegates_all(data()).run();
    delegates_half(data()).run();
    unmarked(data()).run();
    for_each(data::<f32>(), |x| *x += 0.5).run();
}
