//! Rewrites the operations that stop LLVM from vectorising: look-ups in tables, integer division and
//! casts from floats. Types are unknown here, so each keeps its original form for those of other types.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, ExprCast, ExprIndex, Lit, Type};

use super::Cutter;
use super::scan::verbatim;
use crate::lanes::plan::{Kind, PieceId, VariableId};
use crate::lanes::syntax::{is_simple_place, root, stand_in, without_parentheses};

const INTEGERS: [&str; 10] =
    ["u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize"];

/// Says that an operation is to be rewritten, and has its span.
pub(super) struct Guard(Span);

impl Cutter<'_> {
    /// Decides on the operation as the user wrote it, before its operands are rewritten.
    pub(super) fn guard_for(&mut self, operation: &Expr) -> Option<Guard> {
        let is_wanted = match operation {
            Expr::Index(lookup) => self.needs_guard(lookup),
            Expr::Binary(ExprBinary { left, op, right, .. }) => {
                let divides = match op {
                    BinOp::Div(_) | BinOp::Rem(_) => true,
                    BinOp::DivAssign(_) | BinOp::RemAssign(_) => is_simple_place(left),
                    _ => false,
                };
                // LLVM divides by a constant with no help.
                divides
                    && self.has_variables(right)
                    && may_be_integer(left)
                    && may_be_integer(right)
            }
            Expr::Cast(cast) => {
                is_one_of(&cast.ty, &INTEGERS)
                    && may_be_float(&cast.expr)
                    && self.has_variables(&cast.expr)
            }
            _ => false,
        };
        let is_vectorized = !self.context.is_in_closure && !self.plan[self.current].is_ordered;
        (is_wanted && is_vectorized).then(|| Guard(operation.span()))
    }

    fn needs_guard(&mut self, lookup: &ExprIndex) -> bool {
        let variables = self.variables_in(&lookup.index);
        let head_of = |id: &VariableId| match self.plan[*id].kind {
            Kind::Item { head } => Some(head),
            _ => None,
        };
        let heads: Vec<PieceId> = variables.iter().filter_map(head_of).collect();
        let owner = self.variable(root(&lookup.expr)).map(|id| self.plan[id].kind);
        if !self.is_lasting(&lookup.expr) || matches!(owner, Some(Kind::Element { .. })) {
            // An array of the call's own stays in registers only if LLVM unrolls the loop that indexes it.
            for &head in &heads {
                let piece = &self.plan[head];
                if let (Some(shared), Some(site)) = (&piece.shared, piece.site)
                    && shared.is_constant
                {
                    self.refusals.add(site, None);
                }
            }
            return false;
        }
        let is_shared =
            |id: &VariableId| head_of(id).is_some() || self.plan[*id].kind == Kind::Uniform;
        if !variables.iter().all(is_shared) || matches!(owner, Some(Kind::Local)) {
            return !variables.is_empty() && !matches!(*lookup.index, Expr::Range(_));
        }
        let counter = match without_parentheses(&lookup.index) {
            Expr::Cast(cast) => &cast.expr,
            index => index,
        };
        if self.variable(counter).is_some() && is_simple_place(&lookup.expr) {
            let lookup = ((*lookup.expr).clone(), (*lookup.index).clone());
            self.plan[self.current].shared_lookups.push(lookup);
        }
        false
    }

    pub(super) fn apply_guard(&mut self, Guard(span): Guard, operation: &mut Expr) {
        *operation = match &*operation {
            Expr::Index(lookup) => self.guarded_lookup(lookup, span),
            Expr::Binary(division) => verbatim(self.guarded_division(division, span)),
            Expr::Cast(ExprCast { expr, as_token, ty, .. }) => {
                let (name, operand) = stand_in("operand", expr);
                verbatim(code!(match (#expr) {
                    #name => match __lanes::cast::<#ty, _>(&#name) {
                        ::core::option::Option::None => #operand #as_token #ty,
                        ::core::option::Option::Some(__integer) => __integer,
                    }
                }))
            }
            _ => unreachable!("nothing else is given a guard"),
        };
    }

    /// Notes the `fault` and leaves the piece.
    fn fail(&mut self, fault: &TokenStream, span: Span) -> TokenStream {
        let guards = &mut self.plan[self.current].guards;
        let site = guards.len() as u16;
        guards.push(span);
        let end = PieceId::END;
        code!({ __fault = #fault.at(__lane, #site); break '__piece #end })
    }

    /// It is still a place, as the look-up was.
    fn guarded_lookup(&mut self, lookup: &ExprIndex, span: Span) -> Expr {
        let (table, index) = (&lookup.expr, &lookup.index);
        let fail = self.fail(&code!(__faults.bad_index(__lane, __miss)), span);
        let ((table_name, table_operand), (index_name, index_operand)) =
            (stand_in("table", table), stand_in("index", index));
        let mut original = quote_spanned!(span=> (*#table_operand));
        lookup.bracket_token.surround(&mut original, |inside| inside.extend(index_operand));
        let entry = verbatim(code!(match (&#table, #index) {
            (#table_name, #index_name) => {
                let __probe = __lanes::tables::Probe(#table_name);
                let __miss = (&&__probe).miss(&#index_name);
                if let ::core::option::Option::Some(__miss) = __miss #fail
                match unsafe { (&&__probe).entry(&#index_name) } {
                    ::core::option::Option::None => &#original,
                    ::core::option::Option::Some(__entry) => __entry,
                }
            }
        }));
        let op = syn::UnOp::Deref(syn::Token![*](span));
        let expr =
            Box::new(Expr::Unary(syn::ExprUnary { attrs: Vec::new(), op, expr: Box::new(entry) }));
        Expr::Paren(syn::ExprParen {
            attrs: Vec::new(),
            paren_token: syn::token::Paren(span),
            expr,
        })
    }

    fn guarded_division(
        &mut self,
        ExprBinary { left, op, right, .. }: &ExprBinary,
        span: Span,
    ) -> TokenStream {
        let is_remainder = matches!(op, BinOp::Rem(_) | BinOp::RemAssign(_));
        let fail = self.fail(&code!(__failure), span);
        let ((dividend, dividend_operand), (divisor, divisor_operand)) =
            (stand_in("dividend", left), stand_in("divisor", right));
        let outcomes = |dividend: TokenStream, operand: &dyn ToTokens, gives: TokenStream| {
            code!(match __lanes::divide::<__LEVEL, #is_remainder, _, _, _>(#dividend, &#divisor) {
                __lanes::Division::NotOfIntegers => #operand #op #divisor_operand,
                __lanes::Division::Gives(__result) => #gives,
                __lanes::Division::Fails(__failure) => #fail
            })
        };
        if matches!(op, BinOp::Div(_) | BinOp::Rem(_)) {
            let outcomes = outcomes(code!(&#dividend), &dividend_operand, code!(__result));
            code!(match (#left, #right) { (#dividend, #divisor) => #outcomes })
        } else {
            let look = code!(unsafe { __lanes::Dividend::at(__place) }.get());
            let outcomes = outcomes(look, left, code!(#left = __result));
            code!(match (#right, &raw const #left) { (#divisor, __place) => #outcomes })
        }
    }
}

fn is_one_of(ty: &Type, names: &[&str]) -> bool {
    matches!(ty, Type::Path(ty) if names.iter().any(|name| ty.path.is_ident(name)))
}

fn may_be_integer(expression: &Expr) -> bool {
    match without_parentheses(expression) {
        Expr::Lit(literal) => matches!(literal.lit, Lit::Int(_)),
        Expr::Cast(cast) => !is_one_of(&cast.ty, &["f32", "f64"]),
        Expr::Binary(binary) => may_be_integer(&binary.left) && may_be_integer(&binary.right),
        Expr::Reference(_) | Expr::Closure(_) => false,
        _ => true,
    }
}

/// Also false for the forms in which the cast's type guides that of a literal.
fn may_be_float(expression: &Expr) -> bool {
    match without_parentheses(expression) {
        Expr::Cast(cast) => !is_one_of(&cast.ty, &INTEGERS),
        Expr::Unary(unary) => may_be_float(&unary.expr),
        Expr::Binary(binary) => {
            use BinOp::{Add, Div, Mul, Rem, Sub};
            let may_be = |side: &Expr| may_be_float(side) || !may_be_integer(side);
            matches!(binary.op, Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_))
                && may_be(&binary.left)
                && may_be(&binary.right)
        }
        Expr::Path(_) | Expr::Field(_) | Expr::Index(_) | Expr::Call(_) | Expr::MethodCall(_) => {
            true
        }
        _ => false,
    }
}
