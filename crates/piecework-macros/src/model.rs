//! A checked job: each parameter classified by the row of the table that it belongs to.

use proc_macro2::{Ident, Span};
use syn::spanned::Spanned;
use syn::{Attribute, Error, GenericArgument, Meta, PathArguments, Result, ReturnType, Type};

use crate::generics::{self, Escaping};
use crate::options::{Highest, Options};
use crate::syntax::{Declared, Function};

pub(crate) const MARKS: [&str; 4] = ["each", "batch", "gather", "temp"];
/// Those that Rust allows on a parameter.
const BUILT_IN_ATTRIBUTES: [&str; 7] =
    ["allow", "cfg_attr", "deny", "doc", "expect", "forbid", "warn"];

pub(crate) struct Job<'a> {
    pub(crate) function: &'a Function,
    pub(crate) options: Options,
    pub(crate) parameters: Vec<Parameter<'a>>,
    pub(crate) shape: Shape,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Once,
    Each,
    Batch,
}

pub(crate) struct Parameter<'a> {
    pub(crate) declared: &'a Declared,
    pub(crate) role: Role,
}

/// A reference that the body takes.
#[derive(Clone)]
pub(crate) struct Borrowed {
    /// What it points to, or the element type if that is a slice.
    pub(crate) target: Type,
    pub(crate) is_slice: bool,
    pub(crate) is_mut: bool,
}

#[derive(Clone)]
pub(crate) enum Role {
    Whole(Borrowed),
    Optional(Borrowed),
    /// `&[&T]`. It describes the inner reference.
    All(Borrowed),
    Value(Type),
    /// One element under `#[each]`, or a slice of them under `#[batch]`.
    Elements(Borrowed),
    Rows(Borrowed),
    Indexes,
    Gather {
        target: Type,
        append: bool,
    },
    Temp,
}

impl Role {
    pub(crate) fn is_iterated(&self) -> bool {
        matches!(self, Self::Elements(_) | Self::Rows(_) | Self::Indexes)
    }
}

impl<'a> Job<'a> {
    pub(crate) fn new(function: &'a Function, mut options: Options) -> Result<Self> {
        if let Some(fault) = &function.fault {
            return Err(fault.clone());
        }
        let shape = shape_of(&function.parameters)?;
        if let Some(span) = options.lanes.filter(|_| shape != Shape::Each) {
            return Err(Error::new(
                span,
                "`lanes` runs the calls of an `#[each]` job side by side; mark a parameter \
                 `#[each]`, or remove the option",
            ));
        }
        let escaping = Escaping::in_signature(function);
        let classify =
            |declared| Ok(Parameter { declared, role: role_of(declared, shape, &escaping)? });
        let parameters = function.parameters.iter().map(classify).collect::<Result<_>>()?;
        check_output(&function.output, shape)?;
        // Each level's copy of the body would return a type of its own.
        if generics::is_opaque(&function.output) {
            options.highest = Highest::Baseline;
        }
        Ok(Self { function, options, parameters, shape })
    }
}

fn mark_of(declared: &Declared) -> Result<Option<&Attribute>> {
    if let Some(cfg) = declared.attributes.iter().find(|attribute| attribute.path().is_ident("cfg"))
    {
        let problem = "a job's parameter cannot have `#[cfg]`; put it on the whole job";
        return Err(Error::new_spanned(cfg, problem));
    }
    if let Some(unknown) = declared.attributes.iter().find(|attribute| is_unknown(attribute)) {
        return Err(Error::new_spanned(
            unknown.path(),
            "a job's parameter can be marked `#[each]`, `#[batch]`, `#[gather]` or `#[temp]`",
        ));
    }
    let mut marks = declared.attributes.iter().filter(|attribute| is_mark(attribute));
    match (marks.next(), marks.next()) {
        (_, Some(second)) => Err(Error::new_spanned(
            second,
            "a parameter takes one of `#[each]`, `#[batch]`, `#[gather]` and `#[temp]`",
        )),
        (first, None) => Ok(first),
    }
}

/// rustc would reject it too, but the job would then be taken for one of another shape.
fn is_unknown(attribute: &Attribute) -> bool {
    let mut known = MARKS.iter().chain(&BUILT_IN_ATTRIBUTES);
    attribute.path().get_ident().is_some_and(|name| !known.any(|known| name == known))
}

pub(crate) fn is_mark(attribute: &Attribute) -> bool {
    MARKS.iter().any(|mark| attribute.path().is_ident(mark))
}

fn shape_of(parameters: &[Declared]) -> Result<Shape> {
    let mut shape = Shape::Once;
    for declared in parameters {
        let Some(mark) = mark_of(declared)? else { continue };
        let marked = match mark.path() {
            path if path.is_ident("each") => Shape::Each,
            path if path.is_ident("batch") => Shape::Batch,
            _ => continue,
        };
        if shape != Shape::Once && shape != marked {
            return Err(Error::new_spanned(
                mark,
                "a job cannot have both `#[each]` and `#[batch]`; use `#[each]` throughout for \
                 one call per element, or `#[batch]` throughout to write the loop yourself",
            ));
        }
        shape = marked;
    }
    Ok(shape)
}

fn role_of(declared: &Declared, shape: Shape, escaping: &Escaping) -> Result<Role> {
    let ty = &declared.ty;
    let Some(mark) = mark_of(declared)? else { return unmarked_role(ty, shape, escaping) };
    let wrong = |problem: &str| Err(Error::new_spanned(ty, problem));
    let is = |name| mark.path().is_ident(name);
    if is("gather") {
        let append = gather_appends(mark)?;
        return match borrowed(ty) {
            Some(Borrowed { target, is_slice: false, is_mut: true }) => {
                Ok(Role::Gather { target, append })
            }
            _ => wrong("`#[gather]` takes `&mut G`, where `G` implements `Gather`, as `Vec` does"),
        };
    }
    if !matches!(mark.meta, Meta::Path(_)) {
        return Err(Error::new_spanned(mark, "this attribute takes no options"));
    }
    match borrowed(ty) {
        Some(Borrowed { is_slice: false, is_mut: false, .. }) if is("temp") => Ok(Role::Temp),
        _ if is("temp") => wrong("`#[temp]` takes `&Temp`"),
        Some(row) if is("each") && row.is_slice => Ok(Role::Rows(row)),
        Some(element) if is("each") || element.is_slice => Ok(Role::Elements(element)),
        None if is_named(ty, if is("each") { "usize" } else { "Range" }) => Ok(Role::Indexes),
        _ if is("each") => wrong(
            "`#[each]` takes `&T` or `&mut T` for an element, `&[T]` or `&mut [T]` for a row, \
             or `usize` for an index",
        ),
        _ => wrong(
            "`#[batch]` takes `&[T]`, `&mut [T]` or `Range<usize>`; \
             use `#[each]` for one call per element",
        ),
    }
}

fn unmarked_role(ty: &Type, shape: Shape, escaping: &Escaping) -> Result<Role> {
    // A reference whose lifetime matters beyond the call cannot be one that the job lends.
    let lent = |ty: &Type| borrowed(ty).filter(|_| !escaping.has_lifetime_of(ty));
    let role = if let Some(outer) = lent(ty) {
        match lent(&outer.target) {
            Some(inner) if outer.is_slice && !outer.is_mut && !inner.is_mut => Role::All(inner),
            _ => Role::Whole(outer),
        }
    } else if let Some(inner) = option_argument(ty).and_then(lent) {
        Role::Optional(inner)
    } else {
        Role::Value(ty.clone())
    };
    match &role {
        Role::Whole(Borrowed { target, .. }) if is_named(target, "Temp") => {
            Err(Error::new_spanned(
                ty,
                "a `Temp` belongs to one thread; mark this parameter `#[temp]`, and the job is given one",
            ))
        }
        Role::Whole(reference) | Role::Optional(reference)
            if reference.is_mut && shape != Shape::Once =>
        {
            Err(Error::new_spanned(
                ty,
                "a parallel job cannot take `&mut` to a whole value, because its calls run at the \
                 same time; mark it `#[each]` to write its elements, or `#[gather]` to build it",
            ))
        }
        _ => Ok(role),
    }
}

fn gather_appends(mark: &Attribute) -> Result<bool> {
    match &mark.meta {
        Meta::Path(_) => Ok(false),
        Meta::List(list) if list.parse_args::<Ident>().is_ok_and(|word| word == "append") => {
            Ok(true)
        }
        _ => Err(Error::new_spanned(mark, "expected `#[gather]` or `#[gather(append)]`")),
    }
}

fn check_output(output: &ReturnType, shape: Shape) -> Result<()> {
    let ReturnType::Type(_, ty) = output else { return Ok(()) };
    let is_unit = matches!(bare(ty), Type::Tuple(tuple) if tuple.elems.is_empty());
    if shape != Shape::Once && !is_unit {
        return Err(Error::new_spanned(
            ty,
            "a parallel job cannot return a value, because its body is called many times; \
             add a `#[gather]` parameter to collect results",
        ));
    }
    match generics::first_elided_lifetime(ty) {
        Some(span) => Err(Error::new(
            span,
            "a job cannot return a borrow of its arguments, which it has only while it runs; \
             return an owned value or an index",
        )),
        None => Ok(()),
    }
}

/// Looks through parentheses, and through the invisible ones of declarative macros.
pub(crate) fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Paren(inner) => bare(&inner.elem),
        Type::Group(inner) => bare(&inner.elem),
        _ => ty,
    }
}

fn borrowed(ty: &Type) -> Option<Borrowed> {
    let Type::Reference(reference) = bare(ty) else { return None };
    let is_mut = reference.mutability.is_some();
    Some(match bare(&reference.elem) {
        Type::Slice(slice) => Borrowed { target: (*slice.elem).clone(), is_slice: true, is_mut },
        target => Borrowed { target: target.clone(), is_slice: false, is_mut },
    })
}

/// Whether the job is given this parameter, or would be if it were marked.
pub(crate) fn is_scratch(declared: &Declared) -> bool {
    declared.has_attribute("temp")
        || borrowed(&declared.ty).is_some_and(|reference| is_named(&reference.target, "Temp"))
}

fn is_named(ty: &Type, name: &str) -> bool {
    matches!(bare(ty), Type::Path(ty) if ty.path.segments.last().is_some_and(|s| s.ident == name))
}

pub(crate) fn option_argument(ty: &Type) -> Option<&Type> {
    let Type::Path(path) = bare(ty) else { return None };
    let last = path.path.segments.last().filter(|segment| segment.ident == "Option")?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    match arguments.args.first()? {
        GenericArgument::Type(inner) => Some(inner),
        _ => None,
    }
}

impl Parameter<'_> {
    /// Where a complaint about the parameter's type should point.
    pub(crate) fn span(&self) -> Span {
        Span::call_site().located_at(self.declared.ty.span())
    }
}
