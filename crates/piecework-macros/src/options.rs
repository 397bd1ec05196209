//! What goes between the parentheses of `#[job(..)]`.

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Ident, LitStr, Path, Result, Token, parse_quote};

const VALID: &str = "`lanes`, `levels = \"baseline\"`, `crate = path` and `expect_vectorized`";

/// The highest CPU level that a job is compiled for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Highest {
    Baseline,
    X86_64V3,
    Any,
}

pub(crate) struct Options {
    pub(crate) highest: Highest,
    /// Where `lanes` was written.
    pub(crate) lanes: Option<Span>,
    pub(crate) expect_vectorized: bool,
    pub(crate) library: Path,
}

impl Parse for Options {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let library = parse_quote!(::piecework);
        let mut options =
            Self { highest: Highest::Any, lanes: None, expect_vectorized: false, library };
        let mut seen = Vec::new();
        while !input.is_empty() {
            let name = Ident::parse_any(input).map_err(|error| {
                Error::new(error.span(), format!("a job's options are {VALID}"))
            })?;
            if seen.contains(&name) {
                return Err(Error::new(name.span(), format!("`{name}` is given twice")));
            }
            options.parse_value(&name, input)?;
            seen.push(name);
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(options)
    }
}

impl Options {
    fn parse_value(&mut self, name: &Ident, input: ParseStream<'_>) -> Result<()> {
        if name == "expect_vectorized" {
            self.expect_vectorized = true;
        } else if name == "lanes" {
            self.lanes = Some(name.span());
        } else if name == "crate" {
            input.parse::<Token![=]>()?;
            self.library = Path::parse_mod_style(input).map_err(|error| {
                Error::new(error.span(), "expected a path without quotes: `crate = engine::jobs`")
            })?;
        } else if name == "levels" {
            let problem = "the highest level can be `levels = \"baseline\"` or \
                           `levels = \"x86-64-v3\"`; without it, there is no limit";
            let levels = (input.parse::<Token![=]>().and_then(|_| input.parse::<LitStr>()))
                .map_err(|_| Error::new(name.span(), problem))?;
            self.highest = match &*levels.value() {
                "baseline" => Highest::Baseline,
                "x86-64-v3" => Highest::X86_64V3,
                _ => return Err(Error::new(levels.span(), problem)),
            };
        } else {
            let problem = format!("unknown option `{name}`; a job's options are {VALID}");
            return Err(Error::new(name.span(), problem));
        }
        Ok(())
    }
}
