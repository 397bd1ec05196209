//! The results are pinned, so that any platform, compiler or change that alters one is noticed.

use piecework::math;

use crate::functions::{BINARY, UNARY, arguments};

const SAMPLES: usize = 20_000;

fn checksum(results: impl IntoIterator<Item = f32>) -> u32 {
    let bits = results.into_iter().map(|x| if x.is_nan() { u32::MAX } else { x.to_bits() });
    bits.fold(0, |sum: u32, bits| (sum.rotate_left(5) ^ bits).wrapping_mul(0x9e37_79b1))
}

#[test]
fn results_have_the_recorded_bits() {
    let sample: Vec<f32> = arguments(8).take(SAMPLES).collect();
    let mut checksums = Vec::new();
    for function in &UNARY {
        let mut results = sample.clone();
        (function.ours_in_place)(&mut results);
        checksums.push((function.name, checksum(results)));
    }
    for function in &BINARY {
        let results = sample.iter().zip(arguments(9)).map(|(&a, b)| (function.ours)(a, b));
        checksums.push((function.name, checksum(results)));
    }
    let terms: Vec<f32> = arguments(10).filter(|x| x.abs() < 200.0).take(300).collect();
    let lengths = 0..terms.len();
    checksums.push(("sum", checksum(lengths.clone().map(|len| math::sum(&terms[..len])))));
    checksums.push(("dot", checksum(lengths.map(|len| math::dot(&terms[..len], &terms[1..=len])))));

    let recorded = [
        ("sin", 0x7e3c_a5bb),
        ("cos", 0xf095_27b5),
        ("tan", 0x226a_0ddf),
        ("asin", 0x4284_2c9d),
        ("acos", 0xdf36_7636),
        ("atan", 0x6f22_8c18),
        ("exp", 0x9974_085d),
        ("exp2", 0xce92_74bb),
        ("ln", 0x5577_9887),
        ("log2", 0x1cc8_5e46),
        ("atan2", 0x2cf8_0aff),
        ("powf", 0xb7a0_d946),
        ("sum", 0xc7a4_d003),
        ("dot", 0x11b9_8c0a),
    ];
    assert_eq!(checksums, recorded);
}

#[test]
fn sin_cos_is_sin_and_cos() {
    for x in arguments(11).filter(|x| x.is_finite()).take(SAMPLES) {
        assert_eq!(math::sin_cos(x), (math::sin(x), math::cos(x)));
    }
}
