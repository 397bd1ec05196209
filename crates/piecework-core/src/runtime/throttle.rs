//! How a worker keeps its distance from a thread that schedules a stream of tiny jobs.
//!
//! A worker on that thread's heels trades cache lines with it for every job, which slows both. So it
//! pauses between steals, and a batch builds up. The pause grows while the stream lasts, and it never
//! delays jobs that are longer than itself.
//!
//! Where jobs depend on earlier ones, the worker may never run dry: the closer it comes, the slower
//! both get. So it also checks from time to time, and pauses if the other is only just ahead.
//!
//! In a pool with more threads than cores, each that is woken for a stream takes a core from it.

use std::mem;

use crate::clock::{self, Spin, Time};
use crate::pool::{Pool, Remote};
use crate::tuning::{
    JOBS_PER_DISTANCE_CHECK, LONGEST_STEAL_PAUSE, SAFE_DISTANCE, SHORTEST_STEAL_PAUSE,
    STREAM_PERIOD,
};

/// A moment in a worker's life.
#[derive(Clone, Copy, Default)]
struct Mark {
    time: Time,
    jobs: u64,
}

impl Mark {
    fn was_stream_until(self, later: Self) -> bool {
        (later.time - self.time).as_nanos() <= (later.jobs - self.jobs) * STREAM_PERIOD.as_nanos()
    }
}

/// The default may steal at once.
#[derive(Default)]
pub(super) struct Throttle {
    jobs: u64,
    pause: Time,
    last_steal: Mark,
    next_steal: Time,
    last_check: Mark,
    /// The position among the pool's participants of the one that was stolen from last.
    victim: usize,
    /// How many jobs that one had scheduled by then.
    victim_scheduled: u64,
    /// How many more jobs that one had scheduled than finished, at the last check.
    victim_surplus: u64,
}

impl Throttle {
    fn mark(&self) -> Mark {
        Mark { time: Time::now(), jobs: self.jobs }
    }

    pub(super) fn remaining_pause(&self) -> Time {
        // The clock may step back when this thread moves to another core.
        Some(self.next_steal - Time::now()).filter(|&left| left <= self.pause).unwrap_or(Time::ZERO)
    }

    /// A steal needs no pause if it left a full batch behind, or if the victim has stopped scheduling.
    pub(super) fn note_steal(&mut self, victim: &Remote, left_a_batch: bool) {
        let (now, scheduled) = (self.mark(), victim.activity.scheduled.get());
        let has_stopped = mem::replace(&mut self.victim_scheduled, scheduled) == scheduled;
        self.pause = match mem::replace(&mut self.last_steal, now).was_stream_until(now) {
            true => (self.pause + self.pause).clamp(SHORTEST_STEAL_PAUSE, LONGEST_STEAL_PAUSE),
            false => SHORTEST_STEAL_PAUSE,
        };
        let pause =
            if left_a_batch || has_stopped || clock::STOPPED { Time::ZERO } else { self.pause };
        (self.next_steal, self.victim) = (now.time + pause, victim.position);
    }

    /// Comes before each job, and may pause.
    #[inline]
    pub(super) fn keep_distance(&mut self, pool: &Pool) {
        self.jobs += 1;
        if self.jobs.is_multiple_of(JOBS_PER_DISTANCE_CHECK) {
            self.check_distance(pool);
        }
    }

    #[cold]
    fn check_distance(&mut self, pool: &Pool) {
        if self.last_check.was_stream_until(self.mark())
            && self.victim_is_streaming(pool)
            && pool.unfinished_jobs() < SAFE_DISTANCE
        {
            let mut spin = Spin::at_most(LONGEST_STEAL_PAUSE);
            while !pool.high.has_entries() && spin.pause() {}
        }
        self.last_check = self.mark();
    }

    /// Whether it has gone on scheduling jobs that it does not run itself.
    fn victim_is_streaming(&mut self, pool: &Pool) -> bool {
        pool.remotes().nth(self.victim).is_some_and(|victim| {
            let surplus =
                victim.activity.scheduled.get().wrapping_sub(victim.activity.finished.get());
            let growth = surplus.wrapping_sub(mem::replace(&mut self.victim_surplus, surplus));
            (JOBS_PER_DISTANCE_CHECK / 2..SAFE_DISTANCE * 2).contains(&growth)
        })
    }
}

/// Comes before a search. A thread that could only take a core from a stream sleeps for a while.
pub(super) fn give_way_to_stream(pool: &Pool) {
    if clock::STOPPED || !pool.is_oversubscribed() {
        return;
    }
    // It may have the core of the thread that schedules, or of the one that runs.
    let mark = || Mark { time: Time::now(), jobs: pool.scheduled_jobs() + pool.finished_jobs() };
    let (before, mut spin) = (mark(), Spin::at_most(SHORTEST_STEAL_PAUSE));
    while spin.pause() {}
    if before.was_stream_until(mark()) && !pool.high.has_entries() {
        pool.stand_by();
    }
}

#[cfg(all(test, not(piecework_loom)))]
mod tests {
    use super::*;

    #[test]
    fn a_pause_ends_when_the_clock_steps_back() {
        let hour = Time::from_micros(3_600_000_000);
        let remaining = |pause| {
            Throttle { pause, next_steal: Time::now() + hour, ..Throttle::default() }
                .remaining_pause()
        };
        assert!(remaining(hour + hour) > Time::ZERO);
        assert_eq!(remaining(LONGEST_STEAL_PAUSE), Time::ZERO);
    }
}
