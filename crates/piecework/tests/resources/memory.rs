//! Allocations and live bytes.

use std::thread;
use std::time::Duration;

use piecework::gather::Sum;
use piecework::prelude::*;

use crate::allocations::{self, live_bytes};
use crate::alone;
use crate::support::gates::{Blocker, Counter};
use crate::support::{WORKER_COUNTS, in_every_pool, pool_of, scaled};

/// Room for the few slabs and queues that timing decides on.
const SLACK: usize = 2 << 20;

#[track_caller]
fn assert_grown_less_than(most: usize, before: usize) {
    let growth = live_bytes().saturating_sub(before);
    assert!(growth < most, "live memory has grown by {growth} bytes");
}

#[job]
fn advance(#[each] x: &mut u32, #[each] step: &u32) {
    *x = x.wrapping_add(*step);
}

#[job]
fn survey(#[each] step: &u32, #[gather] odd: &mut Vec<u32>, #[gather] total: &mut Sum<u32>) {
    odd.extend((step % 2 == 1).then_some(step));
    total.0 += step;
}

#[job]
fn reverse(#[each] row: &mut [u32], #[temp] temp: &Temp) {
    let mut reversed = temp.vec();
    reversed.extend(row.iter().rev().copied());
    row.copy_from_slice(&reversed);
}

#[job]
fn advance_by_all(x: &mut [u32], steps: &[&[u32]]) {
    steps.iter().for_each(|&step| advance(&mut *x, step).run());
}

struct World {
    steps: Tracked<Vec<u32>>,
    layers: [Tracked<Vec<u32>>; 8],
    merged: Tracked<Vec<u32>>,
    odd: Tracked<Vec<u32>>,
    total: Tracked<Sum<u32>>,
    plain: [Vec<u32>; 2],
}

impl World {
    const LEN: usize = 256;

    fn new() -> Self {
        let list = || (0..Self::LEN as u32).collect::<Vec<_>>();
        Self {
            steps: list().into(),
            layers: std::array::from_fn(|_| list().into()),
            merged: list().into(),
            odd: Tracked::default(),
            total: Tracked::default(),
            plain: [list(), list()],
        }
    }

    fn frame(&mut self) {
        let layers = self.layers.each_mut().map(|layer| {
            advance(layer, &self.steps).schedule();
            reverse(layer.chunks_mut(32)).named("reverse rows").schedule()
        });
        let idle = job(|| ()).priority(Priority::Background).schedule();
        advance_by_all(&mut self.merged, piecework::all(&self.layers)).after(&idle).schedule();
        survey(&self.steps, &mut self.odd, &mut self.total)
            .after(&JobHandle::combine(&layers))
            .schedule();
        piecework::scope(|scope| {
            for plain in &mut self.plain {
                advance(plain, &self.steps).batch_size(16).schedule_in(scope);
            }
        });
        for_each(self.plain[0].chunks_mut(8), |row| row.reverse()).run();
        advance(&mut self.plain[1], &self.merged).run();
        JobHandle::complete_all(layers);
        assert_eq!((self.odd.get().len(), self.total.get().0), (Self::LEN / 2, 255 * 128));
        self.steps.get_mut();
    }
}

#[test]
#[cfg_attr(piecework_unpooled, ignore = "records come from the system allocator")]
fn a_warm_frame_allocates_nothing() {
    alone(|| {
        in_every_pool(|| {
            let (mut world, frames) = (World::new(), scaled(1000).max(50));
            let mut stretch = || {
                let before = allocations::on_all_threads();
                (0..frames).for_each(|_| world.frame());
                allocations::on_all_threads() - before
            };
            // Timing decides when a spare worker or one more Temp block is first needed.
            let mut counts = Vec::with_capacity(30);
            while counts.last() != Some(&0) {
                assert!(counts.len() < 30, "each stretch of frames allocated: {counts:?}");
                counts.push(stretch());
            }
            assert_ne!(counts[0], 0, "a cold frame allocates, so the counter is broken");
        });
    });
}

#[test]
fn ten_million_readers_of_one_container_take_no_more_memory_than_a_few() {
    alone(|| {
        let value = Tracked::new(7);
        let read = || job_with(&value, |value| assert_eq!(*value, 7));
        let thousand_reads = || JobHandle::complete_all((0..1000).map(|_| read().schedule()));
        let pools = WORKER_COUNTS.map(pool_of);
        // This one is unfinished throughout, and must not keep its successors alive.
        let elsewhere = pool_of(1);
        let blocker = elsewhere.enter(Blocker::start);
        elsewhere.enter(|| read().after(&blocker.handle).schedule());
        pools.iter().for_each(|pool| pool.enter(thousand_reads));
        let before = live_bytes();
        for pool in &pools {
            pool.enter(|| (0..scaled(10_000 / pools.len())).for_each(|_| thousand_reads()));
            assert_grown_less_than(SLACK, before);
        }
    });
}

#[test]
fn a_finished_job_keeps_no_ancestor_alive() {
    alone(|| {
        in_every_pool(|| {
            let mut count = Tracked::new(0);
            let mut extend_chain = || {
                (0..1000).for_each(|_| drop(job_with(&mut count, |count| *count += 1).schedule()));
                count.handle().complete();
                count.handle()
            };
            extend_chain();
            let before = live_bytes();
            // Only the newest is kept: the links all descend from each other.
            let last = (0..scaled(1000)).map(|_| extend_chain()).last().unwrap();
            assert_grown_less_than(SLACK, before);
            assert!(last.is_completed());
        });
    });
}

#[test]
fn a_scope_forgets_its_finished_jobs() {
    alone(|| {
        in_every_pool(|| {
            let before = live_bytes();
            piecework::scope(|scope| {
                (0..scaled(500_000)).for_each(|_| job(|| ()).schedule_in(scope).complete());
                assert_grown_less_than(SLACK, before);
            });
        });
    });
}

#[test]
fn the_memory_of_a_spike_goes_back() {
    /// Free records are kept up to 16 MiB, but none of a spike that is larger.
    const KEPT: usize = 4 << 20;

    alone(|| {
        in_every_pool(|| {
            let (before, blocker, ballast) = (live_bytes(), Blocker::start(), [1_u8; 3000]);
            let link = |last, _| job(move || assert_eq!(ballast[0], 1)).after(&last).schedule();
            let last = (0..20_000).fold(blocker.handle.clone(), link);
            assert!(live_bytes() > before + 10 * KEPT);
            blocker.release();
            // A waiter that comes late needs a slab for its search, which ends the spike. What is
            // freed after that is then kept.
            while !last.is_completed() {
                thread::yield_now();
            }
            last.complete();
            assert_grown_less_than(KEPT, before);
        });
    });
}

#[test]
fn a_queue_that_a_spike_has_filled_shrinks_though_nobody_waits() {
    /// Enough for a ring of 4 MiB.
    const JOBS: usize = 270_000;

    fn flood(ran: Counter) {
        (0..JOBS).for_each(|_| drop(ran.job().schedule()));
    }

    alone(|| {
        for from_a_worker in [true, false] {
            let (pool, ran, before) = (pool_of(1), Counter::default(), live_bytes());
            pool.enter(|| {
                let counter = ran.clone();
                if from_a_worker {
                    job(|| flood(counter)).schedule();
                } else {
                    let blocker = Blocker::start();
                    flood(counter);
                    blocker.release();
                }
                ran.wait_for(JOBS);
                // The watchdog fails the test if the memory stays.
                while live_bytes() > before + 3 * SLACK / 2 {
                    ran.job().schedule();
                    thread::sleep(Duration::from_millis(1));
                }
            });
        }
    });
}

#[test]
#[cfg_attr(piecework_unpooled, ignore = "records come from the system allocator")]
fn a_spike_of_large_jobs_does_not_keep_small_ones_from_warming() {
    fn frame<const BYTES: usize>(jobs: usize) {
        let ballast = [1_u8; BYTES];
        let link = |last, _| job(move || assert_eq!(ballast[0], 1)).after(&last).schedule();
        (0..jobs).fold(JobHandle::default(), link).complete();
    }

    alone(|| {
        pool_of(0).enter(|| {
            frame::<3000>(20_000);
            (0..3).for_each(|_| frame::<1>(10_000));
            let before = allocations::on_this_thread();
            frame::<1>(10_000);
            assert_eq!(allocations::on_this_thread(), before);
        });
    });
}

#[test]
fn dropped_pools_leave_no_memory_behind() {
    alone(|| {
        let use_pools = || {
            for pool in WORKER_COUNTS.map(pool_of) {
                pool.enter(|| for_each(0..100, |_| ()).schedule());
            }
        };
        use_pools();
        let before = live_bytes();
        (0..scaled(500)).for_each(|_| use_pools());
        assert_grown_less_than(SLACK / 2, before);
    });
}

#[test]
fn a_long_scope_does_not_keep_its_cancelled_jobs() {
    alone(|| {
        let ending = crate::support::panic_message(|| {
            piecework::scope(|scope| {
                let before = live_bytes();
                for round in 0..scaled(500_000) {
                    let (signal, name) = (piecework::Signal::new(), format!("round {round}"));
                    let cancelled =
                        job(|| ()).named(name).after(&signal.handle()).schedule_in(scope);
                    let skipped = job(|| ()).after(&cancelled).schedule_in(scope);
                    cancelled.cancel();
                    signal.fire();
                    while round % 100 == 0 && !skipped.is_completed() {
                        thread::yield_now();
                    }
                }
                assert_grown_less_than(SLACK, before);
            });
        });
        crate::support::assert_mentions(&ending, &["`round 0`", "cancelled"]);
    });
}

#[test]
fn a_warm_frame_of_an_engine_allocates_nothing() {
    use piecework::{Disjoint, Local, Recycler, Signal, group, pick, rows};

    alone(|| {
        in_every_pool(|| {
            let (local, lists) = (Local::new(), Recycler::<u32>::new());
            let pairs = Disjoint::new((0..128).map(|k| [k, 255 - k]).collect()).unwrap();
            let (mut bodies, offsets) =
                (Tracked::new(vec![1_u32; 256]), Tracked::new(vec![0_u32, 10, 256]));
            let mut frame = || {
                let (fence, mut list) = (Signal::new(), lists.take());
                let whole = group(|| {
                    for_each(pick(&mut bodies, &pairs), |[a, b]| std::mem::swap(a, b)).schedule();
                    for_each(rows(&mut bodies, &offsets), |row| row.reverse())
                        .priority(Priority::High)
                        .schedule();
                    job_with((&bodies, &mut list), |(bodies, list)| {
                        list.extend(bodies);
                        for_each(list, |x| *x += u32::from(piecework::is_cancelled()))
                            .try_run()
                            .unwrap();
                    })
                    .schedule();
                    local
                        .job_with(&list, |list| assert_eq!(list.len(), 256))
                        .after(&fence.handle())
                        .schedule();
                    list.recover_with(Vec::clear);
                });
                fence.fire();
                local.run_ready();
                whole.complete();
            };
            // Which thread needs what first depends on timing, so one quiet stretch is the proof.
            let is_quiet = |_| {
                let before = allocations::on_all_threads();
                (0..200).for_each(|_| frame());
                allocations::on_all_threads() == before
            };
            assert!((0..20).any(is_quiet));
        });
    });
}
