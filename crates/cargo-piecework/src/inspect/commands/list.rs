//! `cargo piecework list`.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use super::{Format, Program, matching, select};
use crate::cargo::Reach;
use crate::inspect::analysis::is_pieceworks;
use crate::inspect::catalog::{Item, holds};
use crate::inspect::inspector::Inspector;
use crate::inspect::report::comparison::{Build, Comparison};
use crate::inspect::report::json::{self, Report};
use crate::inspect::report::plain;
use crate::output::{stdout, tell};
use crate::text::printable;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Only those whose name holds this
    filter: Option<String>,
    /// List every function, not only jobs
    #[arg(long)]
    functions: bool,
    /// Only what has changed since this report, which `list --format json` wrote
    #[arg(long, value_name = "OLD.json")]
    compare: Option<PathBuf>,
    /// How to write the list
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    program: Program,
}

impl Args {
    fn items<'a>(&self, inspector: &'a Inspector) -> Vec<&'a Item> {
        let mut items = matching(&inspector.catalog, self.filter.as_deref(), self.functions);
        items.retain(|item| self.wants(&item.name, item.is_job()));
        items
    }

    fn wants(&self, name: &str, is_job: bool) -> bool {
        match &self.filter {
            Some(filter) => holds(name, filter),
            // The stages of a sort or a filter are jobs too, but a user can do nothing about them.
            None => self.functions || (is_job && !is_pieceworks(name)),
        }
    }
}

pub fn run(args: &Args) -> Result<ExitCode> {
    match &args.compare {
        Some(old) => compare(args, old)?,
        None => list(args)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn list(args: &Args) -> Result<()> {
    let (mut count, mut reports, mut tables) = (0, Vec::new(), Vec::new());
    args.program.open_each(Reach::Shipped, |inspector, choice| {
        let items = args.items(inspector);
        count += items.len();
        if items.is_empty() && choice.is_empty() {
            select(inspector, args.filter.as_deref(), args.functions)?;
        }
        match args.format {
            Format::Json => reports.push(Report::new(inspector, &items, None, None)),
            Format::Text if items.is_empty() => {}
            Format::Text => tables.push((choice.to_owned(), plain::table(inspector, &items))),
        }
        Ok(())
    })?;
    if let Some(filter) = &args.filter {
        ensure!(count > 0, "no program has code for a function named like `{filter}`");
    } else if count == 0 {
        tell(
            "note",
            "the program has no jobs; one that nothing runs or schedules gets no code\n`--functions` lists its functions",
        );
    }

    let mut out = stdout();
    if let Some(report) = Report::merged(reports) {
        json::write(&mut out, &report)?;
    }
    for (index, (choice, table)) in tables.iter().enumerate() {
        if tables.len() > 1 {
            writeln!(out, "{}{}", if index == 0 { "" } else { "\n" }, printable(choice))?;
        }
        table.iter().try_for_each(|line| writeln!(out, "{line}"))?;
    }
    Ok(out.flush()?)
}

fn compare(args: &Args, old: &Path) -> Result<()> {
    // Before the build, which may take long.
    let mut old =
        Build::read(old).with_context(|| format!("cannot compare with `{}`", old.display()))?;
    let (mut reports, mut listed, mut present) = (Vec::new(), HashSet::new(), HashSet::new());
    args.program.open_each(Reach::Shipped, |inspector, _| {
        let mut items = args.items(inspector);
        // Once the job that a filter meant is gone, the filter may fit other functions.
        items.retain(|item| item.is_job() || args.functions || old.has_functions());
        listed.extend(items.iter().map(|item| item.name.clone()));
        present.extend(inspector.catalog.items.iter().map(|item| item.name.clone()));
        reports.push(Report::new(inspector, &items, None, None));
        Ok(())
    })?;
    // The old report may hold more than is asked for now, and that is not gone.
    old.retain(|name, is_job| {
        listed.contains(name) || (args.wants(name, is_job) && !present.contains(name))
    });

    let new = Report::merged(reports).expect("at least one program is opened");
    let comparison = Comparison::new(old, Build::of(&new)?);
    let mut out = stdout();
    match args.format {
        Format::Json => json::write(&mut out, &comparison)?,
        Format::Text => comparison.lines().iter().try_for_each(|line| writeln!(out, "{line}"))?,
    }
    Ok(out.flush()?)
}
