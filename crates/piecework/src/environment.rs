//! Reading settings from environment variables.

use std::io::{self, Write};

/// Parses a variable, trimmed and in lower case. One that is unset or empty gives `None`. So does
/// one that `parse` rejects, after a message that says what is `valid`.
pub(crate) fn read<T>(name: &str, valid: &str, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
    let value = std::env::var_os(name)?;
    let text = value.to_string_lossy().trim().to_lowercase();
    if text.is_empty() {
        return None;
    }
    parse(&text).or_else(|| {
        // A closed stderr is no reason to stop the program.
        let _ = writeln!(io::stderr(), "piecework: ignoring {name}={value:?}; it must be {valid}");
        None
    })
}
