//! What is sorted, and how one sample is taken.

use std::fmt;

use harness::{Row, Suite, Timer};

use crate::element::Element;

const LENS: [usize; 6] = [1_000, 4_000, 10_000, 100_000, 1_000_000, 10_000_000];
const FEW_VALUES: u64 = 16;
/// Short inputs take turns among this many elements, more than a branch predictor can learn.
const MIN_ELEMENTS: usize = 200_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Pattern {
    Random,
    Sorted,
    Reversed,
    NearlySorted,
    FewValues,
}

#[derive(Clone, Copy)]
pub struct Case {
    pub pattern: Pattern,
    pub len: usize,
}

impl Case {
    /// The cases that this run has for `T`.
    pub fn all<T: Element>(suite: &Suite) -> impl Iterator<Item = Self> {
        use Pattern::*;
        let is_usual = |case: &Self| match case.pattern {
            Random => !T::IS_INDIRECT || case.len <= 1_000_000,
            _ => T::HAS_USUAL_PATTERNS && [10_000, 1_000_000].contains(&case.len),
        };
        [Random, Sorted, Reversed, NearlySorted, FewValues]
            .into_iter()
            .flat_map(|pattern| LENS.map(|len| Self { pattern, len }))
            .filter(move |case| suite.is_long() || is_usual(case))
    }

    /// Starts a row, unless the command line leaves it out.
    pub fn row<'s, T: Element>(self, suite: &'s Suite, sort: &str) -> Option<Row<'s>> {
        let millions = format!("{}M", self.len / 1_000_000);
        let len = if self.len < 1_000_000 { format!("{}k", self.len / 1000) } else { millions };
        let row = suite.row(&format!("{sort}, {len} {}, {}", T::NAME, self.pattern))?;
        let min_rounds = if self.len > 1_000_000 || T::IS_INDIRECT { 3 } else { 7 };
        Some(row.per(self.len * self.slices(), "element").budget(min_rounds, 0.15))
    }

    /// How many sorts one sample times together, so that the clock can tell.
    pub fn slices(self) -> usize {
        if self.len < 10_000 { 20 } else { 1 }
    }

    /// The inputs of one or more whole samples, end to end.
    pub fn inputs<T: Element>(self) -> Vec<T> {
        let mut random = fastrand::Rng::with_seed(1);
        let step = u64::MAX / self.len as u64;
        let values = (0..self.len as u64).cycle().map(|i| match self.pattern {
            Pattern::Random => random.u64(..),
            Pattern::Sorted => i * step,
            Pattern::Reversed => u64::MAX - i * step,
            Pattern::NearlySorted if random.u8(..100) == 0 => random.u64(..),
            Pattern::NearlySorted => i * step,
            Pattern::FewValues => fastrand::Rng::with_seed(random.u64(..FEW_VALUES)).u64(..),
        });
        values.take(MIN_ELEMENTS.next_multiple_of(self.len * self.slices())).map(T::new).collect()
    }

    /// A side that times `sort` on a copy of the next input, and checks the result.
    pub fn side<T: Element>(self, inputs: &[T], sort: impl Fn(&mut [T])) -> impl FnMut(&mut Timer) {
        let mut turns = inputs.chunks(self.len * self.slices()).cycle();
        move |timer| {
            let input = turns.next().expect("there is an input");
            let mut data = input.to_vec();
            timer.time(|| data.chunks_mut(self.len).for_each(&sort));
            let is_sorted = |slice: &[T]| slice.is_sorted_by(|a, b| a.compare(b).is_le());
            let sum = |all: &[T]| all.iter().map(T::fingerprint).fold(0, u64::wrapping_add);
            assert!(data.chunks(self.len).all(is_sorted) && sum(&data) == sum(input));
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Random => f.write_str("random"),
            Self::Sorted => f.write_str("sorted"),
            Self::Reversed => f.write_str("reversed"),
            Self::NearlySorted => f.write_str("nearly sorted"),
            Self::FewValues => write!(f, "{FEW_VALUES} values"),
        }
    }
}
