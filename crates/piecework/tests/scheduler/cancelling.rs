//! Asking a job not to start, or to stop.

use piecework::prelude::*;

use crate::support::gates::{Blocker, Counter, Gate};
use crate::support::{assert_mentions, in_every_pool, in_every_threaded_pool};
use crate::{LateHandle, linger, sharing};

#[test]
fn a_cancelled_job_does_not_start_and_its_dependents_are_skipped() {
    in_every_pool(|| {
        let (blocker, ran, dropped) = (Blocker::start(), Counter::default(), Counter::default());
        let (token, witness) = (dropped.token(), ran.clone());
        let doomed = job(move || drop((token, witness.bump()))).named("doomed");
        let doomed = doomed.after(&blocker.handle).schedule();
        let dependent = ran.job().after(&doomed).schedule();
        doomed.cancel();
        doomed.cancel();
        blocker.release();
        let error = dependent.join().unwrap_err();
        assert!(error.is_cancelled() && !error.is_panic() && error.panic_message().is_none());
        assert_mentions(&error.to_string(), &["`doomed`", "was cancelled"]);
        assert_eq!((ran.get(), dropped.get()), (0, 1));
        blocker.handle.complete();
    });
}

#[test]
fn cancelling_comes_too_late_for_a_single_job_that_has_started() {
    in_every_threaded_pool(|| {
        let running = Blocker::start();
        running.handle.cancel();
        running.release();
        running.handle.complete();
        running.handle.cancel();
        JobHandle::default().cancel();
        job(|| ()).after(&running.handle).run();
    });
}

#[test]
fn a_parallel_job_stops_between_batches() {
    in_every_pool(|| {
        let (own, calls, cancelled) = (LateHandle::default(), Counter::default(), Gate::default());
        let call = sharing!(own, calls, cancelled => move |_| {
            if calls.bump() == 1 {
                own.wait().cancel();
                cancelled.open();
            }
            cancelled.pass();
        });
        own.set(for_each(0..10_000, call).batch_size(10).schedule()).unwrap();
        assert!(own.wait().join().unwrap_err().is_cancelled());
        let (batches, partial) = (calls.get() / 10, calls.get() % 10);
        // Each thread ends the batch that it is in. A spare may have the waiter's place.
        assert!(partial == 0 && batches <= piecework::worker_count() + 2, "{} calls", calls.get());
    });
}

#[test]
fn a_parallel_job_with_no_batch_size_stops_early_too() {
    in_every_pool(|| {
        let (own, calls) = (LateHandle::default(), Counter::default());
        let call = sharing!(own, calls => move |_| {
            own.wait().cancel();
            calls.bump();
        });
        own.set(for_each(0..100_000, call).schedule()).unwrap();
        assert!(own.wait().join().unwrap_err().is_cancelled());
        assert!(calls.get() < 10_000, "{} calls", calls.get());
    });
}

#[test]
fn cancelling_a_combined_handle_reaches_its_jobs_and_not_their_prerequisites() {
    in_every_pool(|| {
        let (blocker, ran) = (Blocker::start(), Counter::default());
        let prerequisite = ran.job().after(&blocker.handle).schedule();
        let members: Vec<_> = (0..20).map(|_| ran.job().after(&prerequisite).schedule()).collect();
        JobHandle::combine(&members).cancel();
        blocker.release();
        assert!(members.iter().all(|member| member.join().unwrap_err().is_cancelled()));
        assert_eq!((prerequisite.join().is_ok(), ran.get()), (true, 1));
    });
}

#[test]
fn recover_waits_for_the_slow_writer_before_a_cancelled_one() {
    in_every_pool(|| {
        let (mut value, cancelled) = (Tracked::new(0), Gate::default());
        let slow = sharing!(cancelled => move |value: &mut i32| {
            cancelled.pass();
            linger();
            *value = 1;
        });
        job_with(&mut value, slow).schedule();
        job_with(&mut value, |value| *value = 2).schedule().cancel();
        cancelled.open();
        assert_eq!(*value.recover(), 1);
    });
}

#[test]
fn a_cancelled_reader_does_not_stop_the_next_writer() {
    in_every_pool(|| {
        let (blocker, mut value) = (Blocker::start(), Tracked::new(0));
        job_with(&value, |_| ()).after(&blocker.handle).schedule().cancel();
        job_with(&mut value, |value| *value = 1).schedule();
        blocker.release();
        assert_eq!(*value.get(), 1);
    });
}
