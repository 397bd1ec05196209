//! Builds the user's program and runs it with tracing on.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, io, process};

use anyhow::{Context, Result, bail};
use signal_hook::consts::SIGINT;

use crate::cargo::{Project, Purpose, Selection};
use crate::output;

pub struct Run {
    pub trace: PathBuf,
    /// The traces of the run's other recorders.
    pub others: Vec<PathBuf>,
    pub status: ExitStatus,
}

/// The trace goes to `save`, or else into cargo's target folder.
pub fn record(selection: &Selection, arguments: &[OsString], save: Option<&Path>) -> Result<Run> {
    let project = Project::locate(selection, Purpose::Run)?;
    let mut command = project.runner()?;
    let trace = match save {
        Some(path) => path::absolute(path)?,
        None => {
            fs::create_dir_all(project.folder())?;
            project.folder().join(format!("{}.trace.json", project.name()))
        }
    };
    if trace.exists() && !trace.is_file() {
        bail!("--save needs the path of a file, and {} is not one", trace.display());
    }

    // Under a name of its own, a trace cannot be mistaken for one that an earlier run left.
    let fresh = trace.with_added_extension(format!("{}.new", process::id()));
    fs::write(&fresh, "")
        .and_then(|()| fs::remove_file(&fresh))
        .with_context(|| format!("cannot write the trace to {}", trace.display()))?;

    command.args(arguments).env("PIECEWORK_TRACE", &fresh);
    // Standard output is for the report alone, which may be JSON.
    let status = outlast_interrupt(|| match project.is_test_or_bench() {
        true => outlast_children(&mut command),
        false => command.stdout(io::stderr()).status(),
    });
    let status = status.context("cannot run cargo")?;

    let name = project.name();
    match (fresh.exists(), status.code()) {
        (true, _) => fs::rename(&fresh, &trace)?,
        (false, Some(0)) => bail!("`{name}` wrote no trace, so it ran no Piecework job"),
        (false, _) => bail!(
            "`{name}` ended ({status}) without writing a trace; it must compile, and run a job"
        ),
    }
    if !status.success() {
        output::tell("warning", format_args!("`{name}` did not end normally ({status})"));
    }
    output::tell("note", format_args!("the trace is in {}", trace.display()));
    Ok(Run { others: keep_others(&fresh, &trace)?, trace, status })
}

/// Each process records by itself, and so does each dynamic library with a copy of Piecework. All but
/// the first have put a number in the file's name.
fn keep_others(fresh: &Path, trace: &Path) -> Result<Vec<PathBuf>> {
    let numbered = |path: &Path| {
        let path = path.to_owned();
        (1_u32..).map(move |number| {
            let extension = path.extension().unwrap_or_default();
            path.with_extension(number.to_string()).with_added_extension(extension)
        })
    };
    let free = numbered(trace).filter(|path| !path.exists());
    let others = numbered(fresh).take_while(|path| path.exists()).zip(free);
    Ok(others
        .map(|(other, kept)| fs::rename(other, &kept).map(|()| kept))
        .collect::<Result<_, _>>()?)
}

/// Ctrl-C reaches this process as well as the program. It should end the run, and not the report.
fn outlast_interrupt<T>(run: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let is_over = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register_conditional_default(SIGINT, Arc::clone(&is_over))?;
    let outcome = run();
    is_over.store(true, Ordering::SeqCst);
    outcome
}

/// Ctrl-C ends cargo at once, while a child that handles it may run on. The child holds the pipe open.
fn outlast_children(command: &mut Command) -> io::Result<ExitStatus> {
    let mut cargo = command.stdout(Stdio::piped()).spawn()?;
    let mut output = cargo.stdout.take().expect("standard output is piped");
    // Not `io::copy` alone: the wait must go on even if nobody reads standard error.
    if io::copy(&mut output, &mut io::stderr()).is_err() {
        io::copy(&mut output, &mut io::sink())?;
    }
    cargo.wait()
}
