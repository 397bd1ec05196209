//! Jobs that stay on one thread.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Barrier, mpsc};
use std::thread::{self, ThreadId};

use piecework::prelude::*;
use piecework::{Local, Signal};

use crate::support::executor::block_on;
use crate::support::{assert_mentions, in_every_pool, panic_message, pool_of, watchdog};
use crate::{LateHandle, failing, linger, sharing};

/// Notes the thread that drops it.
struct NotSend(Rc<Cell<Option<ThreadId>>>);

impl Drop for NotSend {
    fn drop(&mut self) {
        self.0.set(Some(thread::current().id()));
    }
}

fn not_send() -> (NotSend, impl Fn() -> bool) {
    let dropper = Rc::new(Cell::new(None));
    (NotSend(Rc::clone(&dropper)), move || dropper.get() == Some(thread::current().id()))
}

#[test]
fn a_local_job_keeps_its_place_in_the_order_and_runs_for_a_wait_that_needs_it() {
    in_every_pool(|| {
        let (local, seen) = (Local::new(), Rc::new(RefCell::new(Vec::new())));
        let mut value = Tracked::new(0);
        for _ in 0..100 {
            job_with(&mut value, |value| *value += 1).schedule();
            local
                .job_with(&value, sharing!(seen => move |&value| seen.borrow_mut().push(value)))
                .schedule();
        }
        assert_eq!(*value.get_mut(), 100);
        assert_eq!(*seen.borrow(), Vec::from_iter(1..=100));
    });
}

#[test]
fn neither_a_poll_nor_an_unrelated_wait_nor_another_local_runs_it() {
    in_every_pool(|| {
        let (local, other) = (Local::new(), Local::new());
        let handle = local.job(|| ()).schedule();
        job(linger).schedule().complete();
        other.run_ready();
        assert!(!handle.is_completed());
        local.run_ready();
        assert!(handle.is_completed());
    });
}

#[test]
fn frames_that_only_run_what_is_ready_get_through_a_mixed_chain() {
    in_every_pool(|| {
        let (local, mut count) = (Local::new(), Tracked::new(0));
        for _ in 0..20 {
            job_with(&mut count, |count| *count += 1).priority(Priority::Background).schedule();
            local.job_with(&mut count, |count| *count += 1).schedule();
        }
        while format!("{count:?}") != "Tracked(40)" {
            local.run_ready();
        }
    });
}

#[test]
fn running_what_is_ready_ends_though_a_job_keeps_scheduling_itself() {
    fn again(local: &Rc<Local>, runs: &Rc<Cell<u32>>) {
        local
            .job(sharing!(local, runs => move || {
                runs.set(runs.get() + 1);
                (runs.get() < 1000).then(|| again(&local, &runs));
            }))
            .schedule();
    }

    in_every_pool(|| {
        let (local, runs) = (Rc::new(Local::new()), Rc::default());
        again(&local, &runs);
        local.run_ready();
        assert!((1..1000).contains(&runs.replace(1000)));
        local.run_ready();
    });
}

#[test]
fn it_runs_for_a_wait_or_an_await_that_needs_it_through_another_jobs_wait() {
    in_every_pool(|| {
        let local = Local::new();
        for wait in [JobHandle::complete, |handle: &JobHandle| block_on(handle).unwrap()] {
            let here = local.job(|| thread::current().id()).schedule_value();
            let owner = thread::current().id();
            let reader = job(move || assert_eq!(*here.get(), owner)).schedule();
            linger();
            wait(&reader);
        }
    });
}

#[test]
fn a_local_job_may_borrow_in_a_scope_and_be_run() {
    in_every_pool(|| {
        let (local, count) = (Local::new(), Cell::new(0));
        let doubled = piecework::scope(|scope| {
            local.job(|| count.set(count.get() + 1)).schedule_in(scope).complete();
            local.job(|| 2 * count.get()).schedule_value_in(scope)
        });
        assert_eq!(local.job_with(&doubled, |doubled| doubled + count.get()).run(), 3);
    });
}

#[test]
fn a_skipped_or_cancelled_closure_is_dropped_on_its_own_thread() {
    in_every_pool(|| {
        let local = Local::new();
        for prerequisite in [failing("root", "no luck").schedule(), JobHandle::default()] {
            let (value, was_dropped_here) = not_send();
            let handle = local
                .job(move || unreachable!("{:?}", { value }.0))
                .after(&prerequisite)
                .schedule();
            handle.cancel();
            linger();
            assert!(handle.join().is_err() && was_dropped_here());
        }
    });
}

#[test]
fn dropping_a_local_cancels_the_rest_without_waiting() {
    in_every_pool(|| {
        let (local, signal) = (Local::new(), Signal::new());
        let [(ready, ready_dropped), (held, held_dropped)] = [(); 2].map(|()| not_send());
        let ready = local.job(move || drop(ready)).named("ready").schedule();
        let held = local.job(move || drop(held)).named("held").after(&signal.handle()).schedule();
        let waiter = thread::spawn(sharing!(held => move || held.join()));
        drop(local);
        assert!(ready_dropped() && held_dropped());
        assert!(ready.join().unwrap_err().is_cancelled());
        assert!(!held.is_completed(), "it finishes only after its prerequisites");
        signal.fire();
        assert_mentions(&waiter.join().unwrap().unwrap_err().to_string(), &["`held`", "`Local`"]);
    });
}

#[test]
fn a_wait_for_a_job_whose_thread_has_ended_fails_with_the_names() {
    watchdog(|| {
        let pool = Arc::new(pool_of(1));
        let schedule = || {
            // Within reach of a leak checker.
            static FORGOTTEN: AtomicPtr<Local> = AtomicPtr::new(std::ptr::null_mut());
            let local = Box::leak(Box::new(Local::new()));
            FORGOTTEN.store(local, Relaxed);
            local.job(|| ()).named("upload").schedule()
        };
        let upload = thread::spawn(sharing!(pool => move || pool.enter(schedule))).join().unwrap();
        let present = pool.enter(|| job(|| ()).named("present").after(&upload).schedule());
        let message = present.join().unwrap_err().to_string();
        assert_mentions(&message, &["`present`", "`upload`", "thread has ended"]);
    });
}

#[test]
fn two_owners_that_wait_for_each_other_fail_with_the_names() {
    watchdog(|| {
        let (pool, both) = (pool_of(1), Barrier::new(2));
        let (handles, (report, reports)) =
            ([(); 2].map(|()| LateHandle::default()), mpsc::channel());
        thread::scope(|threads| {
            for (own, name) in ["render", "audio"].into_iter().enumerate() {
                let (pool, both, handles, report) = (&pool, &both, &handles, report.clone());
                threads.spawn(move || {
                    let local = Local::new();
                    handles[own]
                        .set(pool.enter(|| local.job(|| ()).named(name).schedule()))
                        .unwrap();
                    both.wait();
                    report.send(panic_message(|| handles[1 - own].wait().complete())).unwrap();
                });
            }
        });
        let message =
            reports.try_iter().find(|message| message.contains("this thread waits")).unwrap();
        assert_mentions(&message, &["`render`", "`audio`", "run_ready"]);
    });
}

#[test]
fn two_owners_that_each_need_both_jobs_finish() {
    watchdog(|| {
        let (pool, both) = (pool_of(1), Barrier::new(2));
        let rounds = Vec::from_iter((0..200).map(|_| [(); 2].map(|()| LateHandle::default())));
        let owner = |own: usize| {
            let local = Local::new();
            for handles in &rounds {
                handles[own].set(pool.enter(|| local.job(|| ()).schedule())).unwrap();
                both.wait();
                JobHandle::complete_all(handles.iter().map(|handle| handle.wait()));
            }
        };
        thread::scope(|threads| (threads.spawn(|| owner(0)), owner(1)).1);
    });
}

#[test]
fn dropping_a_pool_runs_the_local_jobs_of_the_thread_that_drops_it() {
    watchdog(|| {
        let (local, pool) = (Local::new(), pool_of(1));
        let answer = pool.enter(|| local.job(|| 42).schedule_value());
        drop(pool);
        assert_eq!(*answer.try_get().unwrap(), 42);
    });
}

#[test]
fn ready_jobs_run_in_the_order_of_their_priorities_and_a_lift_loses_none() {
    in_every_pool(|| {
        let (local, log) = (Local::new(), Rc::new(RefCell::new(Vec::new())));
        let note = |name| local.job(sharing!(log => move || log.borrow_mut().push(name)));
        note("background").priority(Priority::Background).schedule();
        note("normal").schedule();
        let lifted = note("lifted").schedule();
        note("high").priority(Priority::High).after(&lifted).schedule();
        local.run_ready();
        assert_eq!(*log.borrow(), ["lifted", "normal", "background", "high"]);
    });
}

#[test]
fn one_call_runs_a_long_mixed_chain_in_a_pool_with_no_workers() {
    crate::support::with_workers(&[0], || {
        let (local, mut count, pairs) =
            (Local::new(), Tracked::new(0), crate::support::scaled(200_000));
        job(|| ()).schedule();
        for _ in 0..pairs {
            job_with(&mut count, |count| *count += 1).schedule();
            local.job_with(&mut count, |count| *count += 1).schedule();
        }
        local.run_ready();
        assert_eq!(format!("{count:?}"), format!("Tracked({})", 2 * pairs));
    });
}
