//! The command line.

use std::env;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::cargo::wrapper;
use crate::inspect::commands::{check, inspect, list};
use crate::{output, profile};

/// See the machine code of Piecework jobs, and where a frame's time went.
#[derive(Debug, Parser)]
#[command(name = "cargo-piecework", bin_name = "cargo piecework", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// List the jobs of a program, with a verdict on each one's hot loop
    List(list::Args),
    /// Show the machine code of jobs or other functions
    Inspect(inspect::Args),
    /// Fail if a job marked `expect_vectorized` has a scalar hot loop, or if none is marked
    Check(check::Args),
    /// Run a program, or open a trace, and show where each frame's time went
    Profile(profile::Args),
}

impl Command {
    fn run(self) -> Result<ExitCode> {
        match self {
            Self::List(args) => list::run(&args),
            Self::Inspect(args) => inspect::run(&args),
            Self::Check(args) => check::run(&args),
            Self::Profile(args) => args.run(),
        }
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    if let Some(outcome) = wrapper::run_if_wrapping() {
        return output::exit_code(outcome);
    }
    // Cargo passes the subcommand's name first; a direct call does not.
    let mut args: Vec<_> = env::args_os().collect();
    if args.get(1).is_some_and(|first| first == "piecework") {
        args.remove(1);
    }
    let outcome = Cli::try_parse_from(args).map_or_else(|e| e.exit(), |cli| cli.command.run());
    output::exit_code(outcome)
}
