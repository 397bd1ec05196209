//! Handles as futures, under the simplest of executors.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Wake, Waker};
use std::thread;

use piecework::prelude::*;
use piecework::worker_count;

use crate::support::executor::{block_on, poll};
use crate::support::gates::{Blocker, Counter, Gate};
use crate::support::{in_every_pool, in_every_threaded_pool, pool_of, scaled, with_workers};
use crate::{failing, linger, sharing};

#[test]
fn awaiting_gives_what_join_would() {
    in_every_pool(|| {
        block_on(async {
            let mut value = Tracked::new(vec![0; 100]);
            for round in 1..=scaled(3000) {
                for_each(&mut value, |x| *x += 1).schedule().await.unwrap();
                assert_eq!(value.try_get().unwrap()[99], round);
            }
            let failed = failing("root", "no luck").schedule();
            assert_eq!((&failed).await.unwrap_err().panic_message(), Some("no luck"));
            let both = JobHandle::combine([job(|| ()).schedule(), failed]);
            assert_eq!(both.await.unwrap_err().job_name(), "root");
            JobHandle::default().await.unwrap();
        });
    });
}

#[test]
fn a_pending_future_neither_blocks_nor_runs_the_job_and_wakes_its_latest_waker() {
    in_every_threaded_pool(|| {
        let busy = Blocker::on_every_worker();
        let (ran, earlier, latest) = (Counter::default(), Counter::default(), Counter::default());
        let mut future = ran.job().schedule();
        assert!(
            poll(&mut future, &earlier).is_pending() && poll(&mut future, &latest).is_pending()
        );
        assert_eq!(ran.get(), 0);
        drop(busy);
        latest.wait_for(1);
        block_on(future).unwrap();
    });
}

#[test]
fn every_task_that_awaits_one_job_is_woken() {
    in_every_threaded_pool(|| {
        let (blocker, tasks) = (Blocker::start(), [(); 50].map(|()| Counter::default()));
        assert!(tasks.iter().all(|task| poll(&mut &blocker.handle, task).is_pending()));
        blocker.release();
        tasks.iter().for_each(|task| task.wait_for(1));
    });
}

#[test]
fn a_dropped_future_loses_nothing() {
    in_every_threaded_pool(|| {
        let (blocker, ran, other_task) = (Blocker::start(), Counter::default(), Counter::default());
        let handle = ran.job().after(&blocker.handle).schedule();
        assert!(poll(&mut &handle, &other_task).is_pending());
        assert!(poll(&mut handle.clone(), &Counter::default()).is_pending());
        drop(handle);
        blocker.release();
        other_task.wait_for(1);
        ran.wait_for(1);
    });
}

#[test]
fn a_waker_that_panics_does_not_stop_the_others() {
    struct Broken;

    impl Wake for Broken {
        fn wake(self: Arc<Self>) {
            panic!("broken waker");
        }
    }

    in_every_threaded_pool(|| {
        let (blocker, task) = (Blocker::start(), Counter::default());
        let broken = Waker::from(Arc::new(Broken));
        assert!(pin!(&blocker.handle).poll(&mut Context::from_waker(&broken)).is_pending());
        assert!(poll(&mut &blocker.handle, &task).is_pending());
        blocker.release();
        task.wait_for(1);
    });
}

#[test]
fn without_workers_a_task_is_woken_to_run_what_another_pool_makes_ready() {
    with_workers(&[0], || {
        let other = pool_of(1);
        for _ in 0..scaled(1000) {
            let (blocker, ran, wakings) =
                (other.enter(Blocker::start), Counter::default(), Counter::default());
            let here = ran.job().after(&blocker.handle).schedule();
            let there = other.enter(|| ran.job().after(&here).schedule());
            let mut last = ran.job().after(&there).schedule();
            assert!(poll(&mut last, &wakings).is_pending());
            blocker.release();
            wakings.wait_for(1);
            block_on(last).unwrap();
            assert_eq!(ran.get(), 3);
        }
    });
}

#[test]
fn without_workers_tasks_on_several_threads_share_out_a_chain() {
    with_workers(&[0], || {
        for _ in 0..scaled(300) {
            let mut count = Tracked::new(0);
            let links: Vec<_> =
                (0..40).map(|_| job_with(&mut count, |n| *n += 1).schedule()).collect();
            thread::scope(|threads| {
                for link in links.iter().skip(9).step_by(10) {
                    threads.spawn(move || block_on(link).unwrap());
                }
            });
            assert_eq!(*count.get(), 40);
        }
    });
}

#[test]
fn jobs_that_block_every_worker_in_an_executor_run_what_they_await() {
    in_every_threaded_pool(|| {
        let (blocking, ran, workers) = (Counter::default(), Counter::default(), worker_count());
        for _ in 0..workers {
            let body = sharing!(blocking, ran => move || {
                blocking.wait_for(workers.max(blocking.bump()));
                let first = job(|| ()).priority(Priority::Background).schedule();
                block_on(job(|| ()).after(&first).schedule()).unwrap();
                ran.bump();
            });
            job(body).schedule();
        }
        ran.wait_for(workers);
    });
}

/// As an executor would that polls its task on the spot.
struct WaitingWaker {
    awaited: JobHandle,
    returns: Counter,
}

impl Wake for WaitingWaker {
    fn wake(self: Arc<Self>) {
        self.awaited.complete();
        self.returns.bump();
    }
}

#[test]
fn a_waker_can_wait_for_a_later_dependent_of_the_job_that_has_finished() {
    let ways: [fn(&JobHandle) -> JobHandle; 3] = [
        JobHandle::clone,
        |first| JobHandle::combine([first, first]),
        |first| job(|| ()).after(first).schedule(),
    ];
    in_every_threaded_pool(move || {
        // A task in a pool with no workers also hears of jobs that become ready.
        for (follow, pool) in ways.into_iter().flat_map(|way| [0, 1].map(|n| (way, pool_of(n)))) {
            let (first, returns) = (Blocker::start(), Counter::default());
            let watched = pool.enter(|| follow(&first.handle));
            let awaited = job(|| ()).after(&first.handle).schedule();
            let waker = Waker::from(Arc::new(WaitingWaker { awaited, returns: returns.clone() }));
            assert!(pin!(&watched).poll(&mut Context::from_waker(&waker)).is_pending());
            first.release();
            returns.wait_for(1);
            watched.complete();
        }
    });
}

#[test]
fn a_waker_that_blocks_holds_up_no_dependent_of_the_job_that_has_finished() {
    struct BlockedWaker(Gate);

    impl Wake for BlockedWaker {
        fn wake(self: Arc<Self>) {
            self.0.pass();
        }
    }

    in_every_threaded_pool(|| {
        for is_combined in [false, true] {
            let (first, waker_may_return) = (Blocker::start(), Gate::default());
            let handle = first.handle.clone();
            let between =
                if is_combined { JobHandle::combine([&handle; 2]) } else { handle.clone() };
            let last = job(|| ()).after(&between).schedule();
            let waker = Waker::from(Arc::new(BlockedWaker(waker_may_return.clone())));
            assert!(pin!(&handle).poll(&mut Context::from_waker(&waker)).is_pending());
            thread::scope(|scope| {
                scope.spawn(|| {
                    linger();
                    first.release();
                });
                last.complete();
                waker_may_return.open();
            });
        }
    });
}

#[test]
fn a_handle_keeps_only_its_latest_waker_and_only_while_it_lives() {
    struct Task(#[expect(dead_code, reason = "it is only counted")] crate::support::gates::Token);

    impl Wake for Task {
        fn wake(self: Arc<Self>) {}
    }

    in_every_pool(|| {
        let (signal, gone) = (piecework::Signal::new(), Counter::default());
        let mut handle = signal.handle();
        for polls in 0..10 {
            let waker = Waker::from(Arc::new(Task(gone.token())));
            assert!(pin!(&mut handle).poll(&mut Context::from_waker(&waker)).is_pending());
            assert_eq!(gone.get(), polls);
        }
        drop(handle);
        assert_eq!(gone.get(), 10);

        // Tasks that only borrowed it are let go when others come later.
        let handle = signal.handle();
        while gone.get() == 10 {
            let waker = Waker::from(Arc::new(Task(gone.token())));
            assert!(pin!(&handle).poll(&mut Context::from_waker(&waker)).is_pending());
            thread::sleep(std::time::Duration::from_millis(1));
        }
    });
}
