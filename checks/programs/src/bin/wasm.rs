//! Frames of jobs on a target that has no threads and no clock, where nothing may block.
//!
//! It runs anywhere else too, with `PIECEWORK_WORKERS=0`.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use piecework::gather::Sum;
use piecework::prelude::*;
use piecework::{Local, Pool, Signal, group, sort};

const LEN: usize = 50_000;

#[job]
fn scramble(#[each] i: usize, #[each] x: &mut u32) {
    *x = (*x ^ i as u32).wrapping_mul(2_654_435_761);
}

#[job]
fn keep_odd(#[each] x: &u32, #[gather] odd: &mut Vec<u32>, #[gather] total: &mut Sum<u64>) {
    if x % 2 == 1 {
        odd.push(*x);
        total.0 += u64::from(*x);
    }
}

#[job]
fn median(values: &[u32], #[temp] temp: &Temp) -> u32 {
    *temp.alloc_slice_copy(values).select_nth_unstable(values.len() / 2).1
}

fn frames_give_the_serial_result() {
    let (mut values, mut expected) = (Tracked::new(vec![7; LEN]), vec![7_u32; LEN]);
    let (mut odd, mut total) = (Tracked::new(Vec::new()), Tracked::new(Sum(0)));
    for _ in 0..3 {
        scramble(.., &mut values).schedule();
        keep_odd(&values, &mut odd, &mut total).schedule();
        let middle = median(&odd).priority(Priority::Background).schedule_value();
        let sorted = sort::sort(&mut odd).schedule();
        assert!(sorted.is_completed());

        (0..).zip(&mut expected).for_each(|(i, x)| *x = (*x ^ i).wrapping_mul(2_654_435_761));
        let mut expected_odd: Vec<_> = expected.iter().copied().filter(|x| x % 2 == 1).collect();
        expected_odd.sort_unstable();
        assert_eq!(*odd.try_get().unwrap(), expected_odd);
        assert_eq!(*middle.try_get().unwrap(), expected_odd[expected_odd.len() / 2]);
        assert_eq!(total.try_get().unwrap().0, expected_odd.iter().copied().map(u64::from).sum());
    }
}

fn a_task_runs_what_it_awaits() {
    let (first, cancelled) = (job(|| ()).schedule(), job(|| unreachable!()).schedule());
    cancelled.cancel();
    let task = pin!(async { (job(|| ()).after(&first).schedule().await, cancelled.await) });
    let outcome = task.poll(&mut Context::from_waker(Waker::noop()));
    assert!(matches!(outcome, Poll::Ready((Ok(()), Err(error))) if error.is_cancelled()));
}

fn dropping_a_pool_runs_its_jobs() {
    let pool = Pool::builder().build().unwrap();
    let answer = pool.enter(|| job(|| 42).schedule_value());
    drop(pool);
    assert_eq!(format!("{answer:?}"), "Tracked(42)");
}

fn a_frame_gets_past_a_signal_and_a_local_job() {
    let (local, fence, mut steps) = (Local::new(), Signal::new(), Tracked::new(Vec::new()));
    let frame = group(|| {
        job_with(&mut steps, |steps| steps.push("high")).priority(Priority::High).schedule();
        local.job_with(&mut steps, |steps| steps.push("local")).after(&fence.handle()).schedule();
        steps.recover_with(|steps| for_each(steps, |_| ()).try_run().unwrap());
    });
    local.run_ready();
    assert!(!frame.is_completed());
    fence.fire();
    local.run_ready();
    assert!(frame.is_completed());
    assert_eq!(*steps.get(), ["high", "local"]);
}

fn main() {
    assert_eq!(piecework::worker_count(), 0);
    frames_give_the_serial_result();
    a_task_runs_what_it_awaits();
    dropping_a_pool_runs_its_jobs();
    a_frame_gets_past_a_signal_and_a_local_job();
    if cfg!(target_family = "wasm") {
        assert!(Pool::builder().workers(1).build().is_err());
    }
}
