//! Cargo's selection flags.

use std::path::PathBuf;

use clap::Args;

/// The flags that choose what cargo builds.
#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Choosing the program")]
pub struct Selection {
    /// The package that holds the program; it may be repeated, and have `*` and `?`
    #[arg(short, long, value_name = "NAME")]
    pub package: Vec<String>,
    /// Every package of the workspace
    #[arg(long)]
    pub workspace: bool,
    /// With `--workspace`, leave out this package
    #[arg(long, value_name = "NAME", requires = "workspace")]
    pub exclude: Vec<String>,
    /// This binary
    #[arg(long, value_name = "NAME")]
    pub bin: Vec<String>,
    /// This example
    #[arg(long, value_name = "NAME")]
    pub example: Vec<String>,
    /// This benchmark
    #[arg(long, value_name = "NAME")]
    pub bench: Vec<String>,
    /// This integration test
    #[arg(long, value_name = "NAME")]
    pub test: Vec<String>,
    /// The library if it is a dynamic one, or else its unit tests
    #[arg(long)]
    pub lib: bool,
    /// Every binary
    #[arg(long)]
    pub bins: bool,
    /// Every example
    #[arg(long)]
    pub examples: bool,
    /// Every benchmark
    #[arg(long)]
    pub benches: bool,
    /// Every test
    #[arg(long)]
    pub tests: bool,
    /// Every program, test and benchmark
    #[arg(long)]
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

impl Selection {
    /// The name of the cargo profile to build with.
    pub fn profile(&self) -> &str {
        self.profile.as_deref().unwrap_or("release")
    }

    /// Whether the flags are of those that ask for more than one program.
    pub fn is_plural(&self) -> bool {
        let mut names = self.named_targets().map(|(_, name)| name);
        self.workspace
            || self.package.len() > 1
            || self.package.iter().any(|spec| is_pattern(spec))
            || self.sets_of_targets().next().is_some()
            || names.clone().count() + usize::from(self.lib) > 1
            || names.any(is_pattern)
    }

    pub(super) fn names_packages(&self) -> bool {
        self.workspace || !self.package.is_empty()
    }

    /// The flags that choose packages, as the user gave them.
    pub(super) fn package_flags(&self) -> impl Iterator<Item = &str> {
        let named = self.package.iter().flat_map(|spec| ["--package", spec]);
        let excluded = self.exclude.iter().flat_map(|spec| ["--exclude", spec]);
        named.chain(self.workspace.then_some("--workspace")).chain(excluded)
    }

    /// The same for targets, with each flag and its value apart from the others.
    pub(super) fn target_flags(&self) -> Vec<Vec<&str>> {
        let lone = self.lib.then_some("--lib").into_iter().chain(self.sets_of_targets());
        let named = self.named_targets().map(|(flag, name)| vec![flag, name]);
        lone.map(|flag| vec![flag]).chain(named).collect()
    }

    /// The same for features.
    pub(super) fn feature_flags(&self) -> impl Iterator<Item = &str> {
        (self.features.iter().flat_map(|features| ["--features", features]))
            .chain(self.all_features.then_some("--all-features"))
            .chain(self.no_default_features.then_some("--no-default-features"))
    }

    fn named_targets(&self) -> impl Iterator<Item = (&'static str, &str)> + Clone {
        let named = [
            ("--bin", &self.bin),
            ("--example", &self.example),
            ("--bench", &self.bench),
            ("--test", &self.test),
        ];
        named.into_iter().flat_map(|(flag, names)| names.iter().map(move |name| (flag, &**name)))
    }

    fn sets_of_targets(&self) -> impl Iterator<Item = &'static str> + use<> {
        let sets = [
            ("--bins", self.bins),
            ("--examples", self.examples),
            ("--benches", self.benches),
            ("--tests", self.tests),
            ("--all-targets", self.all_targets),
        ];
        sets.into_iter().filter_map(|(flag, is_set)| is_set.then_some(flag))
    }
}

fn is_pattern(name: &str) -> bool {
    name.contains(['*', '?', '['])
}
