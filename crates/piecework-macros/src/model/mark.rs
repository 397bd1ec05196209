//! The attributes that say what a parameter is.

use proc_macro2::Ident;
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Meta, PatType, Result, Token};

use super::types::{borrowed, is_named};
use crate::syntax::{LINT_LEVELS, is_one_of};

pub(crate) const MARKS: [&str; 4] = ["each", "batch", "gather", "temp"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mark {
    Each,
    Batch,
    Gather {
        append: bool,
        /// Whether the body means to look at its own part.
        part: bool,
    },
    Temp,
}

impl Mark {
    /// The one mark among a parameter's attributes, if there is any.
    pub(super) fn among(attributes: &[Attribute]) -> Result<Option<(Self, &Attribute)>> {
        if let Some(unknown) = attributes.iter().find(|attribute| is_unknown(attribute)) {
            return Err(Error::new_spanned(
                unknown.path(),
                "a job's parameter can be marked `#[each]`, `#[batch]`, `#[gather]` or `#[temp]`",
            ));
        }
        let mut marks = attributes.iter().filter(|attribute| is_one_of(attribute, &MARKS));
        match (marks.next(), marks.next()) {
            (_, Some(second)) => Err(Error::new_spanned(
                second,
                "a parameter takes one of `#[each]`, `#[batch]`, `#[gather]` and `#[temp]`",
            )),
            (only, None) => only.map(|written| Ok((Self::read(written)?, written))).transpose(),
        }
    }

    fn read(written: &Attribute) -> Result<Self> {
        match &written.meta {
            meta if meta.path().is_ident("gather") => Self::gather(written).ok_or_else(|| {
                Error::new_spanned(
                    written,
                    "the options of `#[gather(..)]` are `append` and `part`",
                )
            }),
            Meta::Path(name) if name.is_ident("each") => Ok(Self::Each),
            Meta::Path(name) if name.is_ident("batch") => Ok(Self::Batch),
            Meta::Path(_) => Ok(Self::Temp),
            _ => Err(Error::new_spanned(written, "this attribute takes no options")),
        }
    }

    fn gather(written: &Attribute) -> Option<Self> {
        let words = match &written.meta {
            Meta::Path(_) => Punctuated::<Ident, Token![,]>::new(),
            _ => written.parse_args_with(Punctuated::parse_terminated).ok()?,
        };
        let [append, part] = ["append", "part"].map(|option| words.iter().any(|it| it == option));
        (words.len() == usize::from(append) + usize::from(part))
            .then_some(Self::Gather { append, part })
    }
}

/// rustc would reject it too, but the job would then be taken for one of another shape.
fn is_unknown(attribute: &Attribute) -> bool {
    let is_known = [&MARKS[..], &LINT_LEVELS, &["doc"]].iter().any(|it| is_one_of(attribute, it));
    attribute.path().get_ident().is_some() && !is_known
}

/// Whether the job is given this parameter, or would be if it were marked.
pub(crate) fn is_scratch(parameter: &PatType) -> bool {
    parameter.attrs.iter().any(|attribute| attribute.path().is_ident("temp"))
        || borrowed(&parameter.ty).is_some_and(|reference| is_named(reference.target, "Temp"))
}
