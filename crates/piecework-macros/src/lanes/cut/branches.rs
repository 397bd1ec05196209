//! Cuts `if` and `match`. The test, and the start of each branch, stay in the piece that reaches them.

use proc_macro2::TokenStream;
use syn::{Expr, ExprIf, ExprMatch};

use super::{Cutter, Exit};

impl Cutter<'_> {
    pub(super) fn if_else(&mut self, branches: &ExprIf, exit: &Exit) -> TokenStream {
        let steps = self.plan.steps.len();
        let (condition, then) = self.scoped(|cutter| {
            let (condition, declared) = cutter.condition(&branches.cond);
            let then = cutter.block(&branches.then_branch, exit);
            (condition, code!({ #declared #then }))
        });
        let otherwise = match &branches.else_branch {
            Some((_, otherwise)) => self.branch(otherwise, exit, steps),
            None => self.leave(None, exit),
        };
        let keyword = branches.if_token;
        code!(#keyword #condition #then else { #otherwise })
    }

    pub(super) fn match_arms(&mut self, matched: &ExprMatch, exit: &Exit) -> TokenStream {
        let steps = self.plan.steps.len();
        let patterns: Vec<_> = matched.arms.iter().map(|arm| &arm.pat).collect();
        let (loan, scrutinee) =
            (self.loan(&matched.expr), self.scrutinee(&matched.expr, &patterns));
        let arms = matched.arms.iter().map(|arm| {
            self.scoped(|cutter| {
                let pattern = &arm.pat;
                let declared = cutter.bind_refutable(pattern, loan);
                let guard = arm.guard.as_ref().map(|(_, guard)| cutter.condition(guard));
                let (guard, by_guard): (Vec<_>, Vec<_>) = guard.into_iter().unzip();
                let body = cutter.branch(&arm.body, exit, steps);
                code!(#pattern #(if #guard)* => { #declared #(#by_guard)* #body })
            })
        });
        let (keyword, arms): (_, Vec<_>) = (matched.match_token, arms.collect());
        code!(#keyword #scrutinee { #(#arms)* })
    }

    /// rustc infers types in the order of the code. So if an earlier branch has added pieces since there
    /// were this many `steps`, this one must come after them, in a piece of its own.
    fn branch(&mut self, branch: &Expr, exit: &Exit, steps: usize) -> TokenStream {
        if self.plan.steps.len() == steps || self.uses_gather(branch) || !self.has_variables(branch)
        {
            return self.expression(branch, exit);
        }
        let next = self.new_piece();
        self.piece(next, |cutter| cutter.expression(branch, exit));
        self.cut_to(next)
    }
}
