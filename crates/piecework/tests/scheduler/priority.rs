//! Work gives way to more urgent work, until that needs it.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, RwLock};
use std::task::{Context, Waker};
use std::thread;
use std::time::Duration;

use piecework::Priority::{Background, High, Normal};
use piecework::prelude::*;

use crate::sharing;
use crate::support::gates::{Blocker, Counter, Gate};
use crate::support::{in_every_pool, in_every_threaded_pool, with_workers};

/// The order in which jobs ran. With one worker and no waiter, that is the order of their turns.
#[derive(Clone, Default)]
struct Log {
    names: Arc<Mutex<Vec<&'static str>>>,
    count: Counter,
}

impl Log {
    fn job(&self, name: &'static str) -> impl Job<'static, Output = ()> + use<> {
        let log = self.clone();
        job(move || {
            log.names.lock().unwrap().push(name);
            log.count.bump();
        })
    }

    #[track_caller]
    fn assert_becomes(&self, expected: &[&str]) {
        self.count.wait_for(expected.len());
        assert_eq!(*self.names.lock().unwrap(), expected);
    }
}

#[test]
fn background_jobs_start_after_all_others() {
    with_workers(&[1], || {
        let (busy, log) = (Blocker::start(), Log::default());
        log.job("background").priority(Background).schedule();
        log.job("released background").priority(Background).after(&busy.handle).schedule();
        let first = log.job("first").schedule();
        log.job("second").after(&first).schedule();
        busy.release();
        log.assert_becomes(&["first", "second", "background", "released background"]);
    });
}

#[test]
fn nested_jobs_inherit_the_background_unless_they_say_otherwise() {
    with_workers(&[1], || {
        let log = Log::default();
        let parent = sharing!(log => move || {
            log.job("child").schedule();
            job(|| drop(log.job("grandchild").schedule())).run();
            log.job("urgent child").priority(Normal).schedule();
            job(|| drop(log.job("urgent grandchild").schedule())).priority(Normal).run();
        });
        job(parent).priority(Background).schedule();
        log.assert_becomes(&["urgent child", "urgent grandchild", "child", "grandchild"]);
    });
}

#[test]
fn polling_does_not_lift_a_job_and_awaiting_does() {
    with_workers(&[1], || {
        let (busy, log) = (Blocker::start(), Log::default());
        let [_, polled, awaited] = ["first", "polled", "awaited"]
            .map(|name| log.job(name).priority(Background).schedule());
        assert!(!polled.is_completed());
        let poll = std::pin::pin!(awaited).poll(&mut Context::from_waker(Waker::noop()));
        assert!(poll.is_pending());
        busy.release();
        log.assert_becomes(&["awaited", "first", "polled"]);
    });
}

#[test]
fn a_job_that_is_waited_for_is_lifted_and_its_later_children_with_it() {
    with_workers(&[1], || {
        let (busy, log) = (Blocker::start(), Log::default());
        log.job("background").priority(Background).schedule();
        let parent = job(sharing!(log => move || drop(log.job("child").schedule())));
        parent.priority(Background).schedule().complete();
        busy.release();
        log.assert_becomes(&["child", "background"]);
    });
}

/// Queues a thousand background jobs that block until `last` has run, and then what `last` needs.
fn is_pulled_forward(schedule_last: fn(&Tracked<u32>, Gate) -> JobHandle) {
    in_every_pool(move || {
        let (busy, last_ran) = (Blocker::on_every_worker(), Gate::default());
        for _ in 0..1000 {
            job(sharing!(last_ran => move || last_ran.pass())).priority(Background).schedule();
        }
        let mut level = job(|| 1).priority(Background).schedule_value();
        job_with(&mut level, |level| *level += 1).priority(Background).schedule();
        let last = schedule_last(&level, last_ran.clone());
        if !busy.is_empty() {
            drop(busy);
            last_ran.pass();
        }
        last.complete();
        assert_eq!(*level.get(), 2);
    });
}

#[test]
fn an_urgent_job_pulls_its_background_prerequisites_forward() {
    is_pulled_forward(|level, ran| job_with(level, move |_| ran.open()).schedule());
}

#[test]
fn a_lift_passes_through_a_combined_handle() {
    is_pulled_forward(|level, ran| {
        job(move || ran.open()).after(&JobHandle::combine(vec![level.handle(); 20])).schedule()
    });
}

#[test]
fn a_wait_in_an_urgent_job_pulls_background_work_forward() {
    is_pulled_forward(|level, ran| {
        let loading = level.handle();
        job(move || {
            loading.complete();
            ran.open();
        })
        .schedule()
    });
}

/// `start` must begin a background loop over the call that it is given.
fn gives_way_between_batches(start: fn(Box<dyn Fn(usize) + Send + Sync>) -> JobHandle) {
    in_every_threaded_pool(move || {
        let (calls, frame_ran) = (Counter::default(), Gate::default());
        let frame_scheduled = Gate::default();
        let loading = start(Box::new(sharing!(calls, frame_scheduled, frame_ran => move |_| {
            if calls.bump() >= 40 {
                frame_scheduled.pass();
            }
            if !frame_ran.is_open() {
                thread::sleep(Duration::from_millis(2));
            }
        })));
        calls.wait_for(40);
        let frame = job(sharing!(calls, frame_ran => move || {
            let calls_before = calls.get();
            frame_ran.open();
            calls_before
        }));
        let calls_before = frame.schedule_value();
        frame_scheduled.open();
        frame_ran.pass();
        loading.complete();
        assert!(*calls_before.get() < LOADING_CALLS / 2);
        assert_eq!(calls.get(), LOADING_CALLS);
    });
}

/// Were it not to give way, the loop would keep every worker for seconds.
const LOADING_CALLS: usize = 40_000;

#[test]
fn a_background_loop_gives_way_between_batches() {
    gives_way_between_batches(|call| {
        for_each(0..LOADING_CALLS, call).priority(Background).schedule()
    });
}

#[test]
fn a_loop_within_a_background_job_gives_way_too() {
    gives_way_between_batches(|call| {
        job(|| for_each(0..LOADING_CALLS, call).run()).priority(Background).schedule()
    });
}

#[test]
fn a_background_loop_on_one_thread_gives_way_too() {
    gives_way_between_batches(|call| {
        let alone = for_each(0..LOADING_CALLS, call).batch_size(1).max_threads(1);
        alone.priority(Background).schedule()
    });
}

#[test]
fn a_background_loop_goes_on_if_the_job_that_it_gave_way_to_needs_its_lock() {
    in_every_threaded_pool(|| {
        let (lock, locked, frames) =
            (Arc::new(Mutex::new(())), Gate::default(), Counter::default());
        let scheduled = Gate::default();
        let load = sharing!(lock, locked, scheduled => move || {
            let _held = lock.lock().unwrap();
            locked.open();
            for_each(0..20, |_| scheduled.pass()).batch_size(1).run();
        });
        job(load).priority(Background).schedule();
        locked.pass();
        for _ in 0..20 {
            job(sharing!(lock, frames => move || drop((lock.lock(), frames.bump())))).schedule();
        }
        scheduled.open();
        frames.wait_for(20);
    });
}

#[test]
fn a_high_job_starts_first_and_so_does_what_it_needs_or_starts() {
    with_workers(&[1], || {
        let (busy, log) = (Blocker::start(), Log::default());
        log.job("after the blocker").after(&busy.handle).schedule();
        log.job("normal").schedule();
        let needed = log.job("needed").priority(Background).schedule();
        let parent = sharing!(log => move || drop(log.job("child").schedule()));
        job(parent).priority(High).after(&needed).schedule();
        busy.release();
        log.count.wait_for(4);
        assert_eq!(log.names.lock().unwrap()[..2], ["needed", "child"]);
    });
}

#[test]
fn endless_loops_on_every_worker_give_way_to_a_high_job() {
    in_every_threaded_pool(|| {
        for priority in [Normal, Background] {
            let (entered, ran) = (Counter::default(), Counter::default());
            let endless = |_| {
                let call = sharing!(entered => move |i| _ = (i == 0).then(|| entered.bump()));
                for_each(0..usize::MAX, call).max_threads(1).priority(priority).schedule()
            };
            let loops =
                JobHandle::combine(Vec::from_iter((0..piecework::worker_count()).map(endless)));
            entered.wait_for(piecework::worker_count());
            for count in 1..=3 {
                ran.job().priority(High).schedule();
                ran.wait_for(count);
            }
            loops.cancel();
            assert!(loops.join().unwrap_err().is_cancelled());
        }
    });
}

/// It would take over an hour if it paused after each call.
#[test]
fn a_loop_keeps_going_while_more_urgent_jobs_are_blocked_on_its_lock() {
    in_every_threaded_pool(|| {
        for (own, readers) in [(Background, Normal), (Normal, High)] {
            let (world, locked, queued) =
                (Arc::new(RwLock::new(())), Gate::default(), Gate::default());
            let rebuild = sharing!(world, locked, queued => move || {
                let _world = world.write();
                locked.open();
                queued.pass();
                let calls = AtomicUsize::new(0);
                for_each(0..500_000, |_| _ = calls.fetch_add(1, Relaxed)).run();
            });
            job(rebuild).priority(own).schedule();
            locked.pass();
            let read =
                |_| job(sharing!(world => move || drop(world.read()))).priority(readers).schedule();
            let readers = Vec::from_iter((0..200).map(read));
            queued.open();
            JobHandle::complete_all(readers);
        }
    });
}
