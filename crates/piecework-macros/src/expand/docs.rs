//! rustdoc shows the constructor's signature, which hides the marks, so the docs repeat the user's.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Meta};

use crate::model::Job;

/// A job with no docs gets none, so that `missing_docs` still speaks.
pub(super) fn declaration(job: &Job<'_>, attributes: &[Attribute]) -> Option<TokenStream> {
    let is_doc = |attribute: &Attribute| matches!(&attribute.meta, Meta::NameValue(meta) if meta.path.is_ident("doc"));
    attributes.iter().any(is_doc).then(|| {
        let parameters = job.parameters.iter().map(|parameter| {
            let declared = &parameter.declared;
            let mark = declared.mark().map(|mark| format!("#[{}] ", tidy(&mark.meta)));
            let written = match declared.receiver {
                Some(receiver) => tidy(receiver),
                None => format!("{}: {}", tidy(&declared.pattern), tidy(declared.ty)),
            };
            format!("     {}{written},", mark.unwrap_or_default())
        });
        let opening = format!(" fn {}(", job.function.signature.ident);
        let closing = format!(" ) {}", tidy(&job.function.signature.output));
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
pub(super) fn tidy(tokens: &impl ToTokens) -> String {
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
