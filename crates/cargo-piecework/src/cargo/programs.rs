//! The programs of a workspace, and those that the selection flags mean.

use anyhow::{Result, bail};
use cargo_metadata::{Artifact, Metadata, Package, PackageId, Target};

use super::selection::Selection;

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

    /// The flags that choose it in `workspace`, ready to paste.
    pub fn choice(&self, workspace: &Metadata) -> String {
        match workspace.workspace_members.len() {
            1 => self.flags().join(" "),
            _ => format!("-p {} {}", self.package, self.flags().join(" ")),
        }
    }

    /// Whether a plain `cargo build` links it.
    pub fn ships(&self) -> bool {
        matches!(self.kind, Kind::Bin | Kind::DynamicLibrary)
    }

    pub fn is_of(&self, artifact: &Artifact) -> bool {
        artifact.package_id == self.package_id
            && artifact.target.name == self.target.name
            && artifact.target.kind == self.target.kind
    }

    /// `wanted` is one of cargo's flags, with its value.
    fn fits(&self, wanted: &[&str]) -> bool {
        match (wanted, &self.flags()[..]) {
            (["--all-targets"], _) => true,
            (["--bins"], _) => self.kind == Kind::Bin,
            (["--examples"], _) => self.kind == Kind::Example,
            (["--benches"], _) => self.kind == Kind::Bench,
            (["--tests"], _) => matches!(self.kind, Kind::Test | Kind::UnitTests),
            ([flag, pattern], [own_flag, name]) => flag == own_flag && is_like(name, pattern),
            (wanted, own) => wanted == own,
        }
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
    /// The only program of the workspace that fits, or an error that lists the choices.
    pub(super) fn choose(&self, workspace: &Metadata, purpose: Purpose) -> Result<Program> {
        let mut fitting = self.fitting(workspace, purpose)?;
        if fitting.is_empty() {
            let flags = self.target_flags().concat().join(" ");
            return refuse(&flags, &self.programs(workspace, purpose)?, workspace);
        }
        if self.target_flags().len() <= 1 {
            keep_least(&mut fitting, Program::rank);
            if fitting.iter().all(|program| program.package_id == fitting[0].package_id) {
                keep_least(&mut fitting, |program| !program.is_default_run);
            }
        }
        if let [only] = &fitting[..] {
            return Ok(only.clone());
        }
        bail!("several programs fit; pass one of:{}", choices(&fitting, workspace))
    }

    /// Those that a flag asks for, or else all. As for cargo, a name must fit and a set may be empty.
    pub(super) fn fitting(&self, workspace: &Metadata, purpose: Purpose) -> Result<Vec<Program>> {
        let (mut programs, flags) = (self.programs(workspace, purpose)?, self.target_flags());
        if programs.is_empty() {
            bail!("nothing here is linked into a program; add a binary, an example or a test");
        }
        let mut named = flags.iter().filter(|flag| matches!(flag[..], [_, _] | ["--lib"]));
        if let Some(flag) = named.find(|flag| !programs.iter().any(|program| program.fits(flag))) {
            return refuse(&flag.join(" "), &programs, workspace);
        }
        programs.retain(|program| flags.is_empty() || flags.iter().any(|flag| program.fits(flag)));

        // As for cargo itself, the current folder's package goes before the rest of the workspace.
        if !self.names_packages() {
            let is_default = |program: &Program| {
                workspace.workspace_default_members.contains(&program.package_id)
            };
            let is_named = flags.iter().any(|flag| flag.len() > 1);
            if programs.iter().any(is_default) || (self.is_plural() && !is_named) {
                programs.retain(is_default);
            }
        }
        Ok(programs)
    }

    fn programs(&self, workspace: &Metadata, purpose: Purpose) -> Result<Vec<Program>> {
        let is_meant = |package: &Package, spec: &str| {
            is_like(&package.name, spec.split_once('@').map_or(spec, |(name, _version)| name))
        };
        let mut packages = workspace.workspace_packages();
        let is_unknown = |spec: &&String| !packages.iter().any(|package| is_meant(package, spec));
        if let Some(spec) = self.package.iter().find(is_unknown) {
            let all: String = packages.iter().map(|it| format!("\n    -p {}", it.name)).collect();
            bail!("the workspace has no package `{spec}`; pass one of:{all}");
        }
        packages.retain(|package| {
            let is_among = |specs: &[String]| specs.iter().any(|spec| is_meant(package, spec));
            (self.workspace || self.package.is_empty() || is_among(&self.package))
                && !is_among(&self.exclude)
        });
        packages.sort_by_key(|package| &package.name);

        let programs = packages.into_iter().flat_map(|package| {
            package.targets.iter().filter_map(move |target| Program::new(package, target))
        });
        let suits = |program: &Program| {
            purpose == Purpose::Read || self.lib || program.kind != Kind::DynamicLibrary
        };
        Ok(programs.filter(suits).collect())
    }
}

/// Whether `name` is `pattern`, or fits it as a glob.
fn is_like(name: &str, pattern: &str) -> bool {
    glob::Pattern::new(pattern).is_ok_and(|pattern| pattern.matches(name))
}

fn keep_least<K: Ord>(programs: &mut Vec<Program>, key: impl Fn(&Program) -> K) {
    let least = programs.iter().map(&key).min();
    programs.retain(|program| Some(key(program)) == least);
}

fn refuse<T>(flags: &str, programs: &[Program], workspace: &Metadata) -> Result<T> {
    bail!("there is no `{flags}` here; pass one of:{}", choices(programs, workspace))
}

/// One line per program.
fn choices(programs: &[Program], workspace: &Metadata) -> String {
    programs.iter().map(|program| format!("\n    {}", program.choice(workspace))).collect()
}
