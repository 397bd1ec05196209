//! Each row of the parameter table.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use piecework::gather::Sum;
use piecework::prelude::*;

use crate::support::in_every_pool;

#[job]
fn add(#[each] x: &mut u64, #[each] y: &u64, times: u64) {
    *x += y * times;
}

#[job]
fn total(values: &[u64]) -> u64 {
    values.iter().sum()
}

#[job]
fn number(#[each] i: usize, #[each] x: &mut u64) {
    *x = i as u64;
}

#[test]
fn elements_come_from_vecs_arrays_boxes_and_parts() {
    in_every_pool(|| {
        let mut vec = Tracked::new(vec![0; 1000]);
        let array = Tracked::new([2; 1000]);
        let mut boxed = Tracked::new(vec![0; 10].into_boxed_slice());
        number(.., &mut vec).schedule();
        add(&mut vec, &array, 3).schedule();
        add(boxed.slice_mut(2..4), vec.slice(998..), 1).schedule();
        number(7..9, boxed.slice_mut(..2)).schedule();
        assert_eq!(boxed.get()[..5], [7, 8, 1004, 1005, 0]);
        assert_eq!(total(&vec).run(), 499_500 + 6000);
        assert_eq!(total(vec.slice(1..=2)).run(), 7 + 8);
    });
}

#[test]
fn plain_borrows_go_wherever_tracked_ones_do_and_reborrow() {
    fn twice(x: &mut [u64], y: &Vec<u64>) {
        add(x, y, 1).run();
        add(x, &y[..], 1).run();
    }

    in_every_pool(|| {
        let (mut x, y) = (vec![1; 5000], vec![2; 5000]);
        twice(&mut x, &y);
        piecework::scope(|scope| add(&mut x, &y, 10).schedule_in(scope));
        assert_eq!(x, vec![25; 5000]);
    });
}

#[test]
fn whole_values_come_from_containers_boxes_strings_and_arcs() {
    trait Shape {
        fn sides(&self) -> usize;
    }
    impl Shape for u8 {
        fn sides(&self) -> usize {
            usize::from(*self)
        }
    }
    #[job]
    fn describe(name: &str, size: &u32, shape: &(dyn Shape + Sync), out: &mut String, end: String) {
        *out = format!("{name} {size} {}{end}", shape.sides());
    }

    in_every_pool(|| {
        let name = Tracked::new("tile".to_owned());
        let shape = Tracked::new(Box::new(4_u8) as Box<dyn Shape + Send + Sync>);
        let mut out = Tracked::new(String::new());
        let shape_ref: &(dyn Shape + Sync) = &**shape.get();
        describe(&name, &Tracked::new(Box::new(9)), shape_ref, &mut out, "!".into()).run();
        assert_eq!(out.get(), "tile 9 4!");
        let shared: Arc<dyn Shape + Send + Sync> = Arc::new(3_u8);
        describe("fan", Arc::new(1), &*shared as &(dyn Shape + Sync), &mut out, "?".into()).run();
        assert_eq!(out.get(), "fan 1 3?");
    });
}

#[test]
fn a_shared_reference_can_be_ordered_as_a_write() {
    #[job]
    fn count(#[each] _: usize, counter: &AtomicU32) {
        counter.fetch_add(1, Relaxed);
    }

    in_every_pool(|| {
        let mut counter = Tracked::new(AtomicU32::new(0));
        count(0..10_000, &mut counter).schedule();
        assert_eq!(counter.get().load(Relaxed), 10_000);
    });
}

#[test]
fn inputs_may_be_absent_or_vary_in_number() {
    #[job]
    fn merge(first: Option<&u32>, rest: &[&u32], lists: &[&[u32]], out: Option<&mut u32>) {
        let listed: u32 = lists.iter().flat_map(|list| *list).sum();
        if let Some(out) = out {
            *out = first.copied().unwrap_or(1000) + rest.iter().copied().sum::<u32>() + listed;
        }
    }

    in_every_pool(|| {
        let values: Vec<_> = (0..50).map(|n: u32| job(move || n).schedule_value()).collect();
        let lists = [Tracked::new(vec![1, 2]), Tracked::new(vec![3])];
        let mut out = Tracked::new(0);
        let (all, none) = (piecework::all, None::<&Tracked<u32>>);
        merge(Some(&values[7]), all(&values), piecework::all(&lists), Some(&mut out)).schedule();
        assert_eq!(*out.get(), 7 + 1225 + 6);
        merge(none, piecework::all(&values[..2]), piecework::all(&lists), Some(&mut out))
            .schedule();
        assert_eq!(*out.get(), 1000 + 1 + 6);
    });
}

#[test]
fn a_varying_number_of_inputs_can_be_a_plain_slice() {
    #[job]
    fn total(values: &[&u32], lists: &[&[u32]]) -> u32 {
        values.iter().copied().chain(lists.iter().copied().flatten()).sum()
    }
    #[job]
    fn twice(values: &[&u32], lists: &[&[u32]]) -> u32 {
        total(values, lists).run() + total(values, lists).run()
    }

    in_every_pool(|| {
        let (one, list) = (Tracked::new(1), Tracked::new(vec![2, 3]));
        assert_eq!(total(&[&1, &2], &vec![&[3, 4][..]]).run(), 10);
        assert_eq!(*twice(&[&one, &one], piecework::all([&list])).schedule_value().get(), 14);
    });
}

#[test]
fn rows_are_lent_one_at_a_time_and_the_last_may_be_short() {
    #[job]
    fn mirror(
        #[each] y: usize,
        #[each] out: &mut [usize],
        #[each] row: &[usize],
        #[each] len: &mut usize,
    ) {
        *len = row.len();
        out.iter_mut().zip(row.iter().rev()).for_each(|(out, x)| *out = 100 * y + x);
    }

    in_every_pool(|| {
        let (input, expected) = (vec![0, 1, 2, 3, 4], [1, 0, 103, 102, 204]);
        let (mut out, mut lens) = (Tracked::new(vec![0; 7]), Tracked::new([0; 3]));
        let tracked = Tracked::new(input.clone());
        mirror(.., out.slice_mut(1..6).chunks_mut(2), tracked.chunks(2), &mut lens).schedule();
        assert_eq!((&out.get()[1..6], lens.get()), (&expected[..], &[2, 2, 1]));

        let mut plain = [0; 5];
        mirror(.., plain.chunks_mut(2), input.chunks(2), &mut lens).run();
        assert_eq!(plain, expected);
    });
}

#[job]
fn batches(
    #[batch] indexes: Range<usize>,
    #[batch] x: &[u8],
    #[gather] out: &mut Vec<Range<usize>>,
) {
    assert_eq!(indexes.len(), x.len());
    assert!(out.is_empty());
    out.push(indexes);
}

#[test]
fn batch_boundaries_depend_on_the_length_and_the_batch_size_alone() {
    in_every_pool(|| {
        let mut seen = Tracked::new(Vec::new());
        for (len, size) in [(10, 4), (5000, 1), (5000, 3), (3, 100)] {
            batches(.., &vec![0; len], &mut seen).batch_size(size).run();
            let starts = (0..len).step_by(size);
            let expected: Vec<_> = starts.map(|start| start..len.min(start + size)).collect();
            assert_eq!(*seen.get(), expected);
        }
        batches(.., &[0; 1000], &mut seen).run();
        assert_eq!((seen.get().len(), &seen.get()[62]), (63, &(992..1000)));
    });
}

#[test]
fn a_gather_replaces_or_appends_in_index_order() {
    #[job]
    fn multiples(
        #[each] i: usize,
        of: usize,
        #[gather(append)] list: &mut Vec<usize>,
        #[gather] count: &mut Sum<u32>,
    ) {
        if !i.is_multiple_of(of) {
            return;
        }
        list.push(i);
        count.0 += 1;
    }

    in_every_pool(|| {
        let (mut list, mut count) = (Tracked::new(vec![7]), Tracked::new(Sum(99)));
        multiples(0..30_000, 3, &mut list, &mut count).schedule();
        multiples(1..11, 5, &mut list, &mut count).schedule();
        let expected = [7].into_iter().chain((0..30_000).step_by(3)).chain([5, 10]);
        assert_eq!(*list.get(), expected.collect::<Vec<_>>());
        assert_eq!(count.get().0, 2);
        multiples(0..0, 5, &mut list, &mut count).schedule();
        assert_eq!(count.get().0, 0);
    });
}

#[test]
fn a_plain_container_need_not_be_send_or_sync() {
    in_every_pool(|| {
        Temp::with(|temp| {
            let mut values = temp.vec();
            values.extend([3_u64, 1, 2]);
            piecework::sort::sort(&mut values).run();
            add(&mut values, &std::rc::Rc::<[u64]>::from([0, 0, 1]), 10).run();
            for_each(&mut values, |value| *value *= 2).run();
            assert_eq!(values, [2, 4, 26]);
            assert_eq!(total(&values).run(), 32);
        });
    });
}

#[test]
fn temp_memory_is_released_after_each_call() {
    #[job]
    fn place(#[each] address: &mut usize, #[temp] temp: &Temp) {
        *address = temp.alloc_slice_fill(100, 0_u8).as_ptr().addr();
    }
    #[job]
    fn once(#[temp] temp: &Temp, n: u32) -> u32 {
        *temp.alloc(n) + 1
    }

    in_every_pool(|| {
        let mut addresses = [0; 100];
        place(&mut addresses).max_threads(1).run();
        assert_eq!(addresses, [addresses[0]; 100]);
        assert_eq!(once(1).run(), 2);
    });
}

#[test]
fn patterns_and_statics_work_as_in_any_function() {
    #[job]
    fn tally(#[each] &(a, b): &(u32, u32), mut extra: u32, [low, high]: [u32; 2]) {
        static TOTAL: AtomicU32 = AtomicU32::new(0);
        extra += a * b;
        assert!((low..high).contains(&TOTAL.fetch_add(extra, Relaxed)));
    }

    tally(&[(2, 3)], 1, [0, 1]).run();
    tally(&[(2, 3)], 1, [7, 8]).run();
}
