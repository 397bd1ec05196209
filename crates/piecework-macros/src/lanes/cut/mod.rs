//! Cuts a body into pieces.
//!
//! A piece begins at the start of the body, at the head of a loop, or just after a statement that has a
//! cut in it. It keeps the user's own nesting of blocks, `if`s and `match`es, so patterns and scopes mean
//! what they meant. It ends, on each path, in a jump: a `break` to the landing of the next piece.
//!
//! `sites` finds what to cut. This file cuts blocks, and `branches` and `loops` cut the rest. Code that
//! has no cut in it goes through `scan`.

mod branches;
mod guards;
mod loans;
mod loops;
mod scan;
mod scope;
mod sites;
mod uniform;

use proc_macro2::{Span, TokenStream};
use syn::spanned::Spanned;
use syn::{Block, Expr, Lifetime, Local, Pat, Stmt, Type, parse_quote};

use super::plan::{
    Hole, Kind, Loan, Piece, PieceId, Plan, Question, Refusals, Remark, Site, Step, VariableId,
    numbered,
};
use super::syntax::{plain_name, without_parentheses};
use crate::calls::{Calls, Passing};
use scope::Entry;

/// `None` if the body has a mistake, which its plain copy will report.
pub(super) fn body(calls: &Calls<'_>, refusals: &mut Refusals) -> Option<Plan> {
    let mut cutter = Cutter {
        plan: Plan { pieces: vec![Piece::default(), Piece::default()], ..Plan::default() },
        refusals,
        gathers: Vec::new(),
        current: PieceId::FIRST,
        scope: Vec::new(),
        frames: Vec::new(),
        sites: Vec::new(),
        context: scan::Context::default(),
        is_malformed: false,
    };
    let bindings = cutter.parameters(calls)?;
    let mut statements: Vec<_> = bindings.iter().collect();
    for statement in &calls.body.stmts {
        match statement {
            Stmt::Item(item) => cutter.plan.items.push(item.clone()),
            _ => statements.push(statement),
        }
    }
    let exit = Exit::to(PieceId::END);
    cutter.piece(PieceId::FIRST, |cutter| cutter.statements(&statements, exit));
    (!cutter.is_malformed).then_some(cutter.plan)
}

struct Cutter<'a> {
    plan: Plan,
    refusals: &'a mut Refusals,
    /// The names of the `#[gather]` parameters.
    gathers: Vec<String>,
    current: PieceId,
    scope: Vec<Entry>,
    /// What a `break` or `continue` here could refer to, from the outside in.
    frames: Vec<Frame>,
    /// The expressions that are being cut, from the outside in.
    sites: Vec<Site>,
    context: scan::Context,
    is_malformed: bool,
}

/// Where control goes when an expression has been evaluated, and where its value goes.
#[derive(Clone)]
struct Exit {
    to: PieceId,
    value: Option<Destination>,
}

#[derive(Clone)]
struct Destination {
    variable: VariableId,
    ty: Option<Type>,
    site: Site,
}

impl Exit {
    fn to(piece: PieceId) -> Self {
        Self { to: piece, value: None }
    }
}

/// A loop or a labelled block.
struct Frame {
    label: Option<Lifetime>,
    is_loop: bool,
    /// Where `break` goes and where `continue` does, if it is cut.
    exits: Option<(Exit, PieceId)>,
}

impl Cutter<'_> {
    /// Declares the parameters. One with a pattern gets a name, and a `let` at the start of the body.
    fn parameters(&mut self, calls: &Calls<'_>) -> Option<Vec<Stmt>> {
        let mut bindings = Vec::new();
        for (parameter, passed) in calls.parameters.iter().enumerate() {
            let pattern = passed.pattern;
            let name = plain_name(pattern).cloned().unwrap_or_else(|| {
                let name = numbered("parameter", parameter);
                bindings.push(parse_quote!(let #pattern = #name;));
                name
            });
            let is_named = plain_name(pattern).is_some();
            let kind = match passed.passing {
                _ if passed.item == "self" && !is_named => return None,
                Passing::Element { is_mut } => Kind::Element { parameter, is_mut },
                Passing::Index => Kind::Index { parameter },
                Passing::Gather => {
                    self.gathers.push(syn::ext::IdentExt::unraw(&name).to_string());
                    Kind::Gather { parameter }
                }
                _ => Kind::Uniform,
            };
            let id = self.declare(name, kind);
            self.plan[id].is_lasting =
                kind == Kind::Uniform && matches!(passed.ty, Type::Reference(_));
        }
        Some(bindings)
    }

    /// A piece that starts in the present scope. It has no code yet.
    fn new_piece(&mut self) -> PieceId {
        self.span_a_cut();
        self.plan.pieces.push(Piece { site: self.sites.last().copied(), ..Piece::default() });
        PieceId(self.plan.pieces.len() - 1)
    }

    fn piece(&mut self, id: PieceId, write: impl FnOnce(&mut Self) -> TokenStream) {
        if !self.plan[id].is_ordered {
            self.plan.steps.push(Step::Piece(id));
        }
        let outer = std::mem::replace(&mut self.current, id);
        self.plan[id].code = write(self);
        self.current = outer;
    }

    fn jump(&mut self, to: PieceId) -> TokenStream {
        let targets = &mut self.plan[self.current].targets;
        if let Err(position) = targets.binary_search(&to) {
            targets.insert(position, to);
        }
        let label = to.label();
        code!(break #label)
    }

    fn landing(&mut self, to: PieceId, code: &TokenStream) -> TokenStream {
        self.plan[self.current].landings.push(to);
        self.plan.landing(self.current, to, code)
    }

    /// Ends the current piece with a jump to `next`, which is new.
    fn cut_to(&mut self, next: PieceId) -> TokenStream {
        let jump = self.jump(next);
        self.landing(next, &jump)
    }

    /// Gives up the innermost cut around this place.
    fn refuse(&mut self, reason: &'static str, span: Span) {
        self.refusals.add_around(self.sites.last().copied(), Remark { reason, span });
    }

    /// Evaluates `value`, which has no cut, and takes `exit`.
    fn leave(&mut self, value: Option<&Expr>, exit: &Exit) -> TokenStream {
        let loan = value.map_or(Loan::No, |value| self.loan(value));
        let scanned = value.map(|value| self.scanned(value));
        let jump = self.jump(exit.to);
        let Some(Destination { variable, ty, site }) = &exit.value else {
            return code!({ #scanned; #jump });
        };
        let span = value.map_or_else(Span::call_site, Spanned::span);
        if loan >= Loan::Yes {
            self.refusals.add(*site, Some(Remark { reason: "a_borrow_of_a_local", span }));
        }
        if ty.is_none() && value.is_some_and(|value| self.may_be_coerced(value)) {
            self.refusals
                .add(*site, Some(Remark { reason: "a_value_that_needs_its_type_written", span }));
        }
        let permit = (loan == Loan::Maybe).then(|| {
            let check = self.plan.check(Question::IsOwned, span);
            let tie = self.plan.hole(Hole::Tie(check, code!(&raw const __value)));
            code!(#tie #check.permit();)
        });
        self.plan[self.current].yields.insert(*variable);
        let (held, ty) = (variable.held(), ty.iter());
        let scanned = scanned.unwrap_or_else(|| parse_quote!(()));
        code!({ let __value #(: #ty)* = #scanned; #permit #held.set(__value); #jump })
    }

    fn block(&mut self, block: &Block, exit: &Exit) -> TokenStream {
        self.statements(&block.stmts.iter().collect::<Vec<_>>(), exit.clone())
    }

    fn statements(&mut self, statements: &[&Stmt], exit: Exit) -> TokenStream {
        let needs_value = exit.value.is_some();
        let Some(stop) = (0..statements.len()).find(|&position| {
            self.cut_in(&statements[position..], needs_value).is_some()
                || self.uses_gather(statements[position])
        }) else {
            return self.leave(Some(&whole(statements)), &exit);
        };
        self.scoped(|cutter| {
            let before: Vec<_> = statements[..stop].iter().map(|s| cutter.statement(s)).collect();
            let rest = &statements[stop..];
            let rest = match cutter.cut_in(rest, needs_value) {
                Some(expression) => cutter.cut_statement(expression, rest, exit),
                None => cutter.in_order(&whole(rest), &exit),
            };
            code!({ #(#before)* #rest })
        })
    }

    /// Cuts `expression`, of the first of `statements`, and makes a piece of what follows it.
    fn cut_statement(
        &mut self,
        expression: &Expr,
        statements: &[&Stmt],
        exit: Exit,
    ) -> TokenStream {
        let is_whole = matches!(statements[0], Stmt::Expr(all, _) if std::ptr::eq(all, expression));
        if is_whole && statements.len() == 1 {
            return self.expression(expression, &exit);
        }
        let site = Site::of(expression);
        self.sites.push(site);
        let next = self.new_piece();
        self.sites.pop();

        let name = numbered("value", next.0);
        let value = (!is_whole).then(|| Destination {
            variable: self.declare(name.clone(), Kind::Value),
            ty: match statements[0] {
                Stmt::Local(Local { pat: Pat::Type(typed), .. }) => Some((*typed.ty).clone()),
                _ => None,
            },
            site,
        });
        let declared = value.as_ref().map(|value| self.plan.hole(Hole::Declared(value.variable)));
        let code = self.expression(expression, &Exit { to: next, value });
        let code = self.landing(next, &code);

        let leads_on = |piece: &Piece| {
            piece.targets.contains(&next)
                || piece.shared.as_ref().is_some_and(|shared| shared.exit == next)
        };
        if self.plan.pieces.iter().any(leads_on) {
            let finish = (!is_whole).then(|| with_value(statements[0], parse_quote!(#name)));
            let rest: Vec<_> = finish.iter().chain(statements[1..].iter().copied()).collect();
            self.piece(next, |cutter| {
                let rest = cutter.statements(&rest, exit);
                code!({ #declared #rest })
            });
        }
        code
    }

    /// Gathers are filled in the order of the calls. So from its first use of one, a call runs to its end.
    fn in_order(&mut self, rest: &Expr, exit: &Exit) -> TokenStream {
        let next = self.new_piece();
        self.plan[next].is_ordered = true;
        self.piece(next, |cutter| match rest {
            Expr::Block(block)
                if matches!(block.block.stmts.last(), Some(Stmt::Expr(Expr::Return(_), _))) =>
            {
                cutter.leave(Some(rest), &Exit::to(PieceId::END))
            }
            _ => cutter.leave(Some(rest), exit),
        });
        let piece = &self.plan[next];
        let needs_item =
            piece.mentions.iter().any(|&id| matches!(self.plan[id].kind, Kind::Item { .. }));
        if needs_item || piece.targets.iter().any(|&to| to != PieceId::END) {
            self.refuse("a_gather", rest.span());
        }
        self.cut_to(next)
    }

    fn expression(&mut self, expression: &Expr, exit: &Exit) -> TokenStream {
        if !self.has_cut(expression, exit.value.is_some()) {
            return if self.uses_gather(expression) {
                self.in_order(expression, exit)
            } else {
                self.leave(Some(expression), exit)
            };
        }
        self.sites.push(Site::of(expression));
        let code = match without_parentheses(expression) {
            Expr::Block(block) => {
                let label = block.label.as_ref().map(|label| label.name.clone());
                let exits = Some((exit.clone(), PieceId::END));
                self.framed(Frame { label, is_loop: false, exits }, |cutter| {
                    cutter.block(&block.block, exit)
                })
            }
            Expr::If(branches) => self.if_else(branches, exit),
            Expr::Match(matched) => self.match_arms(matched, exit),
            looped => self.any_loop(looped, exit),
        };
        self.sites.pop();
        code
    }

    fn framed<R>(&mut self, frame: Frame, inside: impl FnOnce(&mut Self) -> R) -> R {
        self.frames.push(frame);
        let result = inside(self);
        self.frames.pop();
        result
    }
}

/// The statements as one block.
fn whole(statements: &[&Stmt]) -> Expr {
    let stmts = statements.iter().map(|&statement| statement.clone()).collect();
    // The braces' edition decides when the temporaries of the last expression are dropped.
    let span = statements.last().map_or_else(Span::call_site, Spanned::span);
    let block = Block { brace_token: syn::token::Brace(span), stmts };
    Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block })
}

/// A `let` or an assignment, with another right side.
fn with_value(statement: &Stmt, value: Expr) -> Stmt {
    let mut statement = statement.clone();
    match &mut statement {
        Stmt::Local(Local { init: Some(syn::LocalInit { expr: right, .. }), .. })
        | Stmt::Expr(
            Expr::Assign(syn::ExprAssign { right, .. })
            | Expr::Binary(syn::ExprBinary { right, .. }),
            _,
        ) => **right = value,
        _ => unreachable!("only these statements have a value to cut"),
    }
    statement
}
