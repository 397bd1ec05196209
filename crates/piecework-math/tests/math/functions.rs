//! The functions under test, with their documented bounds, and arguments for them.
//!
//! Values of both precisions travel as `f64`, so that each test is written once.

use std::iter;

use piecework_math::{self as math, Random};

use crate::reference::{self, Exact, scale};

/// The documented range of `sin`, `cos` and `tan`.
pub const ANGLE_LIMIT: f64 = 1e8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    Single,
    Double,
}

pub use Precision::{Double, Single};

impl Precision {
    pub fn round(self, x: f64) -> f64 {
        self.pick(f64::from(x as f32), x)
    }

    pub fn epsilon(self) -> f64 {
        self.pick(f32::EPSILON.into(), f64::EPSILON)
    }

    pub fn min_positive(self) -> f64 {
        self.pick(f32::MIN_POSITIVE.into(), f64::MIN_POSITIVE)
    }

    pub fn smallest(self) -> f64 {
        self.min_positive() * self.epsilon()
    }

    pub fn max(self) -> f64 {
        self.pick(f32::MAX.into(), f64::MAX)
    }

    pub fn function(self, name: &str) -> &'static Function {
        self.functions().find(|function| function.name == name).unwrap()
    }

    pub fn functions(self) -> impl Iterator<Item = &'static Function> {
        FUNCTIONS.iter().map(move |both| &both[self as usize])
    }

    /// An endless seeded mix of arbitrary bit patterns and of the magnitudes that programs use.
    pub fn arguments(self, seed: u64) -> impl Iterator<Item = f64> {
        let mut random = Random::new(seed, 0);
        iter::repeat_with(move || {
            let bits = random.range(0..=u64::MAX);
            // Dividing fills the low bits of small values too.
            let unit = bits as i64 as f64 / 9.3e18;
            let x = self.round(match random.range(0..10) {
                0 | 1 => self.pick(f32::from_bits(bits as u32).into(), f64::from_bits(bits)),
                2 | 3 => unit,
                4 => 1.0 + unit / 64.0,
                5 | 6 => unit * 8.0,
                7 => unit * self.pick(160.0, 1100.0),
                8 => (unit * 20.0).round(),
                _ => unit * ANGLE_LIMIT,
            });
            // C libraries differ on what a signalling NaN does to a power.
            if x.is_nan() { f64::NAN } else { x }
        })
    }

    pub fn pairs(self, seed: u64) -> impl Iterator<Item = (f64, f64)> {
        self.arguments(seed).zip(self.arguments(!seed))
    }

    fn pick(self, single: f64, double: f64) -> f64 {
        if self == Single { single } else { double }
    }
}

/// One of a single argument ignores the second.
pub struct Function {
    pub name: &'static str,
    pub precision: Precision,
    pub is_unary: bool,
    pub max_ulp: f64,
    /// Ours, in a loop that an optimised build vectorises.
    pub apply: fn(&[(f64, f64)]) -> Vec<f64>,
    pub std: fn(f64, f64) -> f64,
    reference: fn(f64, f64) -> Exact,
}

macro_rules! functions {
    ($($name:ident($($argument:ident),*) within $single:expr, $double:expr;)*) => {
        [$([
            functions!(Single, f32, math::$name, $name($($argument),*), $single),
            functions!(Double, f64, math::double::$name, $name($($argument),*), $double),
        ]),*]
    };
    ($precision:expr, $type:ty, $ours:path, $name:ident($a:ident $(, $b:ident)?), $max_ulp:expr) => {
        Function {
            name: stringify!($name),
            precision: $precision,
            is_unary: stringify!($($b)?).is_empty(),
            max_ulp: $max_ulp,
            apply: |pairs| {
                let ours = |&($a, $($b,)? ..): &(f64, f64)| $ours($a as $type $(, $b as $type)?);
                pairs.iter().map(ours).map(f64::from).collect()
            },
            std: |a, b| {
                let ($a, $($b,)? ..) = (a, b);
                f64::$name($a $(, $b)?)
            },
            reference: |a, b| {
                let ($a, $($b,)? ..) = (a, b);
                reference::$name($a $(, $b)?).into()
            },
        }
    };
}

/// The bounds are for `f32` and `f64`.
static FUNCTIONS: [[Function; 2]; 12] = functions! {
    sin(x) within 2.1, 2.1;
    cos(x) within 2.1, 2.1;
    tan(x) within 2.6, 2.6;
    asin(x) within 2.5, 2.5;
    acos(x) within 1.5, 1.5;
    atan(x) within 2.5, 2.5;
    atan2(y, x) within 3.0, 3.0;
    exp(x) within 1.5, 1.5;
    exp2(x) within 1.5, 1.5;
    ln(x) within 1.5, 2.0;
    log2(x) within 2.0, 2.0;
    powf(x, y) within 1.0, 2.0;
};

pub fn all() -> impl Iterator<Item = &'static Function> {
    FUNCTIONS.as_flattened().iter()
}

impl Function {
    pub fn takes_angle(&self) -> bool {
        ["sin", "cos", "tan"].contains(&self.name)
    }

    pub fn of(&self, a: f64, b: f64) -> f64 {
        (self.apply)(&[(a, b)])[0]
    }

    pub fn describe(&self, (a, b): (f64, f64)) -> String {
        let Self { name, precision, .. } = self;
        let second = if self.is_unary { String::new() } else { format!(", {b:e}") };
        format!("{name}({a:e}{second}) in {precision:?} precision")
    }

    /// Whether an argument is zero, infinite or NaN.
    pub fn is_special(&self, (a, b): (f64, f64)) -> bool {
        let is_special = |x: f64| x == 0.0 || !x.is_finite();
        is_special(a) || !self.is_unary && is_special(b)
    }

    /// How far `ours` is from the exact result, in steps between the floats around that.
    ///
    /// Infinite unless it agrees with std on being NaN, on being infinite, and on the sign.
    pub fn ulp_error(&self, (a, b): (f64, f64), ours: f64) -> f64 {
        let (precision, std) = (self.precision, (self.std)(a, b));
        let rounded = precision.round(std);
        if !(ours.is_finite() && rounded.is_finite() && ours.signum() == rounded.signum()) {
            return if same(ours, rounded) { 0.0 } else { f64::INFINITY };
        }
        let std_will_do = precision == Single || std == 0.0 || self.is_special((a, b));
        let Exact { value, exponent } =
            if std_will_do { std.into() } else { (self.reference)(a, b) };
        let binade = f64::from_bits(value.high.to_bits() & f64::INFINITY.to_bits());
        let binade = binade.max(scale(precision.min_positive(), -exponent));
        (value - scale(ours, -exponent)).high.abs() / binade / precision.epsilon()
    }
}

pub fn same(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
}
