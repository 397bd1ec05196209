//! Standard output, standard error and the exit code.
//!
//! `println!` panics when the reader of a pipe has gone, so commands write through [`stdout`] and
//! return the error, which [`exit_code`] then keeps quiet about.

use std::env;
use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Error, Result};

use crate::text::printable;

/// The exit code when the command could not do its work. 1 is left for "it did, and found fault".
const TROUBLE: u8 = 2;

/// Buffered standard output. Flush it, or a full disk goes unnoticed.
pub fn stdout() -> impl Write {
    BufWriter::new(io::stdout().lock())
}

/// Whether to colour what is written to `stream`.
pub fn wants_color(stream: &impl IsTerminal) -> bool {
    stream.is_terminal()
        && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// Writes `label: message` to standard error. The message may hold users' text and several lines.
pub fn tell(label: &str, message: impl Display) {
    let message = message.to_string();
    let lines: Vec<_> = message.lines().map(printable).collect();
    // There is nowhere left to report that standard error is closed.
    let _ = writeln!(io::stderr(), "{label}: {}", lines.join("\n"));
}

/// Reports a command's error, if it has one worth reporting.
pub fn exit_code(outcome: Result<ExitCode>) -> ExitCode {
    match outcome {
        Ok(code) => code,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            tell("error", format_args!("{error:#}"));
            ExitCode::from(TROUBLE)
        }
    }
}

/// Whether `error` only says that nobody reads the output any more.
pub fn is_closed_pipe(error: &Error) -> bool {
    error.chain().any(|cause| {
        let from_io = cause.downcast_ref::<io::Error>().map(io::Error::kind);
        let from_json = || cause.downcast_ref::<serde_json::Error>()?.io_error_kind();
        from_io.or_else(from_json) == Some(io::ErrorKind::BrokenPipe)
    })
}
