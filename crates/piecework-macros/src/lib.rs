//! The `#[job]` attribute. Use it through the `piecework` crate, which documents it.
//!
//! A declaration is parsed (`syntax`), checked and classified (`model`), and then expanded
//! (`expand`, with `lanes` for that option). Each folder knows only those before it, and `lanes`
//! knows only `calls`. A kind of parameter is described once, in `model/kind.rs`.

mod calls;
mod expand;
mod lanes;
mod model;
mod syntax;

use proc_macro::TokenStream;

use expand::stand_in;

#[allow(missing_docs, reason = "documented where `piecework` re-exports it")]
#[proc_macro_attribute]
pub fn job(options: TokenStream, item: TokenStream) -> TokenStream {
    let function = match syn::parse::<syntax::Function>(item.clone()) {
        Ok(function) => function,
        Err(error) => return stand_in::unchanged(&error, item.into()).into(),
    };
    let expanded =
        syn::parse(options).and_then(|options| match syntax::postponed(&function, &options)? {
            Some(declaration) => Ok(declaration),
            None => model::Job::new(&function, options).map(|job| expand::job(&job)),
        });
    expanded.unwrap_or_else(|error| stand_in::accepting_anything(&error, &function)).into()
}
