//! Shows how Temp memory works: many jobs each take four bytes, and report where they got them.
//!
//! `cargo run --release --example temp_blocks`

mod plot;

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;
use std::{ptr, thread};

use clap::Parser;
use piecework::prelude::*;
use piecework::{Pool, thread_index};

const FRAME: Duration = Duration::from_millis(16);

/// Records the address of a Temp allocation in each of many jobs.
#[derive(Parser)]
struct Options {
    /// How many jobs to schedule
    #[arg(long, default_value_t = 100_000)]
    jobs: usize,
    /// How many workers to start [default: the default pool]
    #[arg(long)]
    workers: Option<usize>,
    /// The directory for temp_blocks.csv and temp_blocks.svg
    #[arg(long, default_value = "target")]
    out: PathBuf,
}

#[derive(Clone, Copy, Default)]
struct Sighting {
    thread: usize,
    address: usize,
}

impl Sighting {
    fn take(temp: &Temp) -> Self {
        Self { thread: thread_index(), address: ptr::from_mut(temp.alloc(0_u32)).addr() }
    }
}

/// For each thread, how many allocations it made at each address.
type Tally = BTreeMap<usize, BTreeMap<usize, usize>>;

#[job]
fn record(sighting: &mut Sighting, #[temp] temp: &Temp) {
    *sighting = Sighting::take(temp);
}

/// Returns what was seen outside any job and then in each job, and the frames that it took.
fn experiment(jobs: usize) -> (Vec<Sighting>, u32) {
    let mut sightings = vec![Sighting::default(); jobs + 1];
    sightings[0] = Temp::with(Sighting::take);
    let mut frames = 1;
    piecework::scope(|scope| {
        let handles = sightings[1..].iter_mut().map(|slot| record(slot).schedule_in(scope));
        let all = JobHandle::combine(handles);
        while !all.is_completed() {
            thread::sleep(FRAME);
            frames += 1;
        }
    });
    (sightings, frames)
}

fn tally(sightings: &[Sighting]) -> Tally {
    let mut tally = Tally::new();
    for sighting in sightings {
        *tally.entry(sighting.thread).or_default().entry(sighting.address).or_default() += 1;
    }
    tally
}

fn unique_addresses(tally: &Tally) -> BTreeSet<usize> {
    tally.values().flat_map(BTreeMap::keys).copied().collect()
}

fn hardware_threads() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

fn write_csv(path: &Path, sightings: &[Sighting]) -> io::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    writeln!(file, "Thread Index,Address")?;
    for Sighting { thread, address } in sightings {
        writeln!(file, "{thread},{address}")?;
    }
    file.flush()
}

fn run(options: &Options) -> Result<(), Box<dyn Error>> {
    let (sightings, frames) = match options.workers {
        Some(count) => Pool::builder().workers(count).build()?.enter(|| experiment(options.jobs)),
        None => experiment(options.jobs),
    };
    let tally = tally(&sightings);

    println!("{} jobs and one allocation outside them; frames polled: {frames}\n", options.jobs);
    println!("thread  allocations  unique addresses");
    for (thread, counts) in &tally {
        let allocations: usize = counts.values().sum();
        let addresses: Vec<_> = counts.keys().map(|address| format!("{address:#x}")).collect();
        println!("{thread:>6}  {allocations:>11}  {}: {}", counts.len(), addresses.join(" "));
    }
    println!("\nunique addresses overall: {}", unique_addresses(&tally).len());
    println!("hardware threads: {}", hardware_threads());

    let (csv, svg) = (options.out.join("temp_blocks.csv"), options.out.join("temp_blocks.svg"));
    let cannot_write = |path: &Path, error: &dyn Error| {
        format!("cannot write {}: {error}; choose another place with --out", path.display())
    };
    fs::create_dir_all(&options.out).map_err(|error| cannot_write(&options.out, &error))?;
    write_csv(&csv, &sightings).map_err(|error| cannot_write(&csv, &error))?;
    plot::draw(&svg, &tally).map_err(|error| cannot_write(&svg, &*error))?;
    println!("wrote {} and {}", csv.display(), svg.display());
    Ok(())
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
