//! Running cargo, and finding out from its messages where the program went.

use std::io::{BufReader, Write};
use std::path::{self, Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{Artifact, Message, Metadata, PackageId};

use super::selection::{Kind, Program, Purpose, Selection};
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
    package: PackageId,
    features: Vec<String>,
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

/// A workspace, and the program chosen in it.
#[derive(Clone, Debug)]
pub struct Project {
    selection: Selection,
    workspace: Metadata,
    program: Program,
}

impl Project {
    /// Asks cargo about the workspace and chooses the program.
    pub fn locate(selection: &Selection, purpose: Purpose) -> Result<Self> {
        let workspace = read_workspace(selection)?;
        let program = selection.choose(&workspace, purpose)?;
        Ok(Self { selection: selection.clone(), workspace, program })
    }

    /// The same, for every program that fits.
    pub fn locate_all(selection: &Selection) -> Result<Vec<Self>> {
        let workspace = read_workspace(selection)?;
        let project =
            |program| Self { selection: selection.clone(), workspace: workspace.clone(), program };
        Ok(selection.fitting(&workspace, Purpose::Read)?.into_iter().map(project).collect())
    }

    /// The name of the chosen program.
    pub fn name(&self) -> &str {
        &self.program.target.name
    }

    /// The folder of the workspace's `Cargo.toml`.
    pub fn root(&self) -> &Path {
        self.workspace.workspace_root.as_std_path()
    }

    /// Where this tool keeps its files, inside cargo's target folder. It may not exist yet.
    pub fn folder(&self) -> PathBuf {
        let usual = self.workspace.target_directory.as_std_path();
        self.selection.target_dir.as_deref().unwrap_or(usual).join(FOLDER)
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
        command
            .args(self.selection.target_dir.iter().flat_map(|it| ["--target-dir".as_ref(), &**it]));
        command.arg("--").stdin(Stdio::inherit());
        Ok(command)
    }

    /// Has cargo bring the inspection build up to date: the usual code with symbols and line tables,
    /// in a folder of its own. Cargo's progress and the compiler's errors go to standard error.
    pub fn build(&self, wants_flags: bool) -> Result<Built> {
        let is_unit_tests = self.program.kind == Kind::UnitTests;
        let mut command = self.command(if is_unit_tests { "test" } else { "build" }, None);
        command
            .args(is_unit_tests.then_some("--no-run"))
            .arg("--message-format=json-render-diagnostics");
        self.configure_inspection(&mut command)?;
        if !wants_flags {
            return self.run(command);
        }
        let file = path::absolute(self.folder().join("flags.txt"))?;
        fs::create_dir_all(self.folder())?;
        wrapper::note_flags(&mut command, &file);
        let built = self.run(command)?;
        let flags =
            fs::read_to_string(file).unwrap_or_default().lines().map(String::from).collect();
        Ok(Built { flags, ..built })
    }

    /// Compiles one crate of the inspection build again with `flags`: the program's own, or `library`.
    /// Cargo keeps the result apart, so the inspection build stays fresh.
    pub fn recompile(&self, library: Option<&Library>, flags: &[String]) -> Result<Output> {
        let mut command = self.command("rustc", library);
        self.configure_inspection(&mut command)?;
        // With one job, LLVM has one thread, and what it prints is in order.
        command.args(["--message-format=json", "--color=never", "--jobs=1", "--"]).args(flags);
        command.output().context("cannot run cargo")
    }

    fn command(&self, subcommand: &str, library: Option<&Library>) -> Command {
        let Self { selection, program, workspace } = self;
        let package = library.map_or(&program.package_id, |library| &library.package);
        let mut command = cargo(subcommand, selection);
        // Which packages are chosen decides the features of what they share, so that is left as the
        // user has it. But these two subcommands take only one.
        if matches!(subcommand, "run" | "rustc")
            && (subcommand == "rustc" || selection.names_packages())
            || !(selection.names_packages()
                || workspace.workspace_default_members.contains(package))
        {
            command.args(["--package", &package.repr]);
        } else {
            command.args(selection.package.iter().flat_map(|spec| ["--package", spec]));
            command.args(selection.workspace.then_some("--workspace"));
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
            command.args(selection.features.iter().flat_map(|features| ["--features", features]));
            command.args(selection.all_features.then_some("--all-features"));
            command.args(selection.no_default_features.then_some("--no-default-features"));
        } else if let Some(library) =
            library.filter(|_| self.workspace.workspace_members.contains(package))
        {
            command.args(["--no-default-features", "--features", &library.features.join(",")]);
        }
        command
    }

    fn configure_inspection(&self, command: &mut Command) -> Result<()> {
        let config = cargo_config2::Config::load().context("cannot read cargo's configuration")?;
        wrapper::install(command, config.build.rustc_wrapper.as_deref())?;

        command.arg("--target-dir").arg(self.folder());
        let Metadata { target_directory, build_directory, .. } = &self.workspace;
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

    fn run(&self, mut command: Command) -> Result<Built> {
        let mut child = command.stdout(Stdio::piped()).spawn().context("cannot run cargo")?;
        let messages = BufReader::new(child.stdout.take().expect("standard output is piped"));
        let (mut linked, mut libraries) = (None, Vec::new());
        for message in Message::parse_stream(messages).map_while(Result::ok) {
            match message {
                Message::CompilerArtifact(artifact) => {
                    libraries.extend(Library::of(&artifact));
                    let opt_level = artifact.profile.opt_level.clone();
                    linked = self.linked_file(artifact).map(|path| (path, opt_level)).or(linked);
                }
                // What a procedural macro prints must not end up in our own output.
                Message::TextLine(line) => drop(writeln!(std::io::stderr(), "{line}")),
                _ => {}
            }
        }
        ensure!(child.wait()?.success(), "cargo could not build `{}`", self.name());
        let (path, opt_level) =
            linked.with_context(|| format!("cargo linked no program for `{}`", self.name()))?;
        Ok(Built { path, opt_level, flags: Vec::new(), libraries })
    }

    fn linked_file(&self, artifact: Artifact) -> Option<PathBuf> {
        let Program { package_id, target, .. } = &self.program;
        let is_chosen = artifact.package_id == *package_id
            && artifact.target.name == target.name
            && artifact.target.kind == target.kind;
        let mut files = artifact.filenames.into_iter();
        let library = files.find(|file| matches!(file.extension(), Some("so" | "dylib" | "dll")));
        artifact.executable.or(library).filter(|_| is_chosen).map(Into::into)
    }
}

fn read_workspace(selection: &Selection) -> Result<Metadata> {
    let mut command = cargo("metadata", selection);
    let output =
        command.args(["--format-version=1", "--no-deps"]).stderr(Stdio::inherit()).output();
    let output = output.context("cannot run cargo")?;
    ensure!(output.status.success(), "cargo could not read the workspace");
    serde_json::from_slice(&output.stdout)
        .context("cannot understand what `cargo metadata` printed")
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

fn cargo(subcommand: &str, selection: &Selection) -> Command {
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
