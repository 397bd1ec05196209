//! One thread's choice of how much of a loop to take at a time.

use crate::scheduler::clock::Time;

/// A chunk aims to take this long: taking it then costs a fraction of a percent, and a thread
/// notices a cancellation or foreground work soon.
const CHUNK_TIME: Time = Time::from_micros(20);
/// Chunks shrink towards the end of a lane so that threads finish together, but not below this.
const SHORTEST_CHUNK: Time = Time::from_nanos(600);
/// Cheap elements say nothing of those that follow, so no chunk is more than this part of a lane.
const CHUNKS_PER_LANE: usize = 8;
/// A chunk is at most this many times the one that was timed before it.
const CHUNK_GROWTH: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Pace {
    largest: usize,
    usual: usize,
    smallest: usize,
    /// The time that this thread has spent on the loop, and how many units it has run.
    pub(super) total: (Time, usize),
}

impl Pace {
    pub(super) fn new(lane_len: usize, expected_nanos_per_unit: Option<f32>) -> Self {
        let largest = (lane_len / CHUNKS_PER_LANE).max(1);
        let mut pace = Self { largest, usual: 1, smallest: 1, total: (Time::ZERO, 0) };
        if let Some(nanos) = expected_nanos_per_unit {
            // Cautious, since the first elements may be the dear ones.
            pace.aim(nanos, largest / 2);
        }
        pace
    }

    fn aim(&mut self, nanos_per_unit: f32, most: usize) {
        let units_in = |time: Time| (time.as_nanos() as f32 / nanos_per_unit) as usize;
        self.usual = units_in(CHUNK_TIME).min(most).min(self.largest).max(1);
        self.smallest = units_in(SHORTEST_CHUNK).min(self.usual);
    }

    pub(super) fn observe(&mut self, units: usize, time: Time) {
        self.total = (self.total.0 + time, self.total.1 + units);
        self.aim(time.as_nanos() as f32 / units as f32, units.saturating_mul(CHUNK_GROWTH));
    }

    pub(super) fn chunk_size(&self, left_in_lane: usize) -> usize {
        (left_in_lane / 2).clamp(self.smallest, self.usual)
    }
}
