//! Whoever lets go last frees, after all the others.

use std::sync::Arc;

use piecework::prelude::*;
use piecework_core::record::RunningSlot;
use piecework_core::{JobRef, Label, Prerequisites};

use crate::harness::{Probe, complete_elsewhere, model, spawn};

#[test]
fn two_threads_drop_a_record() {
    model(0, 2, || {
        let handle = job(|| ()).schedule();
        handle.complete();
        let other = complete_elsewhere(&handle);
        handle.complete();
        drop(handle);
        other.join().unwrap();
    });
}

#[test]
fn two_threads_clone_one_handle() {
    model(0, 2, || {
        let handle = loom::sync::Arc::new(job(|| ()).schedule());
        handle.complete();
        let shared = loom::sync::Arc::clone(&handle);
        let other = spawn(move || {
            let own = JobHandle::clone(&shared);
            drop(shared);
            own.complete();
        });
        let own = JobHandle::clone(&handle);
        drop(handle);
        own.complete();
        other.join().unwrap();
    });
}

struct BumpsOnDrop(Probe);

impl Drop for BumpsOnDrop {
    fn drop(&mut self) {
        self.0.bump();
    }
}

#[test]
fn the_owner_and_two_readers_let_go_of_a_tracked_value() {
    model(0, 2, || {
        let drops = Probe::default();
        let value = Tracked::new(BumpsOnDrop(drops.clone()));
        let read = || job_with(&value, |value| assert_eq!(value.0.count(), 0)).schedule();
        let (first, second) = (read(), read());
        let others = [spawn(move || first.complete()), spawn(move || second.complete())];
        drop(value);
        others.into_iter().for_each(|other| other.join().unwrap());
        assert_eq!(drops.count(), 1);
    });
}

#[test]
fn an_exit_looks_at_a_record_as_its_worker_lets_go() {
    model(0, 2, || {
        let slot = Arc::new(RunningSlot::default());
        let shown = Arc::clone(&slot);
        let worker = spawn(move || {
            let record = JobRef::junction(Label::here("running"), &mut Prerequisites::default());
            assert!(shown.begin().show(record).outcome().is_some());
        });
        assert!(slot.freeze().is_none_or(|record| record.outcome().is_some()));
        worker.join().unwrap();
    });
}
