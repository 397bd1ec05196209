//! `cargo piecework check`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;

use super::{Format, Program};
use crate::inspect::analysis::Verdict;
use crate::inspect::catalog::{Entry, Item, Level};
use crate::inspect::inspector::Inspector;
use crate::inspect::report::diagnostic;
use crate::inspect::report::json::Report;
use crate::inspect::style::Palette;
use crate::output::{is_closed_pipe, stdout, tell};
use crate::text::counted;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// How to report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    program: Program,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let (mut marked, mut failed, mut report) = (0, 0, None::<Report>);
    args.program.open_each(|inspector| {
        let jobs: Vec<_> = inspector.catalog.jobs().filter(|job| job.expects_vectorized).collect();
        args.program.warn_of_newer_sources(inspector, &jobs);
        marked += jobs.len();
        for job in &jobs {
            let failures = failures(inspector, job);
            failed += usize::from(!failures.is_empty());
            for (verdict, entries) in failures.iter().filter(|_| args.format == Format::Text) {
                let palette = Palette::for_stream(&io::stderr());
                let error = diagnostic::render(inspector, job, entries, verdict, palette);
                // The exit code must say that the check failed even if nobody reads why.
                let _ = writeln!(io::stderr(), "{error}");
            }
        }
        if args.format == Format::Json {
            let own = Report::new(inspector, &jobs, None, None);
            match &mut report {
                Some(report) => report.append(own),
                None => report = Some(own),
            }
        }
        Ok(())
    })?;
    if let Some(mut report) = report {
        report.passed = Some(failed == 0);
        report
            .write(stdout())
            .or_else(|error| if is_closed_pipe(&error) { Ok(()) } else { Err(error) })?;
    }

    let jobs = counted(marked, "job");
    match (marked, failed) {
        (0, _) => tell(
            "warning",
            "no job in this program is marked `#[job(expect_vectorized)]`, so nothing was checked\n\
             a job has code only in a program that runs it; choose one with `--bin`, `--example` or `--test`, or pass `--all-targets`",
        ),
        (_, 0) => tell("ok", format_args!("{jobs} marked `expect_vectorized`, all vectorised")),
        _ => tell(
            "error",
            format_args!("{failed} of {jobs} marked `expect_vectorized` failed the check"),
        ),
    }
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The levels at which `job` fails, grouped where they fail alike. The baseline counts only where
/// there is no other level, and a job that has lanes is judged by those.
fn failures(inspector: &Inspector, job: &Item) -> Vec<(Verdict, Vec<Entry>)> {
    let is_alike = |a: &Verdict, b: &Verdict| {
        a.code() == b.code()
            && a.reasons()
                .iter()
                .map(|reason| &reason.cause)
                .eq(b.reasons().iter().map(|reason| &reason.cause))
    };
    let mut failures: Vec<(Verdict, Vec<Entry>)> = Vec::new();
    let has_wider = job.entries.iter().any(|entry| entry.level() > Some(Level::Baseline));
    let counts = |entry: &&Entry| {
        entry.has_lanes() == job.has_lanes()
            && (!has_wider || entry.level() > Some(Level::Baseline))
    };
    for &entry in job.entries.iter().filter(counts) {
        let verdict = inspector.verdict(entry);
        match failures.iter_mut().find(|(known, _)| is_alike(known, &verdict)) {
            Some((_, entries)) => entries.push(entry),
            None if verdict.passes() => {}
            None => failures.push((verdict, vec![entry])),
        }
    }
    failures
}
