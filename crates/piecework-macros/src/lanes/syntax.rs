//! Questions about syntax that several passes ask.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Member, Pat, PatIdent, UnOp};

pub(super) fn without_parentheses(expression: &Expr) -> &Expr {
    match expression {
        Expr::Paren(inner) => without_parentheses(&inner.expr),
        _ => expression,
    }
}

/// The name, if the expression is nothing more.
pub(super) fn as_name(expression: &Expr) -> Option<&Ident> {
    match without_parentheses(expression) {
        Expr::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}

/// `a.b.c` as `a` and `[b, c]`.
pub(super) fn as_fields(expression: &Expr) -> Option<(&Ident, Vec<Member>)> {
    match without_parentheses(expression) {
        Expr::Field(field) => {
            let (name, mut fields) = as_fields(&field.base)?;
            fields.push(field.member.clone());
            Some((name, fields))
        }
        other => Some((as_name(other)?, Vec::new())),
    }
}

/// Whether it is a name with fields and `*`s, which can be evaluated early, or twice.
pub(super) fn is_simple_place(expression: &Expr) -> bool {
    match without_parentheses(expression) {
        Expr::Field(field) => is_simple_place(&field.base),
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)) && is_simple_place(&unary.expr),
        other => matches!(other, Expr::Path(_)),
    }
}

/// What a place is part of: `a` for `*a.b[c]`.
pub(super) fn root(place: &Expr) -> &Expr {
    match without_parentheses(place) {
        Expr::Field(field) => root(&field.base),
        Expr::Index(index) => root(&index.expr),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => root(&unary.expr),
        other => other,
    }
}

/// Whether it is written as constants, statics, types and variants are.
pub(super) fn is_capitalized(name: &Ident) -> bool {
    name.unraw().to_string().starts_with(char::is_uppercase)
}

/// The pattern's name, if it is an immutable binding and nothing more.
pub(super) fn plain_name(pattern: &Pat) -> Option<&Ident> {
    match pattern {
        Pat::Ident(PatIdent { by_ref: None, mutability: None, subpat: None, ident, .. }) => {
            Some(ident)
        }
        Pat::Type(typed) => plain_name(&typed.pat),
        _ => None,
    }
}

/// The lone names in a pattern, each once. One that is capitalized may be a constant.
pub(super) fn names_in_pattern(pattern: &Pat) -> Vec<PatIdent> {
    struct Names(Vec<PatIdent>);

    impl VisitMut for Names {
        fn visit_pat_ident_mut(&mut self, name: &mut PatIdent) {
            if name.ident != "None" && self.0.iter().all(|seen| seen.ident != name.ident) {
                self.0.push(name.clone());
            }
            visit_mut::visit_pat_ident_mut(self, name);
        }

        fn visit_type_mut(&mut self, _: &mut syn::Type) {}
        fn visit_expr_mut(&mut self, _: &mut syn::Expr) {}
    }

    let mut names = Names(Vec::new());
    names.visit_pat_mut(&mut pattern.clone());
    names.0
}

/// The name of a variable that takes the value of `original`, and an expression that takes it back out.
///
/// That expression has the span of `original`, so an error in its use is the one that the plain body has,
/// and rustc reports it once. Only an expression of several tokens can span several.
pub(super) fn stand_in(role: &str, original: &Expr) -> (Ident, TokenStream) {
    let spans: Vec<_> = original.to_token_stream().into_iter().map(|token| token.span()).collect();
    let (first, last) = (spans[0], spans[spans.len() - 1]);
    let name = format_ident!("__{role}", span = Span::mixed_site());
    let (tuple, field) = (quote_spanned!(first=> (#name,)), quote_spanned!(last=> .0));
    (name, quote!(#tuple #field))
}

/// The iterator of a `for` with this `keyword`, over `header`, which the user wrote as `original`.
pub(super) fn start_of(keyword: Span, original: &Expr, header: &Expr) -> TokenStream {
    let (name, operand) = stand_in("iterable", original);
    // If it is no iterator, only this unreachable loop says so, and in the plain body's words.
    let unreachable = quote_spanned!(keyword=> for _ in #operand {});
    code!(match (#header) {
        #name => {
            if false { loop {} #unreachable }
            __lanes::checks::Header(#name).start()
        }
    })
}

/// All tokens, with each group before its contents.
pub(super) fn flattened(tokens: TokenStream) -> Vec<TokenTree> {
    let mut all = Vec::new();
    for token in tokens {
        all.push(token.clone());
        if let TokenTree::Group(group) = token {
            all.extend(flattened(group.stream()));
        }
    }
    all
}

/// Every word that might name a variable, in format strings too.
pub(super) fn names_in_tokens(tokens: TokenStream) -> Vec<(String, Span)> {
    let (mut names, mut dots) = (Vec::new(), 0);
    for token in flattened(tokens) {
        match &token {
            TokenTree::Ident(name) if dots != 1 => {
                names.push((name.unraw().to_string(), name.span()))
            }
            TokenTree::Literal(literal) => {
                let text = literal.to_string();
                let placeholders =
                    text.split('{').skip(1).filter_map(|rest| rest.split('}').next());
                let words = placeholders
                    .flat_map(|inside| inside.split(|c: char| !c.is_alphanumeric() && c != '_'));
                names.extend(words.map(|word| (word.to_owned(), literal.span())));
            }
            _ => {}
        }
        dots =
            if matches!(&token, TokenTree::Punct(p) if p.as_char() == '.') { dots + 1 } else { 0 };
    }
    names
}
