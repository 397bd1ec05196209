//! Thousands of agents that each search for a route in every frame, without touching the heap.
//!
//! `cargo run --release --example pathfinding`

mod grid;
mod plain;
mod search;

use std::alloc::System;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;
use fastrand::Rng;
use grid::{Cell, Grid};
use piecework::gather::Sum;
use piecework::prelude::*;
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// How many columns and rows away an agent looks for its next goal.
const REACH: u32 = 20;

/// A search gives up after this many steps, so that a walled-in agent cannot stall a frame.
const MOST_EXPANSIONS: usize = 2000;

/// The frames in which threads start and pools fill. They are neither timed nor counted.
const WARM_UP_FRAMES: u32 = 3;

/// A* for many agents on a grid, with each search's heap and map in Temp memory.
#[derive(Parser)]
struct Options {
    /// How many agents there are
    #[arg(long, default_value_t = 4000)]
    agents: usize,
    /// How many frames to measure
    #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// The grid's width and height, in cells
    #[arg(long, default_value_t = 512, value_parser = clap::value_parser!(u32).range(16..=16384))]
    size: u32,
}

struct Agent {
    at: Cell,
    goal: Cell,
    rng: Rng,
}

/// The cheapest way to a goal.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Route {
    cost: u32,
    next: Cell,
}

/// Takes one step, and picks another goal on arriving or on finding no way there.
#[job]
fn walk(
    #[each] agent: &mut Agent,
    #[each] route: &Option<Route>,
    grid: &Grid,
    #[gather(append)] arrivals: &mut Sum<u64>,
) {
    if let Some(route) = route {
        agent.at = route.next;
        if agent.at != agent.goal {
            return;
        }
        arrivals.0 += 1;
    }
    agent.goal = pick_goal(grid, agent.at, &mut agent.rng);
}

fn pick_goal(grid: &Grid, at: Cell, rng: &mut Rng) -> Cell {
    // It ends, since the cell that the agent stands on is open.
    loop {
        let cell = grid.cell_near(at, REACH, rng);
        if grid.is_open(cell) {
            return cell;
        }
    }
}

fn place_agents(count: usize, grid: &Grid, rng: &mut Rng) -> Vec<Agent> {
    let open: Vec<Cell> = (0..grid.cell_count() as Cell).filter(|&c| grid.is_open(c)).collect();
    let place = |_| {
        let at = open[rng.usize(..open.len())];
        Agent { at, goal: pick_goal(grid, at, rng), rng: rng.fork() }
    };
    (0..count).map(place).collect()
}

#[derive(Default)]
struct Report {
    job_time: Duration,
    plain_time: Duration,
    allocations: usize,
    wrong_routes: usize,
    arrivals: u64,
}

fn simulate(options: &Options) -> Report {
    let mut rng = Rng::with_seed(1);
    let grid = Tracked::new(Grid::generate(options.size, &mut rng));
    let mut agents = Tracked::new(place_agents(options.agents, grid.get(), &mut rng));
    let mut routes = Tracked::new(vec![None; options.agents]);
    let mut arrivals = Tracked::new(Sum(0));

    let mut report = Report::default();
    for frame in 0..WARM_UP_FRAMES + options.frames {
        if frame == WARM_UP_FRAMES {
            report = Report { wrong_routes: report.wrong_routes, ..Report::default() };
        }
        let start = Instant::now();
        let expected: Vec<_> =
            agents.get().iter().map(|agent| plain::find_route(grid.get(), agent)).collect();
        report.plain_time += start.elapsed();

        let (start, heap) = (Instant::now(), Region::new(ALLOCATOR));
        search::find_routes(&agents, &mut routes, &grid).schedule();
        walk(&mut agents, &routes, &grid, &mut arrivals).schedule();
        report.arrivals = arrivals.get().0;
        report.job_time += start.elapsed();
        report.allocations += heap.change().allocations + heap.change().reallocations;

        report.wrong_routes += routes.get().iter().zip(&expected).filter(|(a, b)| a != b).count();
    }
    report
}

fn main() -> ExitCode {
    let options = Options::parse();
    let Options { agents, frames, size } = options;
    println!("{agents} agents on a grid of {size} x {size}, {frames} frames");
    let report = simulate(&options);
    let temp = Temp::stats();

    println!("jobs with Temp memory    {:.2?} per frame", report.job_time / frames);
    println!("plain loop with std      {:.2?} per frame", report.plain_time / frames);
    println!("goals reached            {}", report.arrivals);
    println!("routes that differ       {}", report.wrong_routes);
    println!("allocations once warm    {}", report.allocations);
    println!(
        "Temp memory              {} KiB at the peak, of a block of {} KiB; {} overflows",
        temp.peak_bytes / 1024,
        temp.block_size / 1024,
        temp.overflows
    );
    if report.wrong_routes == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

#[test]
fn the_jobs_find_the_plain_loops_routes_and_allocate_nothing() {
    let options = Options { agents: 40, frames: 8, size: 48 };
    // Without workers, when the pool is warm does not depend on timing.
    let alone = piecework::Pool::builder().workers(0).build().unwrap().enter(|| simulate(&options));
    assert_eq!((alone.wrong_routes, alone.allocations), (0, 0));
    assert!(alone.arrivals > 0);

    let parallel = simulate(&options);
    assert_eq!((parallel.wrong_routes, parallel.arrivals), (0, alone.arrivals));
}
