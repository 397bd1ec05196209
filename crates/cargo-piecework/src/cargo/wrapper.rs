//! This program as cargo's `RUSTC_WRAPPER`.
//!
//! Only cargo knows which flags the user's settings add up to. So it works them out as it always
//! does, and ours are added on the way to rustc. Cargo cannot see those, so the build must never
//! share a folder with the user's own.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

/// Line tables with the names of inlined functions, type arguments in symbols, nothing stripped, and
/// a name for each job even where two have equal code. Only the symbols can change instructions,
/// since they set the order in which LLVM meets functions.
const INSPECTION_FLAGS: [&str; 4] = [
    "-Cdebuginfo=limited",
    "-Csymbol-mangling-version=v0",
    "-Cstrip=none",
    "--cfg=piecework_inspect",
];
/// Linker options that would take away the symbols or the line tables.
const STRIPPING: [&str; 4] = ["-s", "-S", "--strip-all", "--strip-debug"];

/// Set, if only to nothing, when this program is the wrapper. It holds the user's own wrapper.
const INNER_WRAPPER: &str = "PIECEWORK_INNER_WRAPPER";
/// The file in which to note the flags.
const FLAGS_FILE: &str = "PIECEWORK_FLAGS_FILE";

pub(super) fn install(cargo: &mut Command, inner: Option<&Path>) -> Result<()> {
    cargo.env("RUSTC_WRAPPER", env::current_exe().context("cannot find this program's own path")?);
    cargo.env(INNER_WRAPPER, inner.unwrap_or(Path::new("")));
    Ok(())
}

/// Has the build write to `file` the flags that rustc gets beyond those of the profile, a line each.
pub(super) fn note_flags(cargo: &mut Command, file: &Path) {
    // They come with a question that cargo asks of rustc, unless it remembers the answer.
    cargo.env(FLAGS_FILE, file).env("CARGO_CACHE_RUSTC_INFO", "0");
}

/// Runs rustc, if this process was started as the wrapper.
pub fn run_if_wrapping() -> Option<Result<ExitCode>> {
    let inner = Some(env::var_os(INNER_WRAPPER)?).filter(|inner| !inner.is_empty());
    let mut line = inner.into_iter().chain(env::args_os().skip(1));
    let mut rustc = Command::new(line.next()?);
    let arguments: Vec<_> = line.collect();
    let text: Vec<_> = arguments.iter().map(|argument| argument.to_string_lossy()).collect();
    let value_of = |flag| text.iter().skip_while(|it| *it != flag).nth(1).map(|it| &**it);

    if let (Some("___"), Some(file)) = (value_of("--crate-name"), env::var_os(FLAGS_FILE)) {
        let flags = text.iter().map(|it| &**it).skip_while(|it| *it != "--print=file-names");
        let flags = flags.skip(1).take_while(|it| !matches!(*it, "--target" | "--crate-type"));
        // Only a note depends on it.
        let _ = std::fs::write(file, flags.chain(INSPECTION_FLAGS).collect::<Vec<_>>().join("\n"));
    }
    let is_for_the_build = value_of("--crate-type") == Some("proc-macro")
        || value_of("--crate-name")
            .is_some_and(|it| it == "___" || it.starts_with("build_script_"));
    if is_for_the_build {
        rustc.args(&arguments);
    } else {
        rustc.args(without_stripping(&arguments)).args(INSPECTION_FLAGS);
    }
    let status = rustc.status().with_context(|| format!("cannot run {:?}", rustc.get_program()));
    Some(status.map(|status| ExitCode::from(status.code().map_or(1, |code| code as u8))))
}

fn without_stripping(arguments: &[OsString]) -> Vec<OsString> {
    let mut kept = Vec::new();
    for argument in arguments {
        match argument.to_str().and_then(linker_options) {
            Some((flag, options)) if options.iter().flatten().any(|it| STRIPPING.contains(it)) => {
                let rest = options.into_iter().filter_map(|mut parts| {
                    parts.retain(|part| !STRIPPING.contains(part));
                    (!matches!(parts[..], [] | ["-Wl"])).then(|| parts.join(","))
                });
                match rest.collect::<Vec<_>>().join(" ") {
                    rest if rest.is_empty() => {
                        drop(kept.pop_if(|it| it == "-C" || it == "--codegen"))
                    }
                    rest => kept.push(format!("{flag}={rest}").into()),
                }
            }
            _ => kept.push(argument.clone()),
        }
    }
    kept
}

/// The flag that passes options to the linker, and those options, each split as `-Wl,` splits it.
fn linker_options(argument: &str) -> Option<(&str, Vec<Vec<&str>>)> {
    let (flag, value) = argument.split_once('=')?;
    let options = match flag.trim_start_matches("-C") {
        "link-arg" => vec![value],
        "link-args" => value.split_whitespace().collect(),
        _ => return None,
    };
    Some((flag, options.into_iter().map(|option| option.split(',').collect()).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_options_that_strip_are_taken_out() {
        for (given, kept) in [
            ("-O|-C|link-arg=-s|-Clink-arg=-Wl,--strip-all", "-O"),
            ("-C|link-args=-s -static", "-C|link-args=-static"),
            ("-Clink-arg=-Wl,--gc-sections,-S", "-Clink-arg=-Wl,--gc-sections"),
            ("-Clink-arg=-L/my -s|--cfg=link-arg=-s", "-Clink-arg=-L/my -s|--cfg=link-arg=-s"),
        ] {
            let given: Vec<_> = given.split('|').map(OsString::from).collect();
            assert_eq!(without_stripping(&given), kept.split('|').collect::<Vec<_>>());
        }
    }
}
