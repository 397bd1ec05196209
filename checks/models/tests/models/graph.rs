//! Edges, claims and holds.

use piecework::prelude::*;

use crate::harness::{Probe, complete_elsewhere, model, spawn};

#[test]
fn an_edge_is_added_as_its_prerequisite_finishes() {
    model(0, 2, || {
        let probe = Probe::default();
        let first = job(probe.step(0)).schedule();
        let other = complete_elsewhere(&first);
        job(probe.step(1)).after(&first).schedule().complete();
        assert_eq!(probe.count(), 2);
        other.join().unwrap();
    });
}

#[test]
fn two_prerequisites_finish_at_once() {
    model(0, 2, || {
        let (left, right) = (Probe::default(), Probe::default());
        let (first, second) = (job(left.step(0)).schedule(), job(right.step(0)).schedule());
        let both = job(move || assert_eq!((left.count(), right.count()), (1, 1)));
        let both = both.after(&first).after(&second).schedule();
        let other = complete_elsewhere(&second);
        both.complete();
        other.join().unwrap();
    });
}

#[test]
fn two_threads_claim_one_job() {
    model(0, 2, || {
        let probe = Probe::default();
        let handle = job(probe.step(0)).schedule();
        let other = complete_elsewhere(&handle);
        handle.complete();
        assert_eq!(probe.count(), 1);
        other.join().unwrap();
    });
}

#[test]
fn a_job_starts_as_a_waiter_walks_its_edges() {
    model(0, 2, || {
        let probe = Probe::default();
        let first = job(probe.step(0)).schedule();
        let second = job(probe.step(1)).after(&first).schedule();
        let other = complete_elsewhere(&second);
        second.complete();
        assert_eq!(probe.count(), 2);
        other.join().unwrap();
    });
}

#[test]
fn a_prerequisite_is_freed_as_a_waiter_walks_to_it() {
    model(1, 2, || {
        let probe = Probe::default();
        let first = job(probe.step(0)).schedule();
        let second = job(probe.step(1)).after(&first).schedule();
        drop(first);
        second.complete();
        assert_eq!(probe.count(), 2);
    });
}

#[test]
fn a_job_is_cancelled_as_it_starts() {
    model(0, 2, || {
        let probe = Probe::default();
        let first = job(probe.step(0)).schedule();
        let second = job(probe.step(1)).after(&first).schedule();
        let other = spawn(move || first.cancel());
        match second.join() {
            Ok(()) => assert_eq!(probe.count(), 2),
            Err(error) => assert!(error.is_cancelled() && probe.count() == 0),
        }
        other.join().unwrap();
    });
}
