//! Cargo's selection flags, and the one program that they mean.

use std::path::PathBuf;

use anyhow::{Result, bail};
use cargo_metadata::{Metadata, Package, PackageId, Target};
use clap::Args;

/// The flags that choose what cargo builds.
#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Choosing the program")]
pub struct Selection {
    /// The package that holds the program; it may be repeated, and have `*` and `?`
    #[arg(short, long, value_name = "NAME")]
    pub package: Vec<String>,
    /// Look in every package of the workspace
    #[arg(long)]
    pub workspace: bool,
    /// This binary
    #[arg(long, value_name = "NAME", group = "program")]
    pub bin: Option<String>,
    /// This example
    #[arg(long, value_name = "NAME", group = "program")]
    pub example: Option<String>,
    /// This benchmark
    #[arg(long, value_name = "NAME", group = "program")]
    pub bench: Option<String>,
    /// This integration test
    #[arg(long, value_name = "NAME", group = "program")]
    pub test: Option<String>,
    /// The library if it is a dynamic one, or else its unit tests
    #[arg(long, group = "program")]
    pub lib: bool,
    /// Any binary
    #[arg(long, group = "program")]
    pub bins: bool,
    /// Any example
    #[arg(long, group = "program")]
    pub examples: bool,
    /// Any program, test or benchmark
    #[arg(long, group = "program")]
    pub all_targets: bool,
    /// Features to turn on, separated by commas or spaces
    #[arg(short = 'F', long, value_name = "FEATURES")]
    pub features: Vec<String>,
    /// Turn on every feature
    #[arg(long)]
    pub all_features: bool,
    /// Leave the default features off
    #[arg(long)]
    pub no_default_features: bool,
    /// Build with this profile [default: release]
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,
    /// Build with the release profile, as is the default
    #[arg(short, long, conflicts_with = "profile")]
    pub release: bool,
    /// Build for this target triple
    #[arg(long, value_name = "TRIPLE")]
    pub target: Option<String>,
    /// The Cargo.toml to start from
    #[arg(long, value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
    /// Fail if Cargo.lock would change
    #[arg(long)]
    pub locked: bool,
    /// Keep cargo off the network
    #[arg(long)]
    pub offline: bool,
    /// Both `--locked` and `--offline`
    #[arg(long)]
    pub frozen: bool,
    /// Set one of cargo's settings, or add a file of them
    #[arg(long, value_name = "KEY=VALUE|PATH")]
    pub config: Vec<String>,
    /// Cargo's folder for what it builds
    #[arg(long, value_name = "PATH")]
    pub target_dir: Option<PathBuf>,
    /// How many crates cargo builds at once
    #[arg(short, long, value_name = "N", allow_negative_numbers = true)]
    pub jobs: Option<String>,
    /// Leave out cargo's progress
    #[arg(short, long)]
    pub quiet: bool,
}

/// What is to be done with a program.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Read,
    Run,
}

/// The sorts of cargo target that are linked, and so have final machine code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Bin,
    DynamicLibrary,
    Example,
    Bench,
    Test,
    UnitTests,
}

/// One thing that cargo can link.
#[derive(Clone, Debug)]
pub(super) struct Program {
    pub package_id: PackageId,
    pub package: String,
    pub target: Target,
    pub kind: Kind,
    is_default_run: bool,
}

impl Program {
    fn new(package: &Package, target: &Target) -> Option<Self> {
        let kind = match () {
            () if target.is_custom_build() || target.is_proc_macro() => return None,
            () if target.is_bin() => Kind::Bin,
            () if target.is_example() => Kind::Example,
            () if target.is_bench() => Kind::Bench,
            () if target.is_test() => Kind::Test,
            () if target.is_cdylib() || target.is_dylib() => Kind::DynamicLibrary,
            () => Kind::UnitTests,
        };
        Some(Self {
            package_id: package.id.clone(),
            package: package.name.to_string(),
            target: target.clone(),
            kind,
            is_default_run: kind == Kind::Bin && package.default_run.as_ref() == Some(&target.name),
        })
    }

    /// The flags that choose this program within its package.
    pub fn flags(&self) -> Vec<&str> {
        let flag = match self.kind {
            Kind::DynamicLibrary | Kind::UnitTests => return vec!["--lib"],
            Kind::Bin => "--bin",
            Kind::Example => "--example",
            Kind::Bench => "--bench",
            Kind::Test => "--test",
        };
        vec![flag, &self.target.name]
    }

    /// When the user names no program, the lowest rank is the one they most likely mean.
    fn rank(&self) -> u8 {
        match self.kind {
            Kind::Bin | Kind::DynamicLibrary => 0,
            Kind::Example | Kind::Bench | Kind::Test => 1,
            Kind::UnitTests => 2,
        }
    }
}

impl Selection {
    /// The name of the cargo profile to build with.
    pub fn profile(&self) -> &str {
        self.profile.as_deref().unwrap_or("release")
    }

    pub(super) fn names_packages(&self) -> bool {
        self.workspace || !self.package.is_empty()
    }

    /// The only program of the workspace that fits, or an error that lists the choices.
    pub(super) fn choose(&self, workspace: &Metadata, purpose: Purpose) -> Result<Program> {
        let mut fitting = self.fitting(workspace, purpose)?;
        keep_least(&mut fitting, Program::rank);
        if fitting.iter().all(|program| program.package_id == fitting[0].package_id) {
            keep_least(&mut fitting, |program| !program.is_default_run);
        }
        if let [only] = &fitting[..] {
            return Ok(only.clone());
        }
        bail!("several programs fit; pass one of:{}", choices(&fitting, workspace))
    }

    /// At least one. Unless a flag asks for them, tests and examples count only where nothing ships.
    pub(super) fn fitting(&self, workspace: &Metadata, purpose: Purpose) -> Result<Vec<Program>> {
        let mut all = self.programs(workspace)?;
        if purpose == Purpose::Run && !self.lib {
            all.retain(|program| program.kind != Kind::DynamicLibrary);
        }
        let wanted = self.program_flags();
        let fits = |program: &&Program| match wanted[..] {
            [] => true,
            ["--bins"] => program.kind == Kind::Bin,
            ["--examples"] => program.kind == Kind::Example,
            _ => program.flags() == wanted,
        };
        let mut fitting: Vec<_> = all.iter().filter(fits).cloned().collect();
        if fitting.is_empty() {
            if all.is_empty() {
                bail!("nothing here is linked into a program; add a binary, an example or a test");
            }
            let wanted = wanted.join(" ");
            bail!("there is no `{wanted}` here; pass one of:{}", choices(&all, workspace));
        }

        // As for cargo itself, the current folder's package goes before the rest of the workspace.
        if !self.names_packages() {
            let defaults = &workspace.workspace_default_members;
            keep_least(&mut fitting, |program| !defaults.contains(&program.package_id));
        }
        if !self.all_targets {
            keep_least(&mut fitting, |program| program.rank() > 0);
        }
        Ok(fitting)
    }

    fn programs(&self, workspace: &Metadata) -> Result<Vec<Program>> {
        let all = workspace.workspace_packages();
        let mut packages =
            if self.workspace || self.package.is_empty() { all.clone() } else { Vec::new() };
        for spec in &self.package {
            let name = spec.split_once('@').map_or(spec.as_str(), |(name, _version)| name);
            let pattern = regex::escape(name).replace(r"\*", ".*").replace(r"\?", ".");
            let pattern = regex::Regex::new(&format!("^{pattern}$"))?;
            let named: Vec<_> =
                all.iter().filter(|package| pattern.is_match(&package.name)).collect();
            if named.is_empty() {
                let others: String = all.iter().map(|it| format!("\n    -p {}", it.name)).collect();
                bail!("the workspace has no package `{spec}`; pass one of:{others}");
            }
            packages.extend(named);
        }
        packages.sort_by_key(|package| &package.name);
        packages.dedup_by_key(|package| &package.id);
        let programs = packages.into_iter().flat_map(|package| {
            package.targets.iter().filter_map(move |target| Program::new(package, target))
        });
        Ok(programs.collect())
    }

    fn program_flags(&self) -> Vec<&str> {
        let named = [
            ("--bin", &self.bin),
            ("--example", &self.example),
            ("--bench", &self.bench),
            ("--test", &self.test),
        ];
        match named.into_iter().find_map(|(flag, name)| Some(vec![flag, name.as_deref()?])) {
            Some(flags) => flags,
            None if self.lib => vec!["--lib"],
            None if self.bins => vec!["--bins"],
            None if self.examples => vec!["--examples"],
            None => Vec::new(),
        }
    }
}

fn keep_least<K: Ord>(programs: &mut Vec<Program>, key: impl Fn(&Program) -> K) {
    let least = programs.iter().map(&key).min();
    programs.retain(|program| Some(key(program)) == least);
}

/// One line per program, ready to paste.
fn choices<'a>(programs: impl IntoIterator<Item = &'a Program>, workspace: &Metadata) -> String {
    let line = |program: &Program| match workspace.workspace_members.len() {
        1 => format!("\n    {}", program.flags().join(" ")),
        _ => format!("\n    -p {} {}", program.package, program.flags().join(" ")),
    };
    programs.into_iter().map(line).collect()
}
