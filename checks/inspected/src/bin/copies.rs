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
    Gain(black_box(0.5_f32)).apply(data()).run();
}
