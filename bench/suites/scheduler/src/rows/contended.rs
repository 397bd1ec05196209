//! Work that shares the machine: with a busy thread, with a waiter, and with loops that fill the pool.

use std::hint::black_box;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

use bench_scheduler::elements::{Heavy, fresh};
use bench_scheduler::pace::Pace;
use harness::{Suite, Target, Timer};
use piecework::Pool;
use piecework::prelude::*;

use crate::ours;

const FRAME_LEN: usize = 10_000;
const FRAMES: usize = 200;
const SHORT_WAITS: usize = 20_000;
const HIGH_JOBS: usize = 100;
const HIGH_JOB_GAP: Duration = Duration::from_micros(300);

pub fn run(suite: &Suite) {
    beside_a_busy_thread(suite);
    short_waits_under_a_waiter(suite);
    high_job_beside_loops(suite);
}

/// Keeps every core but one busy while `work` runs.
fn with_busy_cores(work: impl FnOnce()) {
    let is_done = AtomicBool::new(false);
    thread::scope(|threads| {
        for _ in 1..harness::threads() {
            threads.spawn(|| while !black_box(&is_done).load(Relaxed) {});
        }
        work();
        is_done.store(true, Relaxed);
    });
}

fn beside_a_busy_thread(suite: &Suite) {
    const ALONE: &str = "piecework, no workers";
    let Some(row) = suite.row("loops while other threads keep all cores but one busy") else {
        return;
    };
    let frames = |timer: &mut Timer| {
        let pace = Pace::Warm { repeats: FRAMES, group: 1 };
        with_busy_cores(|| pace.sample(timer, &mut fresh::<Heavy>(FRAME_LEN), ours::run_loops));
    };
    let no_workers = Pool::builder().workers(0).build().expect("a pool");
    row.target(Target::times(0.95, ALONE))
        .reference(ALONE, |timer| no_workers.enter(|| frames(timer)))
        .ours(frames)
        .run();
}

/// Neither the waiter, nor the worker that its core goes to, should get in the job's way.
fn short_waits_under_a_waiter(suite: &Suite) {
    const UNWATCHED: &str = "piecework, no other thread";
    let Some(row) = suite.row("short waits in a job that a thread waits for") else { return };
    let waits = |timer: &mut Timer| {
        let parent =
            job(|| (0..SHORT_WAITS).for_each(|_| job(|| ()).schedule().complete())).schedule();
        timer.time(|| {
            // A worker takes the job meanwhile.
            thread::sleep(Duration::from_micros(100));
            parent.complete();
        });
    };
    let no_workers = Pool::builder().workers(0).build().expect("a pool");
    row.per(SHORT_WAITS, "wait")
        .target(Target::within(2.0, UNWATCHED))
        .reference(UNWATCHED, |timer| no_workers.enter(|| waits(timer)))
        .ours(waits)
        .run();
}

fn high_job_beside_loops(suite: &Suite) {
    let row = suite.row("start of a high job while loops fill the pool");
    let Some(row) = row.filter(|_| harness::threads() > 1) else { return };
    let starts = |timer: &mut Timer| {
        let endless = |_| for_each(0..usize::MAX, |i| _ = black_box(i)).schedule();
        let loops = JobHandle::combine(Vec::from_iter((0..2 * harness::threads()).map(endless)));
        for _ in 0..HIGH_JOBS {
            thread::sleep(HIGH_JOB_GAP);
            let scheduled = Instant::now();
            let delay = job(move || scheduled.elapsed()).priority(Priority::High).schedule_value();
            // Polled, since a wait would run it on this thread.
            while !delay.handle().is_completed() {
                thread::sleep(HIGH_JOB_GAP);
            }
            timer.record(delay.get().as_nanos() as f64);
        }
        loops.cancel();
        let _ = loops.join();
    };
    row.target(Target::at_most(100e3).on_p99()).ours(starts).run();
}
