//! Settings from environment variables, and messages to whoever runs the program.

use std::env;
use std::fmt::Arguments;
use std::io::{self, Write};

/// Parses a variable, trimmed and in lower case. One that is unset or empty gives `None`. So does
/// one that `parse` rejects, after a message that says what is `valid`.
pub fn read<T>(name: &str, valid: &str, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
    let parsed = parse(&setting(name)?);
    if parsed.is_none() {
        reject(name, valid);
    }
    parsed
}

fn setting(name: &str) -> Option<String> {
    let text = env::var_os(name)?.to_string_lossy().trim().to_lowercase();
    (!text.is_empty()).then_some(text)
}

fn reject(name: &str, valid: &str) {
    let value = env::var_os(name).unwrap_or_default();
    warn(format_args!("ignoring {name}={value:?}; it must be {valid}"));
}

/// Unlike `eprintln!`, does not panic if standard error is closed.
pub fn warn(message: Arguments<'_>) {
    let line = format!("piecework: {message}\n");
    // A thread that waits for this one may hold std's lock on standard error.
    #[cfg(unix)]
    if let Ok(unlocked) = std::os::fd::AsFd::as_fd(&io::stderr()).try_clone_to_owned() {
        let _ = std::fs::File::from(unlocked).write_all(line.as_bytes());
        return;
    }
    let _ = io::stderr().write_all(line.as_bytes());
}
