//! The shared pool: reuse, growth, statistics and the block size.

use std::sync::Barrier;
use std::thread;

use piecework::Temp;

use crate::support::watchdog;
use crate::{MIB, address, alone};

fn first_address() -> usize {
    Temp::with(|temp| address(temp.alloc(0_u32)))
}

/// Makes enough calls for whatever earlier tests left in the pool to be forgotten.
pub fn let_time_pass() {
    Temp::with(|temp| {
        temp.alloc(0_u8);
        (0..100_000).for_each(|_| Temp::with(|_| ()));
    });
}

#[test]
fn a_block_given_back_by_one_thread_is_used_by_another() {
    let _alone = alone();
    let theirs = thread::spawn(first_address).join().unwrap();
    assert_eq!(first_address(), theirs);
}

#[test]
fn the_pool_grows_instead_of_waiting_and_shrinks_again() {
    let _alone = alone();
    let hardware_threads = thread::available_parallelism().unwrap().get();
    let threads = hardware_threads + 3;
    watchdog(move || {
        let all_hold_one = Barrier::new(threads);
        thread::scope(|scope| {
            for id in 0..threads {
                let all_hold_one = &all_hold_one;
                scope.spawn(move || {
                    Temp::with(|temp| {
                        let mine = temp.alloc(id);
                        all_hold_one.wait();
                        assert_eq!(*mine, id);
                    });
                });
            }
        });
    });
    assert!(Temp::stats().blocks >= threads);
    let_time_pass();
    assert_eq!(Temp::stats().blocks, hardware_threads);
}

#[test]
fn a_lone_spike_is_returned_at_once_and_a_repeated_one_later() {
    let _alone = alone();
    let spike = || Temp::with(|temp| temp.vec::<u8>().reserve(64 * MIB));
    let_time_pass();
    let resting = Temp::stats().reserved_bytes;

    spike();
    assert!(Temp::stats().reserved_bytes <= resting);
    spike();
    assert!(Temp::stats().reserved_bytes > 64 * MIB);
    (0..2000).for_each(|_| _ = first_address());
    assert!(Temp::stats().reserved_bytes <= resting);
}

#[test]
fn a_spike_of_small_pieces_is_returned() {
    let _alone = alone();
    let_time_pass();
    let resting = Temp::stats().reserved_bytes;
    Temp::with(|temp| (0..400).for_each(|_| _ = temp.alloc_slice_copy(&[0_u8; 100_000])));
    assert!(Temp::stats().reserved_bytes <= resting + 4 * MIB);
}

#[test]
fn statistics_give_the_peak_and_the_overflows() {
    let _alone = alone();
    let before = Temp::stats();
    Temp::with(|temp| temp.vec::<u8>().reserve(MIB));
    assert_eq!(Temp::stats().overflows, before.overflows);

    let large = before.peak_bytes.max(MIB) + 8;
    Temp::with(|temp| {
        temp.alloc([0_u8; 1000]);
        temp.scope(|inner| inner.vec::<u8>().reserve(large));
        temp.scope(|inner| _ = inner.alloc([0_u8; 500]));
    });
    let after = Temp::stats();
    assert_eq!((after.peak_bytes, after.overflows), (1000 + large, before.overflows + 1));
}

#[test]
fn the_block_size_can_change_while_a_block_is_in_use() {
    let _alone = alone();
    let_time_pass();
    Temp::with(|temp| {
        let kept = temp.alloc(7_u32);
        Temp::set_block_size(4096);
        for _ in 0..20 {
            assert_eq!(temp.alloc_slice_fill(20_000, 1_u32).iter().sum::<u32>(), 20_000);
        }
        assert_eq!(*kept, 7);
    });
    Temp::set_block_size(2 * MIB);
    let overflows = Temp::stats().overflows;
    Temp::with(|temp| temp.vec::<u8>().reserve(2 * MIB));
    let stats = Temp::stats();
    Temp::set_block_size(MIB);
    assert_eq!((stats.block_size, stats.overflows), (2 * MIB, overflows));
    assert_eq!(stats.blocks, thread::available_parallelism().unwrap().get());
}

#[test]
#[should_panic = "a Temp block cannot be 0 bytes: pass `Temp::set_block_size` from 4096 to"]
fn a_block_size_of_zero_is_refused() {
    Temp::set_block_size(0);
}
