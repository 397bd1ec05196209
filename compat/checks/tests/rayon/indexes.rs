//! Thread counts and indexes, and whose threads they are.

use std::collections::HashSet;
use std::sync::Mutex;
use std::{env, fs, process, thread};

use piecework::prelude::*;
use rayon::prelude::*;
use rayon::{current_num_threads, current_thread_index};

use crate::support::child::in_child;
use crate::{in_every_global_pool, on_all_threads, on_shared_threads};

#[test]
fn no_two_threads_have_one_index_however_many_call() {
    in_every_global_pool(|| {
        let slots = Vec::from_iter((0..current_num_threads()).map(|_| Mutex::new(0)));
        let mark = || {
            let mut slot = slots[current_thread_index().unwrap()].try_lock().unwrap();
            *slot += 1;
            thread::yield_now();
        };
        let program = || {
            (0..20).into_par_iter().for_each(|_| mark());
            (0..20).par_bridge().for_each(|_| mark());
            rayon::scope(|scope| {
                (0..10).for_each(|_| scope.spawn(|scope| (mark(), scope.spawn(|_| mark())).0));
            });
            rayon::in_place_scope_fifo(|scope| (0..20).for_each(|_| scope.spawn_fifo(|_| mark())));
        };
        thread::scope(|threads| {
            for _ in 0..6 {
                threads.spawn(|| (0..10).for_each(|_| program()));
            }
            threads.spawn(|| (0..20).for_each(|_| _ = rayon::broadcast(|_| mark())));
            piecework::scope(|jobs| (0..40).for_each(|_| _ = job(program).schedule_in(jobs)));
        });
        assert_eq!(current_thread_index(), None);
        let marks: usize = slots.iter().map(|slot| *slot.lock().unwrap()).sum();
        assert_eq!(marks, 100 * 80 + 20 * slots.len());
    });
}

#[test]
fn the_global_pool_is_the_caller_and_the_default_pools_workers() {
    on_shared_threads(|| {
        let seen = Mutex::new(HashSet::new());
        on_all_threads(|| _ = seen.lock().unwrap().insert(piecework::thread_index()));
        let seen = seen.into_inner().unwrap();
        assert!(current_num_threads() == 4 && seen.len() == 4 && seen.contains(&0));
        assert_eq!(rayon::broadcast(|_| piecework::thread_index()), [0, 1, 2, 3]);
    });
}

#[test]
fn the_environment_sets_the_size() {
    let child = in_child(|| {
        on_all_threads(|| ());
        eprintln!("{} {}", current_num_threads(), rayon::broadcast(|_| ()).len());
    });
    let sizes = |rayon, piecework| {
        child.with("RAYON_NUM_THREADS", rayon).with("PIECEWORK_WORKERS", piecework).run().concat()
    };
    assert_eq!([sizes("1", "2"), sizes("3", "2"), sizes("7", "2")], ["1 1", "3 3", "7 7"]);
    assert_eq!([sizes("0", "2"), sizes("many", "4"), sizes("", "0")], ["3 3", "5 5", "1 1"]);
}

#[test]
fn the_work_shows_in_a_trace() {
    let child = in_child(|| {
        on_all_threads(|| ());
        rayon::scope(|scope| scope.spawn(|_| ()));
    });
    let path = env::temp_dir().join(format!("rayon-trace-{}.json", process::id()));
    child.with("PIECEWORK_TRACE", path.to_str().unwrap()).with("PIECEWORK_WORKERS", "3").run();
    let trace = fs::read_to_string(&path).unwrap();
    fs::remove_file(path).unwrap();
    let stretches = |name: &str| {
        let name = format!(r#""name":"{name}""#);
        trace.lines().filter(|line| line.contains(&name) && line.contains(r#""ph":"X""#)).count()
    };
    assert_eq!((stretches("rayon"), stretches("rayon scope")), (4, 1), "{trace}");
}
