//! What a program leaves in its trace's file if it is killed, aborts or crashes.

use std::fs::File;
use std::io::BufRead;
use std::path::Path;

use anyhow::Result;
use piecework_trace::recovery;

use super::Trace;
use crate::output;

/// Reads the journal in `file`, and leaves its trace at `path`, for other viewers too.
pub fn read(path: &Path, file: &File, journal: impl BufRead) -> Result<Trace> {
    // Asked first: a program that ends during the reading writes the trace itself.
    let is_running = file.try_lock().is_err();
    let mut text = Vec::new();
    recovery::finish(journal, &mut text)?;
    let mut trace = Trace::read(&text[..])?;
    let name = path.display();
    if is_running {
        trace.is_cut_short = false;
        output::tell(
            "note",
            format_args!("a program still records to {name}; this is its run so far"),
        );
    } else if let Err(error) = recovery::replace(path, &text) {
        output::tell(
            "warning",
            format_args!("{name} stays a journal, which Perfetto cannot open: {error}"),
        );
    }
    Ok(trace)
}
