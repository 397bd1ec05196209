//! All that a body does with a gather, from which the library tells whether it could notice its parts.
//!
//! A use is the steps that follow the gather's name: `out.value_mut(key).0 += 1;` is `value_mut`, `0`,
//! `+=` and `;`. One with no steps, such as passing it to a function, may do anything.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, Lit, Macro, Stmt, Type};

/// An expression for the uses of `gather`, of type `&[&[&str]]`, if all can be followed.
pub(super) fn of(gather: &Ident, body: &mut Block) -> Option<TokenStream> {
    let mut search = Search { gather: gather.unraw(), outer_steps: Vec::new(), uses: Vec::new() };
    search.visit_block_mut(body);
    let uses = search.uses.iter().map(|steps| quote!(&[#(#steps),*]));
    (!search.uses.iter().any(Vec::is_empty)).then(|| quote!(&[#(#uses),*]))
}

/// Whether it is an unsigned integer on the face of it. Adding anything else may run the user's code.
fn is_integer(expression: &Expr) -> bool {
    let is_named = |name: &Ident| ["u32", "u64", "usize"].iter().any(|integer| name == integer);
    match expression {
        Expr::Lit(literal) => matches!(literal.lit, Lit::Int(_)),
        Expr::Cast(cast) => {
            matches!(&*cast.ty, Type::Path(ty) if ty.path.get_ident().is_some_and(is_named))
        }
        Expr::Call(call) => matches!(&*call.func, Expr::Path(function) if {
            let names: Vec<_> = function.path.segments.iter().map(|it| &it.ident).collect();
            matches!(names[..], [integer, from] if is_named(integer) && from == "from")
        }),
        _ => false,
    }
}

struct Search {
    /// Whatever else has this name is taken for the gather too, which can only add uses.
    gather: Ident,
    /// What is done with the value of the next expression, the last step first.
    outer_steps: Vec<String>,
    uses: Vec<Vec<String>>,
}

impl Search {
    /// It searches the text, since a format string can name a variable.
    fn visit_unparsed(&mut self, tokens: &TokenStream) {
        let text = tokens.to_string();
        let mut words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
        if words.any(|word| self.gather == word) {
            self.uses.push(Vec::new());
        }
    }
}

impl VisitMut for Search {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        let mut steps = std::mem::take(&mut self.outer_steps);
        let (step, first, others) = match expression {
            Expr::Path(path)
                if path.path.get_ident().is_some_and(|it| it.unraw() == self.gather) =>
            {
                steps.reverse();
                return self.uses.push(steps);
            }
            Expr::Verbatim(tokens) => return self.visit_unparsed(tokens),
            Expr::MethodCall(call) => {
                (call.method.to_string(), &mut call.receiver, call.args.iter_mut().collect())
            }
            Expr::Field(field) => {
                (field.member.to_token_stream().to_string(), &mut field.base, Vec::new())
            }
            Expr::Binary(sum)
                if matches!(sum.op, BinOp::AddAssign(_)) && is_integer(&sum.right) =>
            {
                ("+=".into(), &mut sum.left, vec![&mut *sum.right])
            }
            _ => return visit_mut::visit_expr_mut(self, expression),
        };
        steps.push(step);
        self.outer_steps = steps;
        self.visit_expr_mut(first);
        others.into_iter().for_each(|other| self.visit_expr_mut(other));
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        if let Stmt::Expr(_, Some(_)) = statement {
            self.outer_steps.push(";".into());
        }
        visit_mut::visit_stmt_mut(self, statement);
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        self.visit_unparsed(&call.tokens);
    }
}

#[cfg(test)]
mod tests {
    use syn::parse_quote;

    use super::*;

    fn uses_in(body: &str) -> Option<String> {
        let mut body = syn::parse_str(&format!("{{ {body} }}")).unwrap();
        of(&parse_quote!(out), &mut body).map(|uses| uses.to_string().replace([' ', '&', '"'], ""))
    }

    #[test]
    fn a_use_is_the_steps_after_the_name() {
        for (body, uses) in [
            ("if a { out.push(1) }", "[[push]]"),
            ("r#out.get(k).0 += 1;", "[[get,0,+=,;]]"),
            ("out.0 += u32::from(a); out.0 += a as u64", "[[0,+=,;],[0,+=]]"),
            ("out.0 += anything;", "[[0]]"),
            ("out.push(out.len());", "[[push,;],[len]]"),
            ("let new = out.insert(1); total += out.insert(1);", "[[insert],[insert]]"),
            ("other.out.push(1); println!(\"outer\")", "[]"),
        ] {
            assert_eq!(uses_in(body).as_deref(), Some(uses), "{body}");
        }
    }

    #[test]
    fn a_gather_that_is_passed_on_cannot_be_followed() {
        for body in [
            "fill(out);",
            "let list = &mut *out;",
            "(*out).push(1);",
            "Wrapper { out }.fill();",
            "dbg!(out.push(1));",
            "println!(\"{out:?}\")",
            "macro_rules! len { () => { out.len() } }",
        ] {
            assert_eq!(uses_in(body), None, "{body}");
        }
    }
}
