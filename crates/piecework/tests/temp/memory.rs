//! Allocation, scopes and bad sizes, on one thread.

use std::cell::RefCell;
use std::panic::catch_unwind;
use std::sync::mpsc;
use std::{mem, thread};

use fastrand::Rng;
use piecework::Temp;
use piecework::temp::TempVec;

use crate::{MIB, address, alone};

#[test]
fn a_scope_gives_its_memory_to_the_next() {
    let _alone = alone();
    Temp::with(|temp| {
        let first = temp.scope(|inner| address(inner.alloc(1_u32)));
        assert_eq!(temp.scope(|inner| address(inner.alloc(2_u32))), first);
        assert_eq!(Temp::with(|inner| address(inner.alloc(3_u32))), first);
        assert_eq!(address(temp.alloc(4_u32)), first);
        assert_ne!(address(temp.alloc(5_u32)), first);
    });
}

#[test]
fn an_outer_vec_stays_intact_when_it_grows_inside_a_scope() {
    let _alone = alone();
    Temp::with(|temp| {
        let mut outer = temp.vec();
        for i in 0..20_000_u64 {
            temp.scope(|inner| {
                let before = inner.alloc_slice_fill(8, u64::MAX);
                outer.push(i);
                let after = inner.alloc_slice_fill(8, u64::MAX);
                assert_eq!(before, after);
            });
        }
        assert!(outer.into_iter().eq(0..20_000));
    });
}

#[test]
fn many_outer_allocations_inside_scopes_share_blocks() {
    let _alone = alone();
    let before = Temp::stats();
    Temp::with(|temp| {
        temp.alloc(0_u8);
        let reserved = Temp::stats().reserved_bytes;
        let kept: Vec<_> = (0..10_000_u64).map(|i| temp.scope(|_| &*temp.alloc(i))).collect();
        assert!(kept.into_iter().copied().eq(0..10_000));
        assert!(Temp::stats().reserved_bytes < reserved + MIB);
    });
    assert_eq!(Temp::stats().overflows, before.overflows);
}

#[test]
fn the_last_allocation_grows_in_place() {
    let _alone = alone();
    Temp::with(|temp| {
        let mut numbers = temp.vec();
        numbers.push(0_u32);
        let start = numbers.as_ptr();
        numbers.extend((1..50_000).filter(|_| true));
        assert_eq!(numbers.as_ptr(), start);

        let neighbour = temp.alloc(7_u32);
        numbers.reserve(numbers.capacity());
        assert_ne!(numbers.as_ptr(), start);
        assert!(numbers.into_iter().eq(0..50_000));
        assert_eq!(*neighbour, 7);
    });
}

#[test]
fn a_loop_that_drops_its_vec_reuses_the_memory() {
    let _alone = alone();
    Temp::with(|temp| {
        for bytes in [100, 3 * MIB] {
            let place = || {
                let mut buffer = temp.vec::<u8>();
                buffer.reserve(bytes);
                buffer.as_ptr()
            };
            assert_eq!(place(), place());
        }
    });
}

#[test]
fn a_panic_releases_the_scope_and_leaves_the_rest() {
    let _alone = alone();
    Temp::with(|temp| {
        let kept = temp.alloc(7_u64);
        let next = temp.scope(|inner| address(inner.alloc(0_u64)));
        let outcome = catch_unwind(|| {
            temp.scope(|inner| {
                inner.alloc_slice_fill(2 * MIB, 1_u8);
                inner.alloc(1_u8);
                panic!("on purpose");
            })
        });
        assert!(outcome.is_err());
        assert_eq!((*kept, address(temp.alloc(0_u64))), (7, next));
    });
}

#[test]
fn forgetting_a_collection_or_its_drain_only_leaks_the_elements() {
    let _alone = alone();
    Temp::with(|temp| {
        let start = temp.scope(|inner| {
            let mut numbers = inner.vec();
            numbers.extend(0..100_u32);
            mem::forget(numbers.drain(10..20));
            assert!(numbers.iter().copied().eq(0..10));
            let start = address(&numbers[0]);
            mem::forget(numbers);
            start
        });
        assert_eq!(address(temp.alloc(0_u32)), start);
    });
}

#[test]
fn it_works_in_a_thread_local_destructor() {
    struct SumsOnExit(mpsc::Sender<u32>);
    impl Drop for SumsOnExit {
        fn drop(&mut self) {
            self.0.send(Temp::with(|temp| temp.alloc_slice_fill(10, 3).iter().sum())).unwrap();
        }
    }
    thread_local!(static LAST_WORDS: RefCell<Option<SumsOnExit>> = const { RefCell::new(None) });

    let _alone = alone();
    let (sender, sum) = mpsc::channel();
    thread::spawn(|| {
        LAST_WORDS.set(Some(SumsOnExit(sender)));
        Temp::with(|temp| *temp.alloc(1));
    });
    assert_eq!(sum.recv(), Ok(30));
}

#[test]
fn large_alignments_are_kept() {
    #[derive(Clone, Copy)]
    #[repr(align(4096))]
    struct Page(u8);
    #[repr(align(4194304))]
    struct HugePage(#[allow(dead_code, reason = "gives it a size")] u8);

    let _alone = alone();
    Temp::with(|temp| {
        for _ in 0..300 {
            temp.alloc(1_u8);
            let (inside, outside) = (temp.alloc(Page(1)), temp.scope(|_| temp.alloc(Page(2))));
            assert_eq!((address(inside) % 4096, address(outside) % 4096), (0, 0));
            assert_eq!((inside.0, outside.0), (1, 2));
        }
        let mut huge = temp.vec::<HugePage>();
        huge.reserve_exact(1);
        assert_eq!(huge.as_ptr().addr() % (4 * MIB), 0);
    });
}

#[test]
fn zero_sizes_take_no_memory() {
    let _alone = alone();
    Temp::with(|temp| {
        let next = temp.scope(|inner| address(inner.alloc(0_u8)));
        assert_eq!(temp.alloc_slice_fill(usize::MAX, ()).len(), usize::MAX);
        assert_eq!(address(temp.alloc([0_u128; 0])) % align_of::<u128>(), 0);
        assert_eq!(temp.alloc_slice_copy::<u64>(&[]), []);
        let mut units = temp.vec();
        units.extend([(); 1000]);
        assert_eq!(units.drain(..).count(), 1000);
        assert_eq!(address(temp.alloc(0_u8)), next);
    });
}

#[test]
fn a_size_that_overflows_panics_as_vec_does() {
    let _alone = alone();
    let attempts: [fn(&Temp); 3] = [
        |temp| _ = temp.alloc_slice_fill(usize::MAX / 2, 0_u32),
        |temp| temp.vec::<u32>().reserve(usize::MAX / 2),
        |temp| temp.map::<u32, u32>().reserve(usize::MAX),
    ];
    for attempt in attempts {
        let panic = catch_unwind(|| Temp::with(attempt)).unwrap_err();
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap();
        assert!(text.contains("capacity overflow"), "{text}");
    }
}

#[test]
#[cfg(target_pointer_width = "64")]
fn try_reserve_reports_overflow_and_refusal() {
    let _alone = alone();
    Temp::with(|temp| {
        let mut bytes = temp.vec();
        bytes.push(1_u8);
        let overflow = bytes.try_reserve(usize::MAX).unwrap_err();
        assert!(overflow.to_string().starts_with("capacity overflow"));
        for size in [1 << 60, isize::MAX as usize] {
            let refusal = bytes.try_reserve(size - 1).unwrap_err();
            assert_eq!(
                refusal.to_string(),
                format!("the system refused {size} bytes of Temp memory")
            );
        }
        assert!(temp.heap::<u8>().try_reserve(1 << 60).is_err());
        assert!(temp.map::<u8, u8>().try_reserve(1 << 56).is_err());
        assert_eq!(bytes.try_reserve(100), Ok(()));
        assert_eq!(bytes, [1]);
    });
}

#[test]
#[cfg(debug_assertions)]
#[allow(unsafe_code)]
fn released_memory_is_filled_in_debug_builds() {
    let _alone = alone();
    Temp::with(|temp| {
        let stale = temp.scope(|inner| inner.alloc([1_u8; 16]).as_ptr().expose_provenance());
        // SAFETY: the thread still holds the block, and the fill has initialised these bytes.
        let bytes = unsafe { std::ptr::with_exposed_provenance::<[u8; 16]>(stale).read() };
        assert_eq!(bytes, [0xDD; 16]);
    });
}

#[test]
#[cfg(feature = "allocator-api2-02")]
fn other_crates_collections_can_allocate_from_it() {
    let _alone = alone();
    Temp::with(|temp| {
        let next = temp.scope(|inner| address(inner.alloc(0_u8)));
        let mut numbers = allocator_api2::vec::Vec::new_in(temp);
        (0..1000).for_each(|i| numbers.push(i));
        numbers.truncate(3);
        numbers.shrink_to_fit();
        assert_eq!((address(&numbers[0]), &numbers[..]), (next, &[0, 1, 2][..]));
    });
}

/// A collection in some open scope, and what it should hold.
type Checked<'t> = RefCell<(TempVec<'t, u8>, Vec<u8>)>;

/// Changes collections of this scope and of outer ones, between inner scopes that do the same.
fn churn(temp: &Temp, rng: &mut Rng, outer: &mut dyn FnMut(&mut Rng), depth: u32) {
    let lists: [Checked<'_>; 3] = std::array::from_fn(|_| RefCell::new((temp.vec(), Vec::new())));
    let mut slices = Vec::new();
    let mut change = |rng: &mut Rng| {
        let (list, model) = &mut *lists[rng.usize(..3)].borrow_mut();
        let most = 1 << rng.u32(..13);
        let (len, byte) = (rng.usize(..most), rng.u8(..));
        match rng.u8(..8) {
            0 | 1 => outer(rng),
            2 => slices.push((&*temp.alloc_slice_fill(len, byte), byte)),
            3 => (*list, *model) = (temp.vec(), Vec::new()),
            4 => list.shrink_to_fit(),
            _ => {
                list.resize(len, byte);
                model.resize(len, byte);
            }
        }
    };
    for _ in 0..12 {
        if depth > 0 && rng.u8(..4) == 0 {
            temp.scope(|inner| churn(inner, rng, &mut change, depth - 1));
        } else {
            change(rng);
        }
    }
    assert!(slices.iter().all(|&(slice, byte)| slice == vec![byte; slice.len()]));
    assert!(lists.map(RefCell::into_inner).iter().all(|(list, model)| list == model));
}

#[test]
fn random_nests_of_scopes_never_overlap() {
    let _alone = alone();
    for block_size in [4096, 16_384, MIB] {
        Temp::set_block_size(block_size);
        for seed in 0..20 {
            Temp::with(|temp| churn(temp, &mut Rng::with_seed(seed), &mut |_| (), 4));
        }
    }
}
