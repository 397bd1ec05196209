//! What `join` computes, where its sides run, and what its caller does meanwhile.

use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind, panic_any};
use std::sync::{Barrier, Mutex};
use std::thread;

use piecework::prelude::*;
use piecework::{join, worker_count};

use crate::support::gates::{Blocker, Counter, Gate};
use crate::support::{in_every_pool, in_every_threaded_pool, pool_of, scaled, with_workers};

fn fibonacci(n: u64) -> u64 {
    if n < 2 {
        return n;
    }
    let (a, b) = join(|| fibonacci(n - 1), || fibonacci(n - 2));
    a + b
}

/// Returns only if the two sides run at once. Each then calls its closure.
fn side_by_side<A: Send, B: Send>(
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    let both = Barrier::new(2);
    join(|| (both.wait(), a()).1, || (both.wait(), b()).1)
}

/// Runs `test` where a fork would not be offered: deep in first sides that nobody can take.
fn when_saturated<R: Send>(test: impl FnOnce() -> R + Send) -> R {
    let _blockers = Blocker::on_every_worker();
    join(|| (sate(), test()).1, || ()).0
}

/// Spends this thread's savings, within a first side. Where forks are slow, it may earn as fast.
fn sate() {
    (0..1000).for_each(|_| _ = join(|| (), || ()));
}

#[test]
fn a_recursion_gives_the_plain_result_inside_and_outside_jobs() {
    in_every_pool(|| {
        assert_eq!(fibonacci(25), 75_025);
        assert_eq!(*job(|| fibonacci(25)).schedule_value().get(), 75_025);
        let mut results = [0; 20];
        for_each((.., &mut results), |(n, result)| *result = fibonacci(n as u64)).run();
        assert!(results.windows(3).all(|three| three[0] + three[1] == three[2] && three[2] > 0));
    });
}

#[test]
fn each_side_runs_once_and_may_write_what_it_borrows() {
    fn bump(counts: &mut [u8]) {
        if let [count] = counts {
            return *count += 1;
        }
        let (left, right) = counts.split_at_mut(counts.len().div_ceil(3));
        join(|| bump(left), || bump(right));
    }
    in_every_pool(|| {
        let mut counts = vec![0; scaled(200_000)];
        (0..10).for_each(|_| bump(&mut counts));
        assert!(counts.iter().all(|&count| count == 10));
    });
}

#[test]
fn two_long_sides_run_at_once_whatever_came_before() {
    in_every_threaded_pool(|| {
        for _ in 0..20 {
            black_box(fibonacci(15));
            side_by_side(|| (), || ());
            job(|| side_by_side(|| (), || ())).schedule_value().get();
        }
    });
}

#[test]
fn a_few_nested_long_sides_all_run_at_once() {
    with_workers(&[7], || {
        fn spread(depth: u32, all: &Barrier) {
            match depth {
                0 => _ = all.wait(),
                _ => _ = join(|| spread(depth - 1, all), || spread(depth - 1, all)),
            }
        }
        spread(3, &Barrier::new(8));
    });
}

#[test]
fn a_thief_makes_its_victim_offer_again() {
    with_workers(&[1], || {
        let (blocker, taken) = (Blocker::start(), Gate::default());
        let first = || {
            sate();
            blocker.release();
            taken.pass();
            side_by_side(|| (), || ());
        };
        join(first, || taken.open());
    });
}

#[test]
fn forks_go_to_the_current_pool_whatever_the_last_one_had_on_offer() {
    with_workers(&[0, 1], || {
        let pool = pool_of(3);
        let in_pool = || side_by_side(worker_count, worker_count);
        assert_eq!(when_saturated(|| pool.enter(in_pool)), (3, 3));
        // Here it is a waiter that turns to the other pool, whose workers come only once it has.
        let blockers = pool.enter(Blocker::on_every_worker);
        let waited = pool.enter(|| job(move || (drop(blockers), in_pool()).1).schedule_value());
        assert_eq!(when_saturated(|| *waited.get()), (3, 3));
    });
}

#[test]
fn the_side_of_a_background_job_waits_behind_other_work() {
    with_workers(&[2], || {
        let (order, ended) = (Mutex::new(Vec::new()), Counter::default());
        let note = |what| (order.lock().unwrap().push(what), ended.bump()).0;
        let (blocker, forked) = (Blocker::start(), Gate::default());
        piecework::scope(|scope| {
            let fork = || _ = join(|| (forked.open(), ended.wait_for(2)), || note("side"));
            job(fork).priority(Priority::Background).schedule_in(scope);
            forked.pass();
            job(|| note("job")).schedule_in(scope);
            blocker.release();
            ended.wait_for(2);
        });
        assert_eq!(*order.lock().unwrap(), ["job", "side"]);
    });
}

#[test]
fn a_panic_resumes_with_its_payload_after_both_sides() {
    fn check(join: fn(&(dyn Fn() + Sync), &(dyn Fn() + Sync))) {
        for (failing, expected) in [([true, false], 0), ([false, true], 1), ([true, true], 0)] {
            let ended = Counter::default();
            let side = |index: usize| {
                let _token = ended.token();
                failing[index].then(|| panic_any(index));
            };
            let outcome = catch_unwind(AssertUnwindSafe(|| join(&|| side(0), &|| side(1))));
            assert_eq!(outcome.unwrap_err().downcast_ref(), Some(&(expected as usize)));
            assert_eq!(ended.get(), 2);
        }
    }
    in_every_pool(|| {
        check(|a, b| _ = join(a, b));
        when_saturated(|| check(|a, b| _ = join(a, b)));
    });
    in_every_threaded_pool(|| check(|a, b| _ = side_by_side(a, b)));
}

#[test]
fn the_result_of_the_side_that_did_not_panic_is_dropped() {
    in_every_pool(|| {
        let dropped = Counter::default();
        let both_ways = || {
            assert!(catch_unwind(|| join(|| dropped.token(), || panic_any(()))).is_err());
            assert!(catch_unwind(|| join(|| panic_any(()), || dropped.token())).is_err());
        };
        both_ways();
        when_saturated(both_ways);
        assert_eq!(dropped.get(), 4);
    });
}

#[test]
fn an_owner_helps_with_its_other_side_and_with_nothing_else() {
    with_workers(&[1], || {
        let (owner, ran) = (thread::current().id(), Counter::default());
        let unrelated = || (thread::current().id(), ran.bump()).0;
        let mut elsewhere = owner;
        piecework::scope(|scope| {
            let (elsewhere, ran) = (&mut elsewhere, &ran);
            // The owner lends its core while it waits, so a spare worker runs the job.
            let first = move || _ = job(move || *elsewhere = unrelated()).schedule_in(scope);
            side_by_side(first, || ran.wait_for(1));
        });
        assert_ne!(elsewhere, owner);
    });
    with_workers(&[1], || {
        let (owner, helped) = (thread::current().id(), Gate::default());
        // A spare may be first, but not every time.
        while !helped.is_open() {
            let note = || (thread::current().id() == owner).then(|| helped.open());
            side_by_side(|| (), || side_by_side(|| (), note));
        }
    });
}

#[test]
fn a_recursion_under_a_lock_does_not_deadlock() {
    in_every_pool(|| {
        let total = Mutex::new(0);
        let add = || {
            let mut total = total.lock().unwrap();
            *total += fibonacci(16);
        };
        for_each(0..16, |_| _ = join(|| join(add, add), || join(add, add))).batch_size(1).run();
        assert_eq!(total.into_inner().unwrap(), 64 * 987);
    });
}

#[test]
fn a_waiter_takes_the_fork_of_its_job() {
    with_workers(&[1], || {
        let (waiter, is_done) = (thread::current().id(), Gate::default());
        while !is_done.is_open() {
            let started = Gate::default();
            let here = || (thread::current().id() == waiter).then(|| is_done.open());
            piecework::scope(|scope| {
                job(|| _ = (started.open(), side_by_side(|| (), here))).schedule_in(scope);
                started.pass();
            });
        }
    });
}
