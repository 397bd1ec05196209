//! `cargo piecework list`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;

use super::{Format, Program, select};
use crate::inspect::analysis::is_pieceworks;
use crate::inspect::report::json::Report;
use crate::inspect::report::plain;
use crate::output::{stdout, tell};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Only those whose name holds this
    filter: Option<String>,
    /// List every function, not only jobs
    #[arg(long)]
    functions: bool,
    /// How to write the list
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    program: Program,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let (inspector, _) = args.program.open()?;
    let mut items = select(&inspector, args.filter.as_deref(), args.functions)?;
    if args.filter.is_none() && !args.functions {
        // The stages of a sort or a filter are jobs too, but a user can do nothing about them.
        items.retain(|item| item.is_job() && !is_pieceworks(&item.name));
    }
    if items.is_empty() {
        tell(
            "note",
            "the program has no jobs; one that nothing runs or schedules gets no code\n`--functions` lists its functions",
        );
    }

    let mut out = stdout();
    match args.format {
        Format::Json => Report::new(&inspector, &items, None, None).write(&mut out)?,
        Format::Text if items.is_empty() => {}
        Format::Text => plain::write_table(&mut out, &inspector, &items)?,
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
