//! How many samples a run takes.

use std::time::Duration;

use serde::{Deserialize, Serialize};

const FACTOR: u32 = 4;
const QUICK_MIN_ROUNDS: usize = 3;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) enum Effort {
    Quick,
    #[default]
    Usual,
    Thorough,
}

/// A row samples in rounds until it has `min_rounds` and `time` has passed, or it has `max_rounds`.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub min_rounds: usize,
    max_rounds: usize,
    pub time: Duration,
}

impl Default for Budget {
    fn default() -> Self {
        Self { min_rounds: 7, max_rounds: 101, time: Duration::from_secs(2) }
    }
}

impl Budget {
    pub fn at(self, effort: Effort) -> Self {
        let Self { min_rounds, max_rounds, time } = self;
        match effort {
            Effort::Quick => {
                Self { min_rounds: min_rounds.min(QUICK_MIN_ROUNDS), time: time / FACTOR, ..self }
            }
            Effort::Usual => self,
            Effort::Thorough => Self {
                min_rounds: min_rounds * FACTOR as usize,
                max_rounds: max_rounds * FACTOR as usize,
                time: time * FACTOR,
            },
        }
    }

    pub fn is_spent(self, rounds: usize, elapsed: Duration) -> bool {
        rounds >= self.min_rounds && (rounds >= self.max_rounds || elapsed >= self.time)
    }
}
