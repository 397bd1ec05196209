//! A checked job, with each parameter classified.

pub(crate) mod generics;
mod kind;
mod mark;
mod method;
mod own_part;
mod signature;
mod types;
mod uses;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{
    Attribute, Error, FnArg, GenericParam, Generics, Pat, Receiver, Result, Type, TypeReference,
    parse_quote,
};

pub(crate) use kind::{Argument, Bounded, Kind, Needs, Number};
pub(crate) use mark::{MARKS, is_scratch};
pub(crate) use types::is_named;

use crate::syntax::{Function, Level, Options, is_one_of};
use generics::{Escaping, ImplTraitNamer};
use kind::Classifier;
use mark::Mark;

pub(crate) struct Job<'a> {
    pub(crate) function: &'a Function,
    pub(crate) options: Options,
    /// The user's, with one more for each `impl Trait`.
    pub(crate) generics: Generics,
    pub(crate) parameters: Vec<Parameter<'a>>,
    pub(crate) shape: Shape,
    /// Whether it stands in an `impl` block, and needs that block's `Self`.
    pub(crate) is_method: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Once,
    Each,
    Batch,
}

pub(crate) struct Parameter<'a> {
    pub(crate) declared: Declared<'a>,
    /// Its type, with a name for each `impl Trait`.
    pub(crate) ty: Type,
    pub(crate) kind: Kind,
}

/// A parameter as it was written.
pub(crate) struct Declared<'a> {
    /// Those that are not marks.
    pub(crate) attributes: Vec<&'a Attribute>,
    mark: Option<(Mark, &'a Attribute)>,
    pub(crate) receiver: Option<&'a Receiver>,
    pub(crate) pattern: Pat,
    pub(crate) ty: &'a Type,
}

impl<'a> Job<'a> {
    pub(crate) fn new(function: &'a Function, mut options: Options) -> Result<Self> {
        let signature = &function.signature;
        signature::check_qualifiers(signature)?;
        let attributes = [&function.attributes[..], &function.inner_attributes()];
        attributes.into_iter().flatten().try_for_each(signature::check_attribute)?;
        let declared = signature.inputs.iter().map(Declared::new).collect::<Result<Vec<_>>>()?;
        let shape = shape_of(&declared)?;
        if let Some(span) = options.lanes.filter(|_| shape != Shape::Each) {
            return Err(Error::new(
                span,
                "`lanes` runs the calls of an `#[each]` job side by side; mark a parameter \
                 `#[each]`, or remove the option",
            ));
        }

        let (escaping, mut namer) = (Escaping::in_signature(signature), ImplTraitNamer::default());
        let mut parameters = Vec::new();
        for (position, declared) in declared.into_iter().enumerate() {
            let mut ty = declared.ty.clone();
            namer.visit_type_mut(&mut ty);
            let classifier = Classifier {
                library: &options.library,
                function,
                shape,
                escaping: &escaping,
                name: declared.name(),
                ty: &ty,
                written: declared.ty,
                item: private_name(&format!("item_{position}")),
            };
            let kind = match (declared.receiver, declared.mark) {
                (Some(_), Some((_, mark))) => Err(Error::new_spanned(
                    mark,
                    "`self` takes no mark; write this parameter as `#[each] this: &mut Self`",
                )),
                (Some(_), None) => classifier.receiver(),
                (None, mark) => classifier.kind(mark.map(|(mark, _)| mark)),
            }?;
            let parameter = Parameter { declared, ty, kind };
            parameter.check_own_part(function)?;
            parameters.push(parameter);
        }
        signature::check_output(&signature.output, shape)?;
        // Each level's copy of the body would return a type of its own.
        if generics::is_opaque(&signature.output) {
            options.highest = Level::Baseline;
        }
        let mut generics = signature.generics.clone();
        generics.params.extend(namer.named.into_iter().map(GenericParam::Type));
        let is_method = method::is_method(function);
        Ok(Self { function, options, generics, parameters, shape, is_method })
    }
}

fn shape_of(parameters: &[Declared<'_>]) -> Result<Shape> {
    let mut shape = Shape::Once;
    for (mark, written) in parameters.iter().filter_map(|declared| declared.mark) {
        let marked = match mark {
            Mark::Each => Shape::Each,
            Mark::Batch => Shape::Batch,
            _ => continue,
        };
        if shape != Shape::Once && shape != marked {
            return Err(Error::new_spanned(
                written,
                "a job cannot have both `#[each]` and `#[batch]`; use `#[each]` throughout for \
                 one call per element, or `#[batch]` throughout to write the loop yourself",
            ));
        }
        shape = marked;
    }
    Ok(shape)
}

impl Parameter<'_> {
    fn check_own_part(&self, function: &Function) -> Result<()> {
        if let Some((Mark::Gather { part: false, .. }, _)) = self.declared.mark
            && own_part::LISTS.iter().any(|list| self.shares(list))
            && let Some(name) = self.declared.name()
            && let Some(mut body) = function.parsed_body()
        {
            own_part::check(name, &mut body)?;
        }
        Ok(())
    }

    /// Whether the type that it takes to other threads is written with this name.
    pub(crate) fn shares(&self, name: &str) -> bool {
        self.kind.shared.as_ref().is_some_and(|(ty, _)| is_named(ty, name))
    }
}

impl<'a> Declared<'a> {
    fn new(input: &'a FnArg) -> Result<Self> {
        let (attributes, receiver, pattern, ty) = match input {
            FnArg::Typed(typed) => (&typed.attrs, None, (*typed.pat).clone(), &*typed.ty),
            FnArg::Receiver(receiver) => {
                let this = receiver.self_token;
                let mutability = receiver.mutability.filter(|_| receiver.reference.is_none());
                (&receiver.attrs, Some(receiver), parse_quote!(#mutability #this), &*receiver.ty)
            }
        };
        let mark = Mark::among(attributes)?;
        let attributes = attributes.iter().filter(|other| !is_one_of(other, &MARKS)).collect();
        Ok(Self { attributes, mark, receiver, pattern, ty })
    }

    /// The name that the pattern binds, if it is a plain one.
    pub(crate) fn name(&self) -> Option<&Ident> {
        match &self.pattern {
            Pat::Ident(binding) if binding.subpat.is_none() => Some(&binding.ident),
            _ => None,
        }
    }

    /// A parameter like this one. A receiver keeps its short form, as clippy wants.
    pub(crate) fn input(&self, pattern: &impl ToTokens, ty: &Type) -> TokenStream {
        match (self.receiver.filter(|receiver| receiver.colon_token.is_none()), ty) {
            (Some(_), Type::Reference(TypeReference { lifetime, mutability, .. })) => {
                quote!(&#lifetime #mutability #pattern)
            }
            (Some(_), _) => quote!(#pattern),
            (None, _) => quote!(#pattern: #ty),
        }
    }

    pub(crate) fn mark(&self) -> Option<&Attribute> {
        self.mark.map(|(_, written)| written)
    }

    /// Whether the job steps through it.
    pub(crate) fn is_iterated(&self) -> bool {
        matches!(self.mark, Some((Mark::Each | Mark::Batch, _)))
    }

    /// Where a complaint about the parameter's type should point.
    pub(crate) fn span(&self) -> Span {
        Span::call_site().located_at(self.ty.span())
    }
}

/// The name of a generated variable. Hygiene hides it from the user's code, but only the prefix
/// keeps the user's constants from turning its binding into a comparison.
pub(crate) fn private_name(name: &str) -> Ident {
    Ident::new(&format!("__piecework_{name}"), Span::mixed_site())
}

/// The variable that holds how many calls an entry is to make.
pub(crate) fn count_name() -> Ident {
    private_name("count")
}
