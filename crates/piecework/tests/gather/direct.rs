//! Bodies that only add to their gather, whose first calls add to the whole itself.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{Hash, Hasher};
use std::ops::{AddAssign, Range};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use piecework::Gather;
use piecework::gather::{Histogram, KeepLast, Max, MergeValues, Mesh, Sum};
use piecework::prelude::*;

use crate::support::{in_every_pool, pool_of};

/// Each length comes several times, as a job is direct only once its parts are warm.
const LENGTHS: [usize; 6] = [0, 3, 100, 30_000, 5, 2_000];

/// Checks a body against the plain loop: tracked, appending to a plain value, and by batches.
macro_rules! matches_the_plain_loop {
    ($($test:ident: $empty:expr, |$out:ident: $gather:ty, $i:ident| $body:expr;)*) => {$(
        #[test]
        fn $test() {
            #[job]
            fn replace(#[each] $i: usize, #[gather] $out: &mut $gather) {
                $body;
            }

            #[job]
            fn append(#[batch] calls: Range<usize>, #[gather(append)] $out: &mut $gather) {
                for $i in calls {
                    $body;
                }
            }

            let plain = |$out: &mut $gather, calls: Range<usize>| calls.for_each(|$i| _ = $body);
            in_every_pool(move || {
                let mut replaced = Tracked::new($empty);
                let (mut appended, mut all): ($gather, $gather) = ($empty, $empty);
                for (first, len) in LENGTHS.iter().flat_map(|len| [len; 3]).enumerate() {
                    let (calls, mut last) = (first..first + len, all.empty());
                    plain(&mut last, calls.clone());
                    plain(&mut all, calls.clone());
                    replace(calls.clone(), &mut replaced).schedule();
                    append(calls, &mut appended).run();
                    assert!(*replaced.get() == last && appended == all, "{len} calls");
                }
            });
        }
    )*};
}

matches_the_plain_loop! {
    a_list: Vec::new(), |out: Vec<usize>, i| if i % 3 == 1 { out.push(i) };
    a_text: String::new(), |out: String, i| out.push(char::from(i as u8));
    a_set: HashSet::new(), |out: HashSet<usize>, i| out.insert(i % 700);
    a_total: Sum(0), |out: Sum<usize>, i| out.0 += usize::from(i as u8);
    an_extreme: Max::default(), |out: Max<(u32, usize)>, i| out.offer((i as u32 % 11, i));
    a_histogram: Histogram::new(9), |out: Histogram, i| out.add(i % 9);
    a_mesh: Mesh::default(), |out: Mesh<usize>, i| out.add([i, i + 1], [1, 0, 1]);
    a_map: KeepLast::default(), |out: KeepLast<HashMap<usize, usize>>, i| out.insert(i % 50, i);
    a_map_of_lists: MergeValues::default(),
        |out: MergeValues<BTreeMap<usize, Vec<usize>>>, i| out.value_mut(i % 7).push(i);
}

#[test]
fn one_thread_hashes_each_key_once_as_the_plain_loop_does() {
    static HASHES: AtomicUsize = AtomicUsize::new(0);

    #[derive(PartialEq, Eq)]
    struct Key(usize);

    impl Hash for Key {
        fn hash<H: Hasher>(&self, state: &mut H) {
            HASHES.fetch_add(1, Relaxed);
            self.0.hash(state);
        }
    }

    #[job]
    fn collect(#[each] i: usize, #[gather] keys: &mut HashSet<Key>) {
        keys.insert(Key(i));
    }

    pool_of(0).enter(|| {
        let mut keys = Tracked::new(HashSet::new());
        collect(0..5_000, &mut keys).run();
        HASHES.store(0, Relaxed);
        collect(0..5_000, &mut keys).run();
        assert_eq!((keys.get().len(), HASHES.load(Relaxed)), (5_000, 5_000));
    });
}

#[test]
fn a_body_that_could_notice_its_parts_always_has_them() {
    #[job]
    fn first_in_part(
        #[each] i: usize,
        #[gather] seen: &mut HashSet<usize>,
        #[gather] firsts: &mut Vec<usize>,
    ) {
        if seen.insert(i % 5) {
            firsts.push(i);
        }
    }

    #[job]
    fn describe(#[each] i: usize, #[gather] lengths: &mut Vec<usize>) {
        lengths.push(format!("{lengths:?}").len() + i);
    }

    #[job]
    fn add_floats(#[each] i: usize, #[gather] totals: &mut MergeValues<BTreeMap<u8, Sum<f32>>>) {
        totals.value_mut(0).0 += 1.0 / (1 + i) as f32;
    }

    in_every_pool(|| {
        let mut seen = Tracked::new(HashSet::new());
        let (mut firsts, mut lengths) = (Tracked::new(Vec::new()), Tracked::new(Vec::new()));
        let mut totals = Tracked::new(MergeValues::default());
        let mut run = || {
            first_in_part(0..100, &mut seen, &mut firsts).run();
            describe(0..100, &mut lengths).run();
            add_floats(0..1_000, &mut totals).run();
            (firsts.get().clone(), lengths.get().clone(), totals.get()[&0].0.to_bits())
        };
        let first = run();
        assert!(first.0.len() > 5);
        (0..100).for_each(|_| assert_eq!(run(), first));
    });
}

#[test]
fn a_users_code_under_a_familiar_name_sees_only_parts() {
    trait Sink {
        fn push(&mut self, value: usize) -> usize;
    }

    impl Sink for Vec<usize> {
        fn push(&mut self, value: usize) -> usize {
            Vec::push(self, value);
            self.len()
        }
    }

    struct Doubling;

    impl AddAssign<Doubling> for u64 {
        fn add_assign(&mut self, _: Doubling) {
            *self = *self * 2 + 1;
        }
    }

    #[job]
    fn note_places<S: Gather + Sink>(#[each] place: &mut usize, #[gather] out: &mut S) {
        *place = out.push(1);
    }

    #[job]
    fn double(#[each] _i: usize, #[gather] total: &mut Sum<u64>) {
        total.0 += Doubling;
    }

    pool_of(0).enter(|| {
        let (mut places, mut list, mut total) = (vec![0; 32], Vec::new(), Sum(0));
        for _ in 0..3 {
            note_places(&mut places, &mut list).run();
            double(0..32, &mut total).run();
            assert_eq!((places.iter().max(), total.0), (Some(&2), 16 * 3));
        }
    });
}
