//! Each function in both precisions, three ways, and the casts.

use harness::Target;
use piecework::{Job, job, math};

use crate::{LEN, Sampler, Work, arguments, side};

#[cfg(not(target_feature = "avx512f"))]
use wide::{f32x8 as Singles, f64x4 as Doubles};
/// wide's widest vectors that this build has registers for.
#[cfg(target_feature = "avx512f")]
use wide::{f32x16 as Singles, f64x8 as Doubles};

/// Fills the last slice from the first two.
type Kernel<T, R = T> = fn(&[T], &[T], &mut [R]);

/// A kernel that is a job with one call of `$function` per value.
macro_rules! per_value {
    ($function:expr, $output:ty) => {{
        #[job]
        fn apply(#[each] x: &Float, #[each] y: &Float, #[each] out: &mut $output) {
            *out = $function(*x, *y);
        }
        |xs, ys, out| apply(xs, ys, out).run()
    }};
}

macro_rules! unary {
    ($name:expr, $function:ident, $range:expr) => {
        row(
            $name,
            $range,
            per_value!(|x, _| math::$function(x), Float),
            per_value!(|x, _| Float::$function(x), Float),
            |xs, ys, out| per_vector(xs, ys, out, |x, _| x.$function()),
        )
    };
}

macro_rules! binary {
    ($function:ident, $wide:ident, $range:expr) => {
        row(
            stringify!($function),
            $range,
            per_value!(math::$function, Float),
            per_value!(Float::$function, Float),
            |xs, ys, out| per_vector(xs, ys, out, Vector::$wide),
        )
    };
}

macro_rules! precision {
    ($module:ident, $float:ty, $vector:ty, $math:path, $prefix:literal) => {
        mod $module {
            use super::*;
            use $math as math;

            pub type Float = $float;
            type Vector = $vector;

            const LANES: usize = size_of::<Vector>() / size_of::<Float>();
            /// As many running sums as `math::dot` has.
            const VECTORS_OF_SUMS: usize = 128 / size_of::<Vector>();

            pub fn rows() -> impl Iterator<Item = Work> {
                [
                    unary!("sin", sin, (-10.0, 10.0)),
                    // std needs no range reduction here, and predicts every branch.
                    unary!("sin of small angles", sin, (-0.75, 0.75)),
                    unary!("cos", cos, (-10.0, 10.0)),
                    unary!("tan", tan, (-1.5, 1.5)),
                    unary!("asin", asin, (-1.0, 1.0)),
                    unary!("acos", acos, (-1.0, 1.0)),
                    unary!("atan", atan, (-4.0, 4.0)),
                    binary!(atan2, atan2, (-4.0, 4.0)),
                    unary!("exp", exp, (-10.0, 10.0)),
                    unary!("exp2", exp2, (-10.0, 10.0)),
                    unary!("ln", ln, (0.001, 100.0)),
                    unary!("log2", log2, (0.001, 100.0)),
                    binary!(powf, powf_simd, (0.1, 4.0)),
                    row(
                        "dot",
                        (0.0, 1.0),
                        |xs, ys, out| out[0] = dot_in_lanes(xs, ys).run(),
                        |xs, ys, out| out[0] = dot_in_order(xs, ys).run(),
                        |xs, ys, out| out[0] = dot_in_vectors(xs, ys),
                    ),
                ]
                .into_iter()
            }

            fn row(
                name: &str,
                range: (f64, f64),
                ours: Kernel<Float>,
                std: Kernel<Float>,
                wide: Kernel<Float>,
            ) -> Work {
                let side = |kernel| checked_side(kernel, std, range, |x| x as Float);
                Work {
                    name: format!("{}{name}", $prefix),
                    ours: side(ours),
                    peers: vec![("std", side(std)), ("wide", side(wide))],
                    native: Some(("wide, native", side(wide))),
                    targets: targets(name, $prefix.is_empty()),
                }
            }

            fn per_vector(
                xs: &[Float],
                ys: &[Float],
                out: &mut [Float],
                function: impl Fn(Vector, Vector) -> Vector,
            ) {
                let arguments = xs.as_chunks::<LANES>().0.iter().zip(ys.as_chunks::<LANES>().0);
                for ((&x, &y), out) in arguments.zip(out.as_chunks_mut().0) {
                    *out = function(x.into(), y.into()).to_array();
                }
            }

            #[job]
            fn dot_in_lanes(xs: &[Float], ys: &[Float]) -> Float {
                math::dot(xs, ys)
            }

            #[job]
            fn dot_in_order(xs: &[Float], ys: &[Float]) -> Float {
                xs.iter().zip(ys).map(|(x, y)| x * y).sum()
            }

            fn dot_in_vectors(xs: &[Float], ys: &[Float]) -> Float {
                let [xs, ys] = [xs, ys]
                    .map(|values| values.as_chunks::<LANES>().0.as_chunks::<VECTORS_OF_SUMS>().0);
                let mut sums = [Vector::ZERO; VECTORS_OF_SUMS];
                for (xs, ys) in xs.iter().zip(ys) {
                    for ((sum, &x), &y) in sums.iter_mut().zip(xs).zip(ys) {
                        *sum = Vector::from(x).mul_add(y.into(), *sum);
                    }
                }
                sums.into_iter().sum::<Vector>().reduce_add()
            }
        }
    };
}

precision!(single, f32, Singles, piecework::math, "");
precision!(double, f64, Doubles, piecework::math::double, "f64 ");

pub fn rows() -> impl Iterator<Item = Work> {
    use single::Float;
    let casts = [
        cast("to_i32", per_value!(|x, _| math::to_i32(x), i32), per_value!(|x, _| x as i32, i32)),
        cast("to_u32", per_value!(|x, _| math::to_u32(x), u32), per_value!(|x, _| x as u32, u32)),
        cast("to_u8", per_value!(|x, _| math::to_u8(x), u8), per_value!(|x, _| x as u8, u8)),
    ];
    single::rows().chain(double::rows()).chain(casts)
}

fn cast<R: Number>(name: &str, ours: Kernel<f32, R>, std: Kernel<f32, R>) -> Work {
    let side = |kernel| checked_side(kernel, std, (-50.0, 300.0), |x| x as f32);
    Work {
        name: name.into(),
        ours: side(ours),
        peers: vec![("as", side(std))],
        native: None,
        targets: vec![],
    }
}

fn targets(name: &str, is_single: bool) -> Vec<Target> {
    let over_std = Target::times(if is_single { 4.0 } else { 3.0 }, "std");
    let over_std = ["sin", "cos", "exp", "ln"].contains(&name).then_some(over_std);
    over_std.into_iter().chain(is_single.then(|| Target::times(0.7, "wide, native"))).collect()
}

trait Number: Copy + Default + Into<f64> + 'static {}
impl<T: Copy + Default + Into<f64> + 'static> Number for T {}

/// Times `kernel` on arguments from `range`, and checks its results against those of `std`.
fn checked_side<T: Number, R: Number>(
    kernel: Kernel<T, R>,
    std: Kernel<T, R>,
    range: (f64, f64),
    narrow: fn(f64) -> T,
) -> Sampler {
    let [xs, ys] = arguments(range).map(|values| Vec::from_iter(values.into_iter().map(narrow)));
    let mut expected = vec![R::default(); LEN];
    std(&xs, &ys, &mut expected);
    let is_close = |a: f64, b: f64| (a - b).abs() <= 1e-3 * b.abs().max(1.0);
    side(
        move |results| kernel(&xs, &ys, results),
        move |results| {
            assert!(results.iter().zip(&expected).all(|(&a, &b)| is_close(a.into(), b.into())))
        },
    )
}
