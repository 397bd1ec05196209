//! What is emitted beside an error, so that one mistake does not cause more at every call.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{ConstParam, Error, FnArg, GenericParam, LifetimeParam, Receiver, Signature, TypeParam};

use crate::model::{MARKS, is_scratch};
use crate::syntax::Function;

/// The item as it was, less the parameters' marks, which mean nothing without `#[job]`.
pub(crate) fn unchanged(error: &Error, item: TokenStream) -> TokenStream {
    let error = error.to_compile_error();
    let item = item.into_iter().map(|token| match token {
        TokenTree::Group(list) if list.delimiter() == Delimiter::Parenthesis => {
            let mut stripped = Group::new(Delimiter::Parenthesis, without_marks(list.stream()));
            stripped.set_span(list.span());
            stripped.into()
        }
        other => other,
    });
    quote!(#error #(#item)*)
}

fn without_marks(parameters: TokenStream) -> TokenStream {
    let mut kept: Vec<TokenTree> = Vec::new();
    for token in parameters {
        let follows_hash = matches!(kept.last(), Some(TokenTree::Punct(p)) if p.as_char() == '#');
        let is_mark = |group: &Group| {
            group
                .stream()
                .into_iter()
                .next()
                .is_some_and(|name| MARKS.contains(&&*name.to_string()))
        };
        match &token {
            TokenTree::Group(group) if follows_hash && is_mark(group) => drop(kept.pop()),
            _ => kept.push(token),
        }
    }
    kept.into_iter().collect()
}

/// A constructor with the job's name, which takes as many arguments of any type.
pub(crate) fn accepting_anything(error: &Error, function: &Function) -> TokenStream {
    let Function { visibility, signature, .. } = function;
    let Signature { ident: name, generics, inputs, .. } = signature;
    let error = error.to_compile_error();
    let generics = generics.params.iter().map(|parameter| match parameter {
        GenericParam::Lifetime(LifetimeParam { lifetime, .. }) => quote!(#lifetime),
        GenericParam::Type(TypeParam { ident, .. }) => quote!(#ident: ?::core::marker::Sized),
        GenericParam::Const(ConstParam { ident, ty, .. }) => quote!(const #ident: #ty),
    });
    let inputs = inputs.iter().filter_map(|input| match input {
        FnArg::Receiver(receiver) => {
            Some(Receiver { attrs: Vec::new(), ..receiver.clone() }.into_token_stream())
        }
        FnArg::Typed(typed) => (!is_scratch(typed)).then(|| quote!(_: impl ::core::marker::Sized)),
    });
    // The error stands for a length in the return type. That makes the type unknown to rustc, which
    // then says nothing more about what is done with the result.
    quote! {
        #visibility fn #name<#(#generics),*>(#(#inputs),*) -> [(); #error] { loop {} }
    }
}
