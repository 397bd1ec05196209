//! The C++ peers: programs in `cpp/`, which the `build` script puts beside this one.

use std::path::PathBuf;
use std::process::Command;

use harness::{Row, Suite};

pub const NAMES: [&str; 3] = ["Taskflow", "oneTBB", "OpenMP"];
pub const NOT_BUILT: &str = "not found by bench/run";

/// A program in the directory of this one, if it was built.
pub fn sibling(path: &str) -> Option<PathBuf> {
    let program = std::env::current_exe().ok()?.parent()?.join(path);
    program.exists().then_some(program)
}

/// The command for one of the pieces of work that `cpp/serve.hpp` lists.
pub fn command(peer: &str, work: &str) -> Option<Command> {
    let mut command = Command::new(sibling(&format!("peer-{}", peer.to_lowercase()))?);
    command.arg(harness::threads().to_string()).args(work.split(' '));
    // Unbound, two of OpenMP's threads can end up spinning for each other on one CPU.
    command.env("OMP_PROC_BIND", "spread");
    Some(command)
}

pub fn add_all<'a>(row: Row<'a>, work: &str, grains: &[usize]) -> Row<'a> {
    NAMES.into_iter().fold(row, |row, peer| match command(peer, work) {
        Some(mut command) => row.peer_process(peer, grains, &mut command),
        None => row.missing(peer, NOT_BUILT),
    })
}

pub fn note_versions(suite: &Suite) {
    let versions = NAMES.map(|peer| {
        let output = command(peer, "version").and_then(|mut command| command.output().ok());
        let version = output.and_then(|output| String::from_utf8(output.stdout).ok());
        format!("{peer} {}", version.as_deref().map_or(NOT_BUILT, str::trim))
    });
    suite.note(format!("C++ peers: {}.", versions.join("; ")));
}
