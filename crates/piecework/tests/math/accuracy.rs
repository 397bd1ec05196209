use std::f64::consts::FRAC_PI_2;

use piecework::math;

use crate::functions::{ANGLE_LIMIT, BINARY, Binary, UNARY, Unary, arguments, ulp_error};

const SAMPLES: usize = 200_000;

/// Checks the documented bounds, and returns the largest error in ulp.
fn check_unary(function: &Unary, arguments: &[f32]) -> f64 {
    let Unary { name, max_ulp, limit, .. } = *function;
    let mut results = arguments.to_vec();
    (function.ours_in_place)(&mut results);
    let mut worst = 0.0;
    for (&x, &ours) in arguments.iter().zip(&results) {
        let bounded = name == "sin" || name == "cos";
        assert!(!bounded || !x.is_finite() || ours.abs() <= 1.0, "{name}({x:e}) is {ours:e}");
        if x.is_finite() && x.abs() > limit {
            assert!(!ours.is_nan(), "{name}({x:e}) is NaN");
            continue;
        }
        let error = ulp_error(ours, (function.exact)(x.into()));
        if error > worst {
            assert!(error <= max_ulp, "{name}({x:e}) is {ours:e}, off by {error:.2} ulp");
            worst = error;
        }
    }
    worst
}

fn check_binary(function: &Binary, arguments: impl Iterator<Item = (f32, f32)>) -> f64 {
    let Binary { name, max_ulp, .. } = *function;
    let errors = arguments.map(|(a, b)| {
        let ours = (function.ours)(a, b);
        let error = ulp_error(ours, (function.exact)(a.into(), b.into()));
        assert!(error <= max_ulp, "{name}({a:e}, {b:e}) is {ours:e}, off by {error:.2} ulp");
        error
    });
    errors.fold(0.0, f64::max)
}

#[test]
fn one_argument_functions_keep_their_bounds_on_a_sample() {
    let sample: Vec<f32> = arguments(1).take(SAMPLES).collect();
    for function in &UNARY {
        check_unary(function, &sample);
    }
}

#[test]
fn two_argument_functions_keep_their_bounds_on_a_sample() {
    for function in &BINARY {
        check_binary(function, arguments(2).zip(arguments(3)).take(SAMPLES));
    }
}

#[test]
fn angles_next_to_multiples_of_a_quarter_turn_keep_their_accuracy() {
    let last = (f64::from(ANGLE_LIMIT) / FRAC_PI_2) as u32;
    let multiples = (1..20_000).chain(last - 20_000..last);
    let angles: Vec<f32> = multiples.map(|k| (f64::from(k) * FRAC_PI_2) as f32).collect();
    for function in UNARY.iter().filter(|function| function.limit == ANGLE_LIMIT) {
        check_unary(function, &angles);
    }
}

#[test]
fn powers_near_overflow_and_underflow_keep_their_accuracy() {
    let bases = arguments(4).map(f32::abs).filter(|x| x.is_normal() && *x != 1.0);
    let result_exponents = [-149.5, -140.0, -126.0, 100.0, 127.9].into_iter().cycle();
    let pairs = bases.zip(result_exponents).map(|(x, exponent)| (x, exponent / x.log2()));
    check_binary(&BINARY[1], pairs.take(SAMPLES));
}

#[test]
fn results_that_an_f32_can_hold_are_exact() {
    for exponent in -149..=127 {
        let power = 2_f64.powi(exponent) as f32;
        assert_eq!(math::exp2(exponent as f32), power);
        assert_eq!(math::log2(power), exponent as f32);
    }
    for x in -4096_i16..=4096 {
        let x = f32::from(x);
        assert_eq!(math::powf(x, 2.0), x * x);
        assert_eq!(math::powf(x * x, 0.5), x.abs());
    }
    for x in arguments(5).filter(|x| !x.is_nan()).take(SAMPLES) {
        assert_eq!(math::powf(x, 1.0), x);
    }
}

#[test]
#[ignore = "takes minutes even in a release build"]
fn every_f32_keeps_the_bounds() {
    const BLOCK: u32 = 1 << 11;
    for function in &UNARY {
        let errors = (0..=u32::MAX).step_by(BLOCK as usize).map(|first| {
            let block: Vec<f32> = (0..BLOCK).map(|i| f32::from_bits(first + i)).collect();
            check_unary(function, &block)
        });
        println!("{}: {:.3} ulp", function.name, errors.fold(0.0, f64::max));
    }
    for function in &BINARY {
        let pairs = arguments(6).zip(arguments(7)).take(1 << 28);
        println!("{}: {:.3} ulp on a sample", function.name, check_binary(function, pairs));
    }
}
