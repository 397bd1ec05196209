//! A run of calls of an `#[each]` job's body, as a loop over them sees it.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{Block, Pat, Path, Type};

/// What is in scope in the function that makes the calls. So are the job's generic parameters,
/// and `const __LEVEL: u8`: 0 for the baseline, 1 for x86-64-v3 and 2 for x86-64-v4.
pub(crate) struct Calls<'a> {
    /// The path of the `piecework` crate.
    pub(crate) library: &'a Path,
    pub(crate) body: Block,
    /// The body as a function, which takes each parameter's `argument`.
    pub(crate) function: TokenStream,
    /// How many calls to make, as a `usize`.
    pub(crate) count: Ident,
    pub(crate) parameters: Vec<Passed<'a>>,
}

/// One of the body's parameters.
pub(crate) struct Passed<'a> {
    pub(crate) pattern: &'a Pat,
    pub(crate) ty: &'a Type,
    /// The variable that holds it for the whole run.
    pub(crate) item: Ident,
    pub(crate) passing: Passing,
}

/// How each call gets its argument from the item.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Passing {
    /// The item is `Copy`, and every call gets it.
    Uniform,
    /// The item is a slice of `count` elements.
    Element { is_mut: bool },
    /// The item is a range of `count` indexes.
    Index,
    /// The item lends each call a row, or its picked elements, for as long as it is borrowed.
    Lent,
    /// The item is a `&mut`, which the calls must use in their order.
    Gather,
    /// The item is a `&Temp`. What a call takes from it is released when the call returns.
    Temp,
}

impl Passed<'_> {
    /// The argument for the call with this index, which is below the count.
    pub(crate) fn argument(&self, index: &TokenStream) -> TokenStream {
        let item = &self.item;
        match self.passing {
            Passing::Uniform | Passing::Temp => quote!(#item),
            Passing::Element { is_mut: true } => quote!(&mut #item[#index]),
            Passing::Element { is_mut: false } => quote!(&#item[#index]),
            Passing::Index => quote!(#item.start + (#index)),
            Passing::Lent => quote!(#item.get(#index)),
            Passing::Gather => quote!(&mut *#item),
        }
    }
}
