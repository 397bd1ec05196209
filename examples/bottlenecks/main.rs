//! One program for each thing that the profiler finds, each with its repair.
//!
//! ```text
//! cargo piecework profile --example bottlenecks -- stall
//! cargo piecework profile --example bottlenecks -- stall --repaired
//! ```

use std::hint::black_box;

use clap::{Parser, ValueEnum};
use piecework::prelude::*;
use piecework::trace;

/// Runs frames that have one known bottleneck, to try the profiler on.
#[derive(Parser)]
#[command(name = "bottlenecks")]
struct Options {
    bottleneck: Bottleneck,

    /// Do as the profiler advises
    #[arg(long)]
    repaired: bool,

    /// How many frames
    #[arg(long, default_value_t = 100)]
    frames: u32,
}

#[derive(Clone, Copy, ValueEnum)]
enum Bottleneck {
    /// Three jobs in a row outlast the longest job
    Path,
    /// The main thread waits for a job before it does its own work
    Stall,
    /// Two jobs take turns at one container
    Chain,
    /// Thousands of jobs do next to nothing
    Tiny,
    /// One batch has all the heavy elements
    Uneven,
    /// A job needs more scratch memory than a block has
    Temp,
    /// A small write waits for a background job that reads
    Pulled,
}

/// Stands in for real work: about a nanosecond a step.
fn toil(steps: u64) -> u64 {
    (0..steps).fold(1, |state, step| black_box(state ^ step).wrapping_mul(31))
}

#[job]
fn stage(input: &u64, output: &mut u64, steps: u64) {
    *output = input ^ toil(steps);
}

#[job]
fn herd(animals: &mut [u64]) {
    animals.iter_mut().for_each(|animal| *animal = toil(1000));
}

#[job]
fn shade(#[each] row: usize, #[each] color: &mut u64) {
    *color = toil(if row < 32 { 50_000 } else { 5_000 });
}

#[job]
fn search(rounds: usize, rewind: bool, #[temp] temp: &Temp) {
    let round = |temp: &Temp| _ = black_box(temp.alloc_slice_fill(64 << 10, 0_u8));
    for _ in 0..rounds {
        if rewind { temp.scope(round) } else { round(temp) }
    }
}

fn path() {
    let [input, mut mesh, mut pose, mut image, mut sound] = [0; 5].map(Tracked::new);
    stage(&input, &mut mesh, 400_000).named("load").schedule();
    stage(&input, &mut sound, 700_000).named("mix").schedule();
    stage(&mesh, &mut pose, 500_000).named("solve").schedule();
    stage(&pose, &mut image, 400_000).named("draw").schedule();
    black_box((image.get(), sound.get()));
}

fn stall(repaired: bool) {
    let [input, mut bodies] = [0; 2].map(Tracked::new);
    let draw_menu = || {
        let _span = trace::span("menu");
        toil(1_000_000)
    };
    stage(&input, &mut bodies, 1_000_000).named("physics").schedule();
    if repaired {
        black_box((draw_menu(), bodies.get()));
    } else {
        black_box((bodies.get(), draw_menu()));
    }
}

fn chain(repaired: bool) {
    if repaired {
        let [mut birds, mut fish] = [vec![0; 1000], vec![0; 1000]].map(Tracked::new);
        herd(&mut birds).named("birds").schedule();
        herd(&mut fish).named("fish").schedule();
        black_box((birds.get(), fish.get()));
    } else {
        let mut animals = Tracked::new(vec![0; 2000]);
        herd(animals.slice_mut(0..1000)).named("birds").schedule();
        herd(animals.slice_mut(1000..2000)).named("fish").schedule();
        black_box(animals.get());
    }
}

fn tiny(repaired: bool) {
    let mut sparks = vec![0; 5000];
    if repaired {
        for_each(&mut sparks, |spark| *spark = toil(20)).named("spark").run();
    } else {
        piecework::scope(|scope| {
            for spark in &mut sparks {
                job(|| *spark = toil(20)).named("spark").schedule_in(scope);
            }
        });
    }
}

fn uneven(repaired: bool) {
    shade(.., &mut vec![0; 64]).batch_size(if repaired { 1 } else { 32 }).run();
}

fn pulled(world: &mut Tracked<u64>, frame: u32, repaired: bool) {
    if frame % 25 == 10 {
        let copy = Tracked::new(*world.get());
        let source = if repaired { &copy } else { &*world };
        let save = job_with(source, |world| _ = black_box(world ^ toil(10_000_000)));
        save.named("autosave").priority(Priority::Background).schedule();
    }
    job_with(&mut *world, |world| *world ^= toil(500_000)).named("tick").schedule();
    black_box(world.get());
}

fn main() {
    let Options { bottleneck, repaired, frames } = Options::parse();
    let mut world = Tracked::new(0);
    for frame in 0..frames {
        match bottleneck {
            Bottleneck::Path => path(),
            Bottleneck::Stall => stall(repaired),
            Bottleneck::Chain => chain(repaired),
            Bottleneck::Tiny => tiny(repaired),
            Bottleneck::Uneven => uneven(repaired),
            Bottleneck::Temp => search(48, repaired).run(),
            Bottleneck::Pulled => pulled(&mut world, frame, repaired),
        }
        trace::frame();
    }
}
