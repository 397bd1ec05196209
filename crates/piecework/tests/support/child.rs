//! Running a test again in a process of its own, for what belongs to a whole process.

use std::env;
use std::process::Command;

use super::watchdog;

const MARK: &str = "PIECEWORK_TEST_CHILD";

/// In the child, runs `part` under a watchdog and ends the process. In the parent, returns the
/// means to start children that run the calling test, and so `part`.
pub fn in_child(part: impl FnOnce() + Send + 'static) -> Child {
    if env::var_os(MARK).is_some() {
        watchdog(part);
        std::process::exit(0);
    }
    let test = std::thread::current().name().expect("a test's thread has its name").to_owned();
    Child { test, wrapper: Vec::new(), variables: Vec::new() }
}

#[derive(Clone)]
#[must_use = "nothing is tested until the child is run"]
pub struct Child {
    test: String,
    wrapper: Vec<String>,
    variables: Vec<(String, String)>,
}

impl Child {
    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut child = self.clone();
        child.variables.push((name.to_owned(), value.to_owned()));
        child
    }

    /// Has another program start the child.
    pub fn under(&self, wrapper: &[&str]) -> Self {
        Self { wrapper: wrapper.iter().map(|&word| word.to_owned()).collect(), ..self.clone() }
    }

    /// Fails unless the child succeeds. Returns the lines of its standard error.
    #[track_caller]
    pub fn run(&self) -> Vec<String> {
        let program = env::current_exe().unwrap().into_os_string().into_string().unwrap();
        let words = [&self.wrapper[..], &cargo_runner(), &[program]].concat();
        let output = Command::new(&words[0])
            .args(&words[1..])
            .args(["--exact", &self.test, "--nocapture"])
            .env(MARK, "1")
            .env_remove("PIECEWORK_WORKERS")
            .env_remove("PIECEWORK_CPU")
            .env_remove("PIECEWORK_TRACE")
            .envs(self.variables.iter().cloned())
            .output()
            .unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{} with {:?}:\n{errors}", output.status, self.variables);
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(report.contains("running 1 test"), "the child did not find {}", self.test);
        errors.lines().filter(|line| !line.starts_with("qemu")).map(str::to_owned).collect()
    }
}

/// The emulator that cargo was told to run this program in, if any.
fn cargo_runner() -> Vec<String> {
    let prefix = format!("CARGO_TARGET_{}_", env::consts::ARCH.to_uppercase());
    let runners =
        env::vars().filter(|(name, _)| name.starts_with(&prefix) && name.ends_with("_RUNNER"));
    runners
        .take(1)
        .flat_map(|(_, line)| line.split_whitespace().map(str::to_owned).collect::<Vec<_>>())
        .collect()
}
