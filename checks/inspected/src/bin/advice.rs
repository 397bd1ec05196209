//! Ordinary loops that stay scalar. Beside each is the same loop with the inspector's first fix
//! applied, which must be vectorised, unless the inspector knows no fix.

use std::collections::{BTreeMap, HashMap};
use std::hint::black_box;

use piecework::gather::{Histogram, MergeValues, Min, Sum};
use piecework::{math, prelude::*};

#[derive(Clone, Copy)]
struct Vec3 {
    x: f32,
    y: f32,
    z: f32,
}

#[derive(Clone, Copy)]
struct Ball {
    position: Vec3,
    velocity: Vec3,
    age: f32,
}

/// Jobs for which the whole fix is the option.
macro_rules! with_and_without_lanes {
    ($(fn $name:ident, $fixed:ident $parameters:tt $body:tt)*) => {$(
        #[job]
        fn $name $parameters $body

        #[job(lanes, expect_vectorized)]
        fn $fixed $parameters $body
    )*};
}

with_and_without_lanes! {
    fn branch, branch_fixed(#[each] ball: &mut Ball, #[each] wind: &Vec3, dt: f32) {
        ball.velocity.x += (wind.x - ball.velocity.x * 0.1) * dt;
        ball.velocity.y += (wind.y - ball.velocity.y * 0.1 - 9.8) * dt;
        ball.velocity.z += (wind.z - ball.velocity.z * 0.1) * dt;
        ball.position.x += ball.velocity.x * dt;
        ball.position.y += ball.velocity.y * dt;
        ball.position.z += ball.velocity.z * dt;
        if ball.position.y < 0.0 {
            ball.position.y = 0.0;
            ball.velocity.y *= -0.5;
        }
        ball.age += dt;
    }

    fn division, division_fixed(#[each] share: &mut u32, #[each] parts: &u32) {
        *share /= parts;
    }

    fn push, push_fixed(#[each] i: usize, #[each] health: &u8, #[gather] dead: &mut Vec<usize>) {
        if *health == 0 {
            dead.push(i);
        }
    }

    fn saturating_cast, saturating_cast_fixed(#[each] out: &mut i16, #[each] sample: &f32) {
        *out = (sample * 32767.0) as i16;
    }

    fn struct_copy, struct_copy_fixed(#[each] previous: &mut Vec3, #[each] at: &mut Vec3, step: f32) {
        *previous = *at;
        *at = Vec3 { x: at.x + step, y: at.y + step, z: at.z + step };
    }
}

#[job]
fn own_loop(#[each] x: &mut f32, wells: &[f32]) {
    *x = wells.iter().map(|well| 1.0 / (well - *x)).sum();
}

#[job(lanes)]
fn hidden_loop(#[each] x: &mut f32, wells: &[f32]) {
    *x = wells.iter().map(|well| 1.0 / (well - *x)).sum();
}

#[job(lanes, expect_vectorized)]
fn own_loop_fixed(#[each] x: &mut f32, wells: &[f32]) {
    let mut sum = 0.0;
    for well in wells {
        sum += 1.0 / (well - *x);
    }
    *x = sum;
}

#[job]
fn push_for_each(#[each] x: &f32, #[gather] out: &mut Vec<f32>) {
    out.push(x * 2.0);
}

#[job(expect_vectorized)]
fn push_for_each_fixed(#[each] x: &f32, #[each] out: &mut f32) {
    *out = x * 2.0;
}

#[job]
fn short_rows(#[each] pixel: &mut [u8]) {
    pixel[..3].iter_mut().for_each(|channel| *channel = 255 - *channel);
}

#[job(expect_vectorized)]
fn short_rows_fixed(#[each] pixel: &mut [u8; 4]) {
    *pixel = (u32::from_le_bytes(*pixel) ^ 0x00ff_ffff).to_le_bytes();
}

#[job(lanes)]
fn lanes_lose(#[each] level: &u8, #[gather] count: &mut Sum<u32>) {
    count.0 += u32::from(*level > 200);
}

#[job(expect_vectorized)]
fn lanes_lose_fixed(#[each] level: &u8, #[gather] count: &mut Sum<u32>) {
    count.0 += u32::from(*level > 200);
}

#[job(lanes)]
fn in_order(#[each] speed: &f32, #[gather] total: &mut Sum<f32>) {
    total.0 += 0.5 * speed * speed;
}

#[job(lanes, expect_vectorized)]
fn in_order_fixed(#[each] speed: &f32, #[gather] total: &mut Sum<f32>) {
    let energy = 0.5 * speed * speed;
    total.0 += energy;
}

#[job]
fn lookup(#[each] level: &mut f32, #[each] index: &u32, curve: &[f32]) {
    *level = math::sin(curve[*index as usize]);
}

#[job]
fn stride(#[each] y: usize, #[each] row: &mut [f32], grid: &[f32]) {
    let width = row.len();
    row.iter_mut().enumerate().for_each(|(x, cell)| *cell = grid[x * width + y]);
}

#[job]
fn table(#[each] hit: &u32, #[gather] hits: &mut MergeValues<HashMap<u32, Sum<u32>>>) {
    hits.value_mut(*hit).0 += 1;
}

#[job]
fn tree(#[each] hit: &u32, #[gather] hits: &mut MergeValues<BTreeMap<u32, Sum<u32>>>) {
    hits.value_mut(*hit).0 += 1;
}

#[job]
fn histogram(#[each] level: &u8, #[gather] bins: &mut Histogram) {
    bins.add(usize::from(*level));
}

#[job]
fn extreme(#[each] i: usize, #[each] distance: &f32, #[gather] best: &mut Min<(f32, usize)>) {
    best.offer((*distance, i));
}

fn data<T>() -> &'static mut [T] {
    black_box(&mut [])
}

fn main() {
    branch(data(), &*data(), black_box(0.1)).run();
    branch_fixed(data(), &*data(), black_box(0.1)).run();
    division(data(), &*data()).run();
    division_fixed(data(), &*data()).run();
    push(.., &*data(), &mut Vec::new()).run();
    push_fixed(.., &*data(), &mut Vec::new()).run();
    saturating_cast(data(), &*data()).run();
    saturating_cast_fixed(data(), &*data()).run();
    struct_copy(data(), data(), black_box(1.0)).run();
    struct_copy_fixed(data(), data(), black_box(1.0)).run();
    own_loop(data(), &*data()).run();
    hidden_loop(data(), &*data()).run();
    own_loop_fixed(data(), &*data()).run();
    push_for_each(&*data(), &mut Vec::new()).run();
    push_for_each_fixed(&*data(), data()).run();
    short_rows(data().chunks_mut(4)).run();
    short_rows_fixed(data()).run();
    lanes_lose(&*data(), &mut Sum(0)).run();
    lanes_lose_fixed(&*data(), &mut Sum(0)).run();
    in_order(&*data(), &mut Sum(0.0)).run();
    in_order_fixed(&*data(), &mut Sum(0.0)).run();
    lookup(data(), &*data(), &*data()).run();
    stride(.., data().chunks_mut(black_box(100)), &*data()).run();
    table(&*data(), &mut MergeValues::default()).run();
    tree(&*data(), &mut MergeValues::default()).run();
    histogram(&*data(), &mut Histogram::new(256)).run();
    extreme(.., &*data(), &mut Min::default()).run();
}
