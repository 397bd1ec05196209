//! Handles for events outside, and for groups of jobs.

use std::thread;

use piecework::prelude::*;
use piecework::{Signal, group};

use crate::failing;
use crate::support::child::in_child;
use crate::support::executor::{block_on, poll};
use crate::support::gates::Counter;
use crate::support::{assert_mentions, in_every_pool, in_every_threaded_pool, pool_of};

#[test]
fn jobs_start_when_their_signal_fires_on_any_thread() {
    in_every_pool(|| {
        let (signal, ran) = (Signal::new(), Counter::default());
        let after = ran.job().after(&signal.handle()).schedule();
        assert!(!after.is_completed() && !signal.handle().is_completed());
        let firer = thread::spawn(move || (signal.fire(), signal.fire(), signal.handle()).2);
        after.complete();
        firer.join().unwrap().complete();
        assert_eq!(ran.get(), 1);
    });
}

#[test]
fn a_task_is_woken_for_a_job_behind_a_signal() {
    in_every_pool(|| {
        let (signal, wakings) = (Signal::new(), Counter::default());
        let mut after = job(|| ()).after(&signal.handle()).schedule();
        assert!(poll(&mut after, &wakings).is_pending());
        signal.fire();
        wakings.wait_for(1);
        block_on(after).unwrap();
    });
}

#[test]
fn a_signal_that_is_dropped_or_cancelled_skips_its_jobs() {
    in_every_pool(|| {
        for end in
            [|signal: &mut Signal| *signal = Signal::new(), |s: &mut Signal| s.handle().cancel()]
        {
            let mut signal = Signal::new();
            let after = job(|| unreachable!()).named("upload").after(&signal.handle()).schedule();
            end(&mut signal);
            signal.fire();
            let error = after.join().unwrap_err();
            assert!(error.is_cancelled());
            assert_mentions(&error.to_string(), &["`upload`", "`signal`", file!()]);
        }
    });
}

#[test]
fn a_group_has_the_jobs_of_inner_groups_and_of_jobs_that_are_run() {
    in_every_pool(|| {
        let (signal, ran) = (Signal::new(), Counter::default());
        let gate = signal.handle();
        let before = ran.job().after(&gate).schedule();
        let mut inner = JobHandle::default();
        let outer = group(|| {
            (0..20).for_each(|_| drop(ran.job().after(&gate).schedule()));
            inner = group(|| ran.job().after(&gate).schedule());
            for_each(0..20, |_| drop(ran.job().after(&gate).schedule())).batch_size(1).run();
        });
        let later = ran.job().after(&gate).schedule();
        assert!(!outer.is_completed());
        outer.cancel();
        signal.fire();
        assert!(outer.join().unwrap_err().is_cancelled() && inner.join().is_err());
        JobHandle::complete_all([before, later]);
        assert_eq!(ran.get(), 2);
    });
}

#[test]
fn a_group_leaves_out_what_its_jobs_schedule_and_keeps_their_failure() {
    in_every_pool(|| {
        let signal = Signal::new();
        let gate = signal.handle();
        group(|| job(move || drop(job(|| ()).after(&gate).schedule())).schedule().complete())
            .complete();
        group(|| ()).complete();
        let failed = group(|| failing("root", "no luck").schedule().join());
        assert_eq!(failed.join().unwrap_err().panic_message(), Some("no luck"));
    });
}

#[test]
fn a_background_job_fires_a_signal_that_every_worker_waits_for() {
    in_every_threaded_pool(|| {
        let (signal, waiting) = (Signal::new(), Counter::default());
        let wait = |_| {
            let (fired, waiting) = (signal.handle(), waiting.clone());
            job(move || (waiting.bump(), fired.complete()).1).schedule()
        };
        let waiters = Vec::from_iter((0..piecework::worker_count()).map(wait));
        waiting.wait_for(waiters.len());
        job(move || signal.fire()).priority(Priority::Background).schedule();
        JobHandle::complete_all(waiters);
    });
}

#[test]
fn a_long_wait_for_a_signal_speaks_up_if_its_firer_may_be_unable_to_run() {
    let child = in_child(|| {
        let (pool, signal) = (pool_of(0), Signal::new());
        let fired = signal.handle();
        let firer = pool.enter(|| job(move || signal.fire()).schedule());
        thread::spawn(move || (thread::sleep(std::time::Duration::from_secs(8)), firer.complete()));
        fired.complete();
    });
    assert_mentions(&child.run().join("\n"), &["signal", file!(), "wait for that job first"]);
}
