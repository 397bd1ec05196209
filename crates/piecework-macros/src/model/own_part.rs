//! Refuses a body that takes its part of a gathered list for the whole.
//!
//! `let base = vertices.len()` is the usual way to build a mesh, and in a job it would give wrong
//! indices. The search goes by names: it follows `let list = &mut *out`, and heeds shadowing.

use proc_macro2::Ident;
use syn::visit_mut::{self, VisitMut};
use syn::{Arm, Block, Error, Expr, Item, Local, Macro, Pat, PatIdent, Result, UnOp};

use crate::syntax::macro_arguments;

pub(super) const LISTS: [&str; 2] = ["Vec", "VecDeque"];
const READERS: [&str; 4] = ["len", "last", "contains", "pop"];

pub(super) fn check(gather: &Ident, body: &mut Block) -> Result<()> {
    let mut search = Search { gather, names: vec![gather.clone()], first: None };
    search.visit_block_mut(body);
    search.first.map_or(Ok(()), Err)
}

struct Search<'a> {
    gather: &'a Ident,
    /// The variables in scope that stand for the gather.
    names: Vec<Ident>,
    first: Option<Error>,
}

impl Search<'_> {
    fn is_gather(&self, expression: &Expr) -> bool {
        match expression {
            Expr::Path(path) => path.path.get_ident().is_some_and(|it| self.names.contains(it)),
            Expr::Paren(inner) => self.is_gather(&inner.expr),
            Expr::Group(inner) => self.is_gather(&inner.expr),
            Expr::Reference(inner) => self.is_gather(&inner.expr),
            Expr::Unary(inner) => matches!(inner.op, UnOp::Deref(_)) && self.is_gather(&inner.expr),
            _ => false,
        }
    }

    /// How the expression itself reads the gather, if it does.
    fn reading(&self, expression: &Expr) -> Option<String> {
        let (function, list) = match expression {
            Expr::Index(index) => return self.is_gather(&index.expr).then(|| "indexing".into()),
            Expr::MethodCall(call) => (&call.method, &*call.receiver),
            Expr::Call(call) => match &*call.func {
                Expr::Path(function) if is_of_a_list(function) => {
                    (&function.path.segments.last()?.ident, call.args.first()?)
                }
                _ => return None,
            },
            _ => return None,
        };
        let reads = READERS.iter().any(|reader| function == reader) && self.is_gather(list);
        reads.then(|| format!("`{function}`"))
    }

    fn in_scope(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.names.clone();
        visit(self);
        self.names = outer;
    }
}

/// Whether this is `Vec::function` or `<[T]>::function`, and not a function of the user's.
fn is_of_a_list(function: &syn::ExprPath) -> bool {
    let owner = function.path.segments.iter().nth_back(1);
    function.qself.is_some() || owner.is_some_and(|it| LISTS.iter().any(|list| it.ident == list))
}

impl VisitMut for Search<'_> {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        if let Some(reading) = self.reading(expression) {
            let gather = self.gather;
            let problem = format!(
                "{reading} would see only this batch's part of `{gather}`, which starts empty and \
                 is merged with the others later; for vertices and their indices, gather a \
                 `piecework::gather::Mesh`; if the part is what you mean, write `#[gather(part)]`"
            );
            self.first.get_or_insert(Error::new_spanned(&expression, problem));
        }
        // Each pattern is visited where its names come into scope.
        match expression {
            Expr::Let(test) => {
                self.visit_expr_mut(&mut test.expr);
                self.visit_pat_mut(&mut test.pat);
            }
            Expr::ForLoop(each) => self.in_scope(|search| {
                search.visit_expr_mut(&mut each.expr);
                search.visit_pat_mut(&mut each.pat);
                search.visit_block_mut(&mut each.body);
            }),
            Expr::If(choice) => {
                self.in_scope(|search| {
                    search.visit_expr_mut(&mut choice.cond);
                    search.visit_block_mut(&mut choice.then_branch);
                });
                choice.else_branch.iter_mut().for_each(|(_, other)| self.visit_expr_mut(other));
            }
            Expr::While(_) | Expr::Closure(_) => {
                self.in_scope(|search| visit_mut::visit_expr_mut(search, expression));
            }
            _ => visit_mut::visit_expr_mut(self, expression),
        }
    }

    fn visit_local_mut(&mut self, local: &mut Local) {
        let is_alias = local.init.as_ref().is_some_and(|init| self.is_gather(&init.expr));
        local.init.iter_mut().for_each(|init| self.visit_local_init_mut(init));
        self.visit_pat_mut(&mut local.pat);
        let pattern = if let Pat::Type(typed) = &local.pat { &typed.pat } else { &local.pat };
        if let (true, Pat::Ident(alias)) = (is_alias, pattern) {
            self.names.push(alias.ident.clone());
        }
    }

    fn visit_pat_ident_mut(&mut self, binding: &mut PatIdent) {
        self.names.retain(|name| *name != binding.ident);
        visit_mut::visit_pat_ident_mut(self, binding);
    }

    fn visit_arm_mut(&mut self, arm: &mut Arm) {
        self.in_scope(|search| visit_mut::visit_arm_mut(search, arm));
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.in_scope(|search| visit_mut::visit_block_mut(search, block));
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        macro_arguments(call).iter_mut().for_each(|argument| self.visit_expr_mut(argument));
    }

    /// An item in the body cannot see its variables.
    fn visit_item_mut(&mut self, _: &mut Item) {}
}
