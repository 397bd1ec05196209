//! Programs as rayon's users write them, with no tuning.

use std::collections::HashMap;
use std::hint::black_box;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

fn mix(value: u64) -> u64 {
    (value ^ (value >> 29)).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

/// About a third of a microsecond.
fn task(seed: u64) -> u64 {
    (0..200).fold(seed, |value, _| mix(value)) >> 40
}

fn escape_time(x: usize, y: usize, side: usize) -> u64 {
    let c = (x as f32 / side as f32 * 3.0 - 2.0, y as f32 / side as f32 * 1.5);
    let step = |&(re, im): &(f32, f32)| Some((re * re - im * im + c.0, 2.0 * re * im + c.1));
    let orbit = std::iter::successors(Some(c), step).take(100);
    orbit.take_while(|(re, im)| re * re + im * im < 4.0).count() as u64
}

/// The program, and the digest that it must return, worked out without rayon.
pub fn prepare(name: &str, size: usize) -> (Box<dyn FnMut() -> u64>, u64) {
    let numbers = |len: usize| Vec::from_iter((0..len as u64).map(|i| (mix(mix(i)) >> 44) as u32));
    let mut input = numbers(size);
    match name {
        "sum of squares" => {
            let square = |&x: &u32| u64::from(x) * u64::from(x);
            let expected = input.iter().map(square).sum();
            (Box::new(move || input.par_iter().map(square).sum()), expected)
        }
        "update in place" => {
            let (steps, expected) = (input.clone(), input[size - 1].into());
            let program = move || {
                let before = input[size - 1];
                input.par_iter_mut().zip(&steps).for_each(|(x, step)| *x = x.wrapping_add(*step));
                input[size - 1].wrapping_sub(before).into()
            };
            (Box::new(program), expected)
        }
        "map and collect" => {
            let wave = |&x: &u32| f64::from(x).sin().to_bits();
            let expected = wave(&input[size / 2]);
            (
                Box::new(move || {
                    black_box(input.par_iter().map(wave).collect::<Vec<_>>())[size / 2]
                }),
                expected,
            )
        }
        "filter and collect" => {
            let keep = |x: &u32| x.is_multiple_of(3);
            let expected = input.iter().copied().filter(keep).count() as u64;
            let program =
                move || input.par_iter().copied().filter(keep).collect::<Vec<_>>().len() as u64;
            (Box::new(program), expected)
        }
        "count by key" => {
            let expected = input.iter().filter(|&x| x % 100 == 7).count() as u64;
            let add = |mut counts: HashMap<u32, u64>, (key, count)| {
                *counts.entry(key).or_default() += count;
                counts
            };
            let program = move || {
                let parts = input.par_iter().map(|x| (x % 100, 1)).fold(HashMap::new, add);
                parts.reduce(HashMap::new, |all, part| part.into_iter().fold(all, add))[&7]
            };
            (Box::new(program), expected)
        }
        "sort" => {
            let expected = (*input.clone().select_nth_unstable(size / 3).1).into();
            let program = move || {
                let mut copy = input.clone();
                copy.par_sort();
                copy[size / 3].into()
            };
            (Box::new(program), expected)
        }
        "nested matrix product" => {
            let matrix = numbers(size * size);
            let dot = |a: &[u32], b: &[u32]| -> u64 {
                a.iter().zip(b).map(|(&a, &b)| u64::from(a) * u64::from(b)).sum()
            };
            let rows = || matrix.chunks(size);
            let expected = rows().flat_map(|a| rows().map(move |b| dot(a, b))).sum();
            let program = move || {
                let rows = || matrix.par_chunks(size);
                rows().map(|a| rows().map(|b| dot(a, b)).sum::<u64>()).sum()
            };
            (Box::new(program), expected)
        }
        "Mandelbrot rows" => {
            let row = move |y| (0..size).map(|x| escape_time(x, y, size)).sum::<u64>();
            (Box::new(move || (0..size).into_par_iter().map(row).sum()), (0..size).map(row).sum())
        }
        "par_bridge" => {
            let expected = (0..size as u64).map(task).sum();
            (Box::new(move || (0..size as u64).par_bridge().map(task).sum()), expected)
        }
        "scope of tasks" => {
            let program = move || {
                let results = Vec::from_iter((0..size).map(|_| AtomicU64::new(0)));
                rayon::scope(|scope| {
                    for (seed, result) in (0..).zip(&results) {
                        scope.spawn(move |_| result.store(task(seed), Relaxed));
                    }
                });
                results.into_iter().map(AtomicU64::into_inner).sum()
            };
            (Box::new(program), (0..size as u64).map(task).sum())
        }
        _ => panic!("there is no program named {name}"),
    }
}
