//! Every type of key.

use std::any::type_name;
use std::cmp::Ordering;

use piecework::prelude::*;
use piecework::sort::{RadixKey, radix_sort, radix_sort_by_key};

use crate::inputs::in_pool;

fn check<K: RadixKey + 'static>(key: fn(i128) -> K, compare: fn(&K, &K) -> Ordering) {
    in_pool(2, move || {
        let mut random = fastrand::Rng::with_seed(3);
        // Keys over the whole range, keys around zero, and keys of every magnitude.
        for (len, shifts) in
            [(30, 0..1), (2000, 0..1), (2000, 118..119), (2000, 0..128), (35_000, 0..128)]
        {
            let keys = (0..len).map(|_| key(random.i128(..) >> random.u32(shifts.clone())));
            let mut expected: Vec<(K, u32)> = keys.zip(0..).collect();
            let mut pairs = expected.clone();
            let mut alone: Vec<K> = pairs.iter().map(|pair| pair.0).collect();
            expected.sort_by(|a, b| compare(&a.0, &b.0));

            radix_sort_by_key(&mut pairs, |pair| pair.0).run();
            radix_sort(&mut alone).run();
            let all_right = (0..len)
                .all(|i| compare(&alone[i], &expected[i].0).is_eq() && pairs[i].1 == expected[i].1);
            assert!(all_right, "{len} of {}, {shifts:?}", type_name::<K>());
        }
    });
}

macro_rules! check_integers {
    ($($type:ty),*) => {$(check(|bits| bits as $type, <$type>::cmp);)*};
}

#[test]
fn unsigned_keys() {
    check_integers!(u8, u16, u32, u64, u128, usize);
}

#[test]
fn signed_keys() {
    check_integers!(i8, i16, i32, i64, i128, isize);
}

#[test]
fn float_keys() {
    check(|bits| f32::from_bits(bits as u32), f32::total_cmp);
    check(|bits| f64::from_bits(bits as u64), f64::total_cmp);
    check(|number| number as f64, f64::total_cmp);
}

#[test]
fn keys_nested_as_deeply_as_they_can_be() {
    in_pool(1, || {
        // Each outlier hides all the smaller keys in one bin.
        let outliers = (0..128).rev().map(|bit| 1_u128 << bit);
        let mut keys: Vec<u128> = outliers.chain((0..20_000).map(|i| i % 2)).collect();
        let mut expected = keys.clone();
        expected.sort();
        radix_sort(&mut keys).run();
        assert!(keys == expected);
    });
}

#[test]
fn tuples_are_ordered_member_by_member() {
    type Element = (u8, i16, f32, u64, i128, usize);

    fn check<K: RadixKey + PartialOrd>(
        input: &[Element],
        key: impl Fn(&Element) -> K + Send + Sync,
    ) {
        let (mut ours, mut expected) = (input.to_vec(), input.to_vec());
        radix_sort_by_key(&mut ours, &key).run();
        expected.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap());
        assert!(ours == expected, "{}", std::any::type_name::<K>());
    }

    let mut rng = fastrand::Rng::with_seed(3);
    for len in [10, 6000] {
        let input = Vec::from_iter((0..len).map(|position| {
            let (depth, high) = (f32::from(rng.i8(-4..4)) + 0.5, rng.u64(..4) << 62);
            (rng.u8(..3), rng.i16(-2..2), depth, high | rng.u64(..2), rng.i128(..) >> 125, position)
        }));
        check(&input, |x| (x.0, x.1));
        check(&input, |x| (x.1, x.2));
        check(&input, |x| (x.0, (x.2, x.3)));
        check(&input, |x| (x.3, x.4, x.0));
    }
    let mut pairs = [(2_u32, -1.0_f32), (1, 5.0), (2, -3.0)];
    radix_sort(&mut pairs).run();
    assert_eq!(pairs, [(1, 5.0), (2, -3.0), (2, -1.0)]);
}
