//! `cargo piecework inspect`.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use super::{Program, select};
use crate::inspect::analysis::is_pieceworks;
use crate::inspect::catalog::{CopyId, Item, Level};
use crate::inspect::inspector::Inspector;
use crate::inspect::isa::Syntax;
use crate::inspect::listing::{Listing, Options, View};
use crate::inspect::llvm::{Compiler, NEEDS_CARGO};
use crate::inspect::report::json::{self, Report};
use crate::inspect::report::{page, plain};
use crate::inspect::style::Palette;
use crate::inspect::viewer::{self, Start, Viewer};
use crate::output::{stdout, tell};

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
    Html,
}

#[derive(clap::Args, Debug)]
pub struct Args {
    /// The job or function to show: its name, or a part of it
    filter: Option<String>,
    /// Take every function that fits the filter, not only the best fits
    #[arg(long)]
    functions: bool,
    /// Write this instead of opening the viewer [default in a pipe: text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write to this file, in the format that its extension names
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// The CPU level to show [default: x86-64-v3, where there is one]
    #[arg(long, value_enum)]
    level: Option<Level>,
    /// Show the copy without lanes, of a job that has both
    #[arg(long)]
    no_lanes: bool,
    /// How to write x86-64
    #[arg(long, value_enum, default_value_t)]
    syntax: Syntax,
    /// What to show of each function
    #[arg(long, value_enum, default_value_t)]
    view: View,
    /// Leave out the source lines
    #[arg(long)]
    no_source: bool,
    #[command(flatten)]
    program: Program,
}

impl Args {
    /// None means the viewer.
    fn format(&self) -> Option<Format> {
        let by_extension = self.output.as_ref().map(|path| {
            let extension = path.extension().unwrap_or_default().to_string_lossy();
            Format::from_str(&extension, true).unwrap_or(Format::Text)
        });
        let is_interactive = io::stdout().is_terminal()
            && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        self.format.or(by_extension).or((!is_interactive).then_some(Format::Text))
    }

    /// None if the user has not chosen.
    fn copy(&self) -> Option<CopyId> {
        let level = self.level.unwrap_or(CopyId::USUAL.level);
        (self.level.is_some() || self.no_lanes)
            .then_some(CopyId { level, has_lanes: !self.no_lanes })
    }

    fn options(&self) -> Options {
        Options { syntax: self.syntax, with_source: !self.no_source }
    }
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let format = args.format();
    let is_text = matches!(format, None | Some(Format::Text));
    ensure!(
        args.view == View::Asm || is_text,
        "LLVM's IR and remarks come as text or in the viewer only"
    );
    ensure!(args.view == View::Asm || args.program.binary.is_none(), NEEDS_CARGO);
    let (inspector, compiler) = args.program.open()?;
    let mut items = select(&inspector, args.filter.as_deref(), args.functions)?;
    let is_wanted = |item: &&Item| args.functions || !is_pieceworks(&item.name);
    if items.iter().any(is_wanted) {
        items.retain(is_wanted);
    }
    args.program.warn_of_newer_sources(&inspector, &items);

    let Some(format) = format else {
        let filter = args.filter.clone().unwrap_or_default();
        let start = Start {
            item: items[0],
            filter,
            copy: args.copy(),
            view: args.view,
            options: args.options(),
        };
        viewer::run(Viewer::new(&inspector, compiler, start))?;
        return Ok(ExitCode::SUCCESS);
    };
    let write = |mut out: &mut dyn Write, palette| match format {
        Format::Json => {
            json::write(out, &Report::new(&inspector, &items, args.copy(), Some(args.syntax)))
        }
        Format::Html => page::write(out, &inspector, &items, args.copy(), args.options()),
        Format::Text => {
            for (index, item) in items.iter().enumerate() {
                out.write_all(if index == 0 { b"" } else { b"\n" })?;
                plain::write_listing(
                    &mut out,
                    &listing(args, &inspector, compiler.as_ref(), item)?,
                    palette,
                )?;
            }
            Ok(out.flush()?)
        }
    };
    match &args.output {
        None => write(&mut stdout(), Palette::for_stream(&io::stdout()))?,
        Some(path) => {
            let is_program = path.canonicalize().is_ok_and(|path| {
                inspector.binary.path.canonicalize().is_ok_and(|own| own == path)
            });
            ensure!(
                !is_program,
                "`{}` is the program itself; pass another `--output`",
                path.display()
            );
            (File::create(path).map_err(Into::into))
                .and_then(|file| write(&mut BufWriter::new(file), Palette::Plain))
                .with_context(|| format!("cannot write `{}`", path.display()))?;
            tell("note", format_args!("wrote {}", path.display()));
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn listing(
    args: &Args,
    inspector: &Inspector,
    compiler: Option<&Compiler>,
    item: &Item,
) -> Result<Listing> {
    let entry = item.entry(args.copy());
    if args.view == View::Asm {
        return Ok(Listing::of_entry(inspector, item, entry, args.options()));
    }
    tell("note", format_args!("compiling once more for LLVM's output on `{}`", item.name));
    let mut dumps = compiler.context(NEEDS_CARGO)?.dump(&inspector.binary, &item.functions())?;
    Ok(Listing::of_dump(
        inspector,
        item,
        entry,
        &dumps.remove(&entry.function).unwrap_or_default(),
        args.view,
    ))
}
