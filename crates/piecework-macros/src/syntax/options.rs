//! What goes between the parentheses of `#[job(..)]`.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Ident, LitStr, Path, Result, Token, parse_quote};

const VALID: &str = "`lanes`, `levels = \"baseline\"`, `crate = path` and `expect_vectorized`";

/// A set of CPU features. The library's `cpu::Level` has the same names and numbers, and the features.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Baseline,
    X86_64V3,
    X86_64V4,
}

pub(crate) struct Options {
    /// The highest level that the job is compiled for.
    pub(crate) highest: Level,
    /// Where `lanes` was written.
    pub(crate) lanes: Option<Span>,
    pub(crate) expect_vectorized: bool,
    pub(crate) library: Path,
    /// Whether an earlier pass has put `#[job]` below the function's other attributes.
    pub(super) is_last: bool,
    written: TokenStream,
}

impl Parse for Options {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut options = Self {
            is_last: input.parse::<Option<Token![@]>>()?.is_some(),
            written: input.cursor().token_stream(),
            highest: Level::X86_64V4,
            lanes: None,
            expect_vectorized: false,
            library: parse_quote!(::piecework),
        };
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
    pub(super) fn as_last_attribute(&self) -> TokenStream {
        let Self { library, written, .. } = self;
        quote!(#[#library::job(@ #written)])
    }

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
                "baseline" => Level::Baseline,
                "x86-64-v3" => Level::X86_64V3,
                _ => return Err(Error::new(levels.span(), problem)),
            };
        } else {
            let problem = format!("unknown option `{name}`; a job's options are {VALID}");
            return Err(Error::new(name.span(), problem));
        }
        Ok(())
    }
}
