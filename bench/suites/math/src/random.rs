//! Filling a slice with random numbers.

use std::hint::black_box;

use harness::Target;
use piecework::math::Random;
use piecework::{Job, job};

use crate::{LEN, Sampler, Work, side};

pub fn rows() -> impl Iterator<Item = Work> {
    let floats = Work {
        name: "random f32".into(),
        ours: with_mean(0.5, |out, seed| floats(.., out, seed).run()),
        peers: vec![(
            "fastrand",
            with_mean(0.5, |out, seed| in_order(out, seed, fastrand::Rng::f32)),
        )],
        native: None,
        targets: vec![Target::times_best_peer(3.0)],
    };
    let roll = |out: &mut [u32], seed| {
        let sides = black_box(6);
        in_order(out, seed, |random| random.u32(0..sides));
    };
    let integers = Work {
        name: "random u32 in a range".into(),
        ours: with_mean(2.5, |out, seed| integers(.., out, seed, black_box(6)).run()),
        peers: vec![("fastrand", with_mean(2.5, roll))],
        native: None,
        targets: vec![],
    };
    [floats, integers].into_iter()
}

#[job]
fn floats(#[each] i: usize, #[each] out: &mut f32, seed: u64) {
    *out = Random::new(seed, i as u64).f32();
}

#[job]
fn integers(#[each] i: usize, #[each] out: &mut u32, seed: u64, sides: u32) {
    *out = Random::new(seed, i as u64).range(0..sides);
}

fn in_order<T>(out: &mut [T], seed: u64, draw: impl Fn(&mut fastrand::Rng) -> T) {
    let mut random = fastrand::Rng::with_seed(seed);
    out.fill_with(|| draw(&mut random));
}

fn with_mean<T: Copy + Default + Into<f64> + 'static>(
    mean: f64,
    fill: fn(&mut [T], u64),
) -> Sampler {
    side(
        move |results| fill(results, black_box(1)),
        move |results| {
            let found = results.iter().map(|&x| x.into()).sum::<f64>() / LEN as f64;
            assert!((found / mean - 1.0).abs() < 0.02, "the mean is {found}");
        },
    )
}
