//! One chosen program: building it, running it, and compiling a part of it again.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, bail};

use super::programs::{Kind, Program, Purpose};
use super::selection::Selection;
use super::workspace::{Built, Library, Workspace, cargo};

/// A workspace, and the program chosen in it.
#[derive(Clone, Debug)]
pub struct Project {
    workspace: Workspace,
    program: Program,
}

impl Project {
    /// Asks cargo about the workspace and chooses the program.
    pub fn locate(selection: &Selection, purpose: Purpose) -> Result<Self> {
        let workspace = Workspace::read(selection)?;
        let program = selection.choose(&workspace.metadata, purpose)?;
        Ok(Self { workspace, program })
    }

    /// The name of the chosen program.
    pub fn name(&self) -> &str {
        &self.program.target.name
    }

    /// The folder of the workspace's `Cargo.toml`.
    pub fn root(&self) -> &Path {
        self.workspace.root()
    }

    /// Where this tool keeps its files, inside cargo's target folder. It may not exist yet.
    pub fn folder(&self) -> PathBuf {
        self.workspace.folder()
    }

    /// Whether cargo runs the program as its child, instead of making way for it.
    pub fn is_test_or_bench(&self) -> bool {
        matches!(self.program.kind, Kind::Test | Kind::UnitTests | Kind::Bench)
    }

    /// The cargo command that builds the program as usual and runs it; append its arguments.
    /// Programs rely on what cargo sets up: variables, the library path, the folder and a runner.
    pub fn runner(&self) -> Result<Command> {
        let subcommand = match self.program.kind {
            Kind::Bin | Kind::Example => "run",
            Kind::Test | Kind::UnitTests => "test",
            Kind::Bench => "bench",
            Kind::DynamicLibrary => bail!(
                "`{}` is a dynamic library, which cannot be run; choose a program, \
                 or run the one that loads it with PIECEWORK_TRACE=trace.json and open that file",
                self.name()
            ),
        };
        let mut command = self.command(subcommand, None);
        command.args(
            self.workspace
                .selection
                .target_dir
                .iter()
                .flat_map(|it| ["--target-dir".as_ref(), &**it]),
        );
        command.arg("--").stdin(Stdio::inherit());
        Ok(command)
    }

    /// Has cargo bring the inspection build up to date.
    pub fn build(&self, wants_flags: bool) -> Result<Built> {
        let is_unit_tests = self.program.kind == Kind::UnitTests;
        let mut command = self.command(if is_unit_tests { "test" } else { "build" }, None);
        command.args(is_unit_tests.then_some("--no-run"));
        let name = format!("`{}`", self.name());
        let mut linked = self.workspace.build(command, wants_flags, &name)?.into_iter();
        let chosen = linked.find(|(artifact, _)| self.program.is_of(artifact));
        Ok(chosen.with_context(|| format!("cargo linked no program for {name}"))?.1)
    }

    /// Compiles one crate of the inspection build again with `flags`: the program's own, or `library`.
    /// Cargo keeps the result apart, so the inspection build stays fresh.
    pub fn recompile(&self, library: Option<&Library>, flags: &[String]) -> Result<Output> {
        let mut command = self.command("rustc", library);
        self.workspace.configure_inspection(&mut command)?;
        // With one job, LLVM has one thread, and what it prints is in order.
        command.args(["--message-format=json", "--color=never", "--jobs=1", "--"]).args(flags);
        command.output().context("cannot run cargo")
    }

    fn command(&self, subcommand: &str, library: Option<&Library>) -> Command {
        let Self { workspace: Workspace { selection, metadata }, program } = self;
        let package = library.map_or(&program.package_id, |library| &library.package);
        let mut command = cargo(subcommand, selection);
        // Which packages are chosen decides the features of what they share, so that is left as the
        // user has it. But these two subcommands take only one.
        if matches!(subcommand, "run" | "rustc")
            && (subcommand == "rustc" || selection.names_packages())
            || !(selection.names_packages() || metadata.workspace_default_members.contains(package))
        {
            command.args(["--package", &package.repr]);
        } else {
            command.args(selection.package_flags());
        }
        command.args(library.map_or_else(|| program.flags(), |_| vec!["--lib"]));
        match selection.profile() {
            // `cargo rustc --lib` builds the library's tests only for a profile of this name.
            profile
                if subcommand == "rustc"
                    && library.is_none()
                    && program.kind == Kind::UnitTests =>
            {
                let parent =
                    (profile != "bench").then(|| format!("profile.bench.inherits='{profile}'"));
                command.args(parent.iter().flat_map(|parent| ["--config", parent]));
                command.args(["--profile", "bench"])
            }
            profile => command.args(["--profile", profile]),
        };
        command.args(selection.target.iter().flat_map(|triple| ["--target", triple]));
        if subcommand != "rustc" {
            command.args(selection.jobs.iter().flat_map(|jobs| ["--jobs", jobs]));
        }
        if *package == program.package_id {
            command.args(selection.feature_flags());
        } else if let Some(library) =
            library.filter(|_| metadata.workspace_members.contains(package))
        {
            command.args(["--no-default-features", "--features", &library.features.join(",")]);
        }
        command
    }
}
