//! Random numbers that depend on a seed and a stream alone.

mod range;

use std::f32::consts::PI;

use range::{Interval, Uniform};

use crate::single::{ln, sin};

/// SplitMix64's step: the odd number nearest to 2^64 over the golden ratio.
const GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

/// A generator of random numbers that is cheap enough to make for each element.
///
/// With the element's index as the stream, it gets the same numbers on any number of threads, and
/// the loop vectorises.
///
/// ```
/// # use piecework_math as math;
/// let roll = |i: u64| math::Random::new(42, i).range(1..=6);
/// assert_eq!([roll(0), roll(1), roll(2)], [3, 6, 3]);
/// ```
///
/// The numbers are a stored format: the same calls give the same results on every platform and in
/// every release. Each call takes one step along the stream, whatever it returns.
///
/// **It is not for secrets.** A few of its numbers give away all the others.
///
/// # The generator
///
/// It is SplitMix64, by Steele, Lea and Flood, three times over. The first number from `seed` seeds
/// a second generator. That one's number at index `stream` is the stream's first, and seeds the
/// generator of the rest. So all streams are stretches of one cycle of 2⁶⁴ numbers, and start at
/// unrelated places.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Random {
    /// Computed a step ahead, so that an element which draws once pays for one hash.
    next: u64,
    counter: u64,
}

impl Random {
    /// The start of a stream. Neighbouring seeds and streams are unrelated.
    #[inline(always)]
    #[must_use]
    pub fn new(seed: u64, stream: u64) -> Self {
        let first = split_mix(split_mix(seed, 0), stream);
        Self { next: first, counter: first }
    }

    /// Any `u32`, each as likely as the others.
    #[inline(always)]
    pub fn u32(&mut self) -> u32 {
        (self.step() >> 32) as u32
    }

    /// A multiple of 2⁻²⁴ that is at least 0 and less than 1.
    #[inline(always)]
    pub fn f32(&mut self) -> f32 {
        unit_f32(self.step())
    }

    /// A multiple of 2⁻⁵³ that is at least 0 and less than 1.
    #[inline(always)]
    pub fn f64(&mut self) -> f64 {
        unit_f64(self.step())
    }

    /// A number from `a..b` or `a..=b`: a float, or an integer of up to 64 bits.
    ///
    /// Integers are equally likely to one part in 2³¹, and do not depend on their type, so a
    /// `usize` is the same on every platform.
    ///
    /// ```
    /// # use piecework_math as math;
    /// let mut random = math::Random::new(42, 0);
    /// let colour = ["red", "green", "blue"][random.range(0..3)];
    /// let angle: f32 = random.range(-0.5..0.5);
    /// ```
    ///
    /// # Panics
    ///
    /// If the range is empty, or is one of floats and has an end that is not finite.
    #[inline(always)]
    #[track_caller]
    pub fn range<T: Uniform, R: Interval<T>>(&mut self, range: R) -> T {
        T::draw(self.step(), range.ends(), R::IS_CLOSED)
    }

    /// A number from the normal distribution with mean 0 and standard deviation 1, within ±6.7.
    #[inline(always)]
    pub fn normal(&mut self) -> f32 {
        normal(self.step())
    }

    #[inline(always)]
    fn step(&mut self) -> u64 {
        let bits = self.next;
        self.next = split_mix(self.counter, 0);
        self.counter = self.counter.wrapping_add(GAMMA);
        bits
    }
}

#[inline(always)]
fn unit_f32(bits: u64) -> f32 {
    (bits >> 40) as i32 as f32 * (f32::EPSILON / 2.0)
}

#[inline(always)]
fn unit_f64(bits: u64) -> f64 {
    (bits >> 11) as f64 * (f64::EPSILON / 2.0)
}

#[inline(always)]
fn normal(bits: u64) -> f32 {
    const STEP: f32 = 1.0 / (1_u32 << 31) as f32;
    // Box and Muller's transform, which unlike the faster ones never has to draw again.
    // It makes the bits of `ln` and `sin` part of the stored format: a change to either must
    // leave its old form here.
    let above_zero = ((bits >> 33) as i32 as f32 + 0.5) * STEP;
    let angle = bits as i32 as f32 * (STEP * PI);
    (-2.0 * ln(above_zero)).sqrt() * sin(angle)
}

/// The number at `index` in SplitMix64's sequence for `seed`.
#[inline(always)]
pub(crate) fn split_mix(seed: u64, index: u64) -> u64 {
    let bits = seed.wrapping_add(GAMMA).wrapping_add(index.wrapping_mul(GAMMA));
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
