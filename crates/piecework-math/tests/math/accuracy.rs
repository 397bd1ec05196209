use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, LN_2, SQRT_2};

use piecework_math::Random;

use crate::functions::{self, ANGLE_LIMIT, Double, Function, Precision, Single};
use crate::reference::scale;
use crate::wide::Wide;

const SAMPLES: usize = 20_000;
const LAST_QUARTER_TURN: u32 = (ANGLE_LIMIT / FRAC_PI_2) as u32;

/// Checks the documented bounds, and returns the largest error in ulp.
fn check(function: &Function, pairs: impl IntoIterator<Item = (f64, f64)>) -> f64 {
    let round = |x| function.precision.round(x);
    let mut pairs = pairs.into_iter().map(|(a, b)| (round(a), round(b)));
    let (takes_angle, is_tan) = (function.takes_angle(), function.name == "tan");
    let mut worst = 0.0;
    loop {
        let block: Vec<_> = pairs.by_ref().take(1024).collect();
        if block.is_empty() {
            return worst;
        }
        for (&pair, ours) in block.iter().zip((function.apply)(&block)) {
            if takes_angle && pair.0.is_finite() {
                let is_in_range = if is_tan { !ours.is_nan() } else { ours.abs() <= 1.0 };
                assert!(is_in_range, "{} is {ours:e}", function.describe(pair));
                if pair.0.abs() > ANGLE_LIMIT {
                    continue;
                }
            }
            let error = function.ulp_error(pair, ours);
            let is_close = error <= function.max_ulp;
            assert!(is_close, "{} is {ours:e}, off by {error:.2} ulp", function.describe(pair));
            worst = error.max(worst);
        }
    }
}

/// The floats that are nearest to these multiples of pi / 2.
fn quarter_turns(multiples: impl Iterator<Item = u32>) -> impl Iterator<Item = (f64, f64)> {
    let half_pi = Wide { high: FRAC_PI_2, low: FRAC_PI_2.cos() };
    multiples.map(move |multiple| ((half_pi * f64::from(multiple)).high, 0.0))
}

/// Powers whose results span the whole range, and so magnify the logarithm's error most.
fn large_powers(precision: Precision) -> impl Iterator<Item = (f64, f64)> {
    let mut random = Random::new(4, 0);
    let exponents = precision.smallest().log2()..precision.max().log2();
    let bases = precision.arguments(4).map(f64::abs).filter(|x| x.is_normal() && *x != 1.0);
    bases.map(move |x| {
        // The logarithm's series is at its worst next to the square roots of 1/2 and 2.
        let edge = random.range(1.4..1.43);
        let x = [x, x, edge, 1.0 / edge][random.range(0..4)];
        (x, random.range(exponents.clone()) / x.log2())
    })
}

#[test]
fn every_function_keeps_its_bound_on_a_sample() {
    for function in functions::all() {
        check(function, function.precision.pairs(1).take(SAMPLES));
    }
}

#[test]
fn every_function_keeps_its_bound_where_its_method_changes() {
    let borders = [0.5, 1.0, 2.0, FRAC_1_SQRT_2, SQRT_2, FRAC_PI_4, LN_2 / 2.0, ANGLE_LIMIT];
    for function in functions::all() {
        let precision = function.precision;
        let ends = [precision.smallest(), precision.min_positive(), precision.max()];
        let near =
            |x: f64| (-40..=40).map(move |n| x * (1.0 + f64::from(n) * precision.epsilon() / 2.0));
        let all = borders.into_iter().chain(ends).chain(ends.map(f64::ln)).flat_map(near);
        check(function, all.flat_map(|x| [(x, 1.0), (-x, -1.0)]));
    }
}

#[test]
fn angles_next_to_multiples_of_a_quarter_turn_keep_their_accuracy() {
    for function in functions::all().filter(|function| function.takes_angle()) {
        let multiples = (1..5_000).chain(LAST_QUARTER_TURN - 5_000..LAST_QUARTER_TURN);
        check(function, quarter_turns(multiples));
    }
}

#[test]
fn f64_sines_past_the_limit_fade_as_documented() {
    let mut random = Random::new(2, 0);
    for x in (0..SAMPLES).map(|_| 10_f64.powf(random.range(8.0..15.0))) {
        let (sin, cos) = piecework_math::double::sin_cos(x);
        assert!((sin - x.sin()).abs().max((cos - x.cos()).abs()) <= x * 2e-16, "{x:e}");
    }
}

#[test]
fn powers_from_underflow_to_overflow_keep_their_accuracy() {
    for precision in [Single, Double] {
        check(precision.function("powf"), large_powers(precision).take(SAMPLES));
    }
}

#[test]
fn results_that_a_float_can_hold_are_exact() {
    for precision in [Single, Double] {
        let [exp2, log2, powf] = ["exp2", "log2", "powf"].map(|name| precision.function(name));
        for exponent in precision.smallest().log2() as i32..precision.max().log2().round() as i32 {
            let (power, exponent) = (scale(1.0, exponent), f64::from(exponent));
            assert_eq!([exp2.of(exponent, 0.0), powf.of(2.0, exponent)], [power; 2]);
            assert_eq!(log2.of(power, 0.0), exponent);
        }
        for x in (-4096..=4096).map(f64::from).filter(|x| x.abs() > 1.0) {
            let powers = (1..).map(|y| (f64::from(y), x.powi(y)));
            for (y, power) in
                powers.take_while(|(_, power)| power.abs() * precision.epsilon() <= 2.0)
            {
                assert_eq!(powf.of(x, y), power, "{x} to the power {y}");
            }
            assert_eq!(powf.of(x * x, 0.5), x.abs());
        }
        for x in precision.arguments(5).filter(|x| !x.is_nan()).take(SAMPLES) {
            assert_eq!(powf.of(x, 1.0), x);
        }
    }
}

/// These take minutes even in a release build, and print the largest errors.
mod long {
    use super::*;

    const SAMPLES: usize = 100_000_000;

    /// Those that `FUNCTIONS` names, such as `sin,cos`, or else all.
    fn chosen(precision: Precision) -> impl Iterator<Item = &'static Function> {
        let names = std::env::var("FUNCTIONS").ok();
        let is_chosen =
            move |name| names.as_ref().is_none_or(|names| names.split(',').any(|n| n == name));
        precision.functions().filter(move |function| is_chosen(function.name))
    }

    #[test]
    #[ignore = "takes minutes"]
    fn every_f32_keeps_the_bounds() {
        for function in chosen(Single) {
            let worst = if function.is_unary {
                check(function, (0..=u32::MAX).map(|bits| (f32::from_bits(bits).into(), 0.0)))
            } else {
                check(function, Single.pairs(6).take(1 << 28))
            };
            println!("{}: {worst:.3} ulp", function.name);
        }
    }

    #[test]
    #[ignore = "takes minutes"]
    fn a_hundred_million_f64s_keep_the_bounds() {
        for function in chosen(Double) {
            println!(
                "{}: {:.3} ulp",
                function.name,
                check(function, Double.pairs(7).take(SAMPLES))
            );
            if function.takes_angle() {
                let worst = check(function, quarter_turns(1..=LAST_QUARTER_TURN));
                println!("  at every multiple of a quarter turn: {worst:.3} ulp");
            } else if function.name == "powf" {
                let worst = check(function, large_powers(Double).take(SAMPLES / 4));
                println!("  from underflow to overflow: {worst:.3} ulp");
            }
        }
    }
}
