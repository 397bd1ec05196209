//! Running cargo, and finding out from its messages where the program went.

use std::env;
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{Artifact, Message, Metadata, PackageId};

use super::selection::{Kind, Program, Selection};

/// Line tables with the names of inlined functions, type arguments in symbols, nothing stripped, and
/// a name for each job even where two have equal code. None changes a function's instructions.
const INSPECTION_FLAGS: [&str; 4] = [
    "-Cdebuginfo=limited",
    "-Csymbol-mangling-version=v0",
    "-Cstrip=none",
    "--cfg=piecework_inspect",
];

/// The folder, inside cargo's own, that keeps our flags from making the user's build stale.
const FOLDER: &str = "piecework";

/// A program that cargo has brought up to date.
#[derive(Clone, Debug)]
pub struct Built {
    pub path: PathBuf,
    pub opt_level: String,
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
    pub fn locate(selection: &Selection) -> Result<Self> {
        let mut command = cargo("metadata", selection);
        let output =
            command.args(["--format-version=1", "--no-deps"]).stderr(Stdio::inherit()).output();
        let output = output.context("cannot run cargo")?;
        ensure!(output.status.success(), "cargo could not read the workspace");
        let workspace = serde_json::from_slice(&output.stdout)
            .context("cannot understand what `cargo metadata` printed")?;
        let program = selection.choose(&workspace)?;
        Ok(Self { selection: selection.clone(), workspace, program })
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
        self.workspace.target_directory.join(FOLDER).into()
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
        command.arg("--").stdin(Stdio::inherit());
        Ok(command)
    }

    /// Has cargo bring the inspection build up to date: the usual code with symbols and line tables,
    /// in a folder of its own. Cargo's progress and the compiler's errors go to standard error.
    pub fn build(&self) -> Result<Built> {
        let is_unit_tests = self.program.kind == Kind::UnitTests;
        let mut command = self.command(if is_unit_tests { "test" } else { "build" }, None);
        command
            .args(is_unit_tests.then_some("--no-run"))
            .arg("--message-format=json-render-diagnostics");
        self.configure_inspection(&mut command)?;
        self.run(command)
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

    /// The flags that rustc gets in an inspection build, beyond those of the profile.
    pub fn inspection_flags(&self) -> Result<Vec<String>> {
        Ok(self.target_and_flags()?.1)
    }

    fn command(&self, subcommand: &str, library: Option<&Library>) -> Command {
        let Self { selection, program, .. } = self;
        let package = library.map_or(&program.package_id, |library| &library.package);
        let mut command = cargo(subcommand, selection);
        command.args(["--package", &package.repr]);
        command.args(match library {
            Some(_) => vec!["--lib"],
            // `cargo rustc --lib` would build the library itself, not its tests.
            None if subcommand == "rustc" && program.kind == Kind::UnitTests => vec!["--tests"],
            None => program.flags(),
        });
        command.args(["--profile", selection.profile()]);
        command.args(selection.target.iter().flat_map(|triple| ["--target", triple]));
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
        let (triple, flags) = self.target_and_flags()?;
        // Naming the target, even the host, keeps the flags from build scripts and macros.
        if self.selection.target.is_none() {
            command.args(["--target", &triple]);
        }
        command.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));

        let Metadata { target_directory, build_directory, .. } = &self.workspace;
        command.arg("--target-dir").arg(target_directory.join(FOLDER));
        let build_directory = build_directory.as_ref().unwrap_or(target_directory);
        command.env("CARGO_BUILD_BUILD_DIR", build_directory.join(FOLDER));

        // On Apple's targets cargo keeps the debug information only if it knows that there is some.
        if triple.contains("apple") {
            let profile = self.selection.profile();
            command.args(["--config", &format!("profile.{profile}.debug='limited'")]);
        }
        Ok(())
    }

    /// Cargo takes rustflags from one source only, so ours are appended to what it would have taken.
    fn target_and_flags(&self) -> Result<(String, Vec<String>)> {
        let config = cargo_config2::Config::load().context("cannot read cargo's configuration")?;
        let targets = config.build_target_for_cli(&self.selection.target)?;
        let triple = match &targets[..] {
            [] => config.host_triple()?.to_owned(),
            [only] => only.clone(),
            several => bail!(
                "cargo is configured for several targets; pass one of:\n    --target {}",
                several.join("\n    --target ")
            ),
        };
        let mut flags =
            config.rustflags(triple.as_str())?.map_or_else(Vec::new, |flags| flags.flags);
        flags.extend(INSPECTION_FLAGS.map(String::from));
        Ok((triple, flags))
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
        Ok(Built { path, opt_level, libraries })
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

fn cargo(subcommand: &str, selection: &Selection) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.arg(subcommand).stdin(Stdio::null());
    if let Some(manifest) = &selection.manifest_path {
        command.arg("--manifest-path").arg(manifest);
    }
    command.args(selection.locked.then_some("--locked"));
    command.args(selection.offline.then_some("--offline"));
    command
}
