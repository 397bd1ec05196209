//! Extremes, histograms and maps.

use std::collections::{BTreeMap, HashMap};

use piecework::gather::{
    First, Histogram, KeepFirst, KeepLast, Last, Max, MergeValues, Min, MultiMap, Sum,
};
use piecework::prelude::*;

use crate::support::in_every_pool;
use crate::{gather_with, gathered, random_numbers};

#[test]
fn first_and_last_go_by_index() {
    in_every_pool(|| {
        let wanted = |i| (333..777).contains(&i).then_some(i);
        let first = gathered(1000, First(Some(0)), |out, i| _ = wanted(i).map(|i| out.offer(i)));
        let last = gathered(1000, Last(Some(0)), |out, i| _ = wanted(i).map(|i| out.offer(i)));
        assert_eq!((first.0, last.0), (Some(333), Some(776)));
        assert_eq!(gathered(0, First(Some(0)), First::offer).0, None);
    });
}

#[test]
fn min_and_max_pass_over_nan() {
    in_every_pool(|| {
        let value = |i: usize| if i.is_multiple_of(13) { f32::NAN } else { (i % 100) as f32 };
        let min = gathered(1000, Min::default(), |out, i| out.offer((value(i), i)));
        let max = gathered(1000, Max::default(), |out, i| out.offer(value(i)));
        assert_eq!((min.0, max.0), (Some((0.0, 100)), Some(99.0)));
        assert!(gathered(9, Min::default(), |out, _| out.offer(f32::NAN)).0.unwrap().is_nan());
    });
}

#[test]
fn a_value_with_a_nan_inside_loses_in_any_order_and_any_batches() {
    let nan = f32::NAN;
    let hits = [(2.0, 0.0), (1.0, nan), (9.0, 0.0), (nan, 0.0), (10.0, nan), (2.0, nan)];
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..200 {
        let mut hits = hits;
        rng.shuffle(&mut hits);
        let (mut min, mut max) = (Min::default(), Max::default());
        let offer_min = |min: &mut Min<_>, i: usize| min.offer(hits[i]);
        let offer_max = |max: &mut Max<_>, i: usize| max.offer(hits[i]);
        gather_with(0..6, &mut min, &offer_min).batch_size(1 + round % 6).run();
        gather_with(0..6, &mut max, &offer_max).batch_size(1 + round % 6).run();
        assert_eq!((min.0, max.0), (Some((2.0, 0.0)), Some((9.0, 0.0))), "{hits:?}");
    }
    let nearest = gathered(50, Min::default(), |out, i| out.offer((i.abs_diff(30), nan)));
    assert_eq!(nearest.0.unwrap().0, 0);
}

#[test]
fn min_and_max_keep_the_first_of_equals() {
    in_every_pool(|| {
        let zero = |i| if i == 0 { -0.0_f32 } else { 0.0 };
        let min = gathered(1000, Min::default(), |out, i| out.offer(zero(i)));
        let max = gathered(1000, Max::default(), |out, i| out.offer(zero(i)));
        assert!(min.0.unwrap().is_sign_negative() && max.0.unwrap().is_sign_negative());
    });
}

#[test]
fn a_histogram_counts_every_hit() {
    in_every_pool(|| {
        for bins in [1, 10, 2000] {
            let hits = random_numbers(5000, bins as u32);
            let mut expected = vec![0; bins];
            hits.iter().for_each(|&bin| expected[bin as usize] += 1);
            let counts = gathered(5000, Histogram::new(bins), |out, i| out.add(hits[i] as usize));
            assert_eq!(counts[..], expected);
        }
    });
}

#[test]
fn a_histogram_that_is_replaced_gets_parts_of_the_new_size() {
    #[job]
    fn count(#[each] i: usize, #[gather] out: &mut Histogram) {
        out.add(i % out.len());
    }

    in_every_pool(|| {
        let mut histogram = Tracked::new(Histogram::new(2));
        count(0..1000, &mut histogram).batch_size(100).schedule();
        *histogram.get_mut() = Histogram::new(4);
        count(0..1000, &mut histogram).batch_size(100).schedule();
        assert_eq!(histogram.get()[..], [250; 4]);
    });
}

#[test]
#[should_panic = "a Histogram of 4 bins has no bin 4"]
fn a_bin_past_the_end_is_named() {
    Histogram::new(4).add(4);
}

#[test]
fn maps_keep_the_first_or_the_last_value() {
    in_every_pool(|| {
        for keys in [200, 5000] {
            let first = KeepFirst::new(HashMap::new());
            let first = gathered(10_000, first, |map, i| map.insert(i % keys, i));
            assert_eq!(*first, (0..keys).map(|key| (key, key)).collect());

            let last = KeepLast::new(BTreeMap::new());
            let last = gathered(10_000, last, |map, i| map.insert(i % keys, i)).into_inner();
            assert!(last.into_iter().eq((0..keys).map(|key| (key, 10_000 - keys + key))));
        }
    });
}

#[test]
fn merged_values_lose_no_count_and_keep_their_order() {
    in_every_pool(|| {
        let counts = MergeValues::<HashMap<usize, Sum<u32>>>::default();
        let counts = gathered(10_000, counts, |map, i| map.value_mut(i % 200).0 += 1);
        assert!(counts.len() == 200 && counts.values().all(|count| count.0 == 50));

        let lists = MergeValues::new(BTreeMap::new());
        let lists = gathered(10_000, lists, |map, i| map.insert(i % 200, vec![i]));
        assert!((0..200).all(|key| lists[&key].iter().copied().eq((key..10_000).step_by(200))));
    });
}

#[test]
fn merged_values_are_finished() {
    in_every_pool(|| {
        let maps = MergeValues::<BTreeMap<usize, MultiMap<usize, usize>>>::default();
        let maps = gathered(20, maps, |maps, i| maps.value_mut(i % 2).insert(i % 3, i));
        assert_eq!(maps[&1].get(&0), [3, 9, 15]);
    });
}

#[test]
fn merged_floats_have_the_same_bits_on_every_pool() {
    let sums = || {
        let sums = MergeValues::<BTreeMap<usize, Sum<f32>>>::default();
        let sums =
            gathered(20_000, sums, |map, i| map.value_mut(i % 200).0 += 1.0 / (i + 1) as f32);
        sums.values().map(|sum| sum.0.to_bits()).collect::<Vec<_>>()
    };
    let expected = sums();
    in_every_pool(move || assert_eq!(sums(), expected));
}
