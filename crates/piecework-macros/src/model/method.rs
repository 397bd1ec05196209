//! Telling a job in an `impl` block from a free one. A macro is not told where it stands.

use proc_macro2::Ident;
use syn::visit_mut::VisitMut;
use syn::{Item, Macro};

use crate::syntax::{Function, macro_arguments, mentions};

/// Whether the function takes `self` or says `Self`.
pub(super) fn is_method(function: &Function) -> bool {
    let is_self_type = |word: &Ident| word == "Self";
    if function.signature.receiver().is_some() || mentions(&function.signature, &is_self_type) {
        return true;
    }
    let mut search = OwnSelf { is_found: false };
    if mentions(&function.body, &is_self_type)
        && let Some(mut body) = function.parsed_body()
    {
        search.visit_block_mut(&mut body);
    }
    search.is_found
}

struct OwnSelf {
    is_found: bool,
}

impl VisitMut for OwnSelf {
    fn visit_ident_mut(&mut self, word: &mut Ident) {
        self.is_found |= word == "Self";
    }

    /// An item in the body has a `Self` of its own.
    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        macro_arguments(call).iter_mut().for_each(|argument| self.visit_expr_mut(argument));
    }
}
