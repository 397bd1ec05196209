//! Which variable a name means, and the declarations that change that.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Local, Pat, Stmt};

use super::Cutter;
use crate::lanes::plan::{Exposure, Hole, Kind, Loan, Remark, Variable, VariableId};
use crate::lanes::syntax::{
    as_name, is_capitalized, names_in_pattern, names_in_tokens, plain_name, without_parentheses,
};

pub(super) enum Entry {
    Variable(String, VariableId),
    /// Something that no cut may cross.
    Obstacle(Remark),
}

impl Cutter<'_> {
    pub(super) fn scoped<R>(&mut self, inside: impl FnOnce(&mut Self) -> R) -> R {
        let depth = self.scope.len();
        let result = inside(self);
        self.scope.truncate(depth);
        result
    }

    pub(super) fn look_up(&self, wanted: &str) -> Option<VariableId> {
        self.scope.iter().rev().find_map(|entry| match entry {
            Entry::Variable(name, id) if name == wanted => Some(*id),
            _ => None,
        })
    }

    pub(super) fn resolve(&self, name: &Ident) -> Option<VariableId> {
        self.look_up(&name.unraw().to_string())
    }

    /// The variable, if the expression is no more than one.
    pub(super) fn variable(&self, expression: &Expr) -> Option<VariableId> {
        self.resolve(as_name(expression)?)
    }

    /// The variables in scope that `code` may mention.
    pub(super) fn variables_in(&self, code: &impl ToTokens) -> Vec<VariableId> {
        let names = names_in_tokens(code.to_token_stream());
        names.iter().filter_map(|(name, _)| self.look_up(name)).collect()
    }

    pub(super) fn has_variables(&self, code: &impl ToTokens) -> bool {
        !self.variables_in(code).is_empty()
    }

    pub(super) fn declare(&mut self, name: Ident, kind: Kind) -> VariableId {
        if kind != Kind::Inner
            && let Some(hidden) = self.resolve(&name)
        {
            self.plan[hidden].is_shadowed = true;
        }
        let id = VariableId(self.plan.variables.len());
        self.scope.push(Entry::Variable(name.unraw().to_string(), id));
        if kind == Kind::Local {
            self.plan[self.current].declares.insert(id);
        }
        self.plan.variables.push(Variable {
            name,
            kind,
            is_mut: false,
            loan: if kind == Kind::Value { Loan::Maybe } else { Loan::No },
            is_lasting: false,
            same_for_all: None,
            is_reassigned: false,
            is_shadowed: false,
            spans_a_cut: kind == Kind::Value,
            exposure: Exposure::None,
        });
        id
    }

    /// Notes that all that is in scope is so at a cut.
    pub(super) fn span_a_cut(&mut self) {
        for position in 0..self.scope.len() {
            match self.scope[position] {
                Entry::Variable(_, id) => self.plan[id].spans_a_cut = true,
                Entry::Obstacle(Remark { reason, span }) => self.refuse(reason, span),
            }
        }
    }

    /// Declares a pattern's locals, whose value has this `loan`. Returns what must follow the pattern.
    pub(super) fn bind(&mut self, pattern: &Pat, loan: Loan) -> TokenStream {
        self.bind_names(names_in_pattern(pattern), loan)
    }

    /// The same where the pattern may name constants.
    pub(super) fn bind_refutable(&mut self, pattern: &Pat, loan: Loan) -> TokenStream {
        let mut names = names_in_pattern(pattern);
        names.retain(|name| {
            if is_capitalized(&name.ident) {
                let remark = Remark { reason: "a_name_with_two_meanings", span: name.ident.span() };
                self.scope.push(Entry::Obstacle(remark));
            }
            !is_capitalized(&name.ident)
        });
        self.bind_names(names, loan)
    }

    fn bind_names(&mut self, names: Vec<syn::PatIdent>, loan: Loan) -> TokenStream {
        let holes = names.into_iter().map(|name| {
            let id = self.declare(name.ident, Kind::Local);
            self.plan[id].is_mut = name.mutability.is_some();
            self.plan[id].loan = if name.by_ref.is_some() { Loan::Yes } else { loan };
            self.plan.hole(Hole::Declared(id))
        });
        holes.map(ToTokens::into_token_stream).collect()
    }

    /// Declares the names of a pattern that is within a statement with no cuts.
    pub(super) fn bind_inner(&mut self, pattern: &Pat) {
        for name in names_in_pattern(pattern) {
            let id = self.declare(name.ident, Kind::Inner);
            self.plan[id].loan = Loan::Maybe;
        }
    }

    /// A statement that has no cut, but has one after it in its block.
    pub(super) fn statement(&mut self, statement: &Stmt) -> TokenStream {
        match statement {
            Stmt::Local(local) => self.local(local),
            _ => {
                let mut statement = statement.clone();
                syn::visit_mut::VisitMut::visit_stmt_mut(self, &mut statement);
                statement.into_token_stream()
            }
        }
    }

    fn local(&mut self, local: &Local) -> TokenStream {
        let Some(init) = &local.init else {
            let remark = Remark { reason: "a_variable_with_no_value_yet", span: local.pat.span() };
            self.scope.push(Entry::Obstacle(remark));
            self.bind_inner(&local.pat);
            return local.to_token_stream();
        };
        let (pattern, value) = (&local.pat, without_parentheses(&init.expr));
        let loan = self.loan(value);
        let is_plain = plain_name(pattern).is_some() && init.diverge.is_none();
        let is_lasting =
            is_plain && matches!(value, Expr::Reference(to) if self.is_lasting(&to.expr));
        let purity = self.same_for_all(value).filter(|_| is_plain);
        let (checks, ties) = purity.map(|purity| self.ask_if_pure(&purity, false)).unzip();

        let mut scanned = local.clone();
        self.scan_initializer(&mut scanned);
        let by_ref = names_in_pattern(pattern).iter().any(|name| name.by_ref.is_some());
        if loan == Loan::OfTemporary || by_ref {
            let remark = Remark { reason: "a_borrow_of_a_local", span: pattern.span() };
            self.scope.push(Entry::Obstacle(remark));
        }
        let declared = match init.diverge {
            Some(_) => self.bind_refutable(pattern, loan),
            None => self.bind(pattern, loan),
        };
        if let Some(id) =
            plain_name(pattern).and_then(|name| self.resolve(name)).filter(|_| is_plain)
        {
            self.plan[id].is_lasting = is_lasting;
            self.plan[id].same_for_all = checks;
        }
        code!(#ties #scanned #declared)
    }

    /// The condition of an `if`, a `while` or an arm that is cut, and what must follow its patterns.
    pub(super) fn condition(&mut self, condition: &Expr) -> (Expr, TokenStream) {
        match condition {
            Expr::Let(test) => {
                let loan = self.loan(&test.expr);
                let expr = Box::new(self.scrutinee(&test.expr, &[&test.pat]));
                let declared = self.bind_refutable(&test.pat, loan);
                (Expr::Let(syn::ExprLet { expr, ..test.clone() }), declared)
            }
            Expr::Binary(both) if matches!(both.op, syn::BinOp::And(_)) => {
                let (left, first) = self.condition(&both.left);
                let (right, second) = self.condition(&both.right);
                let (left, right) = (Box::new(left), Box::new(right));
                let both = syn::ExprBinary { attrs: Vec::new(), left, op: both.op, right };
                (Expr::Binary(both), code!(#first #second))
            }
            _ => (self.scanned(condition), TokenStream::new()),
        }
    }
}
