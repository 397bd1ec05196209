//! Each function, three ways.

use piecework::{Job, job, math};

/// wide's widest vector that this build has registers for.
#[cfg(target_feature = "avx512f")]
type Vector = wide::f32x16;
#[cfg(not(target_feature = "avx512f"))]
type Vector = wide::f32x8;

const LANES: usize = size_of::<Vector>() / size_of::<f32>();
/// The running sums of `math::dot`.
const SUMS: usize = 32;

/// Fills the last slice from the first two.
pub type Kernel = fn(&[f32], &[f32], &mut [f32]);

pub struct Function {
    pub name: &'static str,
    /// The range that arguments are drawn from.
    pub arguments: (f32, f32),
    pub ours: Kernel,
    pub std: Kernel,
    pub wide: Kernel,
}

/// A kernel that is a job with one call of `$function` per value.
macro_rules! per_value {
    ($function:expr) => {{
        #[job]
        fn apply(#[each] x: &f32, #[each] y: &f32, #[each] out: &mut f32) {
            *out = $function(*x, *y);
        }
        |xs, ys, out| apply(xs, ys, out).run()
    }};
}

macro_rules! unary {
    ($name:expr, $function:ident, $arguments:expr) => {
        Function {
            name: $name,
            arguments: $arguments,
            ours: per_value!(|x, _| math::$function(x)),
            std: per_value!(|x, _| f32::$function(x)),
            wide: |xs, ys, out| per_vector(xs, ys, out, |x, _| x.$function()),
        }
    };
}

macro_rules! binary {
    ($function:ident, $wide:ident, $arguments:expr) => {
        Function {
            name: stringify!($function),
            arguments: $arguments,
            ours: per_value!(math::$function),
            std: per_value!(f32::$function),
            wide: |xs, ys, out| per_vector(xs, ys, out, Vector::$wide),
        }
    };
}

pub static FUNCTIONS: [Function; 14] = [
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
    Function {
        name: "dot",
        arguments: (0.0, 1.0),
        ours: |xs, ys, out| out[0] = dot_in_lanes(xs, ys).run(),
        std: |xs, ys, out| out[0] = dot_in_order(xs, ys).run(),
        wide: |xs, ys, out| out[0] = dot_in_vectors(xs, ys),
    },
];

fn per_vector(
    xs: &[f32],
    ys: &[f32],
    out: &mut [f32],
    function: impl Fn(Vector, Vector) -> Vector,
) {
    let arguments = xs.as_chunks::<LANES>().0.iter().zip(ys.as_chunks::<LANES>().0);
    for ((&x, &y), out) in arguments.zip(out.as_chunks_mut().0) {
        *out = function(x.into(), y.into()).to_array();
    }
}

#[job]
fn dot_in_lanes(xs: &[f32], ys: &[f32]) -> f32 {
    math::dot(xs, ys)
}

#[job]
fn dot_in_order(xs: &[f32], ys: &[f32]) -> f32 {
    xs.iter().zip(ys).map(|(x, y)| x * y).sum()
}

fn dot_in_vectors(xs: &[f32], ys: &[f32]) -> f32 {
    let [xs, ys] =
        [xs, ys].map(|values| values.as_chunks::<LANES>().0.as_chunks::<{ SUMS / LANES }>().0);
    let mut sums = [Vector::ZERO; SUMS / LANES];
    for (xs, ys) in xs.iter().zip(ys) {
        for ((sum, &x), &y) in sums.iter_mut().zip(xs).zip(ys) {
            *sum = Vector::from(x).mul_add(y.into(), *sum);
        }
    }
    sums.into_iter().sum::<Vector>().reduce_add()
}
