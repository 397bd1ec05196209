//! The kinds of parameter. This is the only place that tells one from another.
//!
//! A kind says what the constructor takes for it, what the library lends to an entry, and how each
//! call of the body gets its argument from that. A new kind is one function here, and an arm of
//! `Classifier::kind` that calls it.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{Error, Expr, Path, Result, Type};

use super::generics::Escaping;
use super::mark::Mark;
use super::types::{Borrowed, array_of_mut, borrowed, is_named, option_argument};
use super::{Shape, count_name, uses};
use crate::calls::Passing;
use crate::syntax::Function;

pub(crate) struct Kind {
    /// The type that the parameter takes to other threads, and what that calls for.
    pub(crate) shared: Option<(Type, Needs)>,
    pub(crate) argument: Argument,
    pub(crate) item: Item,
}

#[derive(Clone, Copy)]
pub(crate) enum Needs {
    Sync,
    Send,
    Copy,
    Gather,
}

/// What the constructor takes. A `binder` is the function of the library that makes it a parameter.
pub(crate) enum Argument {
    Absent,
    /// A value of the body's own type.
    Value {
        binder: &'static str,
    },
    Bounded(Bounded),
}

/// Anything that implements one of the traits of `piecework::args`, for the shared type.
#[derive(Default)]
pub(crate) struct Bounded {
    pub(crate) bound: &'static str,
    pub(crate) binder: &'static str,
    /// A `&mut` stays one in the constructor, so that its argument is reborrowed and not moved.
    pub(crate) is_reborrowed: bool,
    /// Whether what it reborrows must be `Sized`.
    pub(crate) is_sized: bool,
    /// A const argument of the trait and of the binder, after the type.
    pub(crate) constant: Option<TokenStream>,
    /// The binder's arguments after the first.
    pub(crate) options: TokenStream,
    pub(crate) number: Number,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Number {
    #[default]
    One,
    Optional,
    Several,
}

/// What the library lends for a run of calls.
pub(crate) struct Item {
    pub(crate) name: Ident,
    /// Takes it apart, for `inputs`.
    pub(crate) pattern: TokenStream,
    /// An entry's parameters. Each slice is one of its own, which tells LLVM that none overlap.
    pub(crate) inputs: Vec<TokenStream>,
    /// The arguments for `inputs`, where those or `pattern` are in scope.
    pub(crate) arguments: TokenStream,
    /// What an entry does once, before its loop.
    pub(crate) opening: TokenStream,
    pub(crate) passing: Passing,
}

/// One parameter, and what is known of its job.
pub(super) struct Classifier<'a> {
    pub(super) library: &'a Path,
    pub(super) function: &'a Function,
    pub(super) shape: Shape,
    pub(super) escaping: &'a Escaping,
    pub(super) name: Option<&'a Ident>,
    /// Its type, with a name for each `impl Trait`.
    pub(super) ty: &'a Type,
    /// Its type as written, for errors.
    pub(super) written: &'a Type,
    pub(super) item: Ident,
}

impl Classifier<'_> {
    pub(super) fn kind(&self, mark: Option<Mark>) -> Result<Kind> {
        let Some(mark) = mark else { return self.unmarked() };
        Ok(match (mark, borrowed(self.ty), array_of_mut(self.ty)) {
            (Mark::Each, Some(row), _) if row.is_slice => self.rows(&row),
            (Mark::Each, Some(element), _) => self.elements(&element),
            (Mark::Each, _, Some((target, count))) => self.picks(target, count),
            (Mark::Each, ..) if is_named(self.ty, "usize") => self.indexes(),
            (Mark::Each, ..) => self.refuse(
                "`#[each]` takes `&T` or `&mut T` for an element, `&[T]` or `&mut [T]` for a row, \
                 `[&mut T; N]` for picked elements, or `usize` for an index",
            )?,
            (Mark::Batch, Some(elements), _) if elements.is_slice => self.elements(&elements),
            (Mark::Batch, ..) if is_named(self.ty, "Range") => self.indexes(),
            (Mark::Batch, ..) => self.refuse(
                "`#[batch]` takes `&[T]`, `&mut [T]` or `Range<usize>`; \
                 use `#[each]` for one call per element",
            )?,
            (Mark::Gather { append, .. }, Some(out), _) if out.is_mut && !out.is_slice => {
                self.gather(out.target, append)
            }
            (Mark::Gather { .. }, ..) => self.refuse(
                "`#[gather]` takes `&mut G`, where `G` implements `Gather`, as `Vec` does",
            )?,
            (Mark::Temp, Some(temp), _) if !temp.is_mut && !temp.is_slice => self.temp(),
            (Mark::Temp, ..) => self.refuse("`#[temp]` takes `&Temp`")?,
        })
    }

    fn unmarked(&self) -> Result<Kind> {
        // A reference whose lifetime matters beyond the call cannot be one that the job lends.
        let lent = |ty| borrowed(ty).filter(|_| !self.escaping.has_lifetime_of(ty));
        match (lent(self.ty), option_argument(self.ty).and_then(lent)) {
            (Some(outer), _) => match lent(outer.target) {
                Some(inner) if outer.is_slice && !outer.is_mut && !inner.is_mut => {
                    self.whole(&inner, Number::Several)
                }
                _ if is_named(outer.target, "Temp") => self.refuse(
                    "a `Temp` belongs to one thread; mark this parameter `#[temp]`, and the job \
                     is given one",
                ),
                _ => self.whole(&outer, Number::One),
            },
            (_, Some(inner)) => self.whole(&inner, Number::Optional),
            _ => Ok(self.value()),
        }
    }

    /// `self` is a value like any other, and `&self` and `&mut self` are values that borrow.
    pub(super) fn receiver(&self) -> Result<Kind> {
        match borrowed(self.ty) {
            Some(this) if this.is_mut && self.shape != Shape::Once => self.refuse(
                "a parallel job cannot take `&mut self`, because its calls run at the same time; \
                 take `&self`, and pass what it writes as `#[each]` or `#[gather]` parameters",
            ),
            Some(this) => Ok(Kind { shared: shared(&this), ..self.value() }),
            None => Ok(self.value()),
        }
    }

    /// `x: T`.
    fn value(&self) -> Kind {
        let (needs, binder) = match self.shape {
            Shape::Once => (Needs::Send, "moved"),
            _ => (Needs::Copy, "copied"),
        };
        Kind {
            shared: Some((self.ty.clone(), needs)),
            argument: Argument::Value { binder },
            item: self.unchanged(Passing::Uniform),
        }
    }

    /// `x: &T`, `x: Option<&T>` and `x: &[&T]`, and the first two with `mut`.
    fn whole(&self, reference: &Borrowed<'_>, number: Number) -> Result<Kind> {
        if reference.is_mut && self.shape != Shape::Once {
            return self.refuse(
                "a parallel job cannot take `&mut` to a whole value, because its calls run at the \
                 same time; mark it `#[each]` to write its elements, or `#[gather]` to build it",
            );
        }
        let (bound, binder) = match (reference.is_mut, reference.is_slice) {
            (false, false) if number == Number::Several => ("Reads", "all_values"),
            (false, true) if number == Number::Several => ("ReadsSlice", "all_slices"),
            (false, false) => ("Reads", "read"),
            (false, true) => ("ReadsSlice", "read_slice"),
            (true, false) => ("Writes", "write"),
            (true, true) => ("WritesSlice", "write_slice"),
        };
        let mut item = self.unchanged(Passing::Uniform);
        if number == Number::Optional && matches!(reference.target, Type::TraitObject(_)) {
            // Shortening the lifetime in a `&mut dyn Trait` is a coercion, which does not reach
            // into an `Option`.
            let (name, option) = (&self.item, quote!(::core::option::Option));
            item.arguments = quote! {
                match #name { #option::Some(#name) => #option::Some(#name), _ => #option::None }
            };
        }
        let bounded = Bounded { is_reborrowed: reference.is_mut, number, ..bounded(bound, binder) };
        Ok(Kind { shared: shared(reference), argument: Argument::Bounded(bounded), item })
    }

    /// `#[each] x: &T` and `#[batch] x: &[T]`, and those with `mut`.
    fn elements(&self, elements: &Borrowed<'_>) -> Kind {
        let &Borrowed { target, is_mut, .. } = elements;
        let (name, count, mutability) = (&self.item, count_name(), is_mut.then(|| quote!(mut)));
        let item = Item {
            inputs: vec![quote!(#name: &#mutability [#target])],
            // One check up front lets LLVM drop the one for each element.
            opening: quote!(let #name = &#mutability #name[..#count];),
            ..self.unchanged(Passing::Element { is_mut })
        };
        let bounded = match is_mut {
            true => Bounded { is_reborrowed: true, ..bounded("WritesSlice", "elements_mut") },
            false => bounded("ReadsSlice", "elements"),
        };
        Kind { shared: shared(elements), argument: Argument::Bounded(bounded), item }
    }

    /// `#[each] row: &[T]` and `&mut [T]`.
    fn rows(&self, row: &Borrowed<'_>) -> Kind {
        let (library, name, ty, count) = (self.library, &self.item, self.ty, count_name());
        let bounds = format_ident!("{name}_bounds", span = name.span());
        let item = Item {
            pattern: quote!((#name, #bounds)),
            inputs: vec![quote!(#name: #ty), quote!(#bounds: #library::__private::RowBounds<'_>)],
            arguments: quote!(#name, #bounds),
            opening: quote! {
                let mut #name = #library::__private::RowBatch::new(#name, #bounds, #count);
            },
            ..self.unchanged(Passing::Lent)
        };
        let bounded = match row.is_mut {
            true => bounded("WritesRows", "write_rows"),
            false => bounded("ReadsRows", "read_rows"),
        };
        Kind { shared: shared(row), argument: Argument::Bounded(bounded), item }
    }

    /// `#[each] ends: [&mut T; N]`.
    fn picks(&self, target: &Type, ends: &Expr) -> Kind {
        let (library, name, count) = (self.library, &self.item, count_name());
        let item = Item {
            inputs: vec![quote!(#name: #library::__private::Picked<'_, #target, { #ends }>)],
            opening: quote!(let mut #name = #name.first(#count);),
            ..self.unchanged(Passing::Lent)
        };
        let bounded = Bounded { constant: Some(quote!({ #ends })), ..bounded("Picks", "picked") };
        let shared = Some((target.clone(), Needs::Send));
        Kind { shared, argument: Argument::Bounded(bounded), item }
    }

    /// `#[each] i: usize` and `#[batch] i: Range<usize>`.
    fn indexes(&self) -> Kind {
        let name = &self.item;
        let item = Item {
            inputs: vec![quote!(#name: ::core::ops::Range<::core::primitive::usize>)],
            ..self.unchanged(Passing::Index)
        };
        Kind { shared: None, argument: Argument::Bounded(bounded("Indexes", "indexes")), item }
    }

    /// `#[gather] out: &mut G`.
    fn gather(&self, target: &Type, append: bool) -> Kind {
        let (library, body) = (self.library, self.name.zip(self.function.parsed_body()));
        let is_exact = match body.and_then(|(name, mut body)| uses::of(name, &mut body)) {
            Some(uses) => quote!(#library::__private::Uses::<#target>::OF.are_exact(#uses)),
            None => quote!(false),
        };
        let bounded = Bounded {
            is_reborrowed: true,
            is_sized: true,
            options: quote!(#append, #is_exact),
            ..bounded("Gathers", "gather")
        };
        Kind {
            shared: Some((target.clone(), Needs::Gather)),
            argument: Argument::Bounded(bounded),
            item: self.unchanged(Passing::Gather),
        }
    }

    /// `#[temp] temp: &Temp`.
    fn temp(&self) -> Kind {
        Kind { shared: None, argument: Argument::Absent, item: self.unchanged(Passing::Temp) }
    }

    /// An item of the body's own type.
    fn unchanged(&self, passing: Passing) -> Item {
        let (name, ty) = (&self.item, self.ty);
        Item {
            name: name.clone(),
            pattern: quote!(#name),
            inputs: vec![quote!(#name: #ty)],
            arguments: quote!(#name),
            opening: TokenStream::new(),
            passing,
        }
    }

    fn refuse(&self, problem: &str) -> Result<Kind> {
        Err(Error::new_spanned(self.written, problem))
    }
}

fn bounded(bound: &'static str, binder: &'static str) -> Bounded {
    Bounded { bound, binder, ..Bounded::default() }
}

fn shared(reference: &Borrowed<'_>) -> Option<(Type, Needs)> {
    Some((reference.target.clone(), if reference.is_mut { Needs::Send } else { Needs::Sync }))
}
