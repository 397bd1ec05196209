//! Jobs whose copies the inspector must tell apart, and jobs that would gain from `lanes`.

use std::hint::black_box;

use piecework::prelude::*;

#[job]
fn over_large_elements(#[each] element: &mut [f32; 40]) {
    element[0] += element[1];
}

#[job(levels = "x86-64-v3")]
fn capped(#[batch] values: &mut [f32]) {
    values.as_chunks_mut::<16>().0.iter_mut().for_each(|chunk| *chunk = chunk.map(|x| x * 0.5));
}

#[job]
fn octaves(#[each] x: &mut f32, count: u32) {
    let (mut sum, mut scale) = (0.0, 1.0);
    for _ in 0..count {
        sum += (*x * scale).abs() / scale;
        scale *= 2.0;
    }
    *x = sum;
}

#[job]
fn row_sums(#[each] row: &[f32], #[each] sum: &mut f32) {
    *sum = row.iter().sum();
}

#[job(expect_vectorized)]
fn shade_rows(#[each] row: &mut [f32], #[each] angle: &f32) {
    let light = angle.sin();
    row.iter_mut().for_each(|pixel| *pixel *= light);
}

#[job(lanes, expect_vectorized)]
fn escape(#[each] c: &[f32; 2], #[each] out: &mut u32, limit: u32) {
    let ([mut x, mut y], mut turns) = (*c, 0);
    while turns < limit && x * x + y * y <= 4.0 {
        (x, y) = (x * x - y * y + c[0], 2.0 * x * y + c[1]);
        turns += 1;
    }
    *out = turns;
}

#[job(lanes, expect_vectorized)]
fn cull(#[each] i: usize, #[each] p: &[f32; 3], #[gather] out: &mut Vec<u32>) {
    if p[0] * p[0] + p[1] * p[1] + p[2] * p[2] < 4.0 {
        out.push(i as u32);
    }
}

#[job(lanes)]
fn holds_a_list(#[each] x: &mut f32) {
    let list = black_box(Vec::<f32>::new());
    while *x < 100.0 {
        *x = *x * 1.5 + 1.0;
    }
    drop(list);
}

#[job(expect_vectorized)]
fn scatters(#[each] e: &mut [f32; 12]) {
    e[0] = (e[0] * e[1] + e[2]).sqrt() / (e[3] + 1.0);
    e[7] = (e[0] * e[4] + e[2]).sqrt() / (e[5] + 1.0);
}

#[job(expect_vectorized)]
fn beside_a_lookup(values: &mut [f32], scales: &std::collections::HashMap<u32, f32>) {
    let scale = scales[&7];
    values.iter_mut().for_each(|value| *value *= scale);
}

#[job(expect_vectorized)]
fn beside_std(values: &mut [f32], text: &str, seen: &mut std::collections::HashMap<u32, f32>) {
    let scale = text.to_uppercase().parse().unwrap_or(1.5_f32).powi(black_box(3)) % 7.0;
    seen.insert(1, scale);
    values.iter_mut().for_each(|value| *value *= scale);
}

#[derive(Clone, Copy)]
struct Gain<T>(T);

impl<T: Copy + std::ops::MulAssign> Gain<T> {
    #[job(expect_vectorized)]
    fn apply(self, #[each] sample: &mut T) {
        *sample *= self.0;
    }
}

fn data<T>() -> &'static mut [T] {
    black_box(&mut [])
}

fn main() {
    over_large_elements(data()).run();
    capped(data()).run();
    octaves(data(), black_box(4)).run();
    row_sums(data().chunks(black_box(100)), data()).run();
    shade_rows(data().chunks_mut(black_box(100)), &*data()).run();
    escape(&*data(), data(), black_box(9)).run();
    cull(.., &*data(), &mut Vec::new()).run();
    holds_a_list(data()).run();
    scatters(data()).run();
    beside_a_lookup(data(), black_box(&std::collections::HashMap::new())).run();
    beside_std(data(), black_box(""), &mut std::collections::HashMap::new()).run();
    Gain(black_box(0.5_f32)).apply(data()).run();
}
