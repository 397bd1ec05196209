//! The constructor's signature, and the code that binds each argument to the job.
//!
//! rustc checks a call's bounds again wherever its opaque result is used, so a wrong argument would
//! be reported three times. Each bound therefore has a *verdict*, a type that rustc infers only if
//! the bound holds, and the result is known only by way of the verdicts. A job with type or const
//! parameters does without, since its caller could not write them in a turbofish beside these.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::visit_mut::VisitMut;
use syn::{GenericParam, Generics, Lifetime, LifetimeParam, ReturnType, Type, parse_quote};

use super::bounds;
use crate::model::generics::{ImpliedBounds, LifetimeNamer};
use crate::model::{Argument, Bounded, Job, Number, Parameter, private_name};
use crate::syntax::mentions;

pub(super) struct Constructor<'a> {
    job: &'a Job<'a>,
    pub(super) generics: Generics,
    pub(super) inputs: Vec<TokenStream>,
    pub(super) output: TokenStream,
    /// An expression for the list of bound arguments.
    pub(super) bound: TokenStream,
    env: Lifetime,
    lifetimes: LifetimeNamer,
    /// The lifetimes of the `&mut` arguments.
    borrows: Vec<Lifetime>,
    verdicts: Vec<Ident>,
}

impl<'a> Constructor<'a> {
    pub(super) fn new(job: &'a Job<'a>) -> Self {
        let signature = &job.function.signature;
        let may_have_env = job.is_method || mentions(signature, &|word| word == "env");
        let mut this = Self {
            job,
            generics: job.generics.clone(),
            inputs: Vec::new(),
            output: TokenStream::new(),
            bound: TokenStream::new(),
            env: Lifetime::new(if may_have_env { "'__env" } else { "'env" }, Span::call_site()),
            lifetimes: LifetimeNamer::new("__"),
            borrows: Vec::new(),
            verdicts: Vec::new(),
        };
        let bindings: Vec<_> = (0..job.parameters.len()).filter_map(|at| this.take(at)).collect();
        this.bound = bindings.iter().rfold(
            quote!(__piecework::none()),
            |rest, first| quote!(__piecework::pair(#first, #rest)),
        );

        let Self { env, borrows, verdicts, lifetimes, generics, .. } = &mut this;
        let library = &job.options.library;
        for lifetime in lifetimes.named.iter().rev().chain([&*env]) {
            generics.params.insert(0, LifetimeParam::new(lifetime.clone()).into());
        }
        let verdict = |name| -> GenericParam { parse_quote!(#name: #library::__private::Verdict) };
        generics.params.extend(verdicts.iter().map(verdict));
        let result = match &signature.output {
            ReturnType::Default => quote!(()),
            ReturnType::Type(_, ty) => quote!(#ty),
        };
        this.output = verdicts.iter().fold(
            quote!(impl #library::Job<#env, Output = #result> #(+ #library::__private::Borrows<#borrows>)*),
            |output, verdict| quote!(#library::__private::Checked<#verdict, #output>),
        );
        this
    }

    /// The job, as the type that the constructor returns.
    pub(super) fn passed_on(&self, job: TokenStream) -> TokenStream {
        self.verdicts.iter().fold(job, |job, verdict| quote!(#verdict::of(#job)))
    }

    /// Adds the input for a parameter, and returns the expression that binds it.
    fn take(&mut self, position: usize) -> Option<TokenStream> {
        let (job, parameter) = (self.job, &self.job.parameters[position]);
        let name = argument_name(&job.parameters[..position], parameter);
        let mut shared = parameter.kind.shared.clone();
        let (ty, binding) = match &parameter.kind.argument {
            Argument::Absent => return None,
            Argument::Value { binder } => {
                let (mut ty, binder) = (parameter.ty.clone(), format_ident!("{binder}"));
                self.lifetimes.visit_type_mut(&mut ty);
                self.outlive_env(&mut ty);
                shared.iter_mut().for_each(|(shared, _)| *shared = ty.clone());
                (quote!(#ty), quote!(__piecework::#binder(#name)))
            }
            Argument::Bounded(bounded) => {
                let target = shared.as_mut().map(|(target, _)| {
                    self.lifetimes.name_target(target, &job.options.library);
                    self.outlive_env(target);
                    &*target
                });
                (
                    self.bounded_type(bounded, target, parameter.declared.span()),
                    bind(bounded, target, &name),
                )
            }
        };
        self.inputs.push(parameter.declared.input(&name, &parse_quote!(#ty)));
        let verdict = parameter.declared.receiver.and_then(|_| self.fresh_verdict());
        let predicate = bounds::predicate(job, parameter, verdict.as_ref());
        self.generics.make_where_clause().predicates.extend(predicate);
        Some(match shared {
            Some((ty, needs)) => bounds::checked(job, &ty, needs, binding),
            None => binding,
        })
    }

    fn outlive_env(&mut self, ty: &mut Type) {
        let mut bounds = ImpliedBounds::default();
        bounds.add(ty, &self.env);
        bounds.visit_type_mut(ty);
        self.generics.make_where_clause().predicates.extend(bounds.0);
    }

    fn fresh_verdict(&mut self) -> Option<Ident> {
        let written = &self.job.function.signature.generics;
        (written.params.len() == written.lifetimes().count()).then(|| {
            self.verdicts.push(format_ident!("__V{}", self.verdicts.len()));
            self.verdicts[self.verdicts.len() - 1].clone()
        })
    }

    fn bounded_type(&mut self, bounded: &Bounded, target: Option<&Type>, at: Span) -> TokenStream {
        let borrow = bounded.is_reborrowed.then(|| self.lifetimes.fresh(at));
        self.borrows.extend(borrow.clone());
        // Nothing is inferred from a `None`, and a list has a bound of its own.
        let verdict = (bounded.number == Number::One).then(|| self.fresh_verdict()).flatten();
        let (library, name) = (&self.job.options.library, format_ident!("{}", bounded.bound));
        let (env, constant) = (target.map(|_| &self.env).into_iter(), bounded.constant.iter());
        let (borrows, target) = (borrow.iter(), target.into_iter());
        let mut ty = quote! {
            impl #library::args::#name<#(#borrows,)* #(#env,)* #(#target,)* #(#constant,)* #verdict>
        };
        if let Some(borrow) = borrow {
            let unsized_too = (!bounded.is_sized).then(|| quote!(+ ?::core::marker::Sized));
            ty = quote!(&#borrow mut (#ty #unsized_too));
        }
        match bounded.number {
            Number::One => ty,
            Number::Optional => quote!(::core::option::Option<#ty>),
            Number::Several => quote!(impl #library::args::Inputs<Input = #ty>),
        }
    }
}

fn bind(bounded: &Bounded, target: Option<&Type>, name: &Ident) -> TokenStream {
    let (binder, options) = (format_ident!("{}", bounded.binder), &bounded.options);
    let constant = bounded.constant.iter();
    let turbofish = target.map(|target| quote!(::<#target, #(#constant,)* _>));
    let bound = quote!(__piecework::#binder #turbofish (#name, #options));
    match bounded.number {
        Number::Optional => quote!(__piecework::optional(#name.map(|#name| #bound))),
        _ => bound,
    }
}

/// The user's name for it, for rustdoc and editors, but out of reach of lints on the user's code.
fn argument_name(earlier: &[Parameter<'_>], parameter: &Parameter<'_>) -> Ident {
    // Two parameters that came from different macros may be spelt alike.
    let is_usable = |name: &&Ident| {
        !name.unraw().to_string().starts_with('_')
            && earlier.iter().all(|other| other.declared.name() != Some(name))
    };
    match parameter.declared.name().filter(is_usable).cloned() {
        Some(mut name) => {
            name.set_span(Span::mixed_site().located_at(name.span()));
            name
        }
        None => private_name(&format!("argument_{}", earlier.len())),
    }
}
