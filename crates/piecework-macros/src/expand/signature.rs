//! What the body, the entries and the constructor have in common: type parameters and their bounds.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{GenericParam, Generics, Type, WherePredicate, parse_quote};

use crate::generics::{ImplTraitNamer, LifetimeNamer, is_generic};
use crate::model::{Borrowed, Job, Role, Shape};

pub(super) struct Signature {
    /// The user's, with one more for each `impl Trait`, and the bounds that the parameters call for.
    pub(super) generics: Generics,
    /// The parameters' types as the body has them.
    pub(super) types: Vec<Type>,
    pub(super) roles: Vec<Role>,
}

impl Signature {
    pub(super) fn new(job: &Job<'_>) -> Self {
        // Two namers that meet the same `impl Trait`s in the same order give the same names.
        let (mut namer, mut twin) = (ImplTraitNamer::default(), ImplTraitNamer::default());
        let mut types: Vec<_> = job.parameters.iter().map(|p| p.declared.ty.clone()).collect();
        types.iter_mut().for_each(|ty| namer.visit_type_mut(ty));
        let mut roles: Vec<_> = job.parameters.iter().map(|p| p.role.clone()).collect();
        roles.iter_mut().filter_map(target_mut).for_each(|target| twin.visit_type_mut(target));

        let mut generics = job.function.generics.clone();
        generics.params.extend(namer.named.into_iter().map(GenericParam::Type));
        for (role, parameter) in roles.iter_mut().zip(&job.parameters) {
            let bounds = thread_bounds(role, job);
            let is_reference = !matches!(role, Role::Value(_));
            // A concrete type is checked where it is used, which gives one error and not several.
            if let Some(target) = target_mut(role).filter(|target| is_generic(target, &generics)) {
                let predicate =
                    for_all_lifetimes(target.clone(), is_reference, &bounds, parameter, job);
                generics.make_where_clause().predicates.push(predicate);
            }
        }
        Self { generics, types, roles }
    }

    /// The type and const parameters, as arguments. Lifetimes are left to inference.
    pub(super) fn turbofish(&self) -> Vec<&syn::Ident> {
        (self.generics.params.iter())
            .filter_map(|parameter| match parameter {
                GenericParam::Type(parameter) => Some(&parameter.ident),
                GenericParam::Const(parameter) => Some(&parameter.ident),
                GenericParam::Lifetime(_) => None,
            })
            .collect()
    }
}

/// The type that a parameter brings to the job.
pub(super) fn target_mut(role: &mut Role) -> Option<&mut Type> {
    match role {
        Role::Whole(reference)
        | Role::Optional(reference)
        | Role::All(reference)
        | Role::Elements(reference)
        | Role::Rows(reference) => Some(&mut reference.target),
        Role::Value(target) | Role::Gather { target, .. } => Some(target),
        Role::Indexes | Role::Temp => None,
    }
}

fn thread_bounds(role: &Role, job: &Job<'_>) -> TokenStream {
    let library = &job.options.library;
    match role {
        Role::Whole(Borrowed { is_mut: false, .. })
        | Role::Optional(Borrowed { is_mut: false, .. })
        | Role::Elements(Borrowed { is_mut: false, .. })
        | Role::Rows(Borrowed { is_mut: false, .. })
        | Role::All(_) => quote!(::core::marker::Sync),
        Role::Gather { .. } => quote!(#library::Gather),
        Role::Value(_) if job.shape != Shape::Once => {
            quote!(::core::marker::Copy + ::core::marker::Send)
        }
        _ => quote!(::core::marker::Send),
    }
}

/// Two bounds that differ only in a lifetime are ambiguous to rustc, so each covers all lifetimes.
fn for_all_lifetimes(
    mut ty: Type,
    is_reference: bool,
    bounds: &TokenStream,
    parameter: &crate::model::Parameter<'_>,
    job: &Job<'_>,
) -> WherePredicate {
    let mut namer = LifetimeNamer::new("__any");
    if is_reference {
        namer.name_target(&mut ty, &job.options.library)
    } else {
        namer.visit_type_mut(&mut ty)
    }
    let lifetimes = namer.named;
    let binder = (!lifetimes.is_empty()).then(|| quote!(for<#(#lifetimes),*>));
    let predicate = quote_spanned!(parameter.span()=> #binder #ty: #bounds);
    parse_quote!(#predicate)
}
