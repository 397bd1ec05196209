//! No wake-up is lost, whoever schedules and whenever.

use std::time::{Duration, Instant};
use std::{hint, thread};

use piecework::prelude::*;

use crate::support::gates::{Counter, Gate};
use crate::support::{WORKER_COUNTS, in_every_threaded_pool, pool_of, scaled, watchdog};

/// Calls `schedule` over and over, at delays that sweep the time in which workers give up searching.
/// It only watches for the job, so nothing but a wake-up can start that.
fn starts_unaided(schedule: fn(&Counter)) {
    in_every_threaded_pool(move || {
        let (ran, mut random) = (Counter::default(), fastrand::Rng::with_seed(1));
        for round in 1..=scaled(3000) {
            schedule(&ran);
            ran.wait_for(round);
            let longest = 1000 << random.u32(0..9);
            let resume = Instant::now() + Duration::from_nanos(random.u64(0..longest));
            while Instant::now() < resume {
                hint::spin_loop();
            }
        }
    });
}

#[test]
fn a_job_that_is_scheduled_as_the_workers_park_starts() {
    starts_unaided(|ran| drop(ran.job().schedule()));
}

#[test]
fn a_background_job_that_is_scheduled_as_the_workers_park_starts() {
    starts_unaided(|ran| drop(ran.job().priority(Priority::Background).schedule()));
}

#[test]
fn a_job_that_a_waiter_makes_ready_and_does_not_need_starts() {
    starts_unaided(|ran| {
        let first = job(|| ()).schedule();
        ran.job().after(&first).schedule();
        first.complete();
    });
}

#[test]
fn a_job_starts_after_the_thread_that_scheduled_it_has_ended() {
    for &workers in &WORKER_COUNTS[1..] {
        watchdog(move || {
            let (pool, ran) = (pool_of(workers), Counter::default());
            for round in 1..=50 {
                thread::scope(|threads| {
                    drop(threads.spawn(|| pool.enter(|| ran.job().schedule())))
                });
                ran.wait_for(round);
            }
        });
    }
}

#[test]
fn many_outside_threads_schedule_and_wait_at_once() {
    // The larger number is more than there are mailboxes for waiters to sleep on.
    for (workers, callers) in WORKER_COUNTS.into_iter().flat_map(|count| [(count, 8), (count, 30)])
    {
        watchdog(move || {
            let (pool, start) = (pool_of(workers), Gate::default());
            let mut step = Tracked::new(vec![0; 100]);
            pool.enter(|| for_each((.., &mut step), |(i, step)| *step = i).schedule());
            let rounds = scaled(8000).div_ceil(callers);
            let call = |reads_shared: bool| {
                start.pass();
                let private = Tracked::new((0..100).collect::<Vec<usize>>());
                let step = if reads_shared { &step } else { &private };
                let mut total = Tracked::new(vec![0; 100]);
                for round in 1..=rounds {
                    for_each((&mut total, step), |(total, step)| *total += step).schedule();
                    let sum =
                        job_with(&total, |total| total.iter().sum::<usize>()).schedule_value();
                    assert_eq!(*sum.get(), 4950 * round);
                }
            };
            thread::scope(|threads| {
                for caller in 0..callers {
                    let (pool, call) = (&pool, &call);
                    threads.spawn(move || pool.enter(|| call(caller % 2 == 0)));
                }
                start.open();
            });
        });
    }
}

#[test]
fn the_others_take_over_the_range_of_a_slow_thread() {
    in_every_threaded_pool(|| {
        let (begun, done) = (Counter::default(), Counter::default());
        let call = |_| {
            // A fixed share would leave this thread a ninth of the calls at the least.
            if begun.bump() == 1 {
                done.wait_for(950);
            }
            done.bump();
        };
        for_each(0..1000, call).run();
        assert_eq!(done.get(), 1000);
    });
}
