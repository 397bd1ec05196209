//! Writes the constructor that replaces the user's function.
//!
//! ```text
//! fn job<'env, T>(x: impl Reads<'env, T>, ..) -> impl Job<'env> {
//!     #[inline(always)] fn __piecework_body<const LEVEL: u8, T>(x: &T, ..) { the user's body }
//!     #[inline(never)] fn __piecework_entry_baseline<T>(..) { a loop that calls the body }
//!     .. and an entry for each other level
//!     each("job", .., arguments, |count, items| match Level::current() { .. })
//! }
//! ```

mod arguments;
mod entries;
mod signature;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Meta};

use crate::model::{Job, Role, Shape};
use signature::Signature;

pub(crate) fn job(job: &Job<'_>) -> TokenStream {
    let function = job.function;
    let (visibility, name, library) = (&function.visibility, &function.name, &job.options.library);
    let signature = Signature::new(job);
    let arguments = arguments::Arguments::new(job, &signature);
    let (generics, inputs, bound) = (&arguments.generics, &arguments.inputs, &arguments.bound);
    let (env, where_clause) = (&arguments.env, &arguments.generics.where_clause);
    let (output, borrows) = (&arguments.output, &arguments.borrows);
    let laned = entries::laned_code(job, &signature);
    let entries = entries::items(job, &signature, laned.as_ref());
    let dispatch = entries::dispatch(job, &signature, laned.is_some());

    let job_name = name.unraw().to_string();
    let iterated_names = (job.parameters.iter().filter(|parameter| parameter.role.is_iterated()))
        .map(|parameter| {
            let declared = parameter.declared;
            declared.name().map_or(tidy(&declared.pattern), |name| name.unraw().to_string())
        });
    let construct = match job.shape {
        Shape::Once => quote!(once(#job_name, #bound, #dispatch)),
        Shape::Each => quote!(each(#job_name, &[#(#iterated_names),*], #bound, #dispatch)),
        Shape::Batch => quote!(batched(#job_name, &[#(#iterated_names),*], #bound, #dispatch)),
    };

    // Inlining is the macro's to decide, and the other attributes reach the body from out here.
    let attributes =
        function.attributes.iter().filter(|attribute| !attribute.path().is_ident("inline"));
    let declaration = declaration_docs(job);
    quote! {
        #(#attributes)*
        #declaration
        #[inline]
        #[allow(clippy::too_many_arguments, clippy::multiple_bound_locations)]
        #visibility fn #name #generics (#(#inputs),*)
            -> impl #library::Job<#env, Output = #output> #(+ #library::__private::Borrows<#borrows>)*
        #where_clause
        {
            use #library::__private as __piecework;
            #entries
            __piecework::#construct
        }
    }
}

/// rustdoc shows the constructor's signature, which hides the marks, so the docs repeat the user's.
fn declaration_docs(job: &Job<'_>) -> Option<TokenStream> {
    let is_doc = |attribute: &Attribute| matches!(&attribute.meta, Meta::NameValue(meta) if meta.path.is_ident("doc"));
    // A job with no docs gets none, so that `missing_docs` still speaks.
    job.function.attributes.iter().any(is_doc).then(|| {
        let parameters = job.parameters.iter().map(|parameter| {
            let mark = match (&parameter.role, job.shape) {
                (Role::Gather { append: true, .. }, _) => "#[gather(append)] ",
                (Role::Gather { .. }, _) => "#[gather] ",
                (Role::Temp, _) => "#[temp] ",
                (role, Shape::Batch) if role.is_iterated() => "#[batch] ",
                (role, _) if role.is_iterated() => "#[each] ",
                _ => "",
            };
            let declared = parameter.declared;
            format!("     {mark}{}: {},", tidy(&declared.pattern), tidy(&declared.ty))
        });
        let opening = format!(" fn {}(", job.function.name);
        let closing = format!(" ) {}", tidy(&job.function.output));
        quote! {
            #[doc = ""]
            #[doc = " ```text"]
            #[doc = " #[job]"]
            #[doc = #opening]
            #(#[doc = #parameters])*
            #[doc = #closing]
            #[doc = " ```"]
        }
    })
}

/// Tokens as a person would space them.
fn tidy(tokens: &impl ToTokens) -> String {
    let spacings = [
        ("& ", "&"),
        (" <", "<"),
        ("< ", "<"),
        (" >", ">"),
        (" ::", "::"),
        (":: ", "::"),
        (" ,", ","),
    ];
    let text = tokens.to_token_stream().to_string();
    spacings.into_iter().fold(text, |text, (loose, tight)| text.replace(loose, tight))
}

/// A name that the user's code cannot see or clash with.
fn private_name(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}
