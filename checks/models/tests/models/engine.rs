//! Signals, jobs that stay on one thread, high jobs, and a combined handle's witness.

use piecework::prelude::*;
use piecework::{Local, Signal};

use crate::harness::{Latch, Probe, complete_elsewhere, model, spawn};

/// If both released its hold, the count would wrap round, or the record be freed twice.
#[test]
fn a_signal_is_fired_as_it_is_cancelled() {
    model(0, 2, || {
        let (signal, probe) = (Signal::new(), Probe::default());
        let (handle, step) = (signal.handle(), probe.step(0));
        let after = job(step).after(&handle).schedule();
        let other = spawn(move || handle.cancel());
        signal.fire();
        assert_eq!(after.join().is_ok(), probe.count() == 1);
        other.join().unwrap();
        assert!(signal.handle().is_completed());
    });
}

#[test]
fn a_local_job_becomes_ready_on_another_thread() {
    model(0, 1, || {
        let (local, probe, owner) = (Local::new(), Probe::default(), loom::thread::current().id());
        let first = job(probe.step(0)).schedule();
        let stays = local.job(move || assert_eq!(loom::thread::current().id(), owner));
        let last = job(probe.step(1)).after(&stays.after(&first).schedule()).schedule();
        let other = complete_elsewhere(&last);
        last.complete();
        other.join().unwrap();
    });
}

#[test]
fn a_local_is_dropped_as_its_job_becomes_ready() {
    model(0, 2, || {
        let (local, signal) = (Local::new(), Signal::new());
        let handle = local.job(|| unreachable!()).after(&signal.handle()).schedule();
        let other = spawn(move || {
            signal.fire();
            assert!(handle.join().unwrap_err().is_cancelled());
        });
        drop(local);
        other.join().unwrap();
    });
}

#[test]
fn a_high_job_is_pushed_as_the_worker_falls_asleep() {
    model(1, 2, || crate::workers::push_as_the_worker_tires(Priority::High));
}

#[test]
fn two_threads_poll_a_combined_handle_as_it_finishes() {
    model(0, 1, || {
        let (signals, polled) = ([Signal::new(), Signal::new()], Latch::new());
        let both = JobHandle::combine(signals.iter().map(Signal::handle));
        let (shared, has_polled) = (both.clone(), polled.raiser());
        let other = spawn(move || (_ = shared.is_completed(), has_polled()).1);
        assert!(!both.is_completed());
        signals.iter().for_each(Signal::fire);
        assert!(both.is_completed());
        polled.take();
        other.join().unwrap();
    });
}
