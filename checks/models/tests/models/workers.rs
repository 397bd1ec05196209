//! Queues, and workers that fall asleep. The scheduling thread never helps here, so a lost entry or
//! a lost wake-up is a hang.

use piecework::Pool;
use piecework::prelude::*;

use crate::harness::{Latch, Probe, explore, model};

pub fn push_as_the_worker_tires(priority: Priority) {
    let ran = Latch::new();
    for _ in 0..2 {
        job(ran.raiser()).priority(priority).schedule();
        ran.take();
    }
}

#[test]
fn a_job_is_pushed_as_the_worker_falls_asleep() {
    model(1, 2, || push_as_the_worker_tires(Priority::Normal));
}

#[test]
fn a_background_job_is_pushed_as_the_worker_falls_asleep() {
    model(1, 2, || push_as_the_worker_tires(Priority::Background));
}

#[test]
fn a_thief_robs_a_queue_that_is_being_filled() {
    model(1, 2, || {
        let latches = [Latch::new(), Latch::new(), Latch::new()];
        latches.iter().for_each(|ran| drop(job(ran.raiser()).schedule()));
        latches.iter().for_each(|ran| ran.take());
    });
}

/// Here the scheduling thread does help. An entry that both took would be freed twice.
#[test]
fn a_waiter_takes_its_entry_back_as_a_thief_comes() {
    model(1, 2, || {
        let probe = Probe::default();
        job(probe.step(0)).schedule().complete();
        job(probe.step(1)).schedule().complete();
        assert_eq!(probe.count(), 2);
    });
}

#[test]
fn a_waiter_retracts_entries_as_a_thief_takes_them() {
    model(1, 2, || {
        let (probe, ran) = (Probe::default(), Latch::new());
        let first = job(probe.step(0)).schedule();
        job(ran.raiser()).schedule();
        first.complete();
        job(ran.raiser()).schedule();
        ran.take();
    });
}

/// A worker's job fills its own queue, which it pops while the other worker steals.
#[test]
fn an_owner_pops_as_a_thief_steals() {
    model(2, 1, || {
        let latches = [Latch::new(), Latch::new()];
        let children = latches.each_ref().map(Latch::raiser);
        job(|| children.into_iter().for_each(|child| drop(job(child).schedule()))).schedule();
        latches.iter().for_each(|ran| ran.take());
    });
}

#[test]
fn a_worker_that_finds_work_wakes_another_for_the_rest() {
    model(2, 2, || {
        let (second_ran, first_ran) = (Latch::new(), Latch::new());
        let (wait, report) = (second_ran.taker(), first_ran.raiser());
        job(|| {
            wait();
            report();
        })
        .schedule();
        job(second_ran.raiser()).schedule();
        first_ran.take();
    });
}

#[test]
fn a_sleeping_waiter_lends_its_core() {
    model(1, 2, || {
        let second_ran = Latch::new();
        let first = job(second_ran.taker()).schedule();
        job(second_ran.raiser()).schedule();
        first.complete();
    });
}

#[test]
fn a_pool_is_dropped_as_its_worker_runs() {
    explore(2, || {
        let probe = Probe::default();
        let pool = Pool::builder().workers(1).build().unwrap();
        pool.enter(|| job(probe.step(0)).schedule());
        drop(pool);
        assert_eq!(probe.count(), 1);
    });
}
