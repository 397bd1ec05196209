//! A scope outlives its jobs, and loses none of their failures.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use piecework::prelude::*;
use piecework::{Scope, scope};

use crate::support::gates::{Blocker, Counter, Gate};
use crate::support::{assert_mentions, in_every_pool, panic_message};
use crate::{LateHandle, failing, linger, sharing};

#[test]
fn a_scope_waits_for_the_jobs_that_its_jobs_add() {
    fn branch<'scope>(scope: &'scope Scope<'scope, '_>, leaves: &'scope AtomicUsize, depth: u32) {
        if depth == 0 {
            leaves.fetch_add(1, Relaxed);
            return;
        }
        for _ in 0..2 {
            job(move || branch(scope, leaves, depth - 1)).schedule_in(scope);
        }
    }

    in_every_pool(|| {
        let leaves = AtomicUsize::new(0);
        scope(|scope| branch(scope, &leaves, 9));
        assert_eq!(leaves.into_inner(), 512);
    });
}

#[test]
fn a_slow_job_ends_before_the_panic_of_the_scopes_body_goes_on() {
    in_every_pool(|| {
        let (mut local, unwinding) = (0, Counter::default());
        let message = panic_message(|| {
            scope(|scope| {
                let slow = || {
                    unwinding.wait_for(1);
                    linger();
                    local = 1;
                };
                job(slow).schedule_in(scope);
                failing("job", "the job's panic").schedule_in(scope);
                let _unwinding = unwinding.token();
                panic!("the body's panic");
            })
        });
        assert_eq!((message.as_str(), local), ("the body's panic", 1));
    });
}

#[test]
fn a_scope_panics_with_the_earliest_failure_that_nobody_joined() {
    in_every_pool(|| {
        let ran = Counter::default();
        let message = panic_message(|| {
            scope(|scope| {
                let blocker = Blocker::start();
                let joined = failing("joined", "one").schedule_in(scope);
                failing("earliest", "two").after(&blocker.handle).schedule_in(scope);
                failing("latest", "three").schedule_in(scope);
                // Enough for the scope to forget finished jobs several times.
                (0..200).for_each(|_| ran.job().schedule_in(scope).complete());
                joined.join().unwrap_err();
            })
        });
        assert_mentions(&message, &["`earliest`", "two"]);
        assert_eq!(ran.get(), 200);
    });
}

#[test]
fn a_scope_returns_its_value_if_every_failure_was_joined() {
    in_every_pool(|| {
        let error = scope(|scope| {
            let root = failing("root", "no luck").schedule_in(scope);
            job(|| ()).after(&root).schedule_in(scope).join().unwrap_err()
        });
        assert_eq!(error.root_cause().job_name(), "root");
    });
}

#[test]
fn a_scope_reports_a_job_that_was_cancelled_or_skipped() {
    in_every_pool(|| {
        let outside = failing("outside", "no luck").schedule();
        let skipped =
            || scope(|scope| job(|| ()).named("inside").after(&outside).schedule_in(scope));
        assert_mentions(&panic_message(skipped), &["`inside`", "`outside`", "no luck"]);
        let cancelled = || {
            scope(|scope| {
                let blocker = Blocker::start();
                job(|| ()).named("doomed").after(&blocker.handle).schedule_in(scope).cancel();
            });
        };
        assert_mentions(&panic_message(cancelled), &["`doomed`", "cancelled"]);
    });
}

#[test]
fn a_failure_that_was_joined_before_the_scope_does_not_hide_a_skipped_job() {
    in_every_pool(|| {
        let outside = failing("outside", "no luck").schedule();
        outside.join().unwrap_err();
        for _frame in 0..2 {
            let skipped =
                || scope(|scope| job(|| ()).named("inside").after(&outside).schedule_in(scope));
            assert_mentions(&panic_message(skipped), &["`inside`", "`outside`"]);
        }
    });
}

#[test]
fn a_scope_does_not_wait_for_jobs_that_are_not_its_own() {
    in_every_pool(|| {
        let (mut local, ended) = (0, Gate::default());
        let other = scope(|scope| {
            job(|| local = 1).schedule_in(scope);
            job(sharing!(ended => move || ended.pass())).schedule()
        });
        ended.open();
        other.complete();
        assert_eq!(local, 1);
    });
}

#[test]
fn a_scope_whose_job_follows_the_scopes_own_job_fails_and_ends_the_borrow() {
    in_every_pool(|| {
        let (own, inner, ran) = (LateHandle::default(), LateHandle::default(), Counter::default());
        let outer = job(sharing!(own, inner, ran => move || {
            let dropped = Counter::default();
            let message = panic_message(|| {
                scope(|scope| {
                    let (token, borrowed) = (dropped.token(), &ran);
                    let stuck = job(move || drop((token, borrowed.bump()))).named("inner");
                    inner.set(stuck.after(own.wait()).schedule_in(scope)).unwrap();
                })
            });
            assert_mentions(&message, &["`outer`", "`inner`"]);
            assert_eq!(dropped.get(), 1);
        }));
        own.set(outer.named("outer").schedule()).unwrap();
        own.wait().complete();
        assert!(inner.wait().join().unwrap_err().is_cancelled());
        assert_eq!(ran.get(), 0);
    });
}

#[test]
fn a_scope_whose_job_waits_for_the_scopes_own_job_fails() {
    in_every_pool(|| {
        for _ in 0..30 {
            let own = LateHandle::default();
            let outer = job(sharing!(own => move || {
                scope(|scope| drop(job(|| own.wait().complete()).named("inner").schedule_in(scope)));
            }));
            own.set(outer.named("outer").schedule()).unwrap();
            let error = own.wait().join().unwrap_err();
            assert_mentions(error.panic_message().unwrap(), &["`outer`", "`inner`"]);
        }
    });
}
