//! Prints shared writes, failed steals and wake-ups per job as the pool grows. See bench/contention.

use std::hint::black_box;

#[cfg(piecework_counters)]
use piecework::__private::take_counts;
use piecework::Pool;
use piecework::prelude::*;

#[cfg(not(piecework_counters))]
fn take_counts() -> [u64; 3] {
    eprintln!("error: this needs a build with `--cfg piecework_counters`; run bench/contention");
    std::process::exit(2)
}

const WORKERS: [usize; 4] = [2, 8, 32, 64];
const ROUNDS: usize = 10;

/// About two microseconds of work, so that one thread cannot keep up with the scheduling.
fn work() {
    black_box((0..1000).fold(1_u64, |x, _| black_box(x).wrapping_mul(0x9e37_79b9) ^ 1));
}

fn independent() -> usize {
    piecework::scope(|scope| (0..20_000).map(|_| job(work).schedule_in(scope)).map(drop).count())
}

fn wavefront() -> usize {
    const SIDE: usize = 128;
    let mut row = vec![JobHandle::default(); SIDE + 1];
    for column in (0..SIDE).flat_map(|_| 1..=SIDE) {
        row[column] = job(work).after(&row[column]).after(&row[column - 1]).schedule();
    }
    row[SIDE].complete();
    SIDE * SIDE
}

fn readers() -> usize {
    let mut shared = Tracked::new(0);
    for _ in 0..20 {
        (0..999).for_each(|_| drop(job_with(&shared, |_| work()).schedule()));
        job_with(&mut shared, |count| *count += 1).schedule();
    }
    1000 * shared.into_inner()
}

fn fork_join() -> usize {
    fn forks(depth: u32) -> usize {
        if depth == 0 {
            work();
            return 0;
        }
        let mut left = 0;
        let right = piecework::scope(|scope| {
            job(|| left = forks(depth - 1)).schedule_in(scope);
            forks(depth - 1)
        });
        1 + left + right
    }
    forks(14)
}

fn loops() -> usize {
    (0..10).map(|_| for_each(0..2000, |_| work()).run()).count()
}

fn main() {
    let rows = [
        ("independent job", independent as fn() -> usize),
        ("job of a wavefront", wavefront),
        ("job among 999 readers per writer", readers),
        ("fork", fork_join),
        ("loop of 4 ms", loops),
    ];
    println!("| Per | {} |", WORKERS.map(|count| format!("{count} workers")).join(" | "));
    println!("|---{}|", "|---".repeat(WORKERS.len()));
    for (name, run) in rows {
        let cells = WORKERS.map(|workers| {
            Pool::builder().workers(workers).build().expect("threads can be started").enter(|| {
                run();
                take_counts();
                let jobs: usize = (0..ROUNDS).map(|_| run()).sum();
                take_counts().map(|count| format!("{:.3}", count as f64 / jobs as f64)).join(" / ")
            })
        });
        println!("| {name} | {} |", cells.join(" | "));
    }
}
