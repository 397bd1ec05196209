//! `cargo piecework check`.

use std::collections::HashSet;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;

use super::{Format, Program};
use crate::cargo::Reach;
use crate::inspect::analysis::Verdict;
use crate::inspect::catalog::{Entry, Item, Level};
use crate::inspect::inspector::{Inspector, SCATTERS};
use crate::inspect::report::diagnostic;
use crate::inspect::report::json::{self, Report};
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
    // A library's job is in each program that runs it, and counts once.
    let (mut marked, mut failed, mut told) = (HashSet::new(), HashSet::new(), HashSet::new());
    let (mut programs, mut reports) = (0, Vec::new());
    args.program.open_each(Reach::All, |inspector, choice| {
        programs += 1;
        let jobs: Vec<_> = inspector.catalog.jobs().filter(|job| job.expects_vectorized).collect();
        args.program.warn_of_newer_sources(inspector, &jobs);
        for job in &jobs {
            let place = inspector.location(job.entry(None).function);
            let identity = (job.name.clone(), place.map(|at| inspector.sources.place(&at)));
            for (verdict, entries) in failures(inspector, job) {
                failed.insert(identity.clone());
                let palette = Palette::for_stream(&io::stderr());
                let render = |choice| {
                    diagnostic::render(inspector, job, &entries, &verdict, choice, palette)
                };
                if args.format == Format::Text && told.insert(render("")) {
                    // The exit code must say that the check failed even if nobody reads why.
                    let _ = writeln!(io::stderr(), "{}", render(choice));
                }
            }
            let scattering = judged(job).find(|&entry| inspector.has_scatters(entry));
            if let (true, Some(Entry { copy: Some(copy), .. })) =
                (marked.insert(identity), scattering)
            {
                tell("note", format_args!("job `{}` at {copy}: {SCATTERS}", job.name));
            }
        }
        if args.format == Format::Json {
            reports.push(Report::new(inspector, &jobs, None, None));
        }
        Ok(())
    })?;

    let has_passed = failed.is_empty() && !marked.is_empty();
    if let Some(mut report) = Report::merged(reports) {
        report.passed = Some(has_passed);
        json::write(stdout(), &report)
            .or_else(|error| if is_closed_pipe(&error) { Ok(()) } else { Err(error) })?;
    }
    let (jobs, programs) = (counted(marked.len(), "job"), counted(programs, "program"));
    match (marked.len(), failed.len()) {
        (0, _) => tell(
            "error",
            format_args!(
                "nothing was checked: no job in {programs} is marked `#[job(expect_vectorized)]`\n\
                 a job has code only in a program that runs it; run it in a test, or choose other programs"
            ),
        ),
        (_, 0) => tell("ok", format_args!("{jobs} marked `expect_vectorized`, all vectorised")),
        (_, failed) => tell(
            "error",
            format_args!("{failed} of {jobs} marked `expect_vectorized` failed the check"),
        ),
    }
    Ok(if has_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The baseline counts only where there is no other level, and a job that has lanes is judged by those.
fn judged(job: &Item) -> impl Iterator<Item = Entry> {
    let has_wider = job.entries.iter().any(|entry| entry.level() > Some(Level::Baseline));
    job.entries.iter().copied().filter(move |entry| {
        entry.has_lanes() == job.has_lanes()
            && (!has_wider || entry.level() > Some(Level::Baseline))
    })
}

/// The levels at which `job` fails, grouped where they fail alike.
fn failures(inspector: &Inspector, job: &Item) -> Vec<(Verdict, Vec<Entry>)> {
    let is_alike = |a: &Verdict, b: &Verdict| {
        a.code() == b.code()
            && a.reasons()
                .iter()
                .map(|reason| &reason.cause)
                .eq(b.reasons().iter().map(|reason| &reason.cause))
    };
    let mut failures: Vec<(Verdict, Vec<Entry>)> = Vec::new();
    for entry in judged(job) {
        let verdict = inspector.verdict(entry);
        match failures.iter_mut().find(|(known, _)| is_alike(known, &verdict)) {
            Some((_, entries)) => entries.push(entry),
            None if verdict.passes() => {}
            None => failures.push((verdict, vec![entry])),
        }
    }
    failures
}
