//! Programs that would take hours, or overflow a stack, if a cost grew with the graph.

use std::hint::black_box;
use std::sync::Arc;
use std::thread;

use piecework::prelude::*;
use piecework::{Local, Signal};

use crate::sharing;
use crate::support::gates::{Counter, Gate};
use crate::support::{
    assert_mentions, in_every_pool, in_every_threaded_pool, pool_of, scaled, watchdog, with_workers,
};

#[test]
fn polls_of_a_deep_graph_take_constant_time() {
    with_workers(&[0, 1], || {
        let unrelated = pool_of(0);
        let (signal, mut count) = (Signal::new(), Tracked::new(0));
        let mut all = JobHandle::default();
        if piecework::worker_count() > 0 {
            unrelated.enter(|| job(|| ()).schedule());
        }
        for _ in 0..scaled(500_000) {
            let step = job_with(&mut count, |count| *count += 1).after(&signal.handle()).schedule();
            all = JobHandle::combine([all, step]);
            assert!(!all.is_completed() && count.try_get().is_err());
        }
        signal.fire();
        all.complete();
    });
}

#[test]
fn a_poll_finds_the_one_old_job_of_a_combined_handle_only_once() {
    with_workers(&[1], || {
        let (old, new) = (Signal::new(), Signal::new());
        let steps = Vec::from_iter(
            (0..scaled(500_000)).map(|_| job(|| ()).after(&new.handle()).schedule()),
        );
        let all = JobHandle::combine([&old.handle()].into_iter().chain(&steps));
        new.fire();
        JobHandle::complete_all(&steps);
        steps.iter().for_each(|_| assert!(!all.is_completed()));
        old.fire();
        assert!(all.is_completed());
    });
}

#[test]
fn a_waiter_goes_through_a_large_scope_once() {
    with_workers(&[1], || {
        let (started, hold) = (Gate::default(), Signal::new());
        let outer = job(sharing!(started => move || {
            started.open();
            piecework::scope(|scope| {
                for _ in 0..scaled(500_000) {
                    job(|| ()).after(&hold.handle()).schedule_in(scope);
                    job(thread::yield_now).schedule().complete();
                }
                hold.fire();
            });
        }));
        let outer = outer.schedule();
        started.pass();
        outer.complete();
    });
}

#[test]
fn a_line_of_jobs_that_each_wait_for_the_one_before_fits_any_stack() {
    in_every_pool(|| {
        let (start, count) = (Signal::new(), scaled(100_000));
        let mut latest = Arc::new(job(|| 0).after(&start.handle()).schedule_value());
        for _ in 0..count {
            latest =
                Arc::new(job(move || latest.get() + 1).after(&start.handle()).schedule_value());
        }
        start.fire();
        let small_stack = thread::Builder::new().stack_size(256 << 10);
        assert_eq!(small_stack.spawn(move || *latest.get()).unwrap().join().unwrap(), count);
    });
}

#[test]
fn such_a_line_of_local_jobs_fails_by_name() {
    watchdog(|| {
        let (pool, local) = (pool_of(0), Local::new());
        let mut latest = JobHandle::default();
        for _ in 0..10_000 {
            let step = move || {
                latest.join().unwrap_or_else(|error| {
                    std::panic::resume_unwind(Box::new(error.panic_message().unwrap().to_owned()))
                })
            };
            latest = pool.enter(|| local.job(step).named("step").schedule());
        }
        assert_mentions(&latest.join().unwrap_err().to_string(), &["`step`", "too deep"]);
    });
}

#[test]
fn a_body_that_fits_a_main_threads_stack_fits_a_workers() {
    in_every_threaded_pool(|| {
        let ran = Counter::default();
        job(sharing!(ran => move || _ = (black_box(&mut [0_u8; 3 << 20]).len(), ran.bump())))
            .schedule();
        ran.wait_for(1);
    });
}
