//! Elements of every shape.

use std::fmt::Debug;
use std::sync::Mutex;

use piecework::prelude::*;
use piecework::sort::{
    radix_sort, radix_sort_by_key, sort, sort_by, sort_unstable, sort_unstable_by,
};

use crate::inputs::{ONE_PER_PLAN, Pattern, in_pool};

/// Just long enough for the unstable sorts to distribute.
const LEN: usize = 33_000;

fn check<T: Ord + Clone + Debug + Send + 'static>(element: fn(u32) -> T) {
    in_pool(2, move || {
        for (pattern, len) in ONE_PER_PLAN.into_iter().zip([LEN, 5000, 5000]) {
            let input: Vec<T> = pattern.items(len).iter().map(|item| element(item.key)).collect();
            let [mut expected, mut stable, mut unstable] = [input.clone(), input.clone(), input];
            expected.sort();
            sort(&mut stable).run();
            sort_unstable(&mut unstable).run();
            assert!(stable == expected && unstable == expected, "{pattern:?}");
        }
    });
}

#[test]
fn elements_of_odd_sizes() {
    check(|key| key as u16);
    check(|key| [u64::from(key); 8]);
    check(|key| [key as u8, (key >> 8) as u8, 7]);
    check(|key| (key as u16, 1_u8));
    check(|key| (u64::from(key), key as u8));
}

#[test]
fn elements_that_own_memory() {
    check(|key| key.to_string());
    check(Box::new);
}

#[test]
fn large_and_strictly_aligned_elements() {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
    #[repr(align(256))]
    struct Large(u32, [u8; 300]);

    check(|key| Large(key, [key as u8; 300]));
    in_pool(2, || {
        let items = Pattern::Ties.items(5000);
        let mut data: Vec<_> = items.iter().map(|x| Large(x.key, [x.index as u8; 300])).collect();
        let mut expected = data.clone();
        expected.sort_by_key(|large| large.0);
        radix_sort_by_key(&mut data, |large| large.0).run();
        assert!(data == expected);
    });
}

#[test]
fn zero_sized_elements_are_not_even_compared() {
    in_pool(1, || {
        let mut data = [(); usize::MAX];
        sort_by(&mut data[..], |_, _| unreachable!()).run();
        sort_unstable_by(&mut data[..], |_, _| unreachable!()).run();
        radix_sort_by_key(&mut data[..], |_| -> u8 { unreachable!() }).run();
    });
}

#[test]
fn nan_and_negative_zero_follow_total_cmp() {
    let special = [f32::NAN, f32::INFINITY, f32::MAX, 1.0, f32::from_bits(1), 0.0];
    in_pool(2, move || {
        for len in [20, 3000, 80_000] {
            let float = |bits: u32| match special.get(bits as usize % 64) {
                Some(x) => x.copysign(f32::from_bits(bits)),
                None => f32::from_bits(bits),
            };
            let input: Vec<f32> = Pattern::Random.items(len).iter().map(|x| float(x.key)).collect();
            let mut results = [input.clone(), input.clone(), input.clone(), input];
            results[0].sort_by(f32::total_cmp);
            sort_by(&mut results[1], f32::total_cmp).run();
            sort_unstable_by(&mut results[2], f32::total_cmp).run();
            radix_sort(&mut results[3]).run();
            let bits = results.map(|floats| Vec::from_iter(floats.into_iter().map(f32::to_bits)));
            assert!(bits.iter().all(|result| *result == bits[0]));
        }
    });
}

#[test]
fn no_element_is_compared_with_itself_or_on_two_threads_at_once() {
    in_pool(8, || {
        for pattern in ONE_PER_PLAN {
            let locks = || Vec::from_iter(pattern.items(LEN).iter().map(|x| Mutex::new(x.key)));
            let compare = |a: &Mutex<u32>, b: &Mutex<u32>| {
                let (a, b) = (a.try_lock().unwrap(), b.try_lock().unwrap());
                a.cmp(&b)
            };
            let (mut stable, mut unstable) = (locks(), locks());
            sort_by(&mut stable, compare).run();
            sort_unstable_by(&mut unstable, compare).run();
            for data in [stable, unstable] {
                assert!(data.into_iter().map(|lock| lock.into_inner().unwrap()).is_sorted());
            }
        }
    });
}
