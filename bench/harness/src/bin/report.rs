//! Writes the table and the chart from what the suites saved. `bench/run` calls it.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [directory, setting, saved @ ..] = &arguments[..] else {
        eprintln!("Usage: report DIRECTORY SETTING SAVED_RESULTS...");
        return ExitCode::from(2);
    };
    let saved: Vec<PathBuf> = saved.iter().map(PathBuf::from).collect();
    if let Err(error) = harness::report::write(Path::new(directory), setting, &saved) {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
