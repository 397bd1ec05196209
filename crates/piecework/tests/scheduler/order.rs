//! Which jobs follow which, and what a tracked value's owner waits for.

use std::thread;

use piecework::prelude::*;
use piecework::worker_count;

use crate::sharing;
use crate::support::gates::{Blocker, Counter};
use crate::support::{
    assert_mentions, in_every_pool, in_every_threaded_pool, scaled, with_workers,
};

#[test]
fn readers_overlap_between_two_writers() {
    in_every_threaded_pool(|| {
        let (mut value, reading) = (Tracked::new(1), Counter::default());
        job_with(&mut value, |value| *value = 2).schedule();
        let seen = [(); 2].map(|()| {
            let read = sharing!(reading => move |value: &i32| {
                reading.bump();
                reading.wait_for(2);
                *value
            });
            job_with(&value, read).schedule_value()
        });
        job_with(&mut value, |value| *value = 3).schedule();
        assert_eq!((*value.get(), seen.map(Tracked::into_inner)), (3, [2, 2]));
    });
}

#[test]
fn get_waits_for_the_writer_alone_and_get_mut_for_the_readers_too() {
    in_every_pool(|| {
        let (blocker, mut value) = (Blocker::start(), Tracked::new(1));
        let writer = job_with(&mut value, |value| *value = 2).schedule();
        let seen = job_with(&value, |value| *value).after(&blocker.handle).schedule_value();
        assert_eq!(*value.get(), 2);
        assert!(writer.is_completed() && value.handle().is_completed());
        blocker.release();
        *value.get_mut() = 3;
        assert_eq!(seen.try_get().ok(), Some(&2));
    });
}

#[test]
fn try_get_names_the_job_that_holds_the_value() {
    in_every_threaded_pool(|| {
        let (blocker, mut value) = (Blocker::start(), Tracked::new(1));
        job_with(&value, |_| ()).named("look").after(&blocker.handle).schedule();
        assert_eq!(value.try_get().ok(), Some(&1));
        let error = value.try_get_mut().unwrap_err();
        assert_eq!((error.job_name(), error.failure().is_none()), ("look", true));
        assert_mentions(&error.to_string(), &["`look`", file!(), "`get_mut`"]);

        job_with(&mut value, |value| *value = 2).named("touch").schedule();
        assert_eq!(value.try_get_mut().unwrap_err().job_name(), "touch");
        assert_mentions(&value.try_get().unwrap_err().to_string(), &["`touch`", "`get`"]);
        assert_eq!(format!("{value:?}"), "Tracked(<waiting for `touch`>)");
        blocker.release();
        value.handle().complete();
        assert_eq!(value.try_get_mut().ok(), Some(&mut 2));
    });
}

#[test]
fn try_get_mut_finds_one_slow_reader_among_many_and_never_waits() {
    in_every_threaded_pool(|| {
        for _ in 0..scaled(300) {
            let (slow, rest, mut value) = (Blocker::start(), Counter::default(), Tracked::new(1));
            job_with(&value, |_| ()).named("slow").after(&slow.handle).schedule();
            let start = job(sharing!(rest => move || rest.wait_for(1))).schedule();
            let others: Vec<_> =
                (0..80).map(|_| job_with(&value, |_| ()).after(&start).schedule()).collect();
            rest.bump();
            while worker_count() > 1 && !others.iter().all(JobHandle::is_completed) {
                assert!(value.try_get_mut().is_err());
                thread::yield_now();
            }
            JobHandle::complete_all(others);
            assert_eq!(value.try_get_mut().unwrap_err().job_name(), "slow");
        }
    });
}

#[test]
fn a_combined_handle_has_finished_as_soon_as_its_jobs_have() {
    in_every_threaded_pool(|| {
        for _ in 0..scaled(1000) {
            let blocker = Blocker::start();
            // The finishing thread releases these first, which takes it a while.
            (0..50).for_each(|_| drop(job(|| ()).after(&blocker.handle).schedule()));
            let combined = JobHandle::combine([&blocker.handle; 20]);
            assert!(!combined.is_completed());
            blocker.release();
            while !blocker.handle.is_completed() {
                thread::yield_now();
            }
            assert!(combined.is_completed());
        }
    });
}

#[test]
fn dropping_a_tracked_value_never_waits_and_the_last_user_drops_it() {
    in_every_pool(|| {
        let (blocker, dropped) = (Blocker::start(), Counter::default());
        let value = Tracked::new(dropped.token());
        let check = sharing!(dropped => move |_: &_| assert_eq!(dropped.get(), 0));
        let user = job_with(&value, check).after(&blocker.handle).schedule();
        drop(value);
        blocker.release();
        user.complete();
        assert_eq!(dropped.get(), 1);
    });
}

#[test]
fn a_finished_job_has_dropped_its_arguments() {
    in_every_pool(|| {
        let dropped = Counter::default();
        for round in 1..=200 {
            let token = dropped.token();
            for_each(0..round, move |_| _ = &token).schedule().complete();
            assert_eq!(dropped.get(), round);
        }
    });
}

#[test]
fn without_workers_polling_runs_the_jobs_that_it_needs_and_no_others() {
    with_workers(&[0], || {
        let (unrelated, mut value) = (Counter::default(), Tracked::new(vec![1; 100]));
        unrelated.job().schedule();
        for_each(&mut value, |x| *x += 1).schedule();
        assert!(for_each(&mut value, |x| *x *= 2).schedule().is_completed());
        for_each(&mut value, |x| *x += 1).priority(Priority::Background).schedule();
        assert_eq!(value.try_get().unwrap()[99], 5);
        let seen: Vec<_> = (0..50).map(|_| job_with(&value, |x| x[0]).schedule_value()).collect();
        value.try_get_mut().unwrap().clear();
        assert!(seen.iter().all(|seen| *seen.get() == 5));
        assert_eq!(unrelated.get(), 0);
    });
}
