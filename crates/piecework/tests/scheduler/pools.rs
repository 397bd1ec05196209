//! Making pools, mixing them and ending them.

use std::cell::RefCell;
use std::hint::black_box;
use std::sync::{Arc, Mutex, mpsc};
use std::{io, thread};

use piecework::prelude::*;
use piecework::{Pool, thread_index, worker_count};

use crate::support::gates::{Blocker, Counter, Gate, Token};
use crate::support::{WORKER_COUNTS, in_every_pool, panic_message, pool_of, scaled, watchdog};
use crate::{linger, sharing};

/// Counts the threads of the pools that it builds.
#[derive(Clone, Default)]
struct Census {
    started: Counter,
    ended: Counter,
}

impl Census {
    fn pool_of(&self, workers: usize) -> Pool {
        thread_local!(static LIFE: RefCell<Option<Token>> = const { RefCell::new(None) });
        let census = self.clone();
        let hook = move |_| {
            census.started.bump();
            LIFE.set(Some(census.ended.token()));
        };
        Pool::builder().workers(workers).on_thread_start(hook).build().unwrap()
    }

    #[track_caller]
    fn assert_all_ended(&self) {
        assert_eq!(self.ended.get(), self.started.get());
    }
}

fn at_every_size(test: fn(usize)) {
    WORKER_COUNTS.into_iter().for_each(|workers| watchdog(move || test(workers)));
}

#[test]
fn a_thousand_pools_leave_no_threads() {
    watchdog(|| {
        let (census, ran) = (Census::default(), Counter::default());
        for (round, workers) in (1..=scaled(1000)).zip(WORKER_COUNTS.into_iter().cycle()) {
            census.pool_of(workers).enter(|| ran.job().schedule());
            census.assert_all_ended();
            assert_eq!(ran.get(), round);
        }
    });
}

#[test]
fn a_sleeping_pool_can_be_dropped() {
    at_every_size(|workers| {
        let census = Census::default();
        let pool = census.pool_of(workers);
        assert!(census.started.get() >= workers && (workers > 0 || census.started.get() == 0));
        linger();
        drop(pool);
        census.assert_all_ended();
    });
}

#[test]
fn dropping_a_pool_finishes_its_queued_jobs_and_their_children() {
    at_every_size(|workers| {
        let (census, ran, dropped) = (Census::default(), Counter::default(), Counter::default());
        census.pool_of(workers).enter(|| {
            let _busy = Blocker::on_every_worker();
            for priority in [Priority::Normal, Priority::Background].repeat(scaled(50_000)) {
                let (token, child) = (dropped.token(), ran.clone());
                job(move || drop((token, child.job().schedule()))).priority(priority).schedule();
            }
        });
        assert_eq!([ran.get(), dropped.get()], [2 * scaled(50_000); 2]);
        census.assert_all_ended();
    });
}

/// `start` is given the pool and a job's body that drops it, and returns a handle that needs that.
fn is_dropped_from_within(start: fn(&Pool, Box<dyn FnOnce() + Send>) -> JobHandle) {
    for workers in WORKER_COUNTS {
        watchdog(move || {
            let (census, ran, (send, receive)) =
                (Census::default(), Counter::default(), mpsc::channel());
            let pool = census.pool_of(workers);
            let dropper = start(&pool, Box::new(move || drop::<Pool>(receive.recv().unwrap())));
            pool.enter(|| ran.job().after(&dropper).schedule());
            send.send(pool).unwrap();
            dropper.complete();
            ran.wait_for(1);
            census.ended.wait_for(census.started.get());
        });
    }
}

#[test]
fn a_pool_can_be_dropped_by_its_own_job() {
    is_dropped_from_within(|pool, drop_it| pool.enter(|| job(drop_it).schedule()));
}

#[test]
fn a_pool_can_be_dropped_by_a_job_that_one_of_its_own_follows() {
    is_dropped_from_within(|_, drop_it| job(drop_it).schedule());
}

#[test]
fn a_pool_can_be_dropped_by_a_job_that_one_of_its_own_waits_for() {
    is_dropped_from_within(|pool, drop_it| {
        let (dropper, waiting) = (job(drop_it).schedule(), Gate::default());
        let wait = sharing!(dropper, waiting => move || {
            waiting.open();
            // Either wait may be the one that finds the cycle.
            _ = std::panic::catch_unwind(|| dropper.complete());
        });
        let waiter = pool.enter(|| job(wait).schedule());
        if pool.enter(worker_count) > 0 {
            waiting.pass();
        }
        waiter
    });
}

#[test]
fn a_job_can_make_a_pool_and_drop_it() {
    in_every_pool(|| {
        let private = || {
            let ran = Counter::default();
            for workers in WORKER_COUNTS {
                pool_of(workers).enter(|| ran.job().schedule());
            }
            ran.get()
        };
        assert_eq!(job(private).schedule_value().into_inner(), WORKER_COUNTS.len());
    });
}

#[test]
fn dependencies_cross_between_pools_of_any_size() {
    at_every_size(|workers| {
        let pools = [pool_of(workers), pool_of(0), pool_of(2)];
        let mut trail = Tracked::new(Vec::new());
        for pool in pools.iter().cycle().take(300) {
            pool.enter(|| job_with(&mut trail, |trail| trail.push(worker_count())).schedule());
        }
        assert_eq!(*trail.get(), [workers, 0, 2].repeat(100));
    });
}

#[test]
fn polling_runs_the_prerequisite_that_no_worker_would() {
    at_every_size(|workers| {
        let (pool, workerless) = (pool_of(workers), pool_of(0));
        let first = workerless.enter(|| job(|| ()).schedule());
        let second = pool.enter(|| job(|| ()).after(&first).schedule());
        while !second.is_completed() {
            thread::yield_now();
        }
        second.complete();
    });
}

#[test]
fn dropping_a_pool_runs_what_its_jobs_need_from_a_pool_with_no_workers() {
    at_every_size(|workers| {
        let (workerless, ran, unrelated) = (pool_of(0), Counter::default(), Counter::default());
        workerless.enter(|| unrelated.job().schedule());
        let needed: Vec<_> = workerless.enter(|| (0..50).map(|_| ran.job().schedule()).collect());
        pool_of(workers).enter(|| {
            needed[..25].iter().for_each(|needed| drop(ran.job().after(needed).schedule()));
            ran.job().after(&JobHandle::combine(&needed[25..])).schedule();
        });
        assert_eq!((ran.get(), unrelated.get()), (76, 0));
    });
}

#[test]
fn enter_nests_and_is_undone_by_a_panic() {
    at_every_size(|workers| {
        let (outer, inner) = (pool_of(workers), pool_of(3));
        outer.enter(|| {
            let of_inner =
                inner.enter(|| job(|| job(worker_count).schedule_value()).schedule_value());
            panic_message(|| inner.enter(|| panic!("no luck")));
            assert_eq!((worker_count(), *of_inner.get().get()), (workers, 3));
            for_each(0..1000, |_| assert_eq!(worker_count(), workers)).run();
        });
    });
}

#[test]
fn workers_have_their_names_their_indexes_and_the_hook_run_first() {
    watchdog(|| {
        let hooked = Arc::new(Mutex::new(Vec::new()));
        let hook = sharing!(hooked => move |index| {
            assert_eq!(thread_index(), index);
            hooked.lock().unwrap().push(index);
        });
        let pool = Pool::builder().workers(3).thread_name("loader").on_thread_start(hook);
        let (pool, met) = (pool.build().unwrap(), Counter::default());
        assert!((1..=3).all(|index| hooked.lock().unwrap().contains(&index)));
        let introduce = || {
            job(sharing!(met => move || {
                met.wait_for(3.max(met.bump()));
                (thread_index(), thread::current().name().unwrap().to_owned())
            }))
        };
        let workers = pool.enter(|| [(); 3].map(|()| introduce().schedule_value()));
        met.wait_for(3);
        let mut workers = workers.map(Tracked::into_inner);
        workers.sort();
        assert_eq!(workers, [1, 2, 3].map(|index| (index, format!("loader-{index}"))));
        assert_eq!(pool.enter(thread_index), 0);
    });
}

#[test]
fn the_hook_belongs_to_its_pool_and_may_schedule_jobs() {
    watchdog(|| {
        for _ in 0..scaled(100) {
            let (sizes, ran) = (Arc::new(Mutex::new(Vec::new())), Counter::default());
            let hook = sharing!(sizes, ran => move |_| {
                sizes.lock().unwrap().push(worker_count());
                ran.job().schedule();
                ran.job().schedule().complete();
            });
            drop(Pool::builder().workers(5).on_thread_start(hook).build().unwrap());
            let sizes = sizes.lock().unwrap();
            assert_eq!((&*sizes, ran.get()), (&vec![5; sizes.len()], 2 * sizes.len()));
        }
    });
}

#[test]
fn a_job_that_a_late_spares_hook_schedules_runs_before_the_pool_ends() {
    watchdog(|| {
        let (late, go, ran) = (Counter::default(), Gate::default(), Counter::default());
        let hook = sharing!(late, go, ran => move |index| {
            if index > 3 {
                late.bump();
                go.pass();
                ran.job().priority(Priority::Background).schedule();
            }
        });
        let pool = Pool::builder().workers(2).on_thread_start(hook).build().unwrap();
        let elsewhere = pool_of(1);
        let (blocker, waiting) = (elsewhere.enter(Blocker::start), Counter::default());
        pool.enter(|| {
            // Both workers and the first spare lend their cores, so the next job starts a thread.
            let mut handles = Vec::from_iter((1..=3).map(|count| {
                let awaited = blocker.handle.clone();
                let wait = sharing!(waiting => move || (waiting.bump(), awaited.complete()).1);
                let handle = job(wait).schedule();
                waiting.wait_for(count);
                handle
            }));
            handles.push(job(|| ()).schedule());
            late.wait_for(1);
            blocker.release();
            JobHandle::complete_all(handles);
        });
        thread::scope(|scope| {
            scope.spawn(|| (linger(), go.open()));
            drop(pool);
        });
        assert_eq!(ran.get(), late.get());
    });
}

#[test]
fn a_worker_survives_a_panic_in_its_hook() {
    watchdog(|| {
        let pool = Pool::builder().workers(2).on_thread_start(|_| panic!("no luck"));
        assert_eq!(pool.build().unwrap().enter(|| Blocker::on_every_worker().len()), 2);
    });
}

#[test]
fn workers_have_the_stack_that_was_asked_for() {
    watchdog(|| {
        let pool = Pool::builder().workers(1).stack_size(64 << 20).build().unwrap();
        let ran = Gate::default();
        let deep = sharing!(ran => move || {
            black_box(&mut [0_u8; 12 << 20]);
            ran.open();
        });
        // Boxed, so that the large frame cannot be inlined into this thread's.
        let deep: Box<dyn FnOnce() + Send> = black_box(Box::new(deep));
        pool.enter(|| job(deep).schedule());
        ran.pass();
    });
}

#[test]
fn a_name_that_no_thread_can_have_is_an_error() {
    let error = Pool::builder().workers(1).thread_name("a\0b").build().unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::InvalidInput);
}

#[test]
fn a_thread_locals_destructor_can_schedule_and_wait() {
    struct Farewell(Arc<Pool>, mpsc::Sender<usize>);

    #[job]
    fn number(#[each] i: usize, #[each] x: &mut usize, #[temp] temp: &Temp) {
        *x = *temp.alloc(i);
    }

    impl Drop for Farewell {
        fn drop(&mut self) {
            let mut list = Tracked::new(vec![0; 1000]);
            let sum = self.0.enter(|| {
                number(.., &mut list).run();
                for_each(&mut list, |x| *x += 1).schedule();
                job_with(&list, |list| list.iter().sum()).schedule_value()
            });
            self.1.send(sum.into_inner()).unwrap();
        }
    }

    thread_local! {
        static BEFORE: RefCell<Option<Farewell>> = const { RefCell::new(None) };
        static AFTER: RefCell<Option<Farewell>> = const { RefCell::new(None) };
    }

    at_every_size(|workers| {
        let (pool, (send, receive)) = (Arc::new(pool_of(workers)), mpsc::channel());
        // In whichever order they are dropped, one outlives the library's own thread-locals.
        thread::spawn(move || {
            BEFORE.set(Some(Farewell(pool.clone(), send.clone())));
            pool.enter(|| number(.., &mut Tracked::new(vec![0; 1000])).schedule().complete());
            AFTER.set(Some(Farewell(pool, send)));
        })
        .join()
        .unwrap();
        assert_eq!(receive.iter().collect::<Vec<_>>(), [500_500; 2]);
    });
}
