//! The inspector's speed, on the disassembly of a real program.
//!
//! `cargo bench -p cargo-piecework [-- PROGRAM]`. The program needs symbols and over a million
//! instructions; the default is cargo itself.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Result, ensure};
use cargo_piecework::inspect::binary::Binary;
use cargo_piecework::inspect::inspector::Inspector;
use cargo_piecework::inspect::listing::{Listing, Options, Query, Search, View};
use cargo_piecework::inspect::style::Palette;
use cargo_piecework::inspect::viewer::{Start, Viewer};
use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use memchr::memmem;

/// The size of the search for which Unity publishes its inspector's times.
const LINES: usize = 135_582;
const HITS: usize = 21_769;
const ROUNDS: usize = 31;
const FRAME: Duration = Duration::from_millis(16);

fn main() -> Result<()> {
    let program = env::args()
        .skip(1)
        .find(|arg| !arg.starts_with('-'))
        .map_or(env!("CARGO").into(), PathBuf::from);
    println!("program: {} ({} MB)", program.display(), fs::metadata(&program)?.len() / 1_000_000);

    let started = Instant::now();
    let inspector = open(&program)?;
    black_box(viewer(&inspector).frame(Palette::Color));
    let first_screen = started.elapsed();
    report(
        "first screen",
        format!("{first_screen:.0?}"),
        "under 1 s",
        first_screen < Duration::from_secs(1),
    );

    let [small, large] = [LINES, 10 * LINES].map(|lines| Loaded::new(&inspector, lines));
    ensure!(large.listing.rows.len() >= 10 * LINES, "the program is too small; pass a larger one");
    for text in ["mov", "rax", "qword ptr [r", "core::"] {
        compare_search(&small.listing, text);
    }
    compare_sizes(&small, &large);
    drop((small, large));
    time_keys(&inspector);
    Ok(())
}

fn report(what: &str, figure: String, target: &str, is_met: bool) {
    println!("{what:<58} {figure:<44} {} {target}", if is_met { "meets" } else { "MISSES" });
}

fn open(program: &Path) -> Result<Inspector> {
    Ok(Inspector::new(
        Binary::open(program)?,
        &program.file_stem().unwrap_or_default().to_string_lossy(),
        Path::new(""),
    ))
}

fn viewer(inspector: &Inspector) -> Viewer<'_> {
    let item = inspector.catalog.select(None)[0];
    let start = Start {
        item,
        filter: String::new(),
        copy: None,
        view: View::Asm,
        options: Options::default(),
    };
    let mut viewer = Viewer::new(inspector, None, start);
    viewer.handle(&Event::Resize(200, 60));
    viewer
}

struct Loaded {
    listing: Listing,
    time: Duration,
    /// By how much the process's resident memory grew, where the system says.
    kilobytes: Option<f64>,
}

impl Loaded {
    /// Starts afresh, so that no size gains from what another has cached.
    fn new(inspector: &Inspector, lines: usize) -> Self {
        let resident = || {
            let status = fs::read_to_string("/proc/self/status").ok()?;
            status.split_once("RssAnon:")?.1.split_whitespace().next()?.parse::<f64>().ok()
        };
        let reopen = inspector.for_other_thread();
        let load = move || {
            let inspector = reopen();
            let (before, started, mut listing) =
                (resident(), Instant::now(), Listing::new(inspector.binary.arch));
            listing.push_program(&inspector, Options::default(), lines);
            Self {
                listing,
                time: started.elapsed(),
                kilobytes: resident().zip(before).map(|(after, before)| after - before),
            }
        };
        thread::spawn(load).join().expect("loading does not panic")
    }
}

fn search(listing: &Listing, text: &str) -> usize {
    let mut search =
        Search::new(&Query { text: text.to_owned(), ..Query::default() }).unwrap().unwrap();
    search.advance(&listing.buffer, usize::MAX);
    black_box(search.hits()).len()
}

/// The median times of two things, taken in turns.
fn interleaved(sides: [&dyn Fn() -> usize; 2]) -> [Duration; 2] {
    let mut times = [const { Vec::new() }; 2];
    for side in (0..2 * ROUNDS).map(|turn| turn % 2) {
        let started = Instant::now();
        black_box(sides[side]());
        times[side].push(started.elapsed());
    }
    times.map(|mut times| *times.select_nth_unstable(ROUNDS / 2).1)
}

fn compare_search(listing: &Listing, text: &str) {
    let bare = || memmem::find_iter(black_box(listing.buffer.text().as_bytes()), text).count();
    let hits = bare();
    assert_eq!(search(listing, text), hits);
    let [ours, bare] = interleaved([&|| search(listing, text), &bare]);
    let (ratio, few) = (ours.div_duration_f64(bare), if hits < HITS { " (few)" } else { "" });
    let what = format!("search `{text}`: {} lines, {hits} hits{few}", listing.rows.len());
    report(&what, format!("{ours:.2?}, {ratio:.2} times memmem"), "at most 2", ratio <= 2.0);
}

fn compare_sizes(small: &Loaded, large: &Loaded) {
    let lines = large.listing.rows.len() as f64 / small.listing.rows.len() as f64;
    let compare = |what: &str, small: f64, large: f64, unit: &str| {
        let figure = format!("{small:.1} to {large:.1} {unit}, {:.1} times", large / small);
        report(
            &format!("{lines:.1} times the lines: {what}"),
            figure,
            "about as many times",
            large / small <= 1.25 * lines,
        );
    };
    let milliseconds = |time: Duration| time.as_secs_f64() * 1e3;
    compare("loading", milliseconds(small.time), milliseconds(large.time), "ms");
    let [few, many] =
        interleaved([&|| search(&small.listing, "mov"), &|| search(&large.listing, "mov")]);
    compare("search", milliseconds(few), milliseconds(many), "ms");
    if let Some((small, large)) = small.kilobytes.zip(large.kilobytes) {
        compare("memory", small / 1e3, large / 1e3, "MB");
    }
}

/// From each key to its finished frame, on the whole program. `^` stands for Control.
fn time_keys(inspector: &Inspector) {
    let mut viewer = viewer(inspector);
    let press = |viewer: &mut Viewer, code, modifiers| {
        let started = Instant::now();
        viewer.handle(&Event::Key(KeyEvent::new(code, modifiers)));
        black_box(viewer.frame(Palette::Color));
        started.elapsed()
    };
    let scripts = [
        ("going down the list", "jjjjjjjjjjjjjjjjjjjjjjjjjjjjjj"),
        ("filtering the list", "fdrop_in^u\n"),
        ("asking for the whole program", "\ta"),
        ("the first search", "/mov rax\nnnnNNN"),
        ("a search that hits nearly everywhere", "/ \nn/e\n"),
        ("ignoring case, then whole words", "/^tRAX^w^w^t\n"),
        ("a regex", "/^rv?mov\\w+ +[xy]mm\\d+\n"),
        ("moving about", "jjj^f^f^f^bGkk^b]][zzZZg"),
    ];
    for (what, script) in scripts {
        let (mut keys, mut slowest) = (script.chars(), Duration::ZERO);
        while let Some(key) = keys.next() {
            let (code, modifiers) = match key {
                '\n' => (KeyCode::Enter, KeyModifiers::NONE),
                '\t' => (KeyCode::Tab, KeyModifiers::NONE),
                '^' => {
                    (KeyCode::Char(keys.next().expect("a key follows ^")), KeyModifiers::CONTROL)
                }
                _ => (KeyCode::Char(key), KeyModifiers::NONE),
            };
            slowest = slowest.max(press(&mut viewer, code, modifiers));
        }
        while viewer.work() || viewer.is_waiting() {
            thread::sleep(Duration::from_micros(100));
        }
        let status = &viewer.lines(Palette::Plain)[58];
        let rows = status.trim_end().rsplit('/').next().unwrap_or_default();
        report(
            &format!("slowest key, {what}"),
            format!("{slowest:.1?} on {rows} lines"),
            "at most 16 ms",
            slowest <= FRAME,
        );
    }
}
