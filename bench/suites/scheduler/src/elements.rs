//! What the loops work on. Each call of a loop advances every element by one step.

/// Elements start in few enough different states for a check to replay each of them.
const STATES: usize = 64;
const HEAVY_ROUNDS: u32 = 24;
const COMPUTE_ROUNDS: u32 = 16;

pub trait Element: Copy + PartialEq + Send + Sync + 'static {
    /// Its name on the C++ programs' command line.
    const NAME: &str;
    /// Roughly how long a step takes in a plain loop, which sizes the samples.
    const NANOSECONDS: f64;

    fn new(value: f32, is_in_first_eighth: bool) -> Self;
    fn step(&mut self);
}

/// Chaotic, so that a step too few or too many never goes unnoticed.
#[inline(always)]
fn logistic(value: f32, rounds: u32) -> f32 {
    (0..rounds).fold(value, |x, _| 3.9 * x * (1.0 - x))
}

/// A multiplication and an addition.
#[derive(Clone, Copy, PartialEq)]
pub struct Light(f32);

impl Element for Light {
    const NAME: &str = "light";
    const NANOSECONDS: f64 = 0.1;

    fn new(value: f32, _: bool) -> Self {
        Self(value)
    }

    #[inline(always)]
    fn step(&mut self) {
        self.0 = self.0 * 1.0001 + 1.0;
    }
}

/// A fixed run of arithmetic, which compilers vectorise.
#[derive(Clone, Copy, PartialEq)]
pub struct Compute(f32);

impl Element for Compute {
    const NAME: &str = "compute";
    const NANOSECONDS: f64 = 2.0;

    fn new(value: f32, _: bool) -> Self {
        Self(value)
    }

    #[inline(always)]
    fn step(&mut self) {
        self.0 = logistic(self.0, COMPUTE_ROUNDS);
    }
}

/// Arithmetic whose length is in the data. It stays scalar, so that its rows compare schedulers
/// and not instruction sets.
#[derive(Clone, Copy, PartialEq)]
pub struct Scalar<const IS_EVEN: bool> {
    value: f32,
    rounds: u32,
}

pub type Heavy = Scalar<true>;
/// The first eighth of the elements holds nine tenths of the work.
pub type Uneven = Scalar<false>;

impl<const IS_EVEN: bool> Element for Scalar<IS_EVEN> {
    const NAME: &str = if IS_EVEN { "heavy" } else { "uneven" };
    const NANOSECONDS: f64 = 25.0;

    fn new(value: f32, is_in_first_eighth: bool) -> Self {
        let uneven_rounds = if is_in_first_eighth { 126 } else { 2 };
        Self { value, rounds: if IS_EVEN { HEAVY_ROUNDS } else { uneven_rounds } }
    }

    #[inline(always)]
    fn step(&mut self) {
        self.value = logistic(self.value, self.rounds);
    }
}

fn states<E: Element>(is_in_first_eighth: bool, steps: usize) -> [E; STATES] {
    let start = |i| E::new((i + 1) as f32 / (STATES + 2) as f32, is_in_first_eighth);
    let mut states = std::array::from_fn(start);
    for _ in 0..steps {
        states.iter_mut().for_each(E::step);
    }
    states
}

pub fn fresh<E: Element>(len: usize) -> Vec<E> {
    let part = |is_first, len| states::<E>(is_first, 0).into_iter().cycle().take(len);
    part(true, len / 8).chain(part(false, len - len / 8)).collect()
}

/// Asserts that every element has taken exactly `steps` steps, and makes them fresh again.
pub fn check_and_reset<E: Element>(elements: &mut [E], steps: usize) {
    let (first_eighth, rest) = elements.split_at_mut(elements.len() / 8);
    for (part, is_first) in [(first_eighth, true), (rest, false)] {
        let (start, expected) = (states::<E>(is_first, 0), states::<E>(is_first, steps));
        for run in part.chunks_mut(STATES) {
            let is_right = run.iter().zip(&expected).fold(true, |all, (a, b)| all & (a == b));
            assert!(is_right, "a {} loop gave a wrong result", E::NAME);
            run.copy_from_slice(&start[..run.len()]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "wrong result")]
    fn one_skipped_element_fails_the_check() {
        let mut elements = fresh::<Uneven>(1000);
        elements[..999].iter_mut().for_each(Element::step);
        check_and_reset(&mut elements, 1);
    }
}
