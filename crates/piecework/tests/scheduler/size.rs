//! Very many jobs, and very large and very small ones.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use piecework::Pool;
use piecework::prelude::*;

use crate::support::gates::{Blocker, Counter};
use crate::support::{WORKER_COUNTS, in_every_pool, pool_of, scaled, watchdog};
use crate::{failing, sharing};

const SMALL_STACK: usize = 256 << 10;

/// Runs `test` at every pool size, with a small stack for it and for each worker.
pub fn on_small_stacks<R: Send + 'static>(test: fn() -> R) -> [R; 4] {
    WORKER_COUNTS.map(|workers| {
        let pool = Pool::builder().workers(workers).stack_size(SMALL_STACK);
        let caller = thread::Builder::new().stack_size(SMALL_STACK);
        let run = move || pool.build().unwrap().enter(test);
        watchdog(move || caller.spawn(run).unwrap().join().unwrap())
    })
}

/// A million jobs, each after the one before.
struct Chain {
    last: JobHandle,
    length: usize,
    ran: Arc<AtomicUsize>,
}

impl Chain {
    fn after(head: &JobHandle) -> Self {
        let (length, ran) = (scaled(1_000_000), Arc::new(AtomicUsize::new(0)));
        let last = (0..length).fold(head.clone(), |last, place| {
            let link = sharing!(ran => move || assert_eq!(ran.fetch_add(1, Relaxed), place));
            job(link).after(&last).schedule()
        });
        Self { last, length, ran }
    }
}

#[test]
fn a_long_chain_completes() {
    on_small_stacks(|| {
        let chain = Chain::after(&Blocker::start().handle);
        chain.last.complete();
        assert_eq!(chain.ran.load(Relaxed), chain.length);
    });
}

#[test]
fn a_long_chain_runs_though_nobody_waits_for_it() {
    let ends = on_small_stacks(|| {
        let Chain { length, ran, .. } = Chain::after(&Blocker::start().handle);
        (length, ran)
    });
    for (length, ran) in ends {
        assert_eq!((ran.load(Relaxed), Arc::strong_count(&ran)), (length, 1));
    }
}

#[test]
fn a_long_chain_is_skipped_when_its_head_fails() {
    on_small_stacks(|| {
        let blocker = Blocker::start();
        let chain = Chain::after(&failing("head", "no luck").after(&blocker.handle).schedule());
        blocker.release();
        assert_eq!(chain.last.join().unwrap_err().root_cause().job_name(), "head");
        assert_eq!((chain.ran.load(Relaxed), Arc::strong_count(&chain.ran)), (0, 1));
    });
}

#[test]
fn a_long_background_chain_is_lifted() {
    on_small_stacks(|| {
        let (blocker, mut count) = (Blocker::start(), Tracked::new(0));
        for _ in 0..scaled(200_000) {
            let link = job_with(&mut count, |count| *count += 1).after(&blocker.handle);
            link.priority(Priority::Background).schedule();
        }
        let total = job_with(&count, |count| *count).schedule_value();
        blocker.release();
        assert_eq!(*total.get(), scaled(200_000));
    });
}

#[test]
fn deeply_combined_handles_finish_and_cancel() {
    on_small_stacks(|| {
        let (blocker, ran) = (Blocker::start(), Counter::default());
        let all = (0..scaled(200_000)).fold(JobHandle::default(), |all, _| {
            JobHandle::combine([all, ran.job().after(&blocker.handle).schedule()])
        });
        all.cancel();
        assert!(piecework::worker_count() == 0 || !all.is_completed());
        blocker.release();
        assert!(all.join().unwrap_err().is_cancelled());
        assert_eq!(ran.get(), 0);
    });
}

#[test]
fn a_writer_follows_any_number_of_readers() {
    on_small_stacks(|| {
        let (blocker, mut reads) = (Blocker::start(), Tracked::new(AtomicUsize::new(0)));
        for _ in 0..scaled(200_000) {
            job_with(&reads, |reads| _ = reads.fetch_add(1, Relaxed))
                .after(&blocker.handle)
                .schedule();
        }
        let total = job_with(&mut reads, |reads| *reads.get_mut()).schedule_value();
        blocker.release();
        assert_eq!(*total.get(), scaled(200_000));
    });
}

#[test]
fn any_handle_will_do_as_a_dependency() {
    in_every_pool(|| {
        let ran = Counter::default();
        let long_finished = ran.job().schedule();
        long_finished.complete();
        (0..1000).for_each(|_| job(|| ()).schedule().complete());
        let of_a_dropped_pool = pool_of(1).enter(|| ran.job().schedule());
        let other_pool = pool_of(1);
        let blocker = other_pool.enter(Blocker::start);
        let pending = other_pool.enter(|| ran.job().after(&blocker.handle).schedule());

        let (default, nothing) = (JobHandle::default(), JobHandle::combine([&pending; 0]));
        assert!(default.is_completed() && nothing.is_completed());
        let handles = [default, nothing, long_finished, of_a_dropped_pool, pending];
        let last = job(move || ran.get());
        let last = handles.iter().cycle().take(50).fold(last, Job::after).schedule_value();
        blocker.release();
        assert_eq!(*last.get(), 3);
    });
}

#[test]
fn arguments_may_have_any_size_and_alignment() {
    #[repr(align(4096))]
    struct Page(u8);

    #[job]
    fn bulky(bytes: [u8; 16 << 10]) -> usize {
        bytes.iter().map(|&byte| usize::from(byte)).sum()
    }
    #[job]
    fn aligned(page: Page) -> u8 {
        page.0
    }
    #[job]
    fn bare() {}

    in_every_pool(|| {
        let (blocker, page) = (Blocker::start(), Page(7));
        let bulky = bulky([2; 16 << 10]).after(&blocker.handle).schedule_value();
        let aligned = aligned(Page(3)).after(&blocker.handle).schedule_value();
        // A loop's closure is called where it lies, in the job's record.
        let in_place = for_each(0..10, move |_| {
            let page = &page;
            assert_eq!((std::ptr::from_ref(page).addr() % 4096, page.0), (0, 7));
        });
        let in_place = in_place.after(&blocker.handle).schedule();
        blocker.release();
        JobHandle::complete_all([in_place, bare().schedule()]);
        assert_eq!((*bulky.get(), *aligned.get()), (32 << 10, 3));
    });
}

#[test]
fn a_loop_may_have_any_small_length() {
    in_every_pool(|| {
        for len in (0..20).chain([63, 64, 65, 127, 129, 577]) {
            let mut calls = Tracked::new(vec![0; len]);
            for_each(&mut calls, |calls| *calls += 1).schedule();
            for_each(&mut calls, |calls| *calls += 1).batch_size(3).schedule();
            for_each(&mut calls, |calls| *calls += 1).run();
            assert_eq!(*calls.get(), vec![3; len]);
        }
    });
}

#[test]
fn a_loop_sees_the_length_that_an_earlier_job_sets() {
    in_every_pool(|| {
        let (blocker, mut list) = (Blocker::start(), Tracked::new(Vec::new()));
        job_with(&mut list, |list| list.resize(5000, 0)).after(&blocker.handle).schedule();
        for_each((.., &mut list), |(i, x)| *x = i).schedule();
        blocker.release();
        assert_eq!(*list.get(), (0..5000).collect::<Vec<_>>());
    });
}
