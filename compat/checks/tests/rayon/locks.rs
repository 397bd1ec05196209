//! Parallel work under a lock, which deadlocks on the original.

use std::sync::{Mutex, OnceLock};
use std::thread;

use rayon::prelude::*;

use crate::support::gates::{Counter, Gate};
use crate::{in_every_global_pool, on_all_threads, on_shared_threads, pool_of};

fn sum() -> u64 {
    (0..10_000_u32).into_par_iter().with_max_len(10).map(u64::from).sum()
}

const SUM: u64 = 49_995_000;

#[test]
fn an_iterator_under_a_mutex_or_a_once_lock_ends() {
    in_every_global_pool(|| {
        let (total, other) = (Mutex::new(0), pool_of(2));
        for _ in 0..4 {
            let once = OnceLock::new();
            (0..16).into_par_iter().with_max_len(1).for_each(|_| {
                assert_eq!(*once.get_or_init(sum), SUM);
                let mut total = total.lock().unwrap();
                *total += sum() + other.install(sum);
                rayon::scope(|scope| (0..4).for_each(|_| scope.spawn(|_| assert_eq!(sum(), SUM))));
            });
        }
        assert_eq!(total.into_inner().unwrap(), 4 * 16 * 2 * SUM);
    });
}

#[test]
fn a_caller_goes_on_when_every_thread_is_blocked_on_its_lock() {
    on_shared_threads(|| {
        let (once, initialising, blocked) = (OnceLock::new(), Gate::default(), Counter::default());
        let initialise = || {
            initialising.open();
            blocked.wait_for(rayon::current_num_threads());
            sum()
        };
        thread::scope(|threads| {
            threads.spawn(|| once.get_or_init(initialise));
            initialising.pass();
            on_all_threads(|| assert_eq!(*(blocked.bump(), once.wait()).1, SUM));
        });
    });
}
