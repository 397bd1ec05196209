//! Temp memory in jobs, on pools of every size.

use std::collections::BTreeSet;
use std::thread;

use piecework::prelude::*;

use crate::pool::let_time_pass;
use crate::support::child::in_child;
use crate::support::in_every_pool;
use crate::{MIB, address, alone};

#[job]
fn scribble(#[each] i: usize, #[temp] temp: &Temp) {
    temp.alloc_slice_fill(i % 5000, u8::MAX);
}

#[job]
fn reserve(bytes: usize, #[temp] temp: &Temp) {
    temp.vec::<u8>().reserve(bytes);
}

#[job]
fn record_address(seen: &mut usize, #[temp] temp: &Temp) {
    *seen = address(temp.alloc(0_u32));
}

#[test]
fn a_jobs_memory_is_intact_after_its_children_have_used_theirs() {
    #[job]
    fn parent(#[each] intact: &mut bool, #[temp] temp: &Temp) {
        let mine = temp.alloc_slice_fill(10_000, 7_u8);
        scribble(4900..5100).run();
        scribble(4900..5100).schedule().complete();
        *intact = mine == [7; 10_000];
    }

    let _alone = alone();
    in_every_pool(|| {
        let mut intact = [false; 16];
        parent(&mut intact).batch_size(1).run();
        assert_eq!(intact, [true; 16]);
    });
}

#[test]
fn a_job_can_lend_its_memory_to_a_parallel_job() {
    #[job]
    fn sum_of_squares(len: usize, #[temp] temp: &Temp) -> usize {
        let squares = temp.alloc_slice_fill(len, 0);
        square(.., &mut *squares).run();
        squares.iter().sum()
    }
    #[job]
    fn square(#[each] i: usize, #[each] out: &mut usize, #[temp] temp: &Temp) {
        *out = temp.alloc_slice_fill(i, i).iter().sum();
    }

    let _alone = alone();
    in_every_pool(|| assert_eq!(sum_of_squares(1000).run(), 332_833_500));
}

#[test]
fn an_outer_vec_grows_inside_a_scope_of_a_job() {
    #[job]
    fn collect(#[each] i: usize, #[each] total: &mut usize, #[temp] temp: &Temp) {
        let mut outer = temp.vec();
        for k in 0..=i {
            temp.scope(|inner| outer.push(*inner.alloc(k)));
        }
        *total = outer.iter().sum();
    }

    let _alone = alone();
    in_every_pool(|| {
        let mut totals = vec![0; 300];
        collect(.., &mut totals).run();
        assert!(totals.into_iter().eq((0..300).map(|i| i * (i + 1) / 2)));
    });
}

#[test]
fn each_call_of_a_body_releases_its_memory() {
    #[job]
    fn take_a_quarter(#[each] _i: usize, #[temp] temp: &Temp) {
        let mut quarter = temp.vec::<u8>();
        quarter.reserve(MIB / 4);
        let _ = quarter.leak();
    }

    let _alone = alone();
    let before = Temp::stats().overflows;
    in_every_pool(|| take_a_quarter(0..100).batch_size(50).run());
    assert_eq!(Temp::stats().overflows, before);
}

#[test]
fn a_spike_is_returned_while_small_jobs_go_on() {
    let _alone = alone();
    in_every_pool(|| {
        // The second spike looks like a steady need, so it is kept at first.
        reserve(256 * MIB).schedule().complete();
        reserve(256 * MIB).schedule().complete();
        JobHandle::complete_all(Vec::from_iter((0..10_000).map(|_| reserve(1024).schedule())));
        let stats = Temp::stats();
        assert!(stats.reserved_bytes - stats.blocks * stats.block_size < 256 * MIB);
    });
}

#[test]
fn a_steady_need_beyond_the_block_stops_allocating() {
    #[job]
    fn take_four_mib(seen: &mut BTreeSet<usize>, #[temp] temp: &Temp) {
        let mut buffer = temp.vec::<u8>();
        buffer.reserve(4 * MIB);
        seen.insert(buffer.as_ptr().addr());
    }

    // A block that an earlier test left in the pool could expire at any call.
    let child = in_child(|| {
        in_every_pool(|| {
            let_time_pass();
            let before = Temp::stats().reserved_bytes;
            let mut seen = Tracked::new(BTreeSet::new());
            for _ in 0..50 {
                take_four_mib(&mut seen).schedule().complete();
                // Were it freed in between, the system might hand out the same address again.
                assert!(Temp::stats().reserved_bytes >= before + 4 * MIB);
            }
            assert_eq!(seen.get().len(), 1);
        })
    });
    child.run();
}

#[test]
fn a_panicking_job_gives_its_memory_back() {
    #[job]
    fn fail(#[temp] temp: &Temp) {
        temp.alloc_slice_fill(usize::MAX, 0_u64);
    }

    let _alone = alone();
    in_every_pool(|| {
        let error = fail().schedule().join().unwrap_err().to_string();
        assert!(error.contains("fail") && error.contains("capacity overflow"), "{error}");
        scribble(0..100).run();
    });
}

#[test]
fn the_default_pool_sees_no_more_addresses_than_hardware_threads() {
    // The default pool's workers would go on holding blocks while the next test counts them.
    let child = in_child(|| {
        let mut seen = vec![0; 20_000];
        let outside = Temp::with(|temp| address(temp.alloc(0_u32)));
        piecework::scope(|scope| {
            let jobs = seen.iter_mut().map(|seen| record_address(seen).schedule_in(scope));
            let all = JobHandle::combine(jobs);
            while !all.is_completed() {
                thread::yield_now();
            }
        });
        let addresses: BTreeSet<_> = seen.into_iter().chain([outside]).collect();
        assert!(
            addresses.len() <= thread::available_parallelism().unwrap().get(),
            "{addresses:x?}"
        );
    });
    child.run();
}
