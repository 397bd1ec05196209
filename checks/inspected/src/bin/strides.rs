//! Jobs on each side of the sizes at which the copy for x86-64-v4 is left out.

use std::hint::black_box;

use piecework::prelude::*;

#[job]
fn write<const N: usize>(#[each] element: &mut [f32; N]) {
    element.iter_mut().for_each(|field| *field += 1.0);
}

#[job]
fn read<const N: usize>(#[each] element: &[f32; N], #[each] out: &mut f32) {
    *out = element[0] * element[1];
}

#[job]
fn write_bytes<const N: usize>(#[batch] elements: &mut [[u8; N]]) {
    elements.iter_mut().for_each(|element| element[0] ^= 1);
}

#[job]
fn write_list<const N: usize>(list: &mut Vec<[f32; N]>) {
    list.iter_mut().for_each(|element| element[0] += 1.0);
    list.pop();
}

#[job]
fn write_one_large_value(value: &mut [f32; 64]) {
    value.iter_mut().for_each(|field| *field *= 3.0);
}

#[job]
fn look_up(#[each] value: &mut u32, table: &[[u32; 16]]) {
    *value = table[*value as usize].iter().sum();
}

#[job(levels = "x86-64-v3")]
fn capped(#[batch] values: &mut [f32]) {
    values.as_chunks_mut::<16>().0.iter_mut().for_each(|chunk| *chunk = chunk.map(|x| x * 0.5));
}

fn data<T>() -> &'static mut [T] {
    black_box(&mut [])
}

fn main() {
    write::<4>(data()).run();
    write::<5>(data()).run();
    write::<256>(data()).run();
    write::<257>(data()).run();
    read::<8>(&*data(), data()).run();
    read::<9>(&*data(), data()).run();
    write_bytes::<8>(data()).run();
    write_bytes::<9>(data()).run();
    write_list::<4>(black_box(&mut Vec::new())).run();
    write_list::<5>(black_box(&mut Vec::new())).run();
    capped(data()).run();
    look_up(data(), &*data()).run();
    write_one_large_value(black_box(&mut [0.0; 64])).run();
}
