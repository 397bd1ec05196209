//! Cuts loops. A loop's head is a piece, which runs once for each turn.

use proc_macro2::TokenStream;

use syn::spanned::Spanned;
use syn::{Expr, ExprForLoop, Label, Stmt};

use super::{Cutter, Exit, Frame};
use crate::lanes::plan::{Hole, Kind, Loan, PieceId, Question, SharedLoop, Step, numbered};
use crate::lanes::syntax::{names_in_pattern, start_of, without_parentheses};

impl Cutter<'_> {
    pub(super) fn any_loop(&mut self, looped: &Expr, exit: &Exit) -> TokenStream {
        match looped {
            Expr::Loop(looped) => self.turns(looped.label.as_ref(), exit, |cutter, head| {
                cutter.block(&looped.body, &Exit::to(head))
            }),
            Expr::While(looped) => self.turns(looped.label.as_ref(), exit, |cutter, head| {
                let (condition, declared) = cutter.condition(&looped.cond);
                let body = cutter.block(&looped.body, &Exit::to(head));
                let leave = cutter.jump(exit.to);
                code!(if #condition { #declared #body } else { #leave })
            }),
            Expr::ForLoop(looped) => {
                self.shared_for(looped, exit).unwrap_or_else(|| self.varying_for(looped, exit))
            }
            _ => unreachable!("nothing else has a cut"),
        }
    }

    /// Makes the head, and returns the jump to it.
    fn turns(
        &mut self,
        label: Option<&Label>,
        exit: &Exit,
        turn: impl FnOnce(&mut Self, PieceId) -> TokenStream,
    ) -> TokenStream {
        let head = self.new_piece();
        let label = label.map(|label| label.name.clone());
        let frame = Frame { label, is_loop: true, exits: Some((exit.clone(), head)) };
        let outer_steps = std::mem::take(&mut self.plan.steps);
        self.framed(frame, |cutter| {
            cutter.piece(head, |cutter| cutter.scoped(|cutter| turn(cutter, head)));
        });
        let steps = std::mem::replace(&mut self.plan.steps, outer_steps);
        self.plan.steps.push(Step::Loop { head, steps });
        self.cut_to(head)
    }

    /// A `for` whose one iterator serves all lanes, and stays outside the loops over them.
    fn shared_for(&mut self, looped: &ExprForLoop, exit: &Exit) -> Option<TokenStream> {
        let names = names_in_pattern(&looped.pat);
        if names.iter().any(|name| name.mutability.is_some() || name.by_ref.is_some()) {
            return None;
        }
        let purity = self.shared_iterator(&looped.expr)?;
        let (_, ties) = self.ask_if_pure(&purity, true);

        let shared = SharedLoop {
            pattern: (*looped.pat).clone(),
            keyword: looped.for_token.span,
            header: (*looped.expr).clone(),
            ties,
            item_is_copy: self.plan.check(Question::IsCopy, looped.pat.span()),
            exit: exit.to,
            is_constant: purity.reads.is_empty(),
            reads: purity.reads,
        };
        Some(self.turns(looped.label.as_ref(), exit, |cutter, head| {
            cutter.plan[head].shared = Some(shared);
            for name in names {
                cutter.declare(name.ident, Kind::Item { head });
            }
            cutter.block(&looped.body, &Exit::to(head))
        }))
    }

    /// A `for` with an iterator for each lane.
    fn varying_for(&mut self, looped: &ExprForLoop, exit: &Exit) -> TokenStream {
        let header = without_parentheses(&looped.expr);
        let loan = self.loan(header);
        let lasts = match header {
            Expr::Reference(_) => loan == Loan::No,
            _ => self.is_lasting_iterator(header) || self.is_lasting(header),
        };
        // Any other iterator most likely goes through a small array of the call's own, which LLVM
        // unrolls. It is cut only so that a loop inside it can be.
        let statements: Vec<&Stmt> = looped.body.stmts.iter().collect();
        if !lasts && (0..statements.len()).all(|k| self.cut_in(&statements[k..], false).is_none()) {
            self.refuse("a_borrow_of_a_local", header.span());
        }

        let (pattern, span) = (&looped.pat, header.span());
        let header = self.scanned_keeping_temporaries(&looped.expr);
        let start = start_of(looped.for_token.span, &looped.expr, &header);
        self.scoped(|cutter| {
            let mut name = numbered("iterator", cutter.plan.variables.len());
            name.set_span(name.span().located_at(span));
            let iterator = cutter.declare(name.clone(), Kind::Local);
            cutter.plan[iterator].is_mut = true;
            cutter.plan[iterator].loan = loan;
            let declared = cutter.plan.hole(Hole::Declared(iterator));
            let enter = cutter.turns(looped.label.as_ref(), exit, |cutter, head| {
                cutter.plan[head].mentions.insert(iterator);
                let bound = cutter.bind(pattern, loan.min(Loan::Maybe));
                let body = cutter.block(&looped.body, &Exit::to(head));
                let leave = cutter.jump(exit.to);
                code!(match ::core::iter::Iterator::next(&mut #name) {
                    ::core::option::Option::None => #leave,
                    ::core::option::Option::Some(#pattern) => { #bound #body }
                })
            });
            // As in a `for`, the header's temporaries outlive the iterator.
            code!(match #start { mut #name => { #declared #enter } })
        })
    }
}
