//! Parentheses for the invisible groups of declarative macros.
//!
//! There, `$n * 2` means `(1 + 2) * 2`, and `&$ty` may mean `&(dyn A + B)`. rustc does not see that
//! grouping in tokens that a procedural macro has taken apart, so it is spelt out.

use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprParen, Pat, Type, parse_quote, token};

pub(super) struct Regrouper;

impl VisitMut for Regrouper {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        visit_mut::visit_expr_mut(self, expression);
        if let Expr::Group(group) = expression
            && !matches!(*group.expr, Expr::Lit(_) | Expr::Path(_) | Expr::Block(_))
        {
            let (attrs, expr) = (group.attrs.clone(), group.expr.clone());
            *expression = ExprParen { attrs, paren_token: token::Paren::default(), expr }.into();
        }
    }

    fn visit_type_mut(&mut self, ty: &mut Type) {
        visit_mut::visit_type_mut(self, ty);
        let pointee = match ty {
            Type::Reference(reference) => &mut reference.elem,
            Type::Ptr(pointer) => &mut pointer.elem,
            _ => return,
        };
        let Type::Group(group) = &**pointee else { return };
        let (bounds, grouped) = match &*group.elem {
            Type::TraitObject(object) => (&object.bounds, &group.elem),
            Type::ImplTrait(opaque) => (&opaque.bounds, &group.elem),
            _ => return,
        };
        if bounds.len() > 1 {
            *pointee = parse_quote!((#grouped));
        }
    }

    /// A parameter's pattern cannot have a bare `|`.
    fn visit_pat_type_mut(&mut self, typed: &mut syn::PatType) {
        visit_mut::visit_pat_type_mut(self, typed);
        if let choices @ Pat::Or(_) = &mut *typed.pat {
            *choices = parse_quote!((#choices));
        }
    }
}
