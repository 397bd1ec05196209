//! Recognises values and iterators that are the same in every lane.
//!
//! Such an iterator is made once for a whole block and not once for each call, so making and stepping it
//! must have no side effects. Its form is checked here, and the types of its *operands* by rustc.

use proc_macro2::TokenStream;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, UnOp};

use super::Cutter;
use super::loans::{ADAPTORS, is_constant};
use super::scan::is_compound_assignment;
use crate::lanes::plan::{CheckId, Hole, Kind, Question, Variables};
use crate::lanes::syntax::without_parentheses;

const SLICE_METHODS: [&str; 3] = ["windows", "chunks", "chunks_exact"];
const NUMBER_METHODS: [&str; 6] = ["len", "min", "max", "pow", "saturating_sub", "div_ceil"];

/// What an expression's being pure rests on.
#[derive(Default)]
pub(super) struct Purity {
    /// Each must be of a type whose operators and methods are std's.
    operands: Vec<Expr>,
    pub(super) reads: Variables,
}

impl Cutter<'_> {
    pub(super) fn same_for_all(&self, value: &Expr) -> Option<Purity> {
        let mut purity = Purity::default();
        match value {
            Expr::Reference(to) if to.mutability.is_none() => self.place(&to.expr, &mut purity)?,
            _ => self.operand(value, &mut purity)?,
        }
        Some(purity)
    }

    pub(super) fn shared_iterator(&self, header: &Expr) -> Option<Purity> {
        let mut purity = Purity::default();
        self.iterator(header, &mut purity)?;
        Some(purity)
    }

    /// Returns the checks, and the code that ties those of the expression's own operands.
    pub(super) fn ask_if_pure(
        &mut self,
        purity: &Purity,
        is_needed: bool,
    ) -> (Vec<CheckId>, TokenStream) {
        let inherited = purity.reads.iter().filter_map(|&id| self.plan[id].same_for_all.as_ref());
        let mut checks: Vec<_> = inherited.flatten().copied().collect();
        let mut ties = TokenStream::new();
        for operand in &purity.operands {
            let check = self.plan.check(Question::IsPure, operand.span());
            self.plan[check].is_needed = false;
            let tie = self.plan.hole(Hole::Tie(check, code!(&#operand)));
            ties.extend(code!(#tie));
            checks.push(check);
        }
        for &check in &checks {
            self.plan[check].is_needed |= is_needed;
        }
        (checks, ties)
    }

    fn iterator(&self, expression: &Expr, purity: &mut Purity) -> Option<()> {
        match without_parentheses(expression) {
            // An endless range could overflow while it ran on after the last lane had left.
            Expr::Range(range) => {
                self.operand(range.start.as_ref()?, purity)?;
                self.operand(range.end.as_ref()?, purity)
            }
            Expr::Array(array) => {
                array.elems.iter().try_for_each(|entry| self.operand(entry, purity))
            }
            Expr::Reference(to) if to.mutability.is_none() => self.operand(&to.expr, purity),
            Expr::MethodCall(call) if call.method == "zip" => {
                self.iterator(&call.receiver, purity)?;
                self.iterator(call.args.first()?, purity)
            }
            Expr::MethodCall(call) => {
                ADAPTORS.iter().chain(&SLICE_METHODS).find(|name| call.method == name)?;
                self.iterator(&call.receiver, purity)?;
                call.args.iter().try_for_each(|argument| self.operand(argument, purity))
            }
            other => self.operand(other, purity),
        }
    }

    fn operand(&self, expression: &Expr, purity: &mut Purity) -> Option<()> {
        match without_parentheses(expression) {
            Expr::Lit(_) => Some(()),
            Expr::Cast(cast) => self.operand(&cast.expr, purity),
            Expr::Unary(unary) if !matches!(unary.op, UnOp::Deref(_)) => {
                self.operand(&unary.expr, purity)
            }
            // The right of `&&` and `||` is not always evaluated.
            Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => None,
            Expr::Binary(binary) if !is_compound_assignment(binary.op) => {
                self.operand(&binary.left, purity)?;
                self.operand(&binary.right, purity)
            }
            Expr::MethodCall(call) => {
                NUMBER_METHODS.iter().find(|name| call.method == name)?;
                self.operand(&call.receiver, purity)?;
                call.args.iter().try_for_each(|argument| self.operand(argument, purity))
            }
            place => {
                self.place(place, purity)?;
                purity.operands.push(place.clone());
                Some(())
            }
        }
    }

    fn place(&self, expression: &Expr, purity: &mut Purity) -> Option<()> {
        match without_parentheses(expression) {
            Expr::Field(field) => self.place(&field.base, purity),
            // A user's `Deref` could give each call another value.
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                self.operand(&unary.expr, purity)
            }
            Expr::Index(index) => {
                self.operand(&index.expr, purity)?;
                let Expr::Range(range) = &*index.index else {
                    return self.operand(&index.index, purity);
                };
                range.start.iter().chain(&range.end).try_for_each(|end| self.operand(end, purity))
            }
            path @ Expr::Path(_) => {
                let Some(id) = self.variable(path) else { return is_constant(path).then_some(()) };
                purity.reads.insert(id);
                let is_shared = matches!(self.plan[id].kind, Kind::Uniform | Kind::Item { .. });
                (is_shared || self.plan[id].same_for_all.is_some()).then_some(())
            }
            _ => None,
        }
    }
}
