//! What has to be expanded before the job is.
//!
//! Another attribute macro must see the function as it was written, and a `#[cfg]` in the signature
//! decides what the job's parameters are. Only rustc can settle either. So the declaration is handed
//! back with `#[job]` in a later place, and comes here again.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Attribute, FnArg, GenericParam, Meta, Result, Token, parse_quote};

use super::{Function, LINT_LEVELS, Options, is_one_of};

/// The commonest attributes that are not macros. Any other costs one more pass.
const INERT: [&str; 5] = ["cold", "deprecated", "doc", "inline", "must_use"];

/// The declaration for a later pass, if it needs one.
pub(crate) fn postponed(function: &Function, options: &Options) -> Result<Option<TokenStream>> {
    let job = options.as_last_attribute();
    let attributes = &function.attributes;
    let may_be_macro = |other| !is_one_of(other, &INERT) && !is_one_of(other, &LINT_LEVELS);
    if !options.is_last && attributes.iter().any(may_be_macro) {
        let function = function.bare();
        return Ok(Some(quote!(#(#attributes)* #job #function)));
    }

    let (mut met, mut unmet) = (function.clone(), function.clone());
    let Some(condition) = settle_first_condition(&mut met, true)? else { return Ok(None) };
    settle_first_condition(&mut unmet, false)?;
    let (met, unmet) = (met.bare(), unmet.bare());
    Ok(Some(quote! {
        #[cfg(#condition)] #(#attributes)* #job #met
        #[cfg(not(#condition))] #(#attributes)* #job #unmet
    }))
}

/// Rewrites the signature's first `#[cfg]` or `#[cfg_attr]` as rustc would, and returns its condition.
fn settle_first_condition(function: &mut Function, is_met: bool) -> Result<Option<TokenStream>> {
    let signature = &mut function.signature;
    let in_generics = settle(&mut signature.generics.params, is_met, |generic| match generic {
        GenericParam::Lifetime(lifetime) => &mut lifetime.attrs,
        GenericParam::Type(ty) => &mut ty.attrs,
        GenericParam::Const(constant) => &mut constant.attrs,
    })?;
    if in_generics.is_some() {
        return Ok(in_generics);
    }
    settle(&mut signature.inputs, is_met, |input| match input {
        FnArg::Receiver(receiver) => &mut receiver.attrs,
        FnArg::Typed(typed) => &mut typed.attrs,
    })
}

fn settle<T>(
    list: &mut Punctuated<T, Token![,]>,
    is_met: bool,
    attributes_of: fn(&mut T) -> &mut Vec<Attribute>,
) -> Result<Option<TokenStream>> {
    let is_conditional = |attribute: &Attribute| is_one_of(attribute, &["cfg", "cfg_attr"]);
    let first = list.iter_mut().map(attributes_of).enumerate().find_map(|(place, attributes)| {
        Some((place, attributes.iter().position(is_conditional)?, attributes))
    });
    let Some((place, position, attributes)) = first else { return Ok(None) };
    let attribute = attributes.remove(position);
    let (condition, applied) = attribute.parse_args_with(condition_and_attributes)?;
    if is_met {
        attributes.splice(position..position, applied.iter().map(|meta| parse_quote!(#[#meta])));
    } else if attribute.path().is_ident("cfg") {
        let others = std::mem::take(list).into_iter().enumerate();
        list.extend(others.filter(|(other, _)| *other != place).map(|(_, kept)| kept));
    }
    Ok(Some(condition))
}

fn condition_and_attributes(
    input: ParseStream<'_>,
) -> Result<(TokenStream, Punctuated<Meta, Token![,]>)> {
    let mut condition = TokenStream::new();
    while !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
        condition.extend([input.parse::<proc_macro2::TokenTree>()?]);
    }
    Ok((condition, Punctuated::parse_terminated(input)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_attribute_is_expanded_first_and_only_once() {
        let function: Function = parse_quote!(
            #[inline]
            #[timed]
            fn step() {}
        );
        let later = postponed(&function, &parse_quote!(lanes)).unwrap().unwrap();
        let expected = quote!(
            #[inline]
            #[timed]
            #[::piecework::job(@ lanes)]
            fn step() {}
        );
        assert_eq!(later.to_string(), expected.to_string());
        assert!(postponed(&function, &parse_quote!(@ lanes)).unwrap().is_none());
    }
}
