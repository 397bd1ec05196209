//! Running cargo, and finding out from its messages where the programs went.

use std::io::{BufReader, Write};
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{Artifact, Message, Metadata, PackageId};

use super::programs::{Kind, Program, Purpose};
use super::selection::Selection;
use super::wrapper;

/// The folder, inside cargo's own, that keeps our flags from making the user's build stale.
const FOLDER: &str = "piecework";

/// A program that cargo has brought up to date.
#[derive(Clone, Debug)]
pub struct Built {
    pub path: PathBuf,
    pub opt_level: String,
    /// Those that rustc got beyond the profile's, if they were asked for.
    pub flags: Vec<String>,
    pub libraries: Vec<Library>,
}

/// A library crate that went into the program.
#[derive(Clone, Debug)]
pub struct Library {
    pub name: String,
    pub(super) package: PackageId,
    pub(super) features: Vec<String>,
}

impl Library {
    fn of(artifact: &Artifact) -> Option<Self> {
        let Artifact { target, package_id, features, .. } = artifact;
        (target.is_lib() || target.is_rlib()).then(|| Self {
            name: target.name.clone(),
            package: package_id.clone(),
            features: features.clone(),
        })
    }
}

/// Which programs count where no flag names any.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    /// The binaries and dynamic libraries, or where there are none, the rest.
    Shipped,
    /// Examples, tests and benchmarks as well.
    All,
}

/// One of several programs.
#[derive(Debug)]
pub struct Linked {
    pub name: String,
    /// The flags that choose it.
    pub choice: String,
    pub built: Built,
}

/// A workspace, and the flags with which cargo is to be run on it.
#[derive(Clone, Debug)]
pub struct Workspace {
    pub(super) selection: Selection,
    pub(super) metadata: Metadata,
}

impl Workspace {
    pub fn read(selection: &Selection) -> Result<Self> {
        let mut command = cargo("metadata", selection);
        let output =
            command.args(["--format-version=1", "--no-deps"]).stderr(Stdio::inherit()).output();
        let output = output.context("cannot run cargo")?;
        ensure!(output.status.success(), "cargo could not read the workspace");
        let metadata = serde_json::from_slice(&output.stdout)
            .context("cannot understand what `cargo metadata` printed")?;
        Ok(Self { selection: selection.clone(), metadata })
    }

    /// The folder of the workspace's `Cargo.toml`.
    pub fn root(&self) -> &Path {
        self.metadata.workspace_root.as_std_path()
    }

    /// Where this tool keeps its files, inside cargo's target folder. It may not exist yet.
    pub fn folder(&self) -> PathBuf {
        let usual = self.metadata.target_directory.as_std_path();
        self.selection.target_dir.as_deref().unwrap_or(usual).join(FOLDER)
    }

    /// Builds every program that the flags ask for, and visits at least one. Cargo gets those flags
    /// as they are, so it is cargo that decides on features, and on what lacks a required one.
    pub fn build_each(
        &self,
        reach: Reach,
        wants_flags: bool,
        mut visit: impl FnMut(Linked) -> Result<()>,
    ) -> Result<()> {
        let Self { selection, metadata } = self;
        let fitting = selection.fitting(metadata, Purpose::Read)?;
        let is_elsewhere =
            |program: &&Program| !metadata.workspace_default_members.contains(&program.package_id);
        let elsewhere = fitting.iter().filter(is_elsewhere).filter(|_| !selection.names_packages());

        let mut count = 0;
        for Round { subcommand, flags, takes_shipped } in rounds(selection, &fitting, reach) {
            let mut command = cargo(subcommand, selection);
            command.args(selection.package_flags()).args(flags).args(selection.feature_flags());
            command.args(elsewhere.clone().flat_map(|it| ["--package", &it.package_id.repr]));
            command.args(["--profile", selection.profile()]);
            command.args(selection.target.iter().flat_map(|triple| ["--target", triple]));
            command.args(selection.jobs.iter().flat_map(|jobs| ["--jobs", jobs]));

            for (artifact, built) in self.build(command, wants_flags, "the programs")? {
                // Cargo also builds the binaries that a test may start, and libraries that it needs.
                let program = fitting.iter().find(|program| program.is_of(&artifact));
                let choice = match program.filter(|it| !(it.ships() && artifact.profile.test)) {
                    Some(program) if takes_shipped || !program.ships() => program.choice(metadata),
                    None if artifact.profile.test => "--tests".to_owned(),
                    _ => continue,
                };
                count += 1;
                visit(Linked { name: artifact.target.name, choice, built })?;
            }
        }
        ensure!(count > 0, "cargo linked no program; none fits the flags, or has its features");
        Ok(())
    }

    /// Runs `command` as an inspection build: the usual code with symbols and line tables, in a
    /// folder of its own. Cargo's progress and the compiler's errors go to standard error.
    pub(super) fn build(
        &self,
        mut command: Command,
        wants_flags: bool,
        subject: &str,
    ) -> Result<Vec<(Artifact, Built)>> {
        command.arg("--message-format=json-render-diagnostics");
        self.configure_inspection(&mut command)?;
        let flags_file = path::absolute(self.folder().join("flags.txt"))?;
        if wants_flags {
            fs::create_dir_all(self.folder())?;
            wrapper::note_flags(&mut command, &flags_file);
        }

        let mut child = command.stdout(Stdio::piped()).spawn().context("cannot run cargo")?;
        let messages = BufReader::new(child.stdout.take().expect("standard output is piped"));
        let mut artifacts = Vec::new();
        for message in Message::parse_stream(messages).map_while(Result::ok) {
            match message {
                Message::CompilerArtifact(artifact) => artifacts.push(artifact),
                // What a procedural macro prints must not end up in our own output.
                Message::TextLine(line) => drop(writeln!(std::io::stderr(), "{line}")),
                _ => {}
            }
        }
        ensure!(child.wait()?.success(), "cargo could not build {subject}");

        let flags = wants_flags.then(|| fs::read_to_string(flags_file).ok()).flatten();
        let flags: Vec<_> = flags.iter().flat_map(|text| text.lines()).map(String::from).collect();
        let libraries: Vec<_> = artifacts.iter().filter_map(Library::of).collect();
        let describe = |artifact: Artifact| {
            let (path, opt_level) = (linked_file(&artifact)?, artifact.profile.opt_level.clone());
            let (flags, libraries) = (flags.clone(), libraries.clone());
            Some((artifact, Built { path, opt_level, flags, libraries }))
        };
        let mut linked: Vec<_> = artifacts.into_iter().filter_map(describe).collect();
        // Cargo tells of them as they are finished.
        linked.sort_by(|(_, a), (_, b)| a.path.cmp(&b.path));
        Ok(linked)
    }

    pub(super) fn configure_inspection(&self, command: &mut Command) -> Result<()> {
        let config = cargo_config2::Config::load().context("cannot read cargo's configuration")?;
        wrapper::install(command, config.build.rustc_wrapper.as_deref())?;

        command.arg("--target-dir").arg(self.folder());
        let Metadata { target_directory, build_directory, .. } = &self.metadata;
        let own = build_directory.as_ref().filter(|folder| *folder != target_directory);
        let folder = own.map_or_else(|| self.folder(), |folder| folder.join(FOLDER).into());
        // Given one folder under two spellings, cargo would wait for its own lock.
        command.env("CARGO_BUILD_BUILD_DIR", without_braces(folder.join("build"))?);

        let triples = config.build_target_for_cli(&self.selection.target)?;
        ensure!(
            triples.len() <= 1,
            "cargo is configured for several targets; pass one of:\n    --target {}",
            triples.join("\n    --target ")
        );
        // On Apple's targets cargo keeps the debug information only if it knows that there is some.
        if triples.first().map_or(cfg!(target_vendor = "apple"), |triple| triple.contains("apple"))
        {
            let profile = self.selection.profile();
            command.args(["--config", &format!("profile.{profile}.debug='limited'")]);
        }
        Ok(())
    }
}

/// One run of cargo.
struct Round<'a> {
    subcommand: &'static str,
    flags: Vec<&'a str>,
    takes_shipped: bool,
}

fn rounds<'a>(selection: &'a Selection, fitting: &[Program], reach: Reach) -> Vec<Round<'a>> {
    let flags = selection.target_flags().concat();
    let anything_ships = fitting.iter().any(Program::ships);
    let rest = |subcommand, flags| Round { subcommand, flags, takes_shipped: false };
    let (is_first_needed, second) = if flags.is_empty() {
        // In one run with those, what ships would get the features of their dependencies.
        let others = rest("build", vec!["--examples", "--tests", "--benches"]);
        (anything_ships, (reach == Reach::All || !anything_ships).then_some(others))
    } else {
        let is_static = |program: &Program| program.kind == Kind::UnitTests;
        let needs_unit_tests = selection.lib
            && !(selection.tests || selection.all_targets)
            && fitting.iter().any(is_static);
        let unit_tests = needs_unit_tests.then(|| rest("test", vec!["--no-run", "--lib"]));
        (!(needs_unit_tests && fitting.iter().all(is_static)), unit_tests)
    };
    let first =
        is_first_needed.then_some(Round { subcommand: "build", flags, takes_shipped: true });
    first.into_iter().chain(second).collect()
}

fn linked_file(artifact: &Artifact) -> Option<PathBuf> {
    let mut files = artifact.filenames.iter();
    let library = files.find(|file| matches!(file.extension(), Some("so" | "dylib" | "dll")));
    artifact
        .executable
        .as_ref()
        .or(library)
        .filter(|_| !artifact.target.is_proc_macro())
        .map(Into::into)
}

/// Cargo takes `{..}` in a build folder's path for a variable. A path from the current folder
/// leaves out the folders above the project, where a user may have such a name.
fn without_braces(folder: PathBuf) -> Result<PathBuf> {
    if !folder.to_string_lossy().contains(['{', '}']) || folder.is_relative() {
        return Ok(folder);
    }
    let current = env::current_dir()?;
    let relative = current.ancestors().enumerate().find_map(|(height, above)| {
        Some(PathBuf::from("../".repeat(height)).join(folder.strip_prefix(above).ok()?))
    });
    Ok(relative.unwrap_or(folder))
}

pub(super) fn cargo(subcommand: &str, selection: &Selection) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.arg(subcommand).stdin(Stdio::null());
    if let Some(manifest) = &selection.manifest_path {
        command.arg("--manifest-path").arg(manifest);
    }
    command.args(selection.locked.then_some("--locked"));
    command.args(selection.offline.then_some("--offline"));
    command.args(selection.frozen.then_some("--frozen"));
    command.args(selection.quiet.then_some("--quiet"));
    command.args(selection.config.iter().flat_map(|setting| ["--config", setting]));
    command
}
