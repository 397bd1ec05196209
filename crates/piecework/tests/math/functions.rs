//! The functions under test, with their documented bounds, and arguments for them.

use piecework::math;

/// The documented range of `sin`, `cos` and `tan`.
pub const ANGLE_LIMIT: f32 = 1e8;

pub struct Unary {
    pub name: &'static str,
    pub ours: fn(f32) -> f32,
    /// `ours` in a loop that an optimised build vectorises.
    pub ours_in_place: fn(&mut [f32]),
    pub exact: fn(f64) -> f64,
    pub max_ulp: f64,
    /// The largest finite argument that `max_ulp` holds for.
    pub limit: f32,
}

macro_rules! unary {
    ($name:ident, $max_ulp:expr, $limit:expr, $exact:expr) => {
        Unary {
            name: stringify!($name),
            ours: math::$name,
            ours_in_place: |values| values.iter_mut().for_each(|x| *x = math::$name(*x)),
            exact: $exact,
            max_ulp: $max_ulp,
            limit: $limit,
        }
    };
}

// The guards keep the check of every `f32` off the C library's slow error paths.
pub const UNARY: [Unary; 10] = [
    unary!(sin, 2.1, ANGLE_LIMIT, f64::sin),
    unary!(cos, 2.1, ANGLE_LIMIT, f64::cos),
    unary!(tan, 2.6, ANGLE_LIMIT, f64::tan),
    unary!(asin, 2.5, f32::MAX, |x| if x.abs() > 1.0 { f64::NAN } else { x.asin() }),
    unary!(acos, 1.5, f32::MAX, |x| if x.abs() > 1.0 { f64::NAN } else { x.acos() }),
    unary!(atan, 2.5, f32::MAX, f64::atan),
    unary!(exp, 1.5, f32::MAX, |x| x.clamp(-200.0, 200.0).exp()),
    unary!(exp2, 1.5, f32::MAX, |x| x.clamp(-200.0, 200.0).exp2()),
    unary!(ln, 1.5, f32::MAX, |x| if x < 0.0 { f64::NAN } else { x.ln() }),
    unary!(log2, 2.0, f32::MAX, |x| if x < 0.0 { f64::NAN } else { x.log2() }),
];

pub struct Binary {
    pub name: &'static str,
    pub ours: fn(f32, f32) -> f32,
    pub exact: fn(f64, f64) -> f64,
    pub max_ulp: f64,
}

pub const BINARY: [Binary; 2] = [
    Binary { name: "atan2", ours: math::atan2, exact: f64::atan2, max_ulp: 3.0 },
    Binary { name: "powf", ours: math::powf, exact: f64::powf, max_ulp: 1.0 },
];

/// An endless seeded mix of arbitrary bit patterns and of the magnitudes that programs use.
///
/// It has a generator of its own so that recorded checksums do not depend on a crate's version.
pub fn arguments(seed: u64) -> impl Iterator<Item = f32> {
    let states = std::iter::successors(Some(seed), |state| {
        Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1))
    });
    states.skip(2).map(|state| {
        let bits = (state >> 29) as u32;
        let unit = bits as i32 as f32 / i32::MAX as f32;
        match state >> 61 {
            0 | 1 => f32::from_bits(bits),
            2 => unit,
            3 => 1.0 + unit / 64.0,
            4 => unit * 8.0,
            5 => unit * 160.0,
            6 => (unit * 20.0).round(),
            _ => unit * ANGLE_LIMIT,
        }
    })
}

/// How far `ours` is from `exact`, in steps between the `f32`s around `exact`.
///
/// Infinite unless they agree on being NaN, on being infinite as an `f32`, and on the sign.
pub fn ulp_error(ours: f32, exact: f64) -> f64 {
    let rounded = exact as f32;
    if ours.to_bits() == rounded.to_bits() && ours.is_infinite() || ours.is_nan() && exact.is_nan()
    {
        return 0.0;
    }
    let same_sign = ours.is_sign_negative() == exact.is_sign_negative();
    if !(ours.is_finite() && rounded.is_finite() && same_sign) {
        return f64::INFINITY;
    }
    let binade = f64::from_bits(exact.to_bits() & f64::INFINITY.to_bits());
    let step = binade.max(f32::MIN_POSITIVE.into()) * f64::from(f32::EPSILON);
    (f64::from(ours) - exact).abs() / step
}
