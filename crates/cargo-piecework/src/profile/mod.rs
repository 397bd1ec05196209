//! `cargo piecework profile`: where a frame's time went, and what to change.
//!
//! A file becomes a [`Trace`], that an [`Analysis`], and that a [`Report`], which is written as
//! text, JSON, DOT or a page.

mod advice;
mod analysis;
mod comparison;
mod concurrency;
mod dot;
mod explanation;
mod failures;
mod jobs;
mod omissions;
mod page;
mod program;
mod report;
mod summary;
mod trace;
mod units;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{ExitCode, ExitStatus};
use std::str::FromStr;

use anyhow::{Context, Result, ensure};

use crate::cargo::Selection;
use crate::output;
use analysis::Analysis;
use analysis::spread::Spread;
use comparison::Comparison;
use program::Run;
use report::Report;
use trace::Trace;

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
enum Format {
    /// The summary
    #[default]
    Text,
    /// The whole report
    Json,
    /// The frame's dependency graph, for Graphviz
    Dot,
}

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A saved trace to open, instead of running a program
    #[arg(conflicts_with_all = ["save", "arguments"])]
    trace: Option<PathBuf>,

    /// The frame whose breakdown, critical path and graph are given: a number from 0, `median` or `worst`
    #[arg(long, default_value = "median")]
    frame: FrameChoice,

    /// An older trace to compare with, job by job
    #[arg(long, value_name = "TRACE")]
    compare: Option<PathBuf>,

    /// Where to keep the trace [default: target/piecework/PROGRAM.trace.json]
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    /// Write one self-contained page, with the timeline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// The program's own arguments
    #[arg(last = true)]
    arguments: Vec<OsString>,

    #[command(flatten)]
    selection: Selection,
}

impl Args {
    /// Exits with 1 if the program that it ran failed.
    pub fn run(self) -> Result<ExitCode> {
        // First, because the run may replace this very file.
        let old = self.compare.as_deref().map(analyse).transpose()?;
        let Run { trace: path, others, status } = self.obtain_trace()?;
        let analysis = analyse(&path)?;
        let mut report = Report::new(&analysis, self.frame.resolve(&analysis)?);
        report.omissions.extend(others.iter().map(|other| omissions::other_recorder(other)));
        report.comparison = old.map(|old| Comparison::new(&old, &analysis));

        if let Some(page) = &self.html {
            let mut inputs = [&path].into_iter().chain(&self.compare);
            ensure!(
                !inputs.any(|input| is_same_file(input, page)),
                "--html would overwrite the trace {}; give the page a name of its own",
                page.display()
            );
            let write = || page::write(&analysis, &report, BufWriter::new(File::create(page)?));
            write().with_context(|| format!("cannot write {}", page.display()))?;
            output::tell("note", format_args!("the page is in {}", page.display()));
        }

        let mut out = output::stdout();
        match self.format {
            Format::Text => summary::write(&report, &mut out)?,
            Format::Json => {
                serde_json::to_writer_pretty(&mut out, &report)?;
                writeln!(out)?;
            }
            Format::Dot => dot::write(&report.frame, &mut out)?,
        }
        out.flush()?;
        Ok(ExitCode::from(u8::from(!status.success())))
    }

    fn obtain_trace(&self) -> Result<Run> {
        if let Some(path) = &self.trace {
            ensure!(
                self.selection == Selection::default(),
                "pass either a saved trace or the flags that choose a program; \
                 a program's own arguments go after `--`"
            );
            return Ok(Run {
                trace: path.clone(),
                others: Vec::new(),
                status: ExitStatus::default(),
            });
        }
        program::record(&self.selection, &self.arguments, self.save.as_deref())
    }
}

fn analyse(path: &Path) -> Result<Analysis> {
    let trace = Trace::open(path)?;
    if let Some((count, phase, category)) = &trace.ignored {
        let (events, path) = (units::count(*count, "event"), path.display());
        let example = format!("`ph` {phase:?} and `cat` {category:?}");
        output::tell(
            "warning",
            format!("ignored {events} in {path} of unknown kind, the first with {example}"),
        );
    }
    Ok(Analysis::new(trace))
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    matches!((fs::canonicalize(a), fs::canonicalize(b)), (Ok(a), Ok(b)) if a == b)
}

#[derive(Clone, Copy, Debug)]
enum FrameChoice {
    Median,
    Worst,
    Number(usize),
}

impl FromStr for FrameChoice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "median" => Ok(Self::Median),
            "worst" => Ok(Self::Worst),
            _ => {
                text.parse().map(Self::Number).or(Err("pass a number from 0, `median` or `worst`"))
            }
        }
    }
}

impl FrameChoice {
    fn resolve(self, analysis: &Analysis) -> Result<usize> {
        let mut times = analysis.frames.iter().map(|frame| frame.time.len());
        let (spread, last) = (Spread::of(times.clone().collect()), times.len() - 1);
        let found = match self {
            Self::Median => times.position(|time| time == spread.median_ns),
            Self::Worst => times.position(|time| time == spread.worst_ns),
            Self::Number(number) => Some(number).filter(|&number| number <= last),
        };
        found.with_context(|| format!("--frame is past the trace's last frame, which is {last}"))
    }
}
