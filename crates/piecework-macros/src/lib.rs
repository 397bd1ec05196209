//! The `#[job]` attribute. Use it through the `piecework` crate, which documents it.
//!
//! A declaration is parsed (`syntax`, `options`), checked and classified (`model`), and then
//! expanded (`expand`).

mod calls;
mod expand;
mod generics;
mod lanes;
mod model;
mod options;
mod stand_in;
mod syntax;

use proc_macro::TokenStream;

#[allow(missing_docs, reason = "documented where `piecework` re-exports it")]
#[proc_macro_attribute]
pub fn job(options: TokenStream, item: TokenStream) -> TokenStream {
    let function = match syn::parse::<syntax::Function>(item.clone()) {
        Ok(function) => function,
        Err(error) => return stand_in::unchanged(&error, item.into()).into(),
    };
    syn::parse::<options::Options>(options)
        .and_then(|options| model::Job::new(&function, options))
        .map_or_else(
            |error| stand_in::accepting_anything(&error, &function),
            |job| expand::job(&job),
        )
        .into()
}
