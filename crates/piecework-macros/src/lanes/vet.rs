//! Finds what rules out cutting a body at all.

use proc_macro2::{Delimiter, Ident, Span, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Expr, Item, Macro, Type};

use super::plan::Remark;
use super::syntax::{flattened, names_in_pattern};
use crate::calls::Calls;

/// std's macros that hide no jump, binding, `static` or lasting temporary.
const KNOWN_MACROS: &str = "assert assert_eq assert_ne cfg column concat dbg debug_assert \
    debug_assert_eq debug_assert_ne eprint eprintln file format line matches panic print println \
    stringify todo unimplemented unreachable vec write writeln";
/// A pointer to a local would dangle after a cut, and no compiler would say so.
const POINTER_WORDS: &str =
    "unsafe as_ptr as_mut_ptr as_ptr_range as_mut_ptr_range from_ref from_mut NonNull";
const HARMLESS_ATTRIBUTES: &str = "allow cold default deny derive doc expect forbid inline must_use repr rustfmt track_caller warn";

const UNKNOWN_MACRO: &str = "an_unknown_macro";
const POINTER: &str = "a_pointer_or_unsafe_code";
const ITEM: &str = "an_item_in_the_body";

pub(super) fn body(calls: &Calls<'_>) -> Result<(), Remark> {
    let mut vetter = Vetter::default();
    for parameter in &calls.parameters {
        vetter
            .bindings
            .extend(names_in_pattern(parameter.pattern).into_iter().map(|name| name.ident));
    }
    vetter.visit_block_mut(&mut calls.body.clone());
    let patterns = calls.parameters.iter().map(|parameter| parameter.pattern);
    let body = &calls.body;
    vetter.words(&flattened(quote::quote!(#(#patterns)* #body)));
    vetter.obstacle.map_or(Ok(()), Err)
}

fn is_among(name: &Ident, list: &str) -> bool {
    let name = name.to_string();
    list.split(' ').any(|listed| listed == name)
}

#[derive(Default)]
struct Vetter {
    obstacle: Option<Remark>,
    bindings: Vec<Ident>,
    /// The types that the body declares.
    types: Vec<Ident>,
}

impl Vetter {
    fn object(&mut self, reason: &'static str, span: Span) {
        self.obstacle.get_or_insert(Remark { reason, span });
    }

    fn words(&mut self, tokens: &[TokenTree]) {
        let mut contexts = Vec::new();
        for token in tokens {
            let TokenTree::Ident(word) = token else { continue };
            if is_among(word, POINTER_WORDS) {
                self.object(POINTER, word.span());
            }
            // Names are resolved by their text, but a declarative macro can make two variables that are
            // spelt alike. Only a span's `Debug` tells them apart.
            if self.bindings.contains(word) {
                let context = format!("{:?}", Span::call_site().resolved_at(word.span()));
                if let Some((_, first)) = contexts.iter().find(|(known, _)| *known == word) {
                    if *first != context {
                        self.object("a_name_with_two_meanings", word.span());
                    }
                } else {
                    contexts.push((word, context));
                }
            }
        }
    }

    /// The laned copy declares the body's items a second time.
    fn may_be_repeated(&mut self, item: &Item) -> bool {
        match item {
            Item::Struct(syn::ItemStruct { ident, .. })
            | Item::Enum(syn::ItemEnum { ident, .. }) => {
                self.types.push(ident.clone());
                !self.bindings.contains(ident)
            }
            Item::Const(constant) => !self.bindings.contains(&constant.ident),
            Item::Fn(function) => !self.bindings.contains(&function.sig.ident),
            Item::Impl(block) => matches!(&*block.self_ty, Type::Path(ty)
                if self.types.iter().any(|declared| ty.path.segments[0].ident == *declared)),
            Item::Trait(_) | Item::Type(_) | Item::Use(_) => true,
            _ => false,
        }
    }
}

impl VisitMut for Vetter {
    fn visit_item_mut(&mut self, item: &mut Item) {
        if !self.may_be_repeated(item) {
            self.object(ITEM, item.span());
        }
        visit_mut::visit_item_mut(self, item);
    }

    fn visit_attribute_mut(&mut self, attribute: &mut Attribute) {
        if !is_among(&attribute.path().segments[0].ident, HARMLESS_ATTRIBUTES) {
            self.object("an_attribute", attribute.span());
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        let mut path = call.path.segments.iter().rev().map(|segment| &segment.ident);
        let is_known = path.next().is_some_and(|name| is_among(name, KNOWN_MACROS))
            && path.all(|module| is_among(module, "std core alloc"));
        let arguments = flattened(call.tokens.to_token_stream());
        let is_obscure = |position: usize| match &arguments[position..] {
            [TokenTree::Ident(name), TokenTree::Punct(bang), TokenTree::Group(_), ..]
                if bang.as_char() == '!' =>
            {
                !is_among(name, KNOWN_MACROS) && !is_among(name, "if while match")
            }
            [TokenTree::Ident(word), ..] => is_among(word, "return break continue static impl"),
            // rustc forgets this grouping once a procedural macro has taken it apart.
            [TokenTree::Group(group), ..] => {
                group.delimiter() == Delimiter::None && group.stream().into_iter().count() > 1
            }
            _ => false,
        };
        if !is_known || (0..arguments.len()).any(is_obscure) {
            self.object(UNKNOWN_MACRO, call.path.span());
        }
    }

    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        if pattern.ident != "None" {
            self.bindings.push(pattern.ident.clone());
        }
        visit_mut::visit_pat_ident_mut(self, pattern);
    }

    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        match expression {
            Expr::RawAddr(_) => self.object(POINTER, expression.span()),
            Expr::Verbatim(_) => self.object(UNKNOWN_MACRO, expression.span()),
            _ => visit_mut::visit_expr_mut(self, expression),
        }
    }

    fn visit_type_ptr_mut(&mut self, pointer: &mut syn::TypePtr) {
        self.object(POINTER, pointer.span());
    }
}
