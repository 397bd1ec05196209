//! Whether the user's crate is optimised, and so has a use for more than one copy of a loop.
//!
//! No `cfg` says that. But a macro runs inside rustc, and can read its command line.

use std::sync::LazyLock;

use proc_macro2::TokenStream;
use quote::quote;

/// A `cfg` with which the tests of `lanes` run every copy, without waiting for the optimiser.
const EVERY_COPY: &str = "piecework_every_copy";

/// The `cfg` under which it is optimised, or `None` if it is known not to be.
pub(super) fn condition() -> Option<TokenStream> {
    static IS_OPTIMISED: LazyLock<Option<bool>> = LazyLock::new(|| {
        let arguments = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned());
        let arguments: Vec<_> = arguments.flat_map(expanded).collect();
        if arguments.iter().any(|argument| argument == EVERY_COPY) {
            Some(true)
        } else {
            is_optimised(&arguments)
        }
    });
    match *IS_OPTIMISED {
        Some(true) => Some(quote!(all())),
        Some(false) => None,
        None => Some(quote!(not(debug_assertions))),
    }
}

/// `@path` stands for the lines of that file.
fn expanded(argument: String) -> Vec<String> {
    match argument.strip_prefix('@').and_then(|path| std::fs::read_to_string(path).ok()) {
        Some(file) => file.lines().map(String::from).collect(),
        None => vec![argument],
    }
}

/// `None` if these do not look like rustc's arguments, as in an editor.
fn is_optimised(arguments: &[String]) -> Option<bool> {
    let last_level = arguments.iter().rev().find_map(|argument| {
        let option = argument.trim_start_matches("-C").trim_start_matches("--codegen=");
        let level = option.strip_prefix("opt-level=").or(option.strip_prefix("opt_level="));
        level.map(|level| level != "0").or((argument == "-O").then_some(true))
    });
    last_level.or(arguments.iter().any(|it| it.starts_with("--crate-name")).then_some(false))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_last_level_on_the_command_line_counts() {
        for (line, expected) in [
            ("rustc --crate-name a -C opt-level=3 -C debug-assertions=on", Some(true)),
            ("rustc --crate-name a -C debug-assertions=off", Some(false)),
            ("rustc --crate-name=a -C opt-level=3 -Copt-level=0", Some(false)),
            ("rustc --codegen=opt-level=0 --codegen=opt-level=s a.rs", Some(true)),
            ("rustc -O a.rs", Some(true)),
            ("rust-analyzer-proc-macro-srv", None),
        ] {
            let arguments: Vec<_> = line.split(' ').map(String::from).collect();
            assert_eq!(super::is_optimised(&arguments), expected, "{line}");
        }
    }
}
