//! The constructor's parameters, and the code that binds each argument to the job.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::visit_mut::VisitMut;
use syn::{GenericParam, Generics, Lifetime, LifetimeParam, ReturnType, parse_quote};

use super::signature::{Signature, target_mut};
use crate::generics::{ImpliedBounds, LifetimeNamer};
use crate::model::{Borrowed, Job, Parameter, Role, Shape};

pub(super) struct Arguments {
    pub(super) env: Lifetime,
    pub(super) generics: Generics,
    pub(super) inputs: Vec<TokenStream>,
    /// An expression for the list of bound arguments.
    pub(super) bound: TokenStream,
    pub(super) output: TokenStream,
}

impl Arguments {
    pub(super) fn new(job: &Job<'_>, signature: &Signature) -> Self {
        let mut generics = signature.generics.clone();
        let env_is_taken = generics.lifetimes().any(|declared| declared.lifetime.ident == "env");
        let env = Lifetime::new(if env_is_taken { "'__env" } else { "'env" }, Span::call_site());
        let mut binder = Binder { job, env: &env, lifetimes: LifetimeNamer::new("__") };
        let (mut inputs, mut bindings) = (Vec::new(), Vec::new());
        for (position, (role, parameter)) in signature.roles.iter().zip(&job.parameters).enumerate()
        {
            let mut role = role.clone();
            let is_value = matches!(role, Role::Value(_));
            if let Some(target) = target_mut(&mut role) {
                if is_value {
                    binder.lifetimes.visit_type_mut(target);
                } else {
                    binder.lifetimes.name_target(target);
                }
                let mut bounds = ImpliedBounds(vec![parse_quote!(#target: #env)]);
                bounds.visit_type_mut(target);
                generics.make_where_clause().predicates.extend(bounds.0);
            }
            let name = argument_name(parameter, position);
            if let Some((ty, binding)) = binder.bind(&role, &name, parameter.span()) {
                inputs.push(quote!(#name: #ty));
                bindings.push(binding);
            }
        }
        for lifetime in binder.lifetimes.named.into_iter().rev().chain([env.clone()]) {
            generics.params.insert(0, GenericParam::Lifetime(LifetimeParam::new(lifetime)));
        }

        let library = &job.options.library;
        let bound = bindings.iter().rfold(
            quote!(#library::__private::none()),
            |rest, first| quote!(#library::__private::pair(#first, #rest)),
        );
        let output = match &job.function.output {
            ReturnType::Default => quote!(()),
            ReturnType::Type(_, ty) => quote!(#ty),
        };
        Self { env, generics, inputs, bound, output }
    }
}

/// The user's name for it, for rustdoc and editors, but out of reach of lints on the user's code.
fn argument_name(parameter: &Parameter<'_>, position: usize) -> Ident {
    let Some(mut name) = parameter.declared.name() else {
        return super::private_name(&format!("argument_{position}"));
    };
    if name.unraw().to_string().starts_with('_') {
        return super::private_name(&format!("argument{name}"));
    }
    name.set_span(Span::mixed_site().located_at(name.span()));
    name
}

struct Binder<'a> {
    job: &'a Job<'a>,
    env: &'a Lifetime,
    lifetimes: LifetimeNamer,
}

impl Binder<'_> {
    /// The argument's type, and the expression that binds it. `#[temp]` has neither.
    fn bind(
        &mut self,
        role: &Role,
        name: &Ident,
        span: Span,
    ) -> Option<(TokenStream, TokenStream)> {
        let (library, env) = (&self.job.options.library, self.env);
        let private = |function: &str| {
            let function = Ident::new(function, span);
            quote_spanned!(span=> #library::__private::#function)
        };
        let call = |function: &str, target| {
            let function = private(function);
            quote_spanned!(span=> #function::<#target, _>)
        };
        let (ty, function) = match role {
            Role::Temp => return None,
            Role::Indexes => (quote!(impl #library::args::Indexes), private("indexes")),
            Role::Value(ty) if self.job.shape == Shape::Once => (quote!(#ty), private("moved")),
            Role::Value(ty) => (quote!(#ty), private("copied")),
            Role::Whole(reference) => {
                (self.reference(reference), call(whole_binder(reference), &reference.target))
            }
            Role::Optional(reference) => {
                let (ty, optional) = (self.reference(reference), private("optional"));
                let function = call(whole_binder(reference), &reference.target);
                let binding = quote_spanned!(span=> #optional(#name.map(#function)));
                return Some((quote!(::core::option::Option<#ty>), binding));
            }
            Role::All(inner) => {
                let ty = self.reference(inner);
                let function = if inner.is_slice { "all_slices" } else { "all_values" };
                (quote!(#library::args::All<#ty>), call(function, &inner.target))
            }
            Role::Elements(element) => {
                let ty = self.reference(&Borrowed { is_slice: true, ..element.clone() });
                (
                    ty,
                    call(if element.is_mut { "elements_mut" } else { "elements" }, &element.target),
                )
            }
            Role::Rows(Borrowed { target, is_mut: true, .. }) => {
                (quote!(impl #library::args::WritesRows<#env, #target>), call("rows_mut", target))
            }
            Role::Rows(Borrowed { target, .. }) => {
                (quote!(impl #library::args::ReadsRows<#env, #target>), call("rows", target))
            }
            Role::Gather { target, append } => {
                let (borrow, function) = (self.lifetimes.fresh(span), call("gather", target));
                let ty = quote!(&#borrow mut impl #library::args::Gathers<#borrow, #env, #target>);
                return Some((ty, quote_spanned!(span=> #function(#name, #append))));
            }
        };
        Some((ty, quote_spanned!(span=> #function(#name))))
    }

    /// A `&mut` stays one in the constructor, so that its argument is reborrowed and not moved.
    fn reference(&mut self, Borrowed { target, is_slice, is_mut }: &Borrowed) -> TokenStream {
        let (library, env) = (&self.job.options.library, self.env);
        if *is_mut {
            let borrow = self.lifetimes.fresh(Span::call_site());
            let writes = if *is_slice { quote!(WritesSlice) } else { quote!(Writes) };
            quote! {
                &#borrow mut (impl #library::args::#writes<#borrow, #env, #target> + ?::core::marker::Sized)
            }
        } else {
            let reads = if *is_slice { quote!(ReadsSlice) } else { quote!(Reads) };
            quote!(impl #library::args::#reads<#env, #target>)
        }
    }
}

fn whole_binder(reference: &Borrowed) -> &'static str {
    match (reference.is_mut, reference.is_slice) {
        (false, false) => "read",
        (false, true) => "read_slice",
        (true, false) => "write",
        (true, true) => "write_slice",
    }
}
