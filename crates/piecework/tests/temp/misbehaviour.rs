//! Arguments and elements that could lead a collection outside its memory.

use std::cell::Cell;
use std::ops::{Bound, RangeBounds};

use piecework::Temp;

use crate::support::panic_message;
use crate::{address, alone};

#[test]
fn a_range_that_changes_its_answer_drains_what_it_said_first() {
    struct Growing(Cell<bool>);

    impl RangeBounds<usize> for Growing {
        fn start_bound(&self) -> Bound<&usize> {
            Bound::Unbounded
        }

        fn end_bound(&self) -> Bound<&usize> {
            Bound::Excluded(if self.0.replace(true) { &1000 } else { &2 })
        }
    }

    let _alone = alone();
    Temp::with(|temp| {
        let mut numbers = temp.vec();
        numbers.extend([1, 2, 3]);
        assert_eq!(Vec::from_iter(numbers.drain(Growing(Cell::new(false)))), [1, 2]);
        assert_eq!(numbers, [3]);
    });
}

#[test]
fn an_insertion_far_past_the_end_panics_as_vec_does() {
    let _alone = alone();
    for index in [1, usize::MAX / 2] {
        let ours = panic_message(|| Temp::with(|temp| temp.vec().insert(index, 0_u64)));
        assert_eq!(ours, format!("insertion index (is {index}) should be <= len (is 0)"));
    }
}

#[test]
fn elements_of_no_size_are_neither_invented_nor_misaligned() {
    thread_local!(static DROPS: Cell<usize> = const { Cell::new(0) });

    #[repr(align(64))]
    struct Permit;

    impl Drop for Permit {
        fn drop(&mut self) {
            assert_eq!(address(self) % 64, 0);
            DROPS.set(DROPS.get() + 1);
        }
    }

    let _alone = alone();
    Temp::with(|temp| {
        let permits = || {
            let mut permits = temp.vec();
            permits.resize_with(3, || Permit);
            permits.into_iter()
        };
        assert_eq!((permits().rev().take(10).count(), DROPS.take()), (3, 3));

        let mut rest = permits();
        rest.next();
        assert_eq!(rest.len(), 2);
        drop(rest);
        assert_eq!(DROPS.take(), 3);
    });
}
