//! The results are pinned, so that any platform, compiler or change that alters one is noticed.

use piecework_math::{self as math, Random, noise};

use crate::functions::{Double, Precision, Single};

const SAMPLES: usize = 20_000;

fn checksum<T: Into<f64>>(results: impl IntoIterator<Item = T>) -> u32 {
    let bits = results.into_iter().map(T::into).map(|x| if x.is_nan() { 0 } else { !x.to_bits() });
    let mix =
        |sum: u64, bits: u64| (sum.rotate_left(29) ^ bits).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (bits.fold(0, mix) >> 32) as u32
}

#[track_caller]
fn assert_recorded(checksums: impl IntoIterator<Item = (&'static str, u32)>, recorded: &str) {
    let found = checksums.into_iter().map(|(name, checksum)| format!("{name}={checksum:08x}"));
    assert_eq!(Vec::from_iter(found), Vec::from_iter(recorded.split_whitespace()));
}

fn functions(precision: Precision) -> impl Iterator<Item = (&'static str, u32)> {
    let sample: Vec<_> = precision.pairs(8).take(SAMPLES).collect();
    precision.functions().map(move |function| (function.name, checksum((function.apply)(&sample))))
}

fn sums<T: Into<f64>>(
    narrow: fn(f64) -> T,
    sum: fn(&[T]) -> T,
    dot: fn(&[T], &[T]) -> T,
) -> [(&'static str, u32); 2] {
    let terms =
        Vec::from_iter(Double.arguments(10).filter(|x| x.abs() < 200.0).take(300).map(narrow));
    [
        ("sum", checksum((0..terms.len()).map(|len| sum(&terms[..len])))),
        ("dot", checksum((0..terms.len()).map(|len| dot(&terms[..len], &terms[1..=len])))),
    ]
}

#[test]
fn f32_functions_have_the_recorded_bits() {
    assert_recorded(
        functions(Single).chain(sums(|x| x as f32, math::sum, math::dot)),
        "sin=452b3f91 cos=2f365d9f tan=30570dbd asin=a91302ed acos=8b01e2b1 atan=e9431ea5
         atan2=03565af0 exp=c81628ec exp2=4d0eb148 ln=9cc3825e log2=25a41a95
         powf=90b6f83d sum=06217b02 dot=3499a100",
    );
}

#[test]
fn f64_functions_have_the_recorded_bits() {
    assert_recorded(
        functions(Double).chain(sums(|x| x, math::double::sum, math::double::dot)),
        "sin=4eade795 cos=34e146ce tan=6aa542e4 asin=ffa8617a acos=d3c2cd98 atan=46c1c2c2
         atan2=e408f59d exp=3f9efd8b exp2=df25c4a4 ln=bf6a9d96 log2=35992e59
         powf=ad2062f4 sum=12bbe589 dot=995a86c9",
    );
}

#[test]
fn sin_cos_is_sin_and_cos() {
    for x in Double.arguments(11).filter(|x| (*x as f32).is_finite()).take(SAMPLES) {
        assert_eq!(math::double::sin_cos(x), (math::double::sin(x), math::double::cos(x)));
        assert_eq!(math::sin_cos(x as f32), (math::sin(x as f32), math::cos(x as f32)));
    }
}

/// Users keep seeds, and expect the same world from them later. These checksums must never change.
mod stored_formats {
    use super::*;

    fn draws<T: Into<f64>>(draw: impl Fn(&mut Random) -> T) -> u32 {
        let starts = [0, 1, u64::MAX]
            .map(|seed| (0..1000).chain([u64::MAX]).map(move |stream| (seed, stream)));
        checksum(starts.into_iter().flatten().flat_map(|(seed, stream)| {
            let mut random = Random::new(seed, stream);
            [(); 4].map(|()| draw(&mut random))
        }))
    }

    fn field<const N: usize>(at: fn([f32; N], u32) -> f32) -> u32 {
        let mut coordinates = Single.arguments(12).map(|x| x as f32).filter(|x| x.is_finite());
        checksum((0..SAMPLES as u32).map(|n| {
            at([(); N].map(|()| coordinates.next().unwrap()), n.wrapping_mul(0x0101_0101))
        }))
    }

    #[test]
    fn random_numbers_are_as_they_always_were() {
        let checksums = [
            ("u32", draws(Random::u32)),
            ("f32", draws(Random::f32)),
            ("f64", draws(Random::f64)),
            ("normal", draws(Random::normal)),
            ("i32_range", draws(|random| random.range(-7..1000))),
            ("usize_range", draws(|random| random.range(0..=usize::from(u16::MAX)) as u32)),
            ("u64_range", draws(|random| random.range(5..3_u64 << 62) as u32)),
            ("f32_range", draws(|random| random.range(-0.3..7.0_f32))),
            ("f64_range", draws(|random| random.range(-0.3..=7.0_f64))),
        ];
        assert_recorded(
            checksums,
            "u32=46ddcb5f f32=0ea98b87 f64=e475d6fc normal=e74ffa24 i32_range=53abb6df
             usize_range=764a9206 u64_range=7154c6c9 f32_range=910d2340 f64_range=705bd31a",
        );
    }

    #[test]
    fn noise_is_as_it_always_was() {
        let checksums = [
            ("simplex_2", field::<2>(noise::simplex)),
            ("simplex_3", field::<3>(noise::simplex)),
            ("perlin_2", field::<2>(noise::perlin)),
            ("perlin_3", field::<3>(noise::perlin)),
            ("cellular_2", field::<2>(noise::cellular)),
            ("cellular_3", field::<3>(noise::cellular)),
        ];
        assert_recorded(
            checksums,
            "simplex_2=077d0886 simplex_3=9100ed0c perlin_2=16479fdc perlin_3=2b393d32
             cellular_2=ff2bc30e cellular_3=ec136bbf",
        );
    }
}
