//! Goes through code that has no cut in it. It notes how variables are used, and turns each `break`,
//! `continue` and `return` that leaves the piece into a jump.

use proc_macro2::TokenStream;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Arm, BinOp, Block, Expr, Label, Lifetime, Local, Macro, Member, Pat, UnOp};

use super::{Cutter, Exit, Frame};
use crate::lanes::plan::{Exposure, Hole, Kind, Loan, Move, PieceId, Question, VariableId};
use crate::lanes::syntax::{
    as_fields, is_capitalized, names_in_pattern, root, without_parentheses,
};

#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    /// No jump leaves a closure.
    pub(super) is_in_closure: bool,
    /// Temporaries here live on through code that is cut, as those of a `match` do through its arms.
    keeps_temporaries: bool,
}

/// What is done with a place.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Usage {
    Value,
    /// It is given to an operator.
    Operand,
    /// A method is called on it, which may take it by value or by reference.
    Receiver,
    Borrowed,
    /// It is compared, indexed, assigned to or the like, where it lies.
    InPlace,
}

pub(super) fn is_compound_assignment(operator: BinOp) -> bool {
    use BinOp::*;
    matches!(
        operator,
        AddAssign(_)
            | SubAssign(_)
            | MulAssign(_)
            | DivAssign(_)
            | RemAssign(_)
            | BitXorAssign(_)
            | BitAndAssign(_)
            | BitOrAssign(_)
            | ShlAssign(_)
            | ShrAssign(_)
    )
}

fn usage_by(patterns: &[&Pat]) -> Usage {
    let mut names = patterns.iter().flat_map(|pattern| names_in_pattern(pattern));
    if names.any(|name| !is_capitalized(&name.ident)) { Usage::Value } else { Usage::InPlace }
}

pub(super) fn verbatim(code: TokenStream) -> Expr {
    Expr::Verbatim(code!((#code)))
}

impl Cutter<'_> {
    pub(super) fn scanned(&mut self, expression: &Expr) -> Expr {
        let mut expression = expression.clone();
        self.scan(&mut expression, Usage::Value);
        expression
    }

    pub(super) fn scanned_keeping_temporaries(&mut self, expression: &Expr) -> Expr {
        self.within(Context { keeps_temporaries: true, ..self.context }, |cutter| {
            cutter.scanned(expression)
        })
    }

    /// What a `match` or an `if let` that is cut tests.
    pub(super) fn scrutinee(&mut self, expression: &Expr, patterns: &[&Pat]) -> Expr {
        let (mut expression, usage) = (expression.clone(), usage_by(patterns));
        self.within(Context { keeps_temporaries: true, ..self.context }, |cutter| {
            cutter.scan(&mut expression, usage);
            if usage == Usage::Value {
                cutter.watch_temporary(&mut expression);
            }
        });
        expression
    }

    pub(super) fn scan_initializer(&mut self, local: &mut Local) {
        if let Some(init) = &mut local.init {
            self.scan(&mut init.expr, Usage::Value);
            if let Some((_, otherwise)) = &mut init.diverge {
                self.visit_expr_mut(otherwise);
            }
        }
    }

    fn within<R>(&mut self, context: Context, inside: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.context, context);
        let result = inside(self);
        self.context = outer;
        result
    }

    fn scan(&mut self, expression: &mut Expr, usage: Usage) {
        if let Some((name, fields)) = as_fields(expression) {
            if let Some(id) = self.resolve(name) {
                self.mention(id, fields, usage, name.span());
            }
            return;
        }
        let guard = self.guard_for(expression);
        let part = if usage == Usage::Borrowed { usage } else { Usage::InPlace };
        match expression {
            Expr::Paren(inner) => return self.scan(&mut inner.expr, usage),
            Expr::Field(field) => self.scan(&mut field.base, part),
            Expr::Index(index) => {
                self.scan(&mut index.expr, part);
                self.visit_expr_mut(&mut index.index);
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                self.scan(&mut unary.expr, part)
            }
            Expr::Unary(syn::ExprUnary { expr, .. }) | Expr::Cast(syn::ExprCast { expr, .. }) => {
                self.scan(expr, Usage::Operand);
            }
            Expr::Reference(reference) => self.scan(&mut reference.expr, Usage::Borrowed),
            Expr::Binary(binary) => {
                use BinOp::{Eq, Ge, Gt, Le, Lt, Ne};
                if is_compound_assignment(binary.op) {
                    self.note_assignment(&binary.left, None);
                }
                let compares = matches!(binary.op, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_));
                let usage = |is_in_place| if is_in_place { Usage::InPlace } else { Usage::Operand };
                self.scan(&mut binary.left, usage(compares || is_compound_assignment(binary.op)));
                self.scan(&mut binary.right, usage(compares));
            }
            Expr::Assign(assign) => {
                self.note_assignment(&assign.left, Some(self.loan(&assign.right)));
                self.visit_expr_mut(&mut assign.right);
                self.scan(&mut assign.left, Usage::InPlace);
            }
            Expr::MethodCall(call) => {
                self.note_operands(std::iter::once(&*call.receiver).chain(&call.args).collect());
                self.note_method_call(call);
                self.scan(&mut call.receiver, Usage::Receiver);
                call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
            }
            Expr::Call(call) => {
                self.note_operands(call.args.iter().collect());
                self.scan(&mut call.func, Usage::Receiver);
                call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
            }
            Expr::Repeat(repeat) => self.visit_expr_mut(&mut repeat.expr),
            Expr::Const(_) => {}
            _ => self.scan_control_flow(expression),
        }
        if let Some(guard) = guard {
            self.apply_guard(guard, expression);
        }
        if !matches!(usage, Usage::Value | Usage::Operand) {
            self.watch_temporary(expression);
        }
    }

    fn scan_control_flow(&mut self, expression: &mut Expr) {
        let uncut = |label: &Option<Label>, is_loop| Frame {
            label: label.as_ref().map(|label| label.name.clone()),
            is_loop,
            exits: None,
        };
        match expression {
            Expr::Let(test) => {
                self.scan(&mut test.expr, usage_by(&[&test.pat]));
                self.bind_inner(&test.pat);
            }
            Expr::If(branches) => {
                self.scoped(|cutter| {
                    cutter.visit_expr_mut(&mut branches.cond);
                    cutter.visit_block_mut(&mut branches.then_branch);
                });
                branches.else_branch.iter_mut().for_each(|(_, branch)| self.visit_expr_mut(branch));
            }
            Expr::Match(matched) => {
                let usage = usage_by(&matched.arms.iter().map(|arm| &arm.pat).collect::<Vec<_>>());
                self.scan(&mut matched.expr, usage);
                matched.arms.iter_mut().for_each(|arm| self.visit_arm_mut(arm));
            }
            Expr::Block(block) => {
                self.framed(uncut(&block.label, false), |cutter| {
                    cutter.visit_block_mut(&mut block.block)
                });
            }
            Expr::Loop(looped) => {
                self.framed(uncut(&looped.label, true), |cutter| {
                    cutter.visit_block_mut(&mut looped.body)
                });
            }
            Expr::While(looped) => self.framed(uncut(&looped.label, true), |cutter| {
                cutter.scoped(|cutter| visit_mut::visit_expr_while_mut(cutter, looped));
            }),
            Expr::ForLoop(looped) => {
                self.visit_expr_mut(&mut looped.expr);
                self.scoped(|cutter| {
                    cutter.bind_inner(&looped.pat);
                    cutter.framed(uncut(&looped.label, true), |cutter| {
                        cutter.visit_block_mut(&mut looped.body)
                    });
                });
            }
            Expr::Closure(_) | Expr::Async(_) => self.scan_closure(expression),
            _ => match self.as_jump(expression) {
                Some(jump) => *expression = verbatim(jump),
                None => visit_mut::visit_expr_mut(self, expression),
            },
        }
    }

    fn scan_closure(&mut self, closure: &mut Expr) {
        self.within(Context { is_in_closure: true, keeps_temporaries: false }, |cutter| {
            cutter.scoped(|cutter| {
                if let Expr::Closure(closure) = closure {
                    closure.inputs.iter().for_each(|input| cutter.bind_inner(input));
                }
                visit_mut::visit_expr_mut(cutter, closure);
            });
        });
    }

    /// The jump, if this is a `break`, `continue` or `return` that leaves the piece.
    fn as_jump(&mut self, expression: &Expr) -> Option<TokenStream> {
        if self.context.is_in_closure {
            return None;
        }
        match expression {
            Expr::Return(leave) => Some(self.leave(leave.expr.as_deref(), &Exit::to(PieceId::END))),
            Expr::Break(leave) => {
                let (exit, _) = self.exits(leave.label.as_ref())?;
                Some(self.leave(leave.expr.as_deref(), &exit))
            }
            Expr::Continue(leave) => {
                let (_, head) = self.exits(leave.label.as_ref())?;
                Some(self.jump(head))
            }
            Expr::Try(_) | Expr::Await(_) => {
                self.is_malformed = true;
                None
            }
            _ => None,
        }
    }

    fn exits(&mut self, label: Option<&Lifetime>) -> Option<(Exit, PieceId)> {
        let is_meant = |frame: &&Frame| match label {
            Some(label) => frame.label.as_ref() == Some(label),
            None => frame.is_loop,
        };
        let frame = self.frames.iter().rev().find(is_meant);
        self.is_malformed |= frame.is_none();
        frame?.exits.clone()
    }

    fn mention(
        &mut self,
        id: VariableId,
        fields: Vec<Member>,
        usage: Usage,
        span: proc_macro2::Span,
    ) {
        let variable = &mut self.plan.variables[id.0];
        let piece = &mut self.plan.pieces[self.current.0];
        piece.mentions.insert(id);
        match (variable.kind, usage) {
            (Kind::Gather { .. }, _) if !piece.is_ordered => self.refuse("a_gather", span),
            (Kind::Element { .. }, Usage::Value | Usage::Borrowed)
                if fields.is_empty() || usage == Usage::Borrowed =>
            {
                variable.exposure = variable.exposure.max(Exposure::Passed);
            }
            (Kind::Local, Usage::Value | Usage::Operand | Usage::Receiver)
                if !variable.is_lasting =>
            {
                let is_unlikely = usage != Usage::Value && fields.is_empty();
                piece.moves.push(Move { variable: id, fields, is_unlikely });
            }
            _ => {}
        }
    }

    /// `loan` is that of the new value, unless the place is only updated.
    fn note_assignment(&mut self, place: &Expr, loan: Option<Loan>) {
        let owner = self.variable(root(place));
        // rustc's advice on this mistake would differ between the copies, and so be given twice.
        self.is_malformed |= owner.is_some_and(|id| {
            matches!(self.plan[id].kind, Kind::Uniform | Kind::Element { is_mut: false, .. })
        });
        let Some(loan) = loan else { return };
        let assigned = match without_parentheses(place) {
            Expr::Tuple(_) | Expr::Array(_) | Expr::Struct(_) | Expr::Call(_) => {
                self.variables_in(place)
            }
            _ => owner.into_iter().collect(),
        };
        for id in assigned {
            let variable = &mut self.plan[id];
            if matches!(variable.kind, Kind::Local | Kind::Inner) {
                variable.is_reassigned = true;
                variable.loan = variable.loan.max(loan);
            }
        }
    }

    /// A function that is given an element and another reference may compare their addresses.
    fn note_operands(&mut self, operands: Vec<&Expr>) {
        let roots = operands.iter().map(|operand| match operand {
            Expr::Reference(reference) => (self.variable(root(&reference.expr)), true),
            _ => (self.variable(root(operand)), self.variable(operand).is_some()),
        });
        let roots: Vec<_> =
            roots.filter_map(|(id, is_reference)| Some((id?, is_reference))).collect();
        let is_shared = |&(id, _): &(VariableId, bool)| {
            matches!(self.plan[id].kind, Kind::Uniform | Kind::Item { .. })
                || self.plan[id].is_lasting
        };
        let exposure =
            if roots.iter().any(is_shared) { Exposure::PassedWithShared } else { Exposure::Passed };
        for &(id, _) in roots.iter().filter(|(_, is_reference)| *is_reference && operands.len() > 1)
        {
            self.plan[id].exposure = self.plan[id].exposure.max(exposure);
        }
    }

    /// A cut would drop a temporary early, so it must have no destructor.
    fn watch_temporary(&mut self, expression: &mut Expr) {
        let is_place = matches!(root(expression), Expr::Path(_) | Expr::Lit(_))
            || !std::ptr::eq(root(expression), without_parentheses(expression));
        if self.context.keeps_temporaries && !is_place {
            let check = self.plan.check(Question::HasNoDestructor, expression.span());
            let tie = self.plan.hole(Hole::Tie(check, code!(&raw const __temporary)));
            *expression =
                verbatim(code!(match (#expression) { __temporary => { #tie __temporary } }));
        }
    }
}

impl VisitMut for Cutter<'_> {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        self.scan(expression, Usage::Value);
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.scoped(|cutter| visit_mut::visit_block_mut(cutter, block));
    }

    fn visit_local_mut(&mut self, local: &mut Local) {
        self.scan_initializer(local);
        let loan = local.init.as_ref().map_or(Loan::Maybe, |init| self.loan(&init.expr));
        self.bind_inner(&local.pat);
        for name in names_in_pattern(&local.pat) {
            let id = self.resolve(&name.ident).expect("it has just been declared");
            self.plan[id].loan =
                if name.mutability.is_some() { loan.max(Loan::Maybe) } else { loan };
        }
    }

    fn visit_arm_mut(&mut self, arm: &mut Arm) {
        self.scoped(|cutter| {
            cutter.bind_inner(&arm.pat);
            visit_mut::visit_arm_mut(cutter, arm);
        });
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        for id in self.variables_in(&call.tokens) {
            self.mention(id, Vec::new(), Usage::Operand, call.path.span());
            self.plan[id].exposure = self.plan[id].exposure.max(Exposure::Passed);
        }
    }

    // None of these can use a variable, and their expressions are constants.
    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
    fn visit_pat_mut(&mut self, _: &mut Pat) {}
    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
}
