//! Waits that can never end fail, and no others do.

use std::sync::{Arc, OnceLock};

use piecework::prelude::*;

use crate::support::gates::{Counter, Gate};
use crate::support::{assert_mentions, in_every_pool, in_every_threaded_pool, pool_of, scaled};
use crate::{LateHandle, sharing};

fn waiting_for(handle: &LateHandle) -> impl Job<'static, Output = ()> + use<> {
    job(sharing!(handle => move || handle.wait().complete()))
}

#[track_caller]
fn assert_fails_with(handle: &JobHandle, parts: &[&str]) {
    assert_mentions(handle.join().unwrap_err().panic_message().unwrap(), parts);
}

#[test]
fn a_job_that_waits_for_itself_fails() {
    in_every_pool(|| {
        let own = LateHandle::default();
        own.set(waiting_for(&own).named("vain").schedule()).unwrap();
        assert_fails_with(own.wait(), &["`vain`", "waits for itself"]);
    });
}

#[test]
fn a_job_that_waits_for_its_dependent_fails_with_both_names() {
    in_every_pool(|| {
        let later = LateHandle::default();
        let early = waiting_for(&later).named("early").schedule();
        let between = (0..20).fold(early.clone(), |last, _| job(|| ()).after(&last).schedule());
        later.set(job(|| ()).named("late").after(&between).schedule()).unwrap();
        assert_fails_with(&early, &["`early`", "`late`"]);
        assert_eq!(later.wait().join().unwrap_err().root_cause().job_name(), "early");
    });
}

#[test]
fn a_combined_handle_does_not_hide_the_cycle() {
    in_every_pool(|| {
        let all = LateHandle::default();
        let early = waiting_for(&all).named("early").schedule();
        let late = job(|| ()).named("late").after(&early).schedule();
        let others = (0..20).map(|_| job(|| ()).schedule());
        all.set(JobHandle::combine([late].into_iter().chain(others))).unwrap();
        assert_fails_with(&early, &["`early`", "`late`"]);
    });
}

#[test]
fn a_job_that_gets_the_value_that_it_is_to_produce_fails() {
    in_every_pool(|| {
        let value = Arc::new(OnceLock::<Tracked<u32>>::new());
        let producer = job(sharing!(value => move || *value.wait().get())).named("circular");
        value.set(producer.schedule_value()).unwrap();
        assert_fails_with(&value.wait().handle(), &["`circular`", "waits for itself"]);
    });
}

#[test]
fn a_job_that_runs_a_job_after_itself_fails() {
    in_every_pool(|| {
        let own = LateHandle::default();
        let outer = job(sharing!(own => move || job(|| ()).after(own.wait()).run()));
        own.set(outer.named("outer").schedule()).unwrap();
        assert_fails_with(own.wait(), &["`outer`", "waits for itself"]);
    });
}

#[test]
fn jobs_that_wait_for_each_other_all_fail() {
    in_every_pool(|| {
        for length in (2..=4).cycle().take(scaled(600)) {
            let ring: Vec<_> = (0..length).map(|_| LateHandle::default()).collect();
            for (index, slot) in ring.iter().enumerate() {
                let member =
                    waiting_for(&ring[(index + 1) % length]).named(format!("link {index}"));
                slot.set(member.schedule()).unwrap();
            }
            ring.iter().for_each(|slot| assert_fails_with(slot.wait(), &["`link ", "which needs"]));
        }
    });
}

#[test]
fn a_call_deep_in_nested_loops_that_waits_for_the_outer_job_fails() {
    in_every_pool(|| {
        for culprit in (0..64).cycle().take(scaled(1280)) {
            let own = LateHandle::default();
            let row = sharing!(own => move |y: usize| {
                let cell = |x: usize| {
                    if 8 * y + x == culprit {
                        own.wait().complete();
                    }
                };
                for_each(0..8, cell).named("row").run();
            });
            own.set(for_each(0..8, row).named("grid").schedule()).unwrap();
            assert_fails_with(own.wait(), &["`row`", "waits for"]);
        }
    });
}

#[test]
fn polling_a_job_that_waits_for_the_poller_is_no_deadlock() {
    in_every_threaded_pool(|| {
        // While there is a pool like this, a poll searches for jobs to run.
        let _workerless = pool_of(0);
        for _ in 0..scaled(300) {
            let (waiter, polling, waiting) =
                (LateHandle::default(), Gate::default(), Counter::default());
            let poller = job(sharing!(waiter, polling, waiting => move || {
                let waiter = waiter.wait();
                polling.open();
                while waiting.get() == 0 {
                    assert!(!waiter.is_completed());
                }
                (0..500).for_each(|_| assert!(!waiter.is_completed()));
            }));
            let poller = poller.schedule();
            let wait = job(move || {
                polling.pass();
                waiting.bump();
                poller.complete();
            });
            waiter.set(wait.schedule()).unwrap();
            waiter.wait().complete();
        }
    });
}

#[test]
fn without_workers_a_poll_that_runs_the_pollers_waiter_fails_instead_of_hanging() {
    crate::support::with_workers(&[0], || {
        let waiter = LateHandle::default();
        let poller = job(sharing!(waiter => move || assert!(waiter.wait().is_completed())));
        let poller = poller.named("poller").schedule();
        let wait = job(sharing!(poller => move || poller.complete())).named("waiter");
        waiter.set(wait.schedule()).unwrap();
        poller.complete();
        assert_fails_with(waiter.wait(), &["`waiter`", "`poller`"]);
    });
}
