//! The inspector's commands, and how each comes by its program.

pub mod check;
pub mod inspect;
pub mod list;

use std::collections::BTreeSet;
use std::env;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::{Args, ValueEnum};

use crate::cargo::{Built, Linked, Project, Purpose, Reach, Selection, Workspace};
use crate::inspect::binary::Binary;
use crate::inspect::catalog::{Catalog, Item};
use crate::inspect::inspector::Inspector;
use crate::inspect::llvm::Compiler;
use crate::output::tell;

/// How many names a message lists before it counts the rest.
const MAX_LISTED: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

/// The flags that say which program to read.
#[derive(Args, Debug)]
struct Program {
    /// Say where the program is, and which flags rustc got
    #[arg(short, long)]
    verbose: bool,
    /// Read this executable or dynamic library as it is, without cargo
    #[arg(long, value_name = "PATH", help_heading = "Choosing the program")]
    binary: Option<PathBuf>,
    #[command(flatten)]
    selection: Selection,
}

impl Program {
    /// Builds the program if it is cargo's, and opens it.
    fn open(&self) -> Result<(Inspector, Option<Compiler>)> {
        if let Some(path) = &self.binary {
            ensure!(
                self.selection == Selection::default(),
                "`--binary` reads a finished program, so it takes none of cargo's flags"
            );
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            let inspector = Inspector::new(Binary::open(path)?, &name, &env::current_dir()?);
            return Ok((inspector, None));
        }

        let project = Project::locate(&self.selection, Purpose::Read)?;
        let built = project.build(self.verbose)?;
        let inspector = self.read(&built, project.name(), project.root())?;
        Ok((inspector, Some(Compiler { project, built })))
    }

    /// The same for every program that the flags ask for, one at a time, each with the flags that
    /// choose it. Those are empty where there can be only one.
    fn open_each(
        &self,
        reach: Reach,
        mut visit: impl FnMut(&Inspector, &str) -> Result<()>,
    ) -> Result<()> {
        if self.binary.is_some() || (reach == Reach::Shipped && !self.selection.is_plural()) {
            return visit(&self.open()?.0, "");
        }
        let workspace = Workspace::read(&self.selection)?;
        workspace.build_each(reach, self.verbose, |Linked { name, choice, built }| {
            visit(&self.read(&built, &name, workspace.root())?, &choice)
        })
    }

    fn read(&self, built: &Built, name: &str, root: &Path) -> Result<Inspector> {
        if self.verbose {
            tell("note", format_args!("rustflags: {:?}", built.flags));
            tell("note", format_args!("program: {}", built.path.display()));
        }
        if !matches!(&*built.opt_level, "2" | "3") {
            let (profile, level) = (self.selection.profile(), &built.opt_level);
            tell(
                "warning",
                format_args!(
                    "profile `{profile}` has opt-level {level}, at which few loops or none are vectorised"
                ),
            );
        }
        Ok(Inspector::new(Binary::open(&built.path)?, name, root))
    }

    /// Cargo rebuilds after a change, but a finished program may be older than its sources.
    fn warn_of_newer_sources(&self, inspector: &Inspector, items: &[&Item]) {
        let Some(path) = &self.binary else { return };
        let mut locations = items
            .iter()
            .take(MAX_LISTED)
            .filter_map(|item| inspector.location(item.entry(None).function));
        if let Some(location) =
            locations.find(|location| inspector.sources.is_newer_than(location, path))
        {
            let file = inspector.sources.path(&location);
            tell(
                "warning",
                format_args!("`{file}` is newer than the program, so its lines may not match"),
            );
        }
    }
}

/// The items that `filter` means.
fn matching<'a>(catalog: &'a Catalog, filter: Option<&str>, every_match: bool) -> Vec<&'a Item> {
    match every_match {
        true => catalog.containing(filter.unwrap_or_default()),
        false => catalog.select(filter),
    }
}

/// The same, but at least one, or else an error that says what became of them.
fn select<'a>(
    inspector: &'a Inspector,
    filter: Option<&str>,
    every_match: bool,
) -> Result<Vec<&'a Item>> {
    let catalog = &inspector.catalog;
    let items = matching(catalog, filter, every_match);
    let Some(filter) = filter.filter(|_| items.is_empty()) else { return Ok(items) };

    let inlined = inspector.inlined(filter);
    ensure!(
        !inlined.is_empty(),
        "the program has no code for a function named like `{filter}`\n\
         a function gets none if nothing calls it, if it is generic and nothing instantiates it, or if it was optimised away\n\
         `cargo piecework list --functions` shows what there is"
    );
    let mut message = format!("`{filter}` has no code of its own, because it was inlined");
    for (name, hosts) in inlined.iter().take(MAX_LISTED) {
        let hosts: BTreeSet<_> = hosts
            .iter()
            .filter_map(|&host| Some(&catalog.items[catalog.item_of(host)?].name))
            .collect();
        write!(message, "\n`{name}` is inside:")?;
        hosts.iter().take(MAX_LISTED).try_for_each(|host| write!(message, "\n    {host}"))?;
        if hosts.len() > MAX_LISTED {
            write!(message, "\n    and {} more", hosts.len() - MAX_LISTED)?;
        }
    }
    bail!("{message}\ninspect one of those, or mark it `#[inline(never)]`")
}
