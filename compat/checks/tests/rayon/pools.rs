//! Pools with threads of their own, and the builder's options.

use std::cell::Cell;
use std::hint::black_box;
use std::sync::Mutex;
use std::{io, thread};

use rayon::prelude::*;
use rayon::{ThreadPoolBuilder, current_num_threads, current_thread_index};

use crate::support::gates::{Counter, Gate};
use crate::support::watchdog;
use crate::{on_all_threads, on_shared_threads, pool_of};

#[test]
fn only_a_pools_own_threads_run_its_closures() {
    thread_local!(static STARTED_AS: Cell<Option<usize>> = const { Cell::new(None) });
    watchdog(|| {
        let builder = ThreadPoolBuilder::new().num_threads(3).thread_name(|i| format!("own {i}"));
        let pool = builder.start_handler(|index| STARTED_AS.set(Some(index))).build().unwrap();
        let check = || {
            let index = pool.current_thread_index().unwrap();
            assert_eq!((STARTED_AS.get(), current_num_threads()), (Some(index), 3));
            assert_eq!(thread::current().name(), Some(&*format!("own {index}")));
        };
        pool.install(|| on_all_threads(check));
        pool.in_place_scope(|scope| (0..100).for_each(|_| scope.spawn(|_| check())));
        rayon::join(|| pool.install(check), || pool.broadcast(|_| check()));
        assert_eq!(pool_of(1).install(|| pool.current_thread_index()), None);
    });
}

#[test]
fn install_has_the_pools_stack() {
    fn fill(megabytes: usize) -> u8 {
        let frame = black_box([1_u8; 1 << 20]);
        if megabytes == 0 { 0 } else { fill(megabytes - 1) + black_box(&frame)[7] }
    }
    let pool = ThreadPoolBuilder::new().num_threads(1).stack_size(128 << 20).build().unwrap();
    assert_eq!(pool.install(|| fill(30)), 30);
}

#[test]
fn pools_can_call_each_other() {
    watchdog(|| {
        let (a, b) = (pool_of(1), pool_of(2));
        let there_and_back = |i| b.install(|| rayon::join(|| a.install(|| i), || a.install(|| i)));
        let total = || (0..50).into_par_iter().map(there_and_back).map(|(x, y)| x + y).sum::<i32>();
        thread::scope(|threads| {
            threads.spawn(|| assert_eq!(b.install(|| a.install(total)), 2450));
            assert_eq!(a.install(total), 2450);
        });
        assert_eq!(a.install(|| b.broadcast(|_| a.broadcast(|_| 1))), [[1], [1]]);
    });
}

#[test]
fn a_dropped_pool_finishes_its_work_and_then_ends_its_threads() {
    watchdog(|| {
        let (gate, ran, ended) = (Gate::default(), Counter::default(), Counter::default());
        let (ending, running, passing) = (ended.clone(), ran.clone(), gate.clone());
        let builder = ThreadPoolBuilder::new().num_threads(3);
        let pool = builder.exit_handler(move |_| _ = ending.bump()).build().unwrap();
        pool.spawn(move || {
            passing.pass();
            rayon::spawn_broadcast(move |_| _ = running.bump());
        });
        drop(pool);
        assert_eq!(ended.get(), 0);
        gate.open();
        ended.wait_for(3);
        assert_eq!(ran.get(), 3);
    });
}

#[test]
fn a_spawn_handler_supplies_the_threads() {
    watchdog(|| {
        let wrapped = Mutex::new(Vec::new());
        let wrapper = |thread: rayon::ThreadBuilder| {
            wrapped.lock().unwrap().push(thread::current().id());
            thread.run();
        };
        let ids = |pool: &rayon::ThreadPool| pool.broadcast(|_| thread::current().id());
        let ids = ThreadPoolBuilder::new().num_threads(3).build_scoped(wrapper, ids).unwrap();
        assert!(wrapped.into_inner().unwrap().iter().all(|id| ids.contains(id)));

        let mut first = None;
        let spawn = |thread: rayon::ThreadBuilder| match thread.index() {
            0 => thread::Builder::new().spawn(|| thread.run()).map(|handle| first = Some(handle)),
            _ => Err(io::Error::other("no more")),
        };
        let error = ThreadPoolBuilder::new().num_threads(2).spawn_handler(spawn).build();
        assert_eq!(error.unwrap_err().to_string(), "no more");
        first.unwrap().join().unwrap();
    });
}

#[test]
fn the_current_thread_can_be_thread_0() {
    fn check(threads: usize) {
        assert_eq!((current_thread_index(), current_num_threads()), (Some(0), threads));
        assert_eq!(rayon::broadcast(|_| thread::current().id())[0], thread::current().id());
        on_all_threads(|| ());
        rayon::scope(|scope| scope.spawn(|_| ()));
        assert!(ThreadPoolBuilder::new().use_current_thread().build().is_err());
    }
    on_shared_threads(|| {
        for threads in [1, 3] {
            let builder =
                move || ThreadPoolBuilder::new().num_threads(threads).use_current_thread();
            watchdog(move || (builder().build().unwrap(), check(threads)));
        }
        ThreadPoolBuilder::new().use_current_thread().build_global().unwrap();
        check(4);
        let second = ThreadPoolBuilder::new().build_global().unwrap_err();
        assert!(second.to_string().contains("already been initialized"));
    });
}
