//! Writes the constructor that replaces the user's function.
//!
//! ```text
//! fn job<'env, T>(x: impl Reads<'env, T>, ..) -> impl Job<'env> {
//!     #[inline(always)] fn __piecework_body<const LEVEL: u8, T>(x: &T, ..) { the user's body }
//!     #[inline(never)] fn __piecework_entry_baseline<T>(..) { a loop that calls the body }
//!     .. and an entry for each other copy
//!     each("job", .., arguments, copies, |copy, count, items| match copy { .. })
//! }
//! ```
//!
//! A nested function cannot name `Self`, so a method has these beside it in its `impl` block.
//!
//! Generated code avoids `#[allow]`, which is an error under the user's `forbid`.

mod bounds;
mod constructor;
mod docs;
mod entries;
mod loops;
mod optimisation;
pub(crate) mod stand_in;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{AttrStyle, Attribute, Meta, parse_quote};

use crate::model::{Job, Shape};
use crate::syntax::{LINT_LEVELS, is_one_of};
use constructor::Constructor;
use entries::Entries;

pub(crate) fn job(job: &Job<'_>) -> TokenStream {
    let (function, library) = (job.function, &job.options.library);
    let (visibility, signature) = (&function.visibility, &function.signature);
    let entries = Entries::new(job);
    let constructor = Constructor::new(job);
    let Constructor { generics, inputs, output, bound, .. } = &constructor;

    let job_name = signature.ident.unraw().to_string();
    let iterated = (job.parameters.iter().map(|parameter| &parameter.declared))
        .filter(|declared| declared.is_iterated())
        .map(|it| it.name().map_or(docs::tidy(&it.pattern), |name| name.unraw().to_string()));
    let dispatch = entries.dispatch();
    let construction = constructor.passed_on(match job.shape {
        Shape::Once => quote!(__piecework::once(#job_name, #bound, #dispatch)),
        Shape::Each => quote!(__piecework::each(#job_name, &[#(#iterated),*], #bound, #dispatch)),
        Shape::Batch => {
            quote!(__piecework::batched(#job_name, &[#(#iterated),*], #bound, #dispatch))
        }
    });

    // Inlining is the macro's to decide.
    let attributes = function.attributes.iter().filter(|other| !other.path().is_ident("inline"));
    let mut attributes: Vec<_> = attributes.cloned().collect();
    let (nested, beside) = if job.is_method {
        attributes.iter_mut().for_each(allow_what_is_expected);
        let lints = attributes.iter().filter(|other| is_one_of(other, &LINT_LEVELS));
        (None, Some(entries.items(&quote!(#(#lints)*))))
    } else {
        (Some(entries.items(&TokenStream::new())), None)
    };
    // `#![allow(dead_code)]` and `//!` in the body are about the function as a whole.
    for mut inner in function.inner_attributes() {
        if is_one_of(&inner, &["allow", "doc"]) {
            inner.style = AttrStyle::Outer;
            attributes.push(inner);
        }
    }
    let declaration = docs::declaration(job, &attributes);
    let (word, name, where_clause) = (signature.fn_token, &signature.ident, &generics.where_clause);
    let statements = quote!(use #library::__private as __piecework; #nested #construction);
    // With the user's `fn` and braces, lints on the whole item, such as `dead_code`, see it as theirs.
    let block = quote_spanned!(function.body.span()=> { #statements });
    quote! {
        #(#attributes)*
        #declaration
        #[inline]
        #visibility #word #name #generics (#(#inputs),*) -> #output #where_clause #block
        #beside
    }
}

/// A method becomes several functions, and only one of them would fulfil an `#[expect]`.
fn allow_what_is_expected(attribute: &mut Attribute) {
    if let Meta::List(list) = &mut attribute.meta
        && list.path.is_ident("expect")
    {
        list.path = parse_quote!(allow);
    }
}
