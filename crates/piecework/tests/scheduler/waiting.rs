//! What a waiting thread does, and what it leaves alone.

use std::cell::Cell;
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use piecework::prelude::*;
use piecework::{Pool, worker_count};

use crate::size::on_small_stacks;
use crate::support::gates::{Blocker, Counter, Gate};
use crate::support::{in_every_pool, in_every_threaded_pool, pool_of, scaled, watchdog};
use crate::{linger, sharing};

#[test]
fn jobs_can_run_parallel_jobs_while_they_hold_one_mutex() {
    in_every_pool(|| {
        let data = Arc::new(Mutex::new(vec![0; 2000]));
        let add = || {
            job(sharing!(data => move || {
                for_each(&mut data.lock().unwrap()[..], |x| *x += 1).batch_size(16).run();
            }))
        };
        JobHandle::complete_all((0..64).map(|_| add().schedule()));
        assert_eq!(*data.lock().unwrap(), [64; 2000]);
    });
}

#[test]
fn jobs_can_wait_for_their_children_recursively() {
    fn fibonacci(n: u32) -> u32 {
        if n < 2 {
            return n;
        }
        let [a, b] = [n - 1, n - 2].map(|n| job(move || fibonacci(n)).schedule_value());
        a.get() + b.get()
    }

    in_every_pool(|| assert_eq!(job(|| fibonacci(20)).schedule_value().into_inner(), 6765));
}

#[test]
fn each_job_can_wait_in_its_body_for_the_one_before() {
    in_every_pool(|| {
        let (started, finished) = (Counter::default(), Counter::default());
        let mut previous = job(sharing!(started, finished => move || {
            let everyone = if worker_count() == 0 { 0 } else { 3 };
            job(move || started.wait_for(everyone)).schedule().complete();
            assert_eq!(finished.bump(), 1);
        }))
        .schedule();
        for place in 2..=5 {
            let body = sharing!(started, finished => move || {
                started.bump();
                previous.complete();
                assert_eq!(finished.bump(), place);
            });
            previous = job(body).schedule();
        }
        previous.complete();
        assert_eq!(finished.get(), 5);
    });
}

#[test]
fn stack_depth_follows_the_nesting_of_the_program_and_not_the_queue() {
    thread_local!(static IN_JOB: Cell<bool> = const { Cell::new(false) });

    #[job]
    fn bulky() {
        assert!(!IN_JOB.replace(true), "one job is on top of another");
        let mut local = [0_u8; 16 << 10];
        for_each(black_box(&mut local).chunks_mut(4096), |page| page[0] = 1).run();
        assert_eq!(local[3 * 4096], 1);
        IN_JOB.set(false);
    }

    on_small_stacks(|| JobHandle::complete_all((0..scaled(100_000)).map(|_| bulky().schedule())));
}

#[test]
fn a_waiter_never_runs_a_long_job_that_it_does_not_need() {
    in_every_pool(|| {
        let (caller, frames_done) = (thread::current().id(), Gate::default());
        let long = || {
            job(sharing!(frames_done => move || {
                assert!(frames_done.is_open() || thread::current().id() != caller);
                frames_done.pass();
            }))
        };
        let (mut long_jobs, mut frames) = (Vec::new(), Tracked::new(vec![0; 500]));
        for _ in 0..100 {
            long_jobs.push(long().schedule());
            let frame = for_each(&mut frames, |count| *count += 1).schedule();
            long_jobs.push(long().schedule());
            frame.complete();
        }
        frames_done.open();
        JobHandle::complete_all(long_jobs);
        assert_eq!(*frames.get(), [100; 500]);
    });
}

#[test]
fn a_waiter_runs_the_prerequisites_when_every_worker_is_busy() {
    in_every_pool(|| {
        let _busy = Blocker::on_every_worker();
        let ran = Counter::default();
        let roots: Vec<_> = (0..20).map(|_| ran.job().schedule()).collect();
        let middle = ran.job().after(&JobHandle::combine(roots)).schedule();
        let caller = thread::current().id();
        let runner = job(|| thread::current().id()).after(&middle).schedule_value();
        assert_eq!((*runner.get(), ran.get()), (caller, 21));
    });
}

#[test]
fn every_core_works_while_jobs_are_completed_one_by_one() {
    in_every_pool(|| {
        let (running, cores) = (Counter::default(), (worker_count() + 1).min(8));
        let meet = || {
            job(sharing!(running => move || {
                running.bump();
                running.wait_for(cores);
            }))
        };
        let handles: Vec<_> = (0..8).map(|_| meet().schedule()).collect();
        handles.iter().for_each(JobHandle::complete);
        assert_eq!(running.get(), 8);
    });
}

#[test]
fn a_waiter_helps_with_the_parallel_job_that_its_job_runs() {
    in_every_threaded_pool(|| {
        let (caller, started, helped) = (thread::current().id(), Gate::default(), Gate::default());
        let outer = job(sharing!(started, helped => move || {
            started.open();
            let call = |_| if thread::current().id() == caller { helped.open() } else { helped.pass() };
            for_each(0..1000, call).run();
        }));
        let outer = outer.schedule();
        started.pass();
        outer.complete();
        assert!(helped.is_open());
    });
}

#[test]
fn a_waiter_helps_with_what_its_job_waits_for() {
    in_every_threaded_pool(|| {
        let (started, both) = (Gate::default(), Counter::default());
        let outer = job(sharing!(started, both => move || {
            started.open();
            let meet = || {
                both.bump();
                both.wait_for(2);
            };
            // No worker serves these, and one thread alone cannot finish them.
            pool_of(0).enter(|| piecework::scope(|scope| [(); 2].map(|()| job(meet).schedule_in(scope))));
        }));
        let outer = outer.schedule();
        started.pass();
        outer.complete();
        assert_eq!(both.get(), 2);
    });
}

#[test]
fn a_sleeping_waiter_lends_its_core() {
    in_every_threaded_pool(|| {
        let mut busy = Blocker::on_every_worker();
        let awaited = busy.pop().unwrap();
        let handle = awaited.handle.clone();
        job(move || awaited.release()).schedule();
        handle.complete();
    });
}

#[test]
fn a_waiter_that_never_scheduled_a_job_lends_its_core_too() {
    in_every_threaded_pool(|| {
        let mut busy = Blocker::on_every_worker();
        let awaited = busy.pop().unwrap();
        let handle = awaited.handle.clone();
        job(move || awaited.release()).schedule();
        thread::spawn(move || handle.complete()).join().unwrap();
    });
}

#[test]
fn spare_workers_are_capped() {
    for (workers, cap) in [(1, 8), (2, 8), (8, 16)] {
        watchdog(move || {
            let (threads, waiting) = (Counter::default(), Counter::default());
            let hook = sharing!(threads => move |_| _ = threads.bump());
            let pool = Pool::builder().workers(workers).on_thread_start(hook).build().unwrap();
            let elsewhere = pool_of(1);
            let blocker = elsewhere.enter(Blocker::start);
            let wait = || {
                let (waiting, awaited) = (waiting.clone(), blocker.handle.clone());
                job(move || {
                    waiting.bump();
                    awaited.complete();
                })
            };
            let handles: Vec<_> = pool.enter(|| (0..200).map(|_| wait().schedule()).collect());
            waiting.wait_for(workers + cap);
            linger();
            blocker.release();
            JobHandle::complete_all(handles);
            assert_eq!((threads.get(), waiting.get()), (workers + cap, 200));
        });
    }
}

#[test]
fn a_parallel_job_uses_as_many_threads_as_it_may_and_no_more() {
    in_every_pool(|| {
        for limit in [1, 2, 3] {
            let expected = limit.min(worker_count() + 1);
            let (inside, most, arrived) =
                (AtomicUsize::new(0), AtomicUsize::new(0), Counter::default());
            let call = |_| {
                most.fetch_max(inside.fetch_add(1, SeqCst) + 1, SeqCst);
                if arrived.bump() <= expected {
                    arrived.wait_for(expected);
                    linger();
                }
                inside.fetch_sub(1, SeqCst);
            };
            for_each(0..200, call).batch_size(1).max_threads(limit).run();
            assert_eq!(most.into_inner(), expected);
        }
    });
}

#[test]
fn a_tiny_loop_whose_later_elements_turn_long_comes_to_be_shared() {
    in_every_threaded_pool(|| {
        let (leader, helped) = (thread::current().id(), Gate::default());
        let run = |is_long: bool| {
            for_each(0..64, |index| {
                if is_long && index >= 16 {
                    thread::sleep(Duration::from_micros(100));
                    if thread::current().id() != leader {
                        helped.open();
                    }
                }
            })
            .run();
        };
        (0..1000).for_each(|_| run(black_box(false)));
        while !helped.is_open() {
            run(black_box(true));
        }
    });
}

#[test]
fn a_heavy_frame_spreads_though_the_earlier_ones_were_light() {
    in_every_threaded_pool(|| {
        for heavy in [0..256, 32..256, 100..200] {
            let (leader, helped) = (thread::current().id(), Gate::default());
            let frame = |heavy: &std::ops::Range<usize>| {
                let call = |tile| match heavy.contains(&tile) && !helped.is_open() {
                    true if thread::current().id() == leader => linger(),
                    true => helped.open(),
                    false => {}
                };
                for_each(0..256, call).run();
            };
            (0..20).for_each(|_| {
                (frame(&(0..0)), thread::sleep(std::time::Duration::from_millis(1))).0
            });
            frame(&heavy);
            assert!(helped.is_open(), "one thread ran all of {heavy:?}");
        }
    });
}
