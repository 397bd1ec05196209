//! Judges from an expression's form whether its value borrows from a local.
//!
//! A wrong "no" cannot be unsound: slots keep their values' lifetimes, so the borrow checker objects.

use syn::{Block, Expr, ExprMethodCall, Stmt, Type, UnOp};

use super::Cutter;
use crate::lanes::plan::{Kind, Loan, PieceId, VariableId};
use crate::lanes::syntax::{is_capitalized, root, without_parentheses};

/// Methods of iterators that take only numbers.
pub(super) const ADAPTORS: [&str; 8] =
    ["rev", "step_by", "take", "skip", "enumerate", "copied", "into_iter", "iter"];

impl Cutter<'_> {
    /// Whether a place outlives the block of calls, and cannot be written to.
    pub(super) fn is_lasting(&self, place: &Expr) -> bool {
        let root = root(place);
        match self.variable(root) {
            Some(id) => self.is_lasting_variable(id),
            None => is_constant(root),
        }
    }

    fn is_lasting_variable(&self, id: VariableId) -> bool {
        match self.plan[id].kind {
            Kind::Uniform | Kind::Item { .. } => true,
            // Later pieces may have a copy.
            Kind::Element { is_mut, .. } => !is_mut && self.current == PieceId::FIRST,
            _ => self.plan[id].is_lasting,
        }
    }

    fn loan_of_variable(&self, id: VariableId) -> Loan {
        match self.plan[id].kind {
            Kind::Element { .. } if !self.is_lasting_variable(id) => Loan::Yes,
            _ => self.plan[id].loan.min(Loan::Yes),
        }
    }

    pub(super) fn loan(&self, expression: &Expr) -> Loan {
        match without_parentheses(expression) {
            Expr::Lit(_) | Expr::Binary(_) | Expr::Range(_) => Loan::No,
            Expr::Break(_) | Expr::Continue(_) | Expr::Return(_) => Loan::No,
            Expr::Unary(unary) if !matches!(unary.op, UnOp::Deref(_)) => Loan::No,
            Expr::Cast(cast) if matches!(*cast.ty, Type::Path(_)) => Loan::No,
            Expr::Cast(cast) => self.loan(&cast.expr),
            path @ Expr::Path(_) => match self.variable(path) {
                Some(id) => self.loan_of_variable(id),
                None if is_constant(path) => Loan::No,
                None => Loan::Maybe,
            },
            Expr::Reference(reference) => self.loan_of_reference(&reference.expr),
            place @ (Expr::Field(_) | Expr::Index(_) | Expr::Unary(_)) => match root(place) {
                root if self.is_lasting(root) => Loan::No,
                root if matches!(
                    self.variable(root).map(|id| self.plan[id].kind),
                    Some(Kind::Element { .. })
                ) =>
                {
                    Loan::No
                }
                root => self.loan(root).min(Loan::Maybe),
            },
            Expr::Closure(_) | Expr::Async(_) => {
                let mut captures = self.variables_in(expression).into_iter();
                if captures.all(|id| self.plan[id].kind == Kind::Uniform) {
                    Loan::No
                } else {
                    Loan::Yes
                }
            }
            Expr::Tuple(tuple) => self.greatest_loan(&tuple.elems),
            Expr::Array(array) => self.greatest_loan(&array.elems),
            Expr::Repeat(repeat) => self.loan(&repeat.expr),
            Expr::Struct(value) => self.greatest_loan(
                value.fields.iter().map(|field| &field.expr).chain(value.rest.as_deref()),
            ),
            Expr::Call(call) if is_constant(&call.func) => self.greatest_loan(&call.args),
            Expr::Call(call) => {
                let callee = self.variable(&call.func).map(|_| &*call.func);
                self.greatest_loan(call.args.iter().chain(callee)).min(Loan::Maybe)
            }
            Expr::MethodCall(call)
                if self.is_lasting(&call.receiver) || self.is_lasting_iterator(&call.receiver) =>
            {
                let takes_numbers = ADAPTORS.iter().any(|name| call.method == name);
                self.greatest_loan(call.args.iter().filter(|_| !takes_numbers)).min(Loan::Maybe)
            }
            Expr::Block(block) if block.label.is_none() => self.loan_of_block(&block.block),
            Expr::If(branches) => (self.loan_of_block(&branches.then_branch)).max(
                self.greatest_loan(branches.else_branch.as_ref().map(|(_, branch)| &**branch)),
            ),
            Expr::Match(matched) => {
                self.greatest_loan(matched.arms.iter().map(|arm| &*arm.body)).max(Loan::Maybe)
            }
            _ => Loan::Maybe,
        }
    }

    fn loan_of_reference(&self, place: &Expr) -> Loan {
        match self.variable(root(place)).map(|id| self.plan[id].kind) {
            // `&item` borrows the binding, and `&item.field` may or may not.
            Some(Kind::Item { .. }) => Loan::Yes,
            Some(Kind::Local | Kind::Element { .. }) if self.variable(place).is_some() => Loan::Yes,
            _ if self.is_lasting(place) => Loan::No,
            _ if matches!(root(place), Expr::Path(_)) => Loan::Yes,
            _ => Loan::OfTemporary,
        }
    }

    /// Whether it is a range, or methods called on one or on a lasting place, and borrows nothing else.
    pub(super) fn is_lasting_iterator(&self, expression: &Expr) -> bool {
        match without_parentheses(expression) {
            Expr::Range(_) => true,
            call @ Expr::MethodCall(_) => self.loan(call) == Loan::No,
            _ => false,
        }
    }

    /// A method may keep an argument in its receiver, as `push` does.
    pub(super) fn note_method_call(&mut self, call: &ExprMethodCall) {
        // A closure is nearly always called, and not kept.
        let arguments = call.args.iter().filter(|argument| !matches!(argument, Expr::Closure(_)));
        if let Some(id) = self.variable(root(&call.receiver))
            && self.plan[id].kind == Kind::Local
            && self.greatest_loan(arguments) >= Loan::Yes
        {
            self.plan[id].loan = self.plan[id].loan.max(Loan::Maybe);
        }
    }

    fn loan_of_block(&self, block: &Block) -> Loan {
        match &block.stmts[..] {
            [Stmt::Expr(value, None)] => self.loan(value),
            [.., Stmt::Expr(value, None)] => self.loan(value).max(Loan::Maybe),
            _ => Loan::No,
        }
    }

    fn greatest_loan<'e>(&self, parts: impl IntoIterator<Item = &'e Expr>) -> Loan {
        parts.into_iter().map(|part| self.loan(part)).max().unwrap_or(Loan::No)
    }
}

/// Whether a path that is no variable's is written as that of a constant, a static or a constructor.
pub(super) fn is_constant(expression: &Expr) -> bool {
    matches!(expression, Expr::Path(path)
        if path.path.segments.last().is_some_and(|last| is_capitalized(&last.ident)))
}
