//! The median, the 99th percentile and the worst of some times.

use serde::Serialize;

use crate::profile::trace::Nanos;

/// Each is one of the times, by nearest rank. All are 0 if there are none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Spread {
    pub median_ns: Nanos,
    pub p99_ns: Nanos,
    pub worst_ns: Nanos,
}

impl Spread {
    pub fn of(mut times: Vec<Nanos>) -> Self {
        if times.is_empty() {
            return Self::default();
        }
        let mut percentile = |percent: usize| {
            let rank = (times.len() * percent).div_ceil(100);
            *times.select_nth_unstable(rank - 1).1
        };
        Self { median_ns: percentile(50), p99_ns: percentile(99), worst_ns: percentile(100) }
    }
}
