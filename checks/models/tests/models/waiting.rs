//! Waiters and tasks hear of what they need.

use std::panic::{self, AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Wake, Waker};

use piecework::prelude::*;

use crate::harness::{Latch, Probe, block_on, complete_elsewhere, model, spawn};

#[test]
fn a_waiter_hears_of_a_job_that_another_makes_ready() {
    model(0, 2, || {
        let probe = Probe::default();
        let first = job(probe.step(0)).schedule();
        let second = job(probe.step(1)).after(&first).schedule();
        let other = complete_elsewhere(&first);
        second.complete();
        other.join().unwrap();
    });
}

/// The two children end only if both threads take one.
#[test]
fn a_waiter_hears_of_a_nested_wait() {
    model(0, 1, || {
        let parent = job(|| {
            let ran = Latch::new();
            JobHandle::complete_all([job(ran.taker()).schedule(), job(ran.raiser()).schedule()]);
        })
        .schedule();
        let other = complete_elsewhere(&parent);
        parent.complete();
        other.join().unwrap();
    });
}

/// The scope's body blocks until another thread has run the scope's job.
#[test]
fn a_waiter_hears_of_a_job_in_a_scope() {
    model(0, 1, || {
        let parent = job(|| {
            let ran = Latch::new();
            piecework::scope(|scope| {
                job(ran.raiser()).schedule_in(scope);
                ran.take();
            });
        })
        .schedule();
        let other = complete_elsewhere(&parent);
        parent.complete();
        other.join().unwrap();
    });
}

#[test]
fn a_job_adds_to_a_scope_as_its_opener_does() {
    model(1, 1, || {
        let probes = [Probe::default(), Probe::default()];
        piecework::scope(|scope| {
            let child = probes[0].step(0);
            job(|| drop(job(child).schedule_in(scope))).schedule_in(scope);
            job(probes[1].step(0)).schedule_in(scope);
        });
        assert_eq!(probes.each_ref().map(Probe::count), [1, 1]);
    });
}

/// In the models, a mailbox keeps two addresses.
#[test]
fn a_waiter_misses_news() {
    model(0, 2, || {
        let first = job(|| ()).schedule();
        let dependents = [(); 3].map(|()| job(|| ()).after(&first).schedule());
        let other = complete_elsewhere(&first);
        JobHandle::complete_all(dependents);
        other.join().unwrap();
    });
}

#[test]
fn a_task_registers_as_its_job_finishes() {
    model(1, 2, || {
        let probe = Probe::default();
        block_on(job(probe.step(0)).schedule()).unwrap();
        assert_eq!(probe.count(), 1);
    });
}

#[test]
fn a_task_hears_of_a_job_that_only_it_would_run() {
    model(0, 2, || {
        let first = job(|| ()).schedule();
        let second = job(|| ()).after(&first).schedule();
        let other = complete_elsewhere(&first);
        block_on(second).unwrap();
        other.join().unwrap();
    });
}

/// A scope that finds a cycle must still wait for its running job, so the inner wait has to fail too.
#[test]
fn a_cycle_through_a_scope_is_broken() {
    keep_quiet_about_deadlocks();
    model(0, 1, || {
        // The race begins with the inner wait, and ends when that has failed.
        loom::stop_exploring();
        let own_handle = Arc::new(OnceLock::<JobHandle>::new());
        let outer = Arc::clone(&own_handle);
        let body = move || {
            let (started, mut other) = (Latch::new(), None);
            let ending = catch_unwind(AssertUnwindSafe(|| {
                piecework::scope(|scope| {
                    let middle = job(|| {
                        started.raise();
                        let inner = job(|| {
                            loom::explore();
                            let _ = catch_unwind(|| outer.wait().complete());
                            loom::skip_branch();
                        });
                        inner.schedule_in(scope).complete();
                    })
                    .schedule_in(scope);
                    other = Some(spawn(move || drop(middle.join())));
                    started.take();
                });
            }));
            other.unwrap().join().unwrap();
            drop(ending);
        };
        own_handle.get_or_init(|| job(body).schedule()).complete();
    });
}

fn keep_quiet_about_deadlocks() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !panic.payload_as_str().is_some_and(|message| message.contains(") waits for ")) {
            report(panic);
        }
    }));
}

/// Waking takes the handle, since loom cannot see the order that std's `Arc` gives to its drop.
struct CompletesWhenWoken(std::sync::Mutex<Option<JobHandle>>);

impl Wake for CompletesWhenWoken {
    fn wake(self: Arc<Self>) {
        let handle = self.0.lock().unwrap().take();
        handle.inspect(JobHandle::complete);
    }
}

#[test]
fn a_waker_waits_for_the_job_that_its_thread_would_run_next() {
    model(1, 2, || {
        let (start, end) = (Latch::new(), Latch::new());
        let mut first = job(start.taker()).schedule();
        let second = job(end.raiser()).after(&first).schedule();
        let waker = Waker::from(Arc::new(CompletesWhenWoken(Some(second).into())));
        assert!(Pin::new(&mut first).poll(&mut Context::from_waker(&waker)).is_pending());
        start.raise();
        end.take();
    });
}
