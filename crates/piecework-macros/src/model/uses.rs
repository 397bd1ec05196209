//! All that a body does with a gather, from which the library tells whether it could notice its parts.
//!
//! A use is the steps that follow the gather's name: `out.value_mut(key).0 += 1;` is `value_mut`, `0`,
//! `+=` and `;`. One with no steps, such as passing it to a function, may do anything.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, Macro, Stmt};

/// An expression for the uses of `gather`, of type `&[&[&str]]`.
pub(super) fn of(gather: &Ident, body: &mut Block) -> TokenStream {
    let mut search = Search { gather: gather.unraw(), outer_steps: Vec::new(), uses: Vec::new() };
    search.visit_block_mut(body);
    let uses = search.uses.iter().map(|steps| quote!(&[#(#steps),*]));
    quote!(&[#(#uses),*])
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
            Expr::Binary(sum) if matches!(sum.op, BinOp::AddAssign(_)) => {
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

    fn assert_uses(mut body: Block, expected: &[&[&str]]) {
        let expected = expected.iter().map(|steps| quote!(&[#(#steps),*]));
        let found = of(&parse_quote!(out), &mut body);
        assert_eq!(found.to_string(), quote!(&[#(#expected),*]).to_string());
    }

    #[test]
    fn a_use_is_the_steps_after_the_name() {
        assert_uses(
            parse_quote!({
                if a {
                    out.push(1)
                }
            }),
            &[&["push"]],
        );
        assert_uses(
            parse_quote!({
                r#out.get(k).0 += 1;
            }),
            &[&["get", "0", "+=", ";"]],
        );
        assert_uses(
            parse_quote!({
                out.push(out.len());
            }),
            &[&["push", ";"], &["len"]],
        );
        assert_uses(
            parse_quote!({
                let new = out.insert(1);
            }),
            &[&["insert"]],
        );
        assert_uses(
            parse_quote!({
                total += out.insert(1);
            }),
            &[&["insert"]],
        );
        assert_uses(
            parse_quote!({
                other.out.push(1);
                println!("outer")
            }),
            &[],
        );
    }

    #[test]
    fn whatever_cannot_be_followed_is_a_use_with_no_steps() {
        let bodies = [
            parse_quote!({
                fill(out);
            }),
            parse_quote!({
                let list = &mut *out;
            }),
            parse_quote!({
                (*out).push(1);
            }),
            parse_quote!({
                Wrapper { out }.fill();
            }),
            parse_quote!({
                dbg!(out.push(1));
            }),
            parse_quote!({ println!("{out:?}") }),
            parse_quote!({
                macro_rules! len {
                    () => {
                        out.len()
                    };
                }
            }),
        ];
        bodies.into_iter().for_each(|body| assert_uses(body, &[&[]]));
    }
}
