//! The `Send`, `Sync`, `Copy` and `Gather` that a job's parameters call for.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{Generics, Type, WherePredicate, parse_quote};

use crate::model::generics::{LifetimeNamer, bounded_type, is_generic};
use crate::model::{Argument, Job, Needs, Parameter};

/// The job's generics, with a bound for each parameter whose type may depend on them.
pub(super) fn generics(job: &Job<'_>) -> Generics {
    let mut generics = job.generics.clone();
    let predicates = job.parameters.iter().filter_map(|parameter| predicate(job, parameter, None));
    generics.make_where_clause().predicates.extend(predicates);
    generics
}

/// A concrete type has none. It is checked where it is used, which gives one error and not several.
/// With a `verdict`, the bound is the library's check, which has a message of its own.
pub(super) fn predicate(
    job: &Job<'_>,
    parameter: &Parameter<'_>,
    verdict: Option<&syn::Ident>,
) -> Option<WherePredicate> {
    let (mut ty, needs) = parameter.kind.shared.clone().filter(|(ty, _)| is_bounded(job, ty))?;
    let library = &job.options.library;
    let (bounds, check) = match needs {
        Needs::Sync => (quote!(::core::marker::Sync), quote!(IsSync)),
        Needs::Send => (quote!(::core::marker::Send), quote!(IsSend)),
        Needs::Copy => (quote!(::core::marker::Copy + ::core::marker::Send), quote!(IsCopy)),
        Needs::Gather => (quote!(#library::Gather), quote!(IsGather)),
    };
    let bounds = verdict.map_or(bounds, |verdict| quote!(#library::__private::#check<#verdict>));
    // Two bounds that differ only in a lifetime are ambiguous to rustc, so each covers all lifetimes.
    let mut namer = LifetimeNamer::new("__any");
    match parameter.kind.argument {
        Argument::Value { .. } => namer.visit_type_mut(&mut ty),
        _ => namer.name_target(&mut ty, library),
    }
    // A bound with no generic parameter in it would be an error where the job is declared.
    let (lifetimes, ty) = (namer.named, bounded_type(&ty));
    let predicate =
        quote_spanned!(parameter.declared.span()=> for<#(#lifetimes,)* '__any> #ty: #bounds);
    Some(parse_quote!(#predicate))
}

/// The parameters of a method's `impl` block are out of sight, so any type there may be generic.
fn is_bounded(job: &Job<'_>, ty: &Type) -> bool {
    job.is_method || is_generic(ty, &job.generics)
}

/// Passes `value` on if the parameter's type, written as `ty`, has the traits that it needs.
pub(super) fn checked(job: &Job<'_>, ty: &Type, needs: Needs, value: TokenStream) -> TokenStream {
    if is_bounded(job, ty) {
        return value;
    }
    let library = &job.options.library;
    let check = match needs {
        Needs::Sync => quote!(if_sync),
        Needs::Send => quote!(if_send),
        Needs::Copy => quote!(if_copy),
        Needs::Gather => quote!(if_gather),
    };
    quote!(#library::__private::#check::<#ty, _, _>(#value))
}
