//! What can be told of a type from how it is written.

use syn::{Expr, GenericArgument, PathArguments, Type};

/// A reference that the body takes.
pub(super) struct Borrowed<'a> {
    /// What it points to, or the element type if that is a slice.
    pub(super) target: &'a Type,
    pub(super) is_slice: bool,
    pub(super) is_mut: bool,
}

/// Looks through parentheses, and through the invisible ones of declarative macros.
pub(super) fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Paren(inner) => bare(&inner.elem),
        Type::Group(inner) => bare(&inner.elem),
        _ => ty,
    }
}

pub(super) fn borrowed(ty: &Type) -> Option<Borrowed<'_>> {
    let Type::Reference(reference) = bare(ty) else { return None };
    let is_mut = reference.mutability.is_some();
    Some(match bare(&reference.elem) {
        Type::Slice(slice) => Borrowed { target: &slice.elem, is_slice: true, is_mut },
        target => Borrowed { target, is_slice: false, is_mut },
    })
}

/// The `T` and `N` of `[&mut T; N]`.
pub(super) fn array_of_mut(ty: &Type) -> Option<(&Type, &Expr)> {
    let Type::Array(array) = bare(ty) else { return None };
    let element = borrowed(&array.elem).filter(|element| element.is_mut && !element.is_slice)?;
    Some((element.target, &array.len))
}

pub(crate) fn is_named(ty: &Type, name: &str) -> bool {
    matches!(bare(ty), Type::Path(ty) if ty.path.segments.last().is_some_and(|s| s.ident == name))
}

pub(super) fn option_argument(ty: &Type) -> Option<&Type> {
    let Type::Path(path) = bare(ty) else { return None };
    let last = path.path.segments.last().filter(|segment| segment.ident == "Option")?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    match arguments.args.first()? {
        GenericArgument::Type(inner) => Some(inner),
        _ => None,
    }
}
