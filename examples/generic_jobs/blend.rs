//! A trait, and three types that know nothing of jobs.

use std::array;
use std::fmt::Debug;

pub trait Blend: Copy + Debug + Send + Sync + 'static {
    /// The value that lies `amount` of the way to `target`.
    fn blend(self, target: Self, amount: f32) -> Self;
}

impl Blend for f32 {
    fn blend(self, target: Self, amount: f32) -> Self {
        self + (target - self) * amount
    }
}

/// Red, green and blue.
#[derive(Clone, Copy, Debug)]
pub struct Colour(pub [f32; 3]);

impl Blend for Colour {
    fn blend(self, target: Self, amount: f32) -> Self {
        Self(array::from_fn(|i| self.0[i].blend(target.0[i], amount)))
    }
}

/// A compass direction in degrees, which turns the short way round.
#[derive(Clone, Copy, Debug)]
pub struct Heading(pub f32);

impl Blend for Heading {
    fn blend(self, target: Self, amount: f32) -> Self {
        let turn = wrap(target.0 - self.0 + 180.0) - 180.0;
        Self(wrap(self.0 + turn * amount))
    }
}

fn wrap(degrees: f32) -> f32 {
    degrees - 360.0 * (degrees / 360.0).floor()
}
