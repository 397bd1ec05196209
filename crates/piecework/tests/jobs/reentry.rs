//! User code that runs at moments of the scheduler's choosing.

use std::sync::{Arc, OnceLock, mpsc};
use std::thread;

use piecework::Pool;
use piecework::prelude::*;

use crate::support::{panic_message, watchdog, with_workers};

struct PanicsOnDrop;

impl Drop for PanicsOnDrop {
    fn drop(&mut self) {
        panic!("dropped");
    }
}

/// Were the hook dropped with the last thread's participant, its panic could unwind through the
/// scheduler, and out of a scope whose jobs still borrow.
#[test]
fn a_start_hook_is_dropped_by_whoever_drops_its_pool() {
    watchdog(|| {
        let captured = PanicsOnDrop;
        let hook = move |_| _ = &captured;
        let pool = Pool::builder().workers(0).on_thread_start(hook).build().unwrap();
        pool.enter(|| job(|| ()).schedule()).complete();

        let dropper = thread::spawn(|| panic_message(|| drop(pool)));
        assert_eq!(dropper.join().unwrap(), "dropped");
        let next = Pool::builder().workers(0).build().unwrap();
        next.enter(|| job(|| ()).schedule()).complete();
    });
}

#[test]
fn a_poll_is_not_taken_for_a_deadlock() {
    with_workers(&[2], || {
        // Only a program with such a pool searches when it polls.
        let _workerless = Pool::builder().workers(0).build().unwrap();
        for _ in 0..200 {
            let (send_poller, receive_poller) = mpsc::channel::<JobHandle>();
            let (started, start) = mpsc::channel();
            let (polling, poll_has_begun) = mpsc::channel();
            let waiter = job(move || {
                let poller = receive_poller.recv().unwrap();
                started.send(()).unwrap();
                poll_has_begun.recv().unwrap();
                poller.complete();
            })
            .schedule();
            let polled = waiter.clone();
            let poller = job(move || {
                start.recv().unwrap();
                polling.send(()).unwrap();
                assert!((0..200).all(|_| !polled.is_completed()));
            })
            .schedule();
            send_poller.send(poller).unwrap();
            waiter.complete();
        }
    });
}

#[test]
fn a_job_that_a_poll_runs_cannot_wait_for_the_poller() {
    with_workers(&[0], || {
        let poller = Arc::new(OnceLock::<JobHandle>::new());
        let awaited = Arc::clone(&poller);
        let waiter = job(move || awaited.wait().complete()).named("waiter").schedule();
        let polled = waiter.clone();
        let poll = job(move || assert!(polled.is_completed())).named("poller");
        poller.get_or_init(|| poll.schedule()).complete();
        let message = waiter.join().unwrap_err().to_string();
        crate::support::assert_mentions(&message, &["`waiter`", "waits for job `poller`"]);
    });
}
