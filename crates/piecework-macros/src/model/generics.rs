//! Lifetimes and type parameters that a job's signature leaves unsaid.
//!
//! A parameter's type moves from the parameter list into trait bounds and turbofishes, where an
//! elided lifetime or an `impl Trait` is not allowed. So each is given a name.

use proc_macro2::{Ident, Span};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{
    AngleBracketedGenericArguments, Expr, FnArg, GenericArgument, Generics, Lifetime,
    ParenthesizedGenericArguments, ReturnType, Signature, Type, TypeBareFn, TypeImplTrait,
    TypeParam, TypeParamBound, TypeReference, TypeTraitObject, WherePredicate, parse_quote,
};

use super::types::{bare, option_argument};
use crate::syntax::mentions;

/// The lifetimes that mean more than "for this call": those that the function does not declare, and
/// those that appear anywhere but as the outermost lifetime of a parameter, or as the bound of a
/// type parameter or of a lent trait object.
pub(super) struct Escaping {
    declared: Vec<Ident>,
    mentioned: Vec<Ident>,
}

impl Escaping {
    pub(super) fn in_signature(signature: &Signature) -> Self {
        let declared = signature.generics.lifetimes().map(|it| it.lifetime.ident.clone()).collect();
        let mut found = Self { declared, mentioned: Vec::new() };
        for input in &signature.inputs {
            let ty = match input {
                FnArg::Receiver(receiver) => &receiver.ty,
                FnArg::Typed(typed) => &typed.ty,
            };
            let ty = option_argument(ty).unwrap_or(ty);
            let mut ty = match bare(ty) {
                Type::Reference(reference) => (*reference.elem).clone(),
                _ => ty.clone(),
            };
            if let Type::TraitObject(object) = bare(&ty) {
                // Its bound is shortened along with the reference.
                visit_mut::visit_type_trait_object_mut(&mut found, &mut object.clone());
            } else {
                found.visit_type_mut(&mut ty);
            }
        }
        Mentioned(&mut found.mentioned).visit_return_type_mut(&mut signature.output.clone());
        found.visit_generics_mut(&mut signature.generics.clone());
        found
    }

    pub(super) fn has_lifetime_of(&self, ty: &Type) -> bool {
        let Type::Reference(TypeReference { lifetime: Some(lifetime), .. }) = bare(ty) else {
            return false;
        };
        let name = &lifetime.ident;
        name != "_" && (self.mentioned.contains(name) || !self.declared.contains(name))
    }
}

impl VisitMut for Escaping {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        self.mentioned.push(lifetime.ident.clone());
    }

    fn visit_lifetime_param_mut(&mut self, declared: &mut syn::LifetimeParam) {
        if !declared.bounds.is_empty() {
            visit_mut::visit_lifetime_param_mut(self, declared);
        }
    }

    fn visit_type_param_bound_mut(&mut self, bound: &mut TypeParamBound) {
        if !matches!(bound, TypeParamBound::Lifetime(_)) {
            visit_mut::visit_type_param_bound_mut(self, bound);
        }
    }

    fn visit_type_trait_object_mut(&mut self, object: &mut TypeTraitObject) {
        Mentioned(&mut self.mentioned).visit_type_trait_object_mut(object);
    }

    fn visit_expr_mut(&mut self, _: &mut Expr) {}
}

/// Collects every lifetime, even the `'a` of `impl Trait + 'a`.
struct Mentioned<'a>(&'a mut Vec<Ident>);

impl VisitMut for Mentioned<'_> {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        self.0.push(lifetime.ident.clone());
    }

    fn visit_expr_mut(&mut self, _: &mut Expr) {}
}

/// Names the elided lifetimes in the types that it visits.
#[derive(Default)]
pub(crate) struct LifetimeNamer {
    pub(crate) named: Vec<Lifetime>,
    prefix: &'static str,
}

impl LifetimeNamer {
    pub(crate) fn new(prefix: &'static str) -> Self {
        Self { named: Vec::new(), prefix }
    }

    pub(crate) fn fresh(&mut self, span: Span) -> Lifetime {
        let name = format!("'{}{}", self.prefix, self.named.len());
        self.named.push(Lifetime::new(&name, Span::call_site().located_at(span)));
        self.named[self.named.len() - 1].clone()
    }

    /// Names the lifetimes of what a reference points to. A trait object there has that
    /// reference's lifetime, unless its trait demands another, which only rustc knows.
    pub(crate) fn name_target(&mut self, target: &mut Type, library: &impl ToTokens) {
        self.visit_type_mut(target);
        if let Type::TraitObject(object) = bare(target)
            && !object.bounds.iter().any(|bound| matches!(bound, TypeParamBound::Lifetime(_)))
        {
            let lifetime = self.fresh(Span::call_site());
            *target = parse_quote!(#library::__private::Behind<#lifetime, #object>);
        } else if let Type::TraitObject(object) = target {
            *target = parse_quote!((#object));
        }
    }
}

impl VisitMut for LifetimeNamer {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if lifetime.ident == "_" {
            *lifetime = self.fresh(lifetime.span());
        }
    }

    fn visit_type_reference_mut(&mut self, reference: &mut TypeReference) {
        let span = reference.and_token.span;
        let lifetime = reference.lifetime.get_or_insert_with(|| Lifetime::new("'_", span));
        self.visit_lifetime_mut(lifetime);
        self.visit_type_mut(&mut reference.elem);
    }

    // In `fn(&T)`, `Fn(&T)` and an array's length, an elided lifetime is not the job's.
    fn visit_expr_mut(&mut self, _: &mut Expr) {}
    fn visit_type_bare_fn_mut(&mut self, _: &mut TypeBareFn) {}
    fn visit_parenthesized_generic_arguments_mut(&mut self, _: &mut ParenthesizedGenericArguments) {
    }
}

pub(crate) fn first_elided_lifetime(ty: &Type) -> Option<Span> {
    let mut namer = LifetimeNamer::new("elided");
    namer.visit_type_mut(&mut ty.clone());
    namer.named.first().map(Lifetime::span)
}

/// Whether a return type has an `impl Trait` in it.
pub(crate) fn is_opaque(output: &ReturnType) -> bool {
    let mut namer = ImplTraitNamer::default();
    namer.visit_return_type_mut(&mut output.clone());
    !namer.named.is_empty()
}

/// Has each `impl Trait` that it visits capture these generics, less the lifetimes it does not name.
pub(crate) struct Captures<'a>(pub(crate) &'a Generics);

impl VisitMut for Captures<'_> {
    fn visit_type_impl_trait_mut(&mut self, opaque: &mut TypeImplTrait) {
        visit_mut::visit_type_impl_trait_mut(self, opaque);
        let mut named = Vec::new();
        Mentioned(&mut named).visit_type_impl_trait_mut(opaque);
        let lifetimes = (self.0.lifetimes().map(|declared| &declared.lifetime))
            .filter(|lifetime| named.contains(&lifetime.ident));
        let types = self.0.type_params().map(|parameter| &parameter.ident);
        let constants = self.0.const_params().map(|parameter| &parameter.ident);
        let captures = quote!(use<#(#lifetimes,)* #(#types,)* #(#constants,)*>);
        opaque.bounds.push(TypeParamBound::Verbatim(captures));
    }

    fn visit_expr_mut(&mut self, _: &mut Expr) {}
}

/// Replaces each `impl Trait` with a new type parameter.
#[derive(Default)]
pub(crate) struct ImplTraitNamer {
    pub(crate) named: Vec<TypeParam>,
}

impl VisitMut for ImplTraitNamer {
    fn visit_expr_mut(&mut self, _: &mut Expr) {}

    fn visit_type_mut(&mut self, ty: &mut Type) {
        visit_mut::visit_type_mut(self, ty);
        if let Type::ImplTrait(anonymous) = ty {
            let (name, bounds) = (format_ident!("__Impl{}", self.named.len()), &anonymous.bounds);
            self.named.push(parse_quote!(#name: #bounds));
            *ty = parse_quote!(#name);
        } else if let Type::Paren(inner) = ty
            && matches!(*inner.elem, Type::Path(_))
        {
            // They were there for the `+` in the bounds, and would now be linted as needless.
            *ty = (*inner.elem).clone();
        }
    }
}

/// Collects the bounds that a type needs to be well formed, such as `T: 'a` for `&'a T`. A parameter
/// list implies them, but a trait bound does not.
#[derive(Default)]
pub(crate) struct ImpliedBounds(pub(crate) Vec<WherePredicate>);

impl ImpliedBounds {
    pub(crate) fn add(&mut self, ty: &Type, lifetime: &Lifetime) {
        let ty = bounded_type(ty);
        self.0.push(parse_quote!(#ty: #lifetime));
    }
}

/// A type for the left of a generated bound. Bare, clippy would take it for one that the user wrote.
pub(crate) fn bounded_type(ty: &Type) -> Type {
    parse_quote!((#ty))
}

impl VisitMut for ImpliedBounds {
    fn visit_type_reference_mut(&mut self, reference: &mut TypeReference) {
        if let TypeReference { lifetime: Some(lifetime), elem, .. } = reference {
            self.add(elem, lifetime);
        }
        self.visit_type_mut(&mut reference.elem);
    }

    // The definition of `Cow<'a, T>` is out of sight, but most such types borrow their `T`.
    fn visit_angle_bracketed_generic_arguments_mut(
        &mut self,
        list: &mut AngleBracketedGenericArguments,
    ) {
        for (first, second) in list.args.iter().flat_map(|a| list.args.iter().map(move |b| (a, b)))
        {
            if let (GenericArgument::Lifetime(lifetime), GenericArgument::Type(ty)) =
                (first, second)
            {
                self.add(ty, lifetime);
            }
        }
        visit_mut::visit_angle_bracketed_generic_arguments_mut(self, list);
    }

    // These may bind lifetimes of their own.
    fn visit_expr_mut(&mut self, _: &mut Expr) {}
    fn visit_type_bare_fn_mut(&mut self, _: &mut TypeBareFn) {}
    fn visit_trait_bound_mut(&mut self, _: &mut syn::TraitBound) {}
}

/// Whether `ty` depends on one of the type or const parameters in `generics`.
pub(crate) fn is_generic(ty: &Type, generics: &Generics) -> bool {
    mentions(ty, &|word| {
        generics.type_params().any(|parameter| parameter.ident == *word)
            || generics.const_params().any(|parameter| parameter.ident == *word)
    })
}
