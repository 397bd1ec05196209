//! Settings from environment variables, and messages to whoever runs the program.

use std::fmt::Arguments;
use std::io::{self, Write};

/// Parses a variable, trimmed and in lower case. One that is unset or empty gives `None`. So does
/// one that `parse` rejects, after a message that says what is `valid`.
pub fn read<T>(name: &str, valid: &str, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
    let value = std::env::var_os(name)?;
    let text = value.to_string_lossy().trim().to_lowercase();
    if text.is_empty() {
        return None;
    }
    parse(&text).or_else(|| {
        warn(format_args!("ignoring {name}={value:?}; it must be {valid}"));
        None
    })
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
