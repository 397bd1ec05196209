//! A program that uses the library, and has every copy of its jobs.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

pub struct Project(PathBuf);

impl Project {
    pub fn new(name: &str, source: &str, opt_level: &str) -> Self {
        let (library, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), projects().join(name));
        let opt_level =
            env::var("PIECEWORK_LANES_OPT_LEVEL").unwrap_or_else(|_| opt_level.to_owned());
        let manifest = format!(
            "[package]\nname = {name:?}\nedition = \"2024\"\n\
             [dependencies]\npiecework.path = {library:?}\n\
             [profile.dev]\ndebug = false\nincremental = false\ndebug-assertions = false\n\
             [profile.dev.package.{name}]\nopt-level = {opt_level}\n\
             [workspace]\n"
        );
        fs::create_dir_all(folder.join("src")).unwrap();
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        let build = r#"fn main() { println!("cargo::rustc-cfg=piecework_every_copy") }"#;
        fs::write(folder.join("build.rs"), build).unwrap();
        fs::write(folder.join("src/main.rs"), source).unwrap();
        fs::write(folder.join("src/twins.rs"), include_str!("programs/twins.rs")).unwrap();
        fs::copy(library.join("../../Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        Self(folder)
    }

    /// Runs it at each CPU level, always in lanes. Returns what it printed at the last.
    pub fn run(&self) -> String {
        let reports = ["baseline", "x86-64-v3", "x86-64-v4"].map(|level| {
            let output = self.cargo("run", &[("PIECEWORK_CPU", level), ("PIECEWORK_TUNE", "off")]);
            let errors = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success(), "{} at {level}:\n{errors}", self.0.display());
            String::from_utf8(output.stdout).unwrap()
        });
        reports.into_iter().next_back().unwrap()
    }

    /// rustc's errors and warnings, a line for each.
    pub fn diagnostics(&self) -> Vec<String> {
        let output = self.cargo("check", &[]);
        let text = String::from_utf8_lossy(&output.stderr);
        let text = text.replace("\n  -->", "").replace("\n -->", "");
        let is_headline = |line: &&str| line.contains(" src/main.rs:");
        let mut lines: Vec<_> = text.lines().filter(is_headline).map(str::to_owned).collect();
        lines.sort();
        lines
    }

    fn cargo(&self, command: &str, variables: &[(&str, &str)]) -> Output {
        Command::new(env!("CARGO"))
            .args([command, "--quiet", "--offline"])
            .current_dir(&self.0)
            .env("CARGO_TARGET_DIR", projects().join("target"))
            .envs(variables.iter().copied())
            .output()
            .unwrap()
    }
}

fn projects() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("lanes")
}
