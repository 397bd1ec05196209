//! Finds the statements and expressions that have a cut in them.

use quote::ToTokens;
use syn::{Block, Expr, ExprIf, Lit, Local, Stmt};

use super::loans::is_constant;
use super::{Cutter, scan};
use crate::lanes::plan::Site;
use crate::lanes::syntax::{
    as_name, is_simple_place, names_in_pattern, names_in_tokens, without_parentheses,
};

impl Cutter<'_> {
    pub(super) fn uses_gather(&self, code: &impl ToTokens) -> bool {
        !self.gathers.is_empty()
            && names_in_tokens(code.to_token_stream())
                .iter()
                .any(|(name, _)| self.gathers.contains(name))
    }

    /// Whether there is a loop or a use of a gather to cut at, in a position where that can be done.
    pub(super) fn has_cut(&self, expression: &Expr, needs_value: bool) -> bool {
        let has_no_items =
            |block: &Block| !block.stmts.iter().any(|statement| matches!(statement, Stmt::Item(_)));
        let in_block = |block: &Block| {
            let cut_in = |position| {
                self.cut_in(&block.stmts.iter().collect::<Vec<_>>()[position..], needs_value)
            };
            has_no_items(block)
                && (self.uses_gather(block) || (0..block.stmts.len()).any(|k| cut_in(k).is_some()))
        };
        let in_branch =
            |branch: &Expr| self.uses_gather(branch) || self.has_cut(branch, needs_value);
        !self.refusals.contains(Site::of(expression))
            && match without_parentheses(expression) {
                Expr::Loop(looped) => has_no_items(&looped.body),
                Expr::While(syn::ExprWhile { body, .. })
                | Expr::ForLoop(syn::ExprForLoop { body, .. }) => {
                    !needs_value && has_no_items(body)
                }
                Expr::Block(block) => in_block(&block.block),
                Expr::If(ExprIf { then_branch, else_branch, .. }) => {
                    has_no_items(then_branch)
                        && match else_branch {
                            Some((_, otherwise)) => in_block(then_branch) || in_branch(otherwise),
                            None => !needs_value && in_block(then_branch),
                        }
                }
                Expr::Match(matched) => matched.arms.iter().any(|arm| in_branch(&arm.body)),
                _ => false,
            }
    }

    /// rustc coerces the values of branches to one type, but not those that are put into one slot. These
    /// forms are the ones that it usually coerces: references, functions, closures and boxes.
    pub(super) fn may_be_coerced(&self, value: &Expr) -> bool {
        let in_block = |block: &Block| match &block.stmts[..] {
            [before @ .., Stmt::Expr(last, None)] => {
                self.may_be_coerced(last)
                    && !before.iter().any(|statement| declares(statement, last))
            }
            _ => false,
        };
        match without_parentheses(value) {
            Expr::Reference(_) | Expr::Closure(_) => true,
            Expr::Lit(literal) => matches!(literal.lit, Lit::ByteStr(_)),
            path @ Expr::Path(_) => match self.variable(path) {
                Some(id) => self.plan[id].is_lasting,
                None => !is_constant(path),
            },
            Expr::Call(call) => {
                matches!(&*call.func, Expr::Path(callee) if ["Box", "Rc", "Arc"].iter().any(|name| callee.path.segments[0].ident == name))
            }
            Expr::Block(block) => in_block(&block.block),
            Expr::If(branches) => {
                in_block(&branches.then_branch)
                    || branches
                        .else_branch
                        .as_ref()
                        .is_some_and(|(_, branch)| self.may_be_coerced(branch))
            }
            Expr::Match(matched) => matched.arms.iter().any(|arm| self.may_be_coerced(&arm.body)),
            _ => false,
        }
    }

    /// The expression to cut in the first of `statements`, which are the rest of a block.
    pub(super) fn cut_in<'s>(
        &self,
        statements: &[&'s Stmt],
        block_needs_value: bool,
    ) -> Option<&'s Expr> {
        let ends_a_value = block_needs_value && statements.len() == 1;
        let (expression, needs_value) = match statements[0] {
            // Such a block is `()` or never ends, and only its types tell which.
            Stmt::Local(_) | Stmt::Expr(_, Some(_)) if ends_a_value => return None,
            Stmt::Local(Local { init: Some(init), .. }) if init.diverge.is_none() => {
                (&*init.expr, true)
            }
            Stmt::Expr(expression, _) => match assigned(expression) {
                Some(value) => (value, true),
                None => (expression, ends_a_value),
            },
            _ => return None,
        };
        self.has_cut(expression, needs_value).then_some(expression)
    }
}

/// Whether `statement` is a `let` of the lone name that `expression` is.
fn declares(statement: &Stmt, expression: &Expr) -> bool {
    let Stmt::Local(local) = statement else { return false };
    names_in_pattern(&local.pat).iter().any(|name| Some(&name.ident) == as_name(expression))
}

/// The right side of `a = b` or `a += b`, if it makes no difference that it is evaluated first.
fn assigned(expression: &Expr) -> Option<&Expr> {
    match expression {
        Expr::Assign(assign) => Some(&assign.right),
        Expr::Binary(binary) if scan::is_compound_assignment(binary.op) => {
            is_simple_place(&binary.left).then_some(&binary.right)
        }
        _ => None,
    }
}
