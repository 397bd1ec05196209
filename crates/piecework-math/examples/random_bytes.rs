//! Writes `Random`'s numbers until the pipe closes, for a battery of statistical tests.
//!
//! `cargo run --release -p piecework-math --example random_bytes streams | dieharder -g 200 -a`

use std::io::{self, Write};
use std::{env, process};

use piecework_math::Random;

const USAGE: &str = "\
Usage: random_bytes ORDER

  steps     along one stream
  streams   the first number of each stream
  seeds     the first number of each seed
  mixed     four numbers of each stream, for streams that differ in their high half";

fn main() {
    let (start, draws): (fn(u64) -> Random, usize) = match env::args().nth(1).as_deref() {
        Some("steps") => (|_| Random::new(0, 0), usize::MAX),
        Some("streams") => (|n| Random::new(0, n), 1),
        Some("seeds") => (|n| Random::new(n, 0), 1),
        Some("mixed") => (|n| Random::new(0, n.rotate_left(32)), 4),
        _ => {
            eprintln!("{USAGE}");
            process::exit(2);
        }
    };
    let mut out = io::BufWriter::with_capacity(1 << 16, io::stdout().lock());
    for mut random in (0..).map(start) {
        if (0..draws).try_for_each(|_| out.write_all(&random.u32().to_ne_bytes())).is_err() {
            return;
        }
    }
}
