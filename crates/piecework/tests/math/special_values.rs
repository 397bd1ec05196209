use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use piecework::math;

use crate::functions::{BINARY, UNARY, ulp_error};

const SMALLEST: f32 = f32::from_bits(1);

fn with_both_signs(values: &[f32]) -> impl Iterator<Item = f32> + Clone {
    values.iter().flat_map(|&x| [x, -x])
}

fn same(a: f32, b: f32) -> bool {
    a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
}

#[test]
fn zeros_infinities_and_nan_give_what_std_gives() {
    for function in &UNARY {
        for x in with_both_signs(&[0.0, f32::INFINITY, f32::NAN]) {
            let (ours, std) = ((function.ours)(x), (function.exact)(x.into()) as f32);
            assert!(same(ours, std), "{}({x:?}) is {ours:?}, not {std:?}", function.name);
        }
    }
}

#[test]
fn subnormals_are_not_flushed() {
    for x in with_both_signs(&[SMALLEST, 1e-41, f32::MIN_POSITIVE.next_down()]) {
        for odd in [math::sin, math::tan, math::asin, math::atan] {
            assert_eq!(odd(x), x);
        }
        assert_eq!([math::cos(x), math::exp(x), math::exp2(x)], [1.0; 3]);
        assert!(ulp_error(math::ln(x), f64::from(x).ln()) <= 1.0);
    }
    assert_eq!(math::exp(-103.0), SMALLEST);
}

#[test]
fn two_argument_functions_follow_std_on_every_pair_of_edge_cases() {
    let whole = [1.0, 2.0, 3.0, 8_388_607.0, 8_388_609.0, 16_777_215.0, 16_777_218.0];
    let other = [0.0, SMALLEST, 0.5, 1.5, 8_388_607.5, f32::MAX, f32::INFINITY, f32::NAN];
    let values = with_both_signs(&whole).chain(with_both_signs(&other));
    for function in &BINARY {
        for (a, b) in values.clone().flat_map(|a| values.clone().map(move |b| (a, b))) {
            let (ours, exact) = ((function.ours)(a, b), (function.exact)(a.into(), b.into()));
            let special = [a, b].iter().any(|x| *x == 0.0 || !x.is_finite());
            let close = ulp_error(ours, exact) <= function.max_ulp;
            let right = if special { same(ours, exact as f32) } else { close };
            assert!(right, "{}({a:?}, {b:?}) is {ours:?}, not {exact:?}", function.name);
        }
    }
}

#[test]
fn landmarks_are_exact() {
    assert_eq!([math::sin(FRAC_PI_2), math::cos(PI)], [1.0, -1.0]);
    assert_eq!([math::asin(1.0), math::asin(-1.0)], [FRAC_PI_2, -FRAC_PI_2]);
    assert_eq!([math::acos(1.0), math::acos(-1.0)], [0.0, PI]);
    assert_eq!(math::atan(1.0), FRAC_PI_4);
    assert_eq!(math::ln(1.0).to_bits(), 0);
    assert!(math::asin(1.0_f32.next_up()).is_nan() && math::acos(-1.0_f32.next_up()).is_nan());
}
