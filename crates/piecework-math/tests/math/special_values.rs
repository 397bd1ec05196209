use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use crate::functions::{self, Double, Single, same};

#[test]
fn every_function_follows_std_on_every_pair_of_edge_cases() {
    for function in functions::all() {
        let precision = function.precision;
        // From here on every float is whole, and from its double on, even.
        let whole = 1.0 / precision.epsilon();
        let large = [whole - 1.0, whole - 0.5, whole + 1.0, 2.0 * whole - 1.0, 2.0 * whole + 2.0];
        let ends = [0.0, precision.smallest(), precision.max(), f64::INFINITY, f64::NAN];
        let values = [[0.5, 1.0, 1.5, 2.0, 3.0], large, ends].concat();
        let values: Vec<f64> = values.into_iter().flat_map(|x| [x, -x]).collect();
        for pair @ (a, b) in values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b))) {
            let (ours, std) = (function.of(a, b), precision.round((function.std)(a, b)));
            let is_right = if function.is_special(pair) {
                same(ours, std)
            } else {
                function.takes_angle() && a.abs() > functions::ANGLE_LIMIT
                    || function.ulp_error(pair, ours) <= function.max_ulp
            };
            assert!(is_right, "{} is {ours:?}, not {std:?}", function.describe(pair));
        }
    }
}

#[test]
fn subnormals_are_not_flushed() {
    for precision in [Single, Double] {
        let of = |name, x| precision.function(name).of(x, 0.0);
        let smallest = precision.smallest();
        for x in [smallest, -7777.0 * smallest, precision.min_positive() - smallest] {
            assert_eq!(["sin", "tan", "asin", "atan"].map(|name| of(name, x)), [x; 4]);
            assert_eq!(["cos", "exp", "exp2"].map(|name| of(name, x)), [1.0; 3]);
        }
        assert_eq!(of("exp", smallest.ln()), smallest);
    }
}

#[test]
fn landmarks_are_exact() {
    let landmarks = [
        ("sin", FRAC_PI_2, 1.0),
        ("cos", PI, -1.0),
        ("asin", 1.0, FRAC_PI_2),
        ("asin", -1.0, -FRAC_PI_2),
        ("acos", 1.0, 0.0),
        ("acos", -1.0, PI),
        ("atan", 1.0, FRAC_PI_4),
        ("ln", 1.0, 0.0),
    ];
    for precision in [Single, Double] {
        let past_one = 1.0 + precision.epsilon();
        let outside = [("asin", past_one, f64::NAN), ("acos", -past_one, f64::NAN)];
        for (name, x, expected) in landmarks.into_iter().chain(outside) {
            let ours = precision.function(name).of(x, 0.0);
            assert!(
                same(ours, precision.round(expected)),
                "{name}({x}) is {ours} in {precision:?}"
            );
        }
    }
}
