//! What the gathers allocate.
// Without the block pool, the scheduler itself allocates.
#![cfg(not(piecework_unpooled))]

#[path = "../support/allocations.rs"]
mod allocations;

use std::collections::{BinaryHeap, HashMap, HashSet, VecDeque};
use std::sync::{Mutex, PoisonError};

use piecework::gather::{Histogram, KeepLast, Mesh, MultiMap, filter, prefix_sum};
use piecework::prelude::*;
use piecework::{Gather, Pool, Recycler};

/// Large enough for every merge to take its parallel path.
const LEN: usize = 70_000;

/// Its resets keep the list's capacity, and leaves `Bounds` to the default one.
struct Track(Bounds, Vec<usize>);

struct Bounds(usize);

impl Gather for Bounds {
    fn empty(&self) -> Self {
        Self(0)
    }

    fn merge(&mut self, later: &mut Self) {
        self.0 = self.0.max(later.0);
    }
}

impl Gather for Track {
    fn empty(&self) -> Self {
        Self(self.0.empty(), Vec::new())
    }

    fn merge(&mut self, later: &mut Self) {
        self.0.merge(&mut later.0);
        self.1.append(&mut later.1);
    }

    fn reset(&mut self) {
        self.1.clear();
        self.0.reset();
    }

    fn reset_like(&mut self, _: &Self) {
        self.reset();
    }
}

#[job]
fn fill_own(#[each] i: usize, #[gather] track: &mut Track, #[gather] bounds: &mut Bounds) {
    track.1.push(i);
    bounds.0 = i;
}

#[job]
fn fill(
    #[each] i: usize,
    #[gather] list: &mut Vec<usize>,
    #[gather] queue: &mut VecDeque<usize>,
    #[gather] histogram: &mut Histogram,
    #[gather] latest: &mut KeepLast<HashMap<usize, usize>>,
    #[gather] groups: &mut MultiMap<usize, usize>,
) {
    list.push(i);
    queue.push_back(i);
    histogram.add(i % histogram.len());
    latest.insert(i % 100, i);
    groups.insert(i % 3000, i);
}

#[job]
fn gather_with<G: Gather, F: Fn(&mut G, usize)>(#[each] i: usize, #[gather] out: &mut G, add: &F) {
    add(out, i);
}

/// Runs `test` with no workers, where a pool's warmth does not depend on timing, and while no other
/// test allocates.
fn alone(test: impl FnOnce()) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    Pool::builder().workers(0).build().unwrap().enter(test);
}

#[track_caller]
fn assert_allocates_nothing_once_warm(mut frame: impl FnMut()) {
    (0..3).for_each(|_| frame());
    let before = allocations::on_this_thread();
    (0..2).for_each(|_| frame());
    assert_eq!(allocations::on_this_thread(), before);
}

/// The megabytes that are live after `work`, with what it returns, and were not before.
fn megabytes_kept<R>(work: impl FnOnce() -> R) -> usize {
    let before = allocations::live_bytes();
    let _result = work();
    allocations::live_bytes().saturating_sub(before) >> 20
}

#[test]
fn warm_gathers_and_ready_jobs_allocate_nothing() {
    alone(warm_frames);
}

fn warm_frames() {
    let (mut list, mut even) = (Tracked::new(Vec::new()), Tracked::new(Vec::new()));
    let mut queue = Tracked::new(VecDeque::new());
    let mut histogram = Tracked::new(Histogram::new(1024));
    let mut latest = Tracked::new(KeepLast::default());
    let mut groups = Tracked::new(MultiMap::new());
    let mut track = Tracked::new(Track(Bounds(0), Vec::new()));
    let mut bounds = Tracked::new(Bounds(0));
    assert_allocates_nothing_once_warm(|| {
        fill_own(0..LEN, &mut track, &mut bounds).run();
        fill(0..LEN, &mut list, &mut queue, &mut histogram, &mut latest, &mut groups).schedule();
        filter(&list, &mut even, |i| i % 2 == 0).schedule();
        prefix_sum(even.slice_mut(..20_000)).schedule();
        assert_eq!((even.get().len(), groups.get().len()), (LEN / 2, LEN));
    });
}

#[test]
fn warm_plain_gathers_allocate_nothing() {
    fn check<G: Gather>(mut out: G, add: impl Fn(&mut G, usize) + Sync) {
        assert_allocates_nothing_once_warm(|| {
            gather_with(0..LEN, &mut out, &add).run();
            job(|| gather_with(0..100, &mut out, &add).run()).run();
        });
    }

    alone(|| {
        let text = String::from("borrowed");
        check(Vec::new(), |out, i| out.push(&text[i % 8..]));
        check(VecDeque::new(), VecDeque::push_back);
        check(BinaryHeap::new(), BinaryHeap::push);
        check(String::new(), |out, _| out.push('x'));
        check(HashSet::new(), |out, i| _ = out.insert(i % 300));
        check(KeepLast::new(HashMap::new()), |out, i| out.insert(i % 300, i));
        check(Histogram::new(5000), |out, i| out.add(i % 5000));
        check(Mesh::default(), |out, i| out.add([i], [0]));
        let mut histograms = [Histogram::new(16), Histogram::new(64)];
        assert_allocates_nothing_once_warm(|| {
            for bins in &mut histograms {
                gather_with(0..LEN, bins, &|out: &mut Histogram, i| out.add(i % 16)).run();
            }
        });
    });
}

#[test]
fn parts_do_not_each_keep_their_peak() {
    /// Each frame gathers 0.5 MB from another part, and a little from all.
    fn check<G: Gather + Sync + 'static>(empty: G, push: impl Fn(&mut G, [u64; 16]) + Sync) {
        let explode = |frame: usize, out: &mut G, i: usize| {
            (0..if i == frame { 4000 } else { 40 }).for_each(|value| push(out, [value; 16]));
        };
        let (mut plain, mut tracked) = (empty.empty(), Tracked::new(empty));
        let kept = megabytes_kept(|| {
            for frame in 0..32 {
                let add = |out: &mut G, i| explode(frame, out, i);
                gather_with::<G, _>(0..64, &mut tracked, &add).run();
                gather_with::<G, _>(0..64, &mut plain, &add).run();
            }
        });
        assert!(kept <= 20, "{kept} MB in {}", std::any::type_name::<G>());
    }

    alone(|| {
        check(Vec::new(), Vec::push);
        check(VecDeque::new(), VecDeque::push_back);
        check(Mesh::default(), |mesh, vertex| mesh.add([vertex], []));
        check(MultiMap::new(), |map, value| map.insert(value[0] % 16, value));
    });
}

#[test]
fn a_spike_is_given_back() {
    alone(|| {
        let add = |out: &mut Vec<[u8; 1024]>, _| out.push([0; 1024]);
        let once = megabytes_kept(|| gather_with(0..40_000, &mut Vec::new(), &add).run());
        assert!(once <= 4, "{once} MB");

        let mut tracked = Tracked::new(Vec::new());
        let after_quiet_frames = megabytes_kept(|| {
            gather_with(0..10_000, &mut Vec::new(), &add).run();
            gather_with::<Vec<_>, _>(0..10_000, &mut tracked, &add).run();
            *tracked.get_mut() = Vec::new();
            for _ in 0..1000 {
                gather_with(0..10, &mut Vec::new(), &add).run();
                gather_with::<Vec<_>, _>(0..10, &mut tracked, &add).run();
            }
        });
        assert!(after_quiet_frames <= 4, "{after_quiet_frames} MB");
    });
}

#[test]
fn parts_that_a_job_has_stopped_needing_are_given_back() {
    #[job]
    fn emit(#[each] i: usize, limit: usize, #[gather] out: &mut Vec<[u8; 1024]>) {
        if i < limit {
            out.push([0; 1024]);
        }
    }

    alone(|| {
        let mut tracked = Tracked::new(Vec::new());
        let kept = megabytes_kept(|| {
            emit(0..10_000, usize::MAX, &mut tracked).run();
            *tracked.get_mut() = Vec::new();
            (0..1000).for_each(|_| emit(0..10_000, 10, &mut tracked).run());
        });
        assert!(kept <= 4, "{kept} MB");
    });
}

#[test]
fn a_part_does_not_keep_a_large_table_that_it_took_from_the_whole() {
    alone(|| {
        let kept = megabytes_kept(|| {
            let mut latest = KeepLast::new(HashMap::with_capacity(2_000_000));
            gather_with(0..100, &mut latest, &|out: &mut KeepLast<HashMap<_, _>>, i| {
                out.insert(i, i)
            })
            .run();
        });
        assert!(kept <= 4, "{kept} MB");
    });
}

#[test]
fn appending_to_a_multi_map_keeps_no_old_copies() {
    #[job]
    fn record(#[each] i: usize, #[gather(append)] events: &mut MultiMap<usize, usize>) {
        events.insert(i % 1000, i);
    }

    alone(|| {
        let mut events = Tracked::new(MultiMap::new());
        let kept = megabytes_kept(|| (0..12).for_each(|_| record(0..40_000, &mut events).run()));
        assert!(events.get().get(&7).iter().copied().eq((0..480).map(|k| k % 40 * 1000 + 7)));
        assert!(kept <= 4 * 7, "{kept} MB for 7 MB of entries");
    });
}

#[test]
fn a_large_histogram_takes_one_part_for_one_thread() {
    alone(|| {
        let mut bins = Tracked::new(Histogram::new(1 << 17));
        let add = |out: &mut Histogram, i| out.add(i % 1000);
        assert!(megabytes_kept(|| gather_with(0..1 << 20, &mut bins, &add).run()) <= 2);
    });
}

#[test]
fn plain_rows_take_no_memory() {
    alone(|| {
        let mut image = vec![0_u8; 3 << 20];
        let kept = megabytes_kept(|| for_each(image.chunks_exact_mut(3), |pixel| pixel[0] = 255));
        assert_eq!(kept, 0);
    });
}

#[test]
fn warm_recycled_lists_allocate_nothing() {
    alone(|| {
        let lists = Recycler::new();
        let mut last_frames = lists.take();
        assert_allocates_nothing_once_warm(|| {
            let mut list = lists.take();
            gather_with::<Vec<_>, _>(0..LEN, &mut list, &Vec::push).run();
            job_with((&list, &last_frames), |_| ()).schedule().complete();
            last_frames = list;
        });
    });
}
