//! Threads and their CPU time, as Linux reports them.

use std::collections::BTreeMap;
use std::time::Duration;
use std::{fs, thread};

use piecework::prelude::*;

use crate::alone;
use crate::support::executor::block_on;
use crate::support::gates::Blocker;
use crate::support::{WORKER_COUNTS, in_every_pool, in_every_threaded_pool, pool_of};

/// For each thread with `piecework` in its name: whether it is asleep, and how often it has left a
/// CPU.
fn sample() -> BTreeMap<String, (bool, String)> {
    let field = |status: &str, name: &str| {
        let values = status.lines().filter_map(|line| line.split_once(':'));
        values.filter(|(key, _)| key.ends_with(name)).map(|(_, value)| value).collect::<String>()
    };
    let tasks = fs::read_dir("/proc/self/task").unwrap();
    let statuses =
        tasks.filter_map(|task| fs::read_to_string(task.ok()?.path().join("status")).ok());
    statuses
        .filter(|status| field(status, "Name").contains("piecework"))
        .map(|status| {
            (
                field(&status, "Pid"),
                (field(&status, "State").contains("sleeping"), field(&status, "ctxt_switches")),
            )
        })
        .collect()
}

/// Returns once all those threads have slept through a stretch without waking. A thread that spins
/// or polls never does, however busy the machine is.
#[track_caller]
fn assert_all_come_to_rest() {
    let is_at_rest = |_| {
        let before = sample();
        thread::sleep(Duration::from_millis(150));
        before.values().all(|&(asleep, _)| asleep) && sample() == before
    };
    assert!((0..200).any(is_at_rest), "threads keep running: {:?}", sample());
}

fn some_work() {
    let mut list = Tracked::new(vec![0; 10_000]);
    for priority in [Priority::Normal, Priority::Background].repeat(20) {
        for_each(&mut list, |x| *x += 1).priority(priority).schedule();
    }
    assert_eq!(list.get()[0], 40);
}

#[test]
fn an_idle_pool_uses_no_cpu() {
    alone(|| {
        in_every_threaded_pool(|| {
            some_work();
            assert!(sample().len() >= piecework::worker_count());
            assert_all_come_to_rest();
        });
    });
}

#[test]
fn waiting_for_a_job_that_sleeps_uses_no_cpu() {
    alone(|| {
        in_every_pool(|| {
            let elsewhere = pool_of(1);
            let sleeper = elsewhere.enter(Blocker::start);
            let awaited = sleeper.handle.clone();
            let waiting_job = job(move || awaited.complete()).schedule();
            let waits: [fn(&JobHandle); 2] = [JobHandle::complete, |job| block_on(job).unwrap()];
            let waiters = waits.map(|wait| {
                let (waiter, job) = (thread::Builder::new(), waiting_job.clone());
                waiter.name("piecework user".into()).spawn(move || wait(&job)).unwrap()
            });
            assert_all_come_to_rest();
            sleeper.release();
            waiters.into_iter().for_each(|waiter| waiter.join().unwrap());
        });
    });
}

#[test]
fn a_dropped_pool_leaves_no_threads_and_one_with_no_workers_starts_none() {
    alone(|| {
        for workers in WORKER_COUNTS {
            let pool = pool_of(workers);
            pool.enter(some_work);
            assert_eq!(sample().is_empty(), workers == 0);
            drop(pool);
            // The kernel lists a thread for a moment after it has been joined.
            while !sample().is_empty() {
                thread::yield_now();
            }
        }
    });
}
