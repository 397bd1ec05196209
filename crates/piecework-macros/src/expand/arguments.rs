//! The constructor's parameters, and the code that binds each argument to the job.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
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
    /// The lifetimes of the `&mut` arguments.
    pub(super) borrows: Vec<Lifetime>,
}

impl Arguments {
    pub(super) fn new(job: &Job<'_>, signature: &Signature) -> Self {
        let mut generics = signature.generics.clone();
        let env_is_taken = generics.lifetimes().any(|declared| declared.lifetime.ident == "env");
        let env = Lifetime::new(if env_is_taken { "'__env" } else { "'env" }, Span::call_site());
        let mut binder =
            Binder { job, env: &env, lifetimes: LifetimeNamer::new("__"), borrows: Vec::new() };
        let (mut inputs, mut bindings) = (Vec::new(), Vec::new());
        for (position, (role, parameter)) in signature.roles.iter().zip(&job.parameters).enumerate()
        {
            let mut role = role.clone();
            let is_value = matches!(role, Role::Value(_));
            if let Some(target) = target_mut(&mut role) {
                if is_value {
                    binder.lifetimes.visit_type_mut(target);
                } else {
                    binder.lifetimes.name_target(target, &job.options.library);
                }
                let mut bounds = ImpliedBounds(vec![parse_quote!(#target: #env)]);
                bounds.visit_type_mut(target);
                generics.make_where_clause().predicates.extend(bounds.0);
            }
            let name = argument_name(parameter, position);
            if let Some((ty, binding)) = binder.bind(&role, &name, parameter.span()) {
                inputs.push(quote!(#name: #ty));
                bindings.push(checked(&role, job.shape, binding));
            }
        }
        let Binder { lifetimes, borrows, .. } = binder;
        for lifetime in lifetimes.named.into_iter().rev().chain([env.clone()]) {
            generics.params.insert(0, GenericParam::Lifetime(LifetimeParam::new(lifetime)));
        }

        let bound = bindings.iter().rfold(
            quote!(__piecework::none()),
            |rest, first| quote!(__piecework::pair(#first, #rest)),
        );
        let output = match &job.function.output {
            ReturnType::Default => quote!(()),
            ReturnType::Type(_, ty) => quote!(#ty),
        };
        Self { env, generics, inputs, bound, output, borrows }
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
    borrows: Vec<Lifetime>,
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
        let call = |function: &str, target| {
            let function = format_ident!("{function}");
            quote!(__piecework::#function::<#target, _>(#name))
        };
        Some(match role {
            Role::Temp => return None,
            Role::Indexes => {
                (quote!(impl #library::args::Indexes), quote!(__piecework::indexes(#name)))
            }
            Role::Value(ty) if self.job.shape == Shape::Once => {
                (quote!(#ty), quote!(__piecework::moved(#name)))
            }
            Role::Value(ty) => (quote!(#ty), quote!(__piecework::copied(#name))),
            Role::Whole(reference) => {
                (self.reference(reference), call(whole_binder(reference), &reference.target))
            }
            Role::Optional(reference) => {
                let (ty, bound) =
                    (self.reference(reference), call(whole_binder(reference), &reference.target));
                let binding = quote!(__piecework::optional(#name.map(|#name| #bound)));
                (quote!(::core::option::Option<#ty>), binding)
            }
            Role::All(inner) => {
                let ty = self.reference(inner);
                let function = if inner.is_slice { "all_slices" } else { "all_values" };
                (quote!(impl #library::args::Inputs<Input = #ty>), call(function, &inner.target))
            }
            Role::Elements(element) => {
                let ty = self.reference(&Borrowed { is_slice: true, ..element.clone() });
                let function = if element.is_mut { "elements_mut" } else { "elements" };
                (ty, call(function, &element.target))
            }
            Role::Rows(Borrowed { target, is_mut: true, .. }) => {
                (quote!(impl #library::args::WritesRows<#env, #target>), call("rows_mut", target))
            }
            Role::Rows(Borrowed { target, .. }) => {
                (quote!(impl #library::args::ReadsRows<#env, #target>), call("rows", target))
            }
            Role::Gather { target, append } => {
                let borrow = self.fresh_borrow(span);
                let ty = quote!(&#borrow mut impl #library::args::Gathers<#borrow, #env, #target>);
                (ty, quote!(__piecework::gather::<#target, _>(#name, #append)))
            }
        })
    }

    fn fresh_borrow(&mut self, span: Span) -> Lifetime {
        let borrow = self.lifetimes.fresh(span);
        self.borrows.push(borrow.clone());
        borrow
    }

    /// A `&mut` stays one in the constructor, so that its argument is reborrowed and not moved.
    fn reference(&mut self, Borrowed { target, is_slice, is_mut }: &Borrowed) -> TokenStream {
        let (library, env) = (&self.job.options.library, self.env);
        if *is_mut {
            let borrow = self.fresh_borrow(Span::call_site());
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

/// Passes `binding` on if the parameter's type has the traits that its role calls for.
pub(super) fn checked(role: &Role, shape: Shape, binding: TokenStream) -> TokenStream {
    let (check, ty) = match role {
        Role::Indexes | Role::Temp => return binding,
        Role::Value(ty) if shape == Shape::Once => (quote!(if_send), ty),
        Role::Value(ty) => (quote!(if_copy), ty),
        Role::Gather { target, .. } => (quote!(if_gather), target),
        Role::Whole(reference)
        | Role::Optional(reference)
        | Role::All(reference)
        | Role::Elements(reference)
        | Role::Rows(reference) => {
            (if reference.is_mut { quote!(if_send) } else { quote!(if_sync) }, &reference.target)
        }
    };
    quote!(__piecework::#check::<#ty, _, _>(#binding))
}

fn whole_binder(reference: &Borrowed) -> &'static str {
    match (reference.is_mut, reference.is_slice) {
        (false, false) => "read",
        (false, true) => "read_slice",
        (true, false) => "write",
        (true, true) => "write_slice",
    }
}
