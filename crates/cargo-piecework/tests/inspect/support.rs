//! Running the command, on committed fixtures and on crates made for one test.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use tempfile::TempDir;

pub const COMMAND: &str = env!("CARGO_BIN_EXE_cargo-piecework");

/// A program with one vector loop, in the function `double`.
pub const DOUBLE: &str = "\
#[inline(never)]
fn double(values: &mut [f32]) {
    values.iter_mut().for_each(|value| *value *= 2.0);
}

fn main() {
    double(std::hint::black_box(&mut []));
}
";

/// A module with what the inspector takes for a marked job, which `run` runs. Piecework itself would
/// take much longer to build. It adds up a slice of `element`, and so is scalar for floats.
pub fn marked_job(name: &str, element: &str) -> String {
    format!(
        "pub mod {name} {{
            use std::hint::black_box;
            #[inline(never)]
            fn __piecework_entry_baseline_expect_vectorized(all: &[{element}]) -> {element} {{ all.iter().sum() }}
            pub fn run() {{ black_box(__piecework_entry_baseline_expect_vectorized(black_box(&[]))); }}
        }}\n"
    )
}

#[derive(Debug)]
pub struct Outcome {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap(), out, err }
    }

    #[track_caller]
    pub fn success(self) -> Self {
        assert_eq!(self.code, 0, "{}", self.err);
        self
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.success().out).unwrap()
    }

    /// The message of a command that could not do its work.
    #[track_caller]
    pub fn trouble(self) -> String {
        assert_eq!((self.code, &*self.out), (2, ""), "{}", self.err);
        self.err
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "`{part}` in:\n{text}");
}

/// `program` in `folder`, free of the settings with which the tests themselves were built.
pub fn command(program: &str, folder: &Path, args: &str) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).args(args.split_whitespace()).env("CARGO_TERM_COLOR", "never");
    let is_setting = |name: &str| {
        name.ends_with("RUSTFLAGS")
            || ["CARGO_TARGET_DIR", "CARGO_BUILD_", "CARGO_PROFILE_"]
                .iter()
                .any(|start| name.starts_with(start))
    };
    for (name, _) in std::env::vars_os().filter(|(name, _)| is_setting(&name.to_string_lossy())) {
        command.env_remove(name);
    }
    command
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

/// Cargo links the program into place anew on every run, so nobody may be reading it meanwhile.
fn turn_at_corpus() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs the command on the corpus.
pub fn on_corpus(args: &str) -> Outcome {
    let _turn = turn_at_corpus();
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fixtures");
    Outcome::of(command(COMMAND, &fixture("corpus"), args).env("CARGO_TARGET_DIR", target))
}

/// A copy of the built corpus, which cargo leaves alone.
pub static CORPUS: LazyLock<PathBuf> = LazyLock::new(|| {
    let built =
        PathBuf::from(on_corpus("list saxpy --format json").json()["program"].as_str().unwrap());
    let _turn = turn_at_corpus();
    let stable = built.with_file_name(format!("stable-{}", built.file_name().unwrap().display()));
    fs::copy(built, &stable).unwrap();
    stable
});

/// The committed library for `target`, relative to the `formats` fixture.
pub fn sample(target: &str) -> String {
    let file = match target.rsplit('-').next().unwrap() {
        "gnu" => "libformats.so",
        "darwin" => "libformats.dylib",
        _ => "formats.dll",
    };
    format!("built/{target}/{file}")
}

/// Runs the command on the committed library for `target`.
pub fn on_sample(target: &str, args: &str) -> Outcome {
    Outcome::of(command(COMMAND, &fixture("formats"), args).args(["--binary", &sample(target)]))
}

/// The names of the items in a JSON report.
pub fn names(report: &Value) -> Vec<&str> {
    report["items"].as_array().unwrap().iter().map(|item| item["name"].as_str().unwrap()).collect()
}

/// A package called `app`, in a folder of its own.
pub struct Package(TempDir);

impl Package {
    /// `manifest` goes after the package's name.
    pub fn new(manifest: &str) -> Self {
        let package = Self(TempDir::with_prefix("piecework test ").unwrap());
        package
            .write("Cargo.toml", format!("[package]\nname = 'app'\nedition = '2024'\n{manifest}"));
        package
    }

    pub fn with_main(source: impl AsRef<[u8]>) -> Self {
        let package = Self::new("");
        package.write("src/main.rs", source);
        package
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), contents).unwrap();
    }

    pub fn command(&self, args: &str) -> Command {
        command(COMMAND, self.0.path(), args)
    }

    pub fn run(&self, args: &str) -> Outcome {
        Outcome::of(&mut self.command(args))
    }

    pub fn cargo(&self, args: &str) -> Outcome {
        Outcome::of(&mut command(env!("CARGO"), self.0.path(), args)).success()
    }

    /// The program that the command builds when it is given `args`.
    pub fn program(&self, args: &str) -> PathBuf {
        self.run(&format!("list --format json {args}")).json()["program"].as_str().unwrap().into()
    }
}
