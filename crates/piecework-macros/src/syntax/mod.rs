//! The attribute's options, and the function under it.
//!
//! The body passes through as the tokens that it came in, so rustc reports a mistake in it just as
//! it would in a plain function. It is parsed only for those who ask.

mod options;
mod postponing;
mod regrouping;

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, Error, Expr, Macro, Result, Signature, Token, Visibility, token};

pub(crate) use options::{Level, Options};
pub(crate) use postponing::postponed;
use regrouping::Regrouper;

#[derive(Clone)]
pub(crate) struct Function {
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) visibility: Visibility,
    pub(crate) signature: Signature,
    pub(crate) body: Group,
}

impl Parse for Function {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        if !is_at_function(input) {
            return Err(input.error("`#[job]` goes on a function"));
        }
        let mut signature = input.parse()?;
        Regrouper.visit_signature_mut(&mut signature);
        if !input.peek(token::Brace) {
            return Err(input.error("a job needs a body, so a trait cannot declare one"));
        }
        let body = match input.parse()? {
            // A `$body:block` from a declarative macro arrives wrapped.
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                syn::parse2(group.stream())?
            }
            TokenTree::Group(group) => group,
            other => return Err(Error::new(other.span(), "expected the job's body")),
        };
        Ok(Self { attributes, visibility, signature, body })
    }
}

fn is_at_function(input: ParseStream<'_>) -> bool {
    let ahead = input.fork();
    let _ = ahead.parse::<Option<Token![const]>>();
    let _ = ahead.parse::<Option<Token![async]>>();
    let _ = ahead.parse::<Option<Token![unsafe]>>();
    let _ = ahead.parse::<Option<syn::Abi>>();
    ahead.peek(Token![fn])
}

impl Function {
    /// The body's syntax, unless it has a mistake, which is rustc's to report.
    pub(crate) fn parsed_body(&self) -> Option<Block> {
        let statements = |input: ParseStream<'_>| {
            input.call(Attribute::parse_inner).and_then(|_| Block::parse_within(input))
        };
        let stmts = syn::parse::Parser::parse2(statements, self.body.stream()).ok()?;
        let mut block = Block { brace_token: token::Brace(self.body.delim_span()), stmts };
        Regrouper.visit_block_mut(&mut block);
        Some(block)
    }

    /// The `#![..]` attributes that open the body, which `parsed_body` leaves out.
    pub(crate) fn inner_attributes(&self) -> Vec<Attribute> {
        let opening = |input: ParseStream<'_>| {
            let attributes = input.call(Attribute::parse_inner)?;
            input.parse::<TokenStream>().map(|_| attributes)
        };
        syn::parse::Parser::parse2(opening, self.body.stream()).unwrap_or_default()
    }

    /// The function without its attributes.
    fn bare(&self) -> TokenStream {
        let Self { visibility, signature, body, .. } = self;
        quote!(#visibility #signature #body)
    }
}

/// A macro's arguments if they read as expressions, as those of `assert!` and `vec!` do.
pub(crate) fn macro_arguments(call: &Macro) -> Vec<Expr> {
    let list = |input: ParseStream<'_>| {
        let mut arguments = Vec::new();
        while !input.is_empty() {
            arguments.push(input.parse()?);
            if input.parse::<Option<Token![;]>>()?.is_none() && !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(arguments)
    };
    call.parse_body_with(list).unwrap_or_default()
}

/// Whether any word of `syntax`, at any depth, passes the test.
pub(crate) fn mentions(syntax: &impl ToTokens, test: &impl Fn(&Ident) -> bool) -> bool {
    syntax.to_token_stream().into_iter().any(|token| match token {
        TokenTree::Group(group) => mentions(&group.stream(), test),
        TokenTree::Ident(word) => test(&word),
        _ => false,
    })
}

/// Whether an attribute has one of these names.
pub(crate) fn is_one_of(attribute: &Attribute, names: &[&str]) -> bool {
    names.iter().any(|name| attribute.path().is_ident(name))
}

/// The attributes that set a lint's level.
pub(crate) const LINT_LEVELS: [&str; 5] = ["allow", "deny", "expect", "forbid", "warn"];
