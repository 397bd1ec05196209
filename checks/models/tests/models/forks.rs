//! A thief comes for a fork as its owner takes it back, or stops making offers.
//!
//! Time stands still here, so a thread has savings for its first offer only.

use std::num::NonZero;
use std::sync::Arc;

use piecework::join;
use piecework::prelude::*;
use piecework_core::{hosted, runtime};

use crate::harness::{Latch, Probe, explore, model, spawn};
use crate::slots::{Borrower, Slots};

#[test]
fn a_thief_and_the_owner_race_for_the_second_side() {
    model(1, 2, || {
        let probes = [Probe::default(), Probe::default()];
        probes[1].bump();
        // The second side's result is a cell that loom checks, as is what it borrows.
        let second = || (probes[1].step(1)(), Probe::default()).1;
        let ((), made) = join(probes[0].step(0), second);
        assert_eq!((probes.each_ref().map(Probe::count), made.count()), ([1, 2], 0));
    });
}

#[test]
fn a_waiter_takes_the_fork_of_its_job() {
    model(1, 2, || {
        let (probe, ran) = (Probe::default(), Latch::new());
        let (step, raise, take) = (probe.step(0), ran.raiser(), ran.taker());
        job(|| _ = join(take, || (step(), raise()))).schedule().complete();
        assert_eq!(probe.count(), 1);
    });
}

#[test]
fn an_owner_whose_offer_was_taken_makes_another() {
    model(1, 2, || {
        let (stolen, stolen_again) = (Latch::new(), Latch::new());
        let first = || {
            join(|| (), || ());
            stolen.take();
            join(stolen_again.taker(), stolen_again.raiser());
        };
        join(first, stolen.raiser());
    });
}

#[test]
fn a_broadcast_comes_as_a_worker_falls_asleep() {
    loom::lazy_static! {
        static ref ANSWERED: Arc<Latch> = Latch::new();
    }
    explore(2, || {
        let (pool, answered) = (hosted::new_pool(1), Arc::clone(&ANSWERED));
        let own = Arc::clone(&pool);
        let worker = spawn(move || hosted::work_in(&own, 1));
        pool.broadcast(|| ANSWERED.raise());
        answered.take();
        runtime::shut_down(&pool);
        worker.join().unwrap();
    });
}

#[test]
fn a_slot_of_rayons_is_lent_and_left_as_others_wait_for_it() {
    explore(2, || {
        let (slots, probe) = (Arc::new(Slots::new(1)), Probe::default());
        let scope = Borrower::scope(NonZero::<usize>::MAX);
        let slot = slots.take(&[]);
        let sit = |borrowers: Vec<Borrower>| {
            let (slots, probe) = (Arc::clone(&slots), probe.clone());
            spawn(move || drop((slots.take(&borrowers), probe.bump())))
        };
        let (task, stranger) = (sit(vec![scope]), sit(Vec::new()));
        probe.bump();
        slot.lend(scope);
        task.join().unwrap();
        slot.reclaim(scope);
        assert_eq!(probe.count(), 2);
        drop(slot);
        stranger.join().unwrap();
    });
}
