//! Frame-paced work: a frame of light stages, one beside background work, and a pool nearly idle.

use std::cell::RefCell;
use std::hint::black_box;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;
use std::time::{Duration, Instant};

use bench_scheduler::elements::{Compute, Light, check_and_reset, fresh};
use bench_scheduler::graph::churn;
use bench_scheduler::pace::Pace;
use harness::{Row, Suite, Target, Timer};
use piecework::Tracked;

use super::loops::Loop;
use crate::ours;
use crate::peers::{self, Peer, Rayon, Sides};

pub const ARRAYS: usize = 4;
pub const ARRAY_LEN: usize = 4096;
pub const STAGES: usize = 8;

const PACED_LEN: usize = 65_536;
const PACED_FRAMES: usize = 100;
const FRAME_GAP: Duration = Duration::from_micros(500);
const BACKGROUND_BATCH: Duration = Duration::from_micros(200);
/// Per thread: several times what a sample has time for.
const BACKGROUND_BATCHES: usize = 4000;

pub fn run(suite: &Suite) {
    light_stages(suite);
    beside_background(suite);
    nearly_idle(suite);
}

/// Our side of a frame that takes each of some arrays through `stages` loops.
pub fn our_frames(pace: Pace, arrays: usize, len: usize, stages: usize) -> impl FnMut(&mut Timer) {
    let mut arrays: Vec<_> = (0..arrays).map(|_| Tracked::new(fresh::<Light>(len))).collect();
    move |timer| {
        let steps = pace.measure(timer, |calls| {
            (0..calls / stages).for_each(|_| ours::frame(&mut arrays, stages));
        });
        arrays.iter_mut().for_each(|array| check_and_reset(array.get_mut(), steps));
    }
}

fn light_stages(suite: &Suite) {
    let Some(row) = suite.row("frame of 4 × 8 light stages") else { return };
    let pace = Pace::warm::<Light>(ARRAYS * ARRAY_LEN, STAGES);
    let work = Loop::<Light>::new(ARRAYS * ARRAY_LEN, pace);
    let row = row
        .target(Target::times_best_peer(1.0))
        .ours(our_frames(pace, ARRAYS, ARRAY_LEN, STAGES))
        .peer("rayon scope", |timer| {
            work.sample(timer, |elements, calls| {
                (0..calls / STAGES).for_each(|_| Rayon::spawn_stages(elements, ARRAY_LEN, STAGES));
            });
        });
    work.add_peers(work.add_plain(row)).run();
}

fn nearly_idle(suite: &Suite) {
    let Some(row) = suite.row("CPU used at one small job per 16 ms") else { return };
    let mut work = Loop::<Light>::new(1000, Pace::Sparse);
    work.grains.truncate(1);
    // Scheduled, because `run` might finish so small a job without the pool.
    let row = row
        .unit("ms/s")
        .budget(3, 0.0)
        .target(Target::times(1.0, "forte"))
        .target(Target::times(1.0, "rayon"))
        .ours(our_frames(Pace::Sparse, 1, 1000, 1))
        .reference("piecework with run", |timer| work.sample(timer, ours::run_loops));
    work.add_peers(work.add_plain(row)).run();
}

fn beside_background(suite: &Suite) {
    const ALONE: &str = "piecework, frame alone";
    let Some(row) = suite.row("frame while background jobs fill the pool") else { return };
    let array = RefCell::new([Tracked::new(fresh::<Compute>(PACED_LEN))]);
    let our_frames = |timer: &mut Timer| {
        let array = &mut *array.borrow_mut();
        paced_frames(timer, || ours::frame(array, STAGES));
        check_and_reset(array[0].get_mut(), PACED_FRAMES * STAGES);
    };
    let one_batch = BACKGROUND_BATCH.as_nanos() as f64;
    let row = row
        .budget(5, 0.0)
        .target(Target::times(1.0, ALONE).or_behind_by(one_batch).on_p99())
        .reference(ALONE, our_frames)
        .ours(|timer| {
            let batches = BACKGROUND_BATCHES * harness::threads();
            let finished = ours::with_background(batches, background_batch, || our_frames(timer));
            assert!(
                (1..batches).contains(&finished),
                "the background work did not span the frames"
            );
        });
    peers::add_all(row, &BesideBackground).run();
}

fn paced_frames(timer: &mut Timer, mut frame: impl FnMut()) {
    for _ in 0..PACED_FRAMES {
        thread::sleep(FRAME_GAP);
        timer.time(&mut frame);
    }
}

fn background_batch() {
    let start = Instant::now();
    while start.elapsed() < BACKGROUND_BATCH {
        black_box(churn(black_box(1), 100));
    }
}

struct BesideBackground;

impl<'a> Sides<'a> for BesideBackground {
    fn add<P: Peer>(&self, row: Row<'a>) -> Row<'a> {
        static QUEUED: AtomicUsize = AtomicUsize::new(0);
        static IS_WANTED: AtomicBool = AtomicBool::new(false);
        fn batch_if_wanted() {
            if IS_WANTED.load(SeqCst) {
                background_batch();
            }
            QUEUED.fetch_sub(1, SeqCst);
        }

        // Without a worker, nothing would ever drain a peer's queue.
        let Some(spawn) = P::background_spawner().filter(|_| harness::threads() > 1) else {
            return row;
        };
        let mut elements = fresh::<Compute>(PACED_LEN);
        let grain = PACED_LEN.div_ceil(4 * harness::threads());
        row.peer(P::NAME, move |timer| {
            let batches = BACKGROUND_BATCHES * harness::threads();
            QUEUED.store(batches, SeqCst);
            IS_WANTED.store(true, SeqCst);
            // From outside the pool, so that they go to the queue that workers look at last.
            let queueing = thread::spawn(move || (0..batches).for_each(|_| spawn(batch_if_wanted)));
            queueing.join().expect("spawning does not panic");
            paced_frames(timer, || P::run_loops(&mut elements, grain, STAGES));
            IS_WANTED.store(false, SeqCst);
            while QUEUED.load(SeqCst) > 0 {
                thread::sleep(FRAME_GAP);
            }
            check_and_reset(&mut elements, PACED_FRAMES * STAGES);
        })
    }
}
