//! The function under the attribute.
//!
//! The body passes through as the tokens that it came in, so rustc reports a mistake in it just as
//! it would in a plain function. It is parsed only for those who ask.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Block, Error, Expr, ExprParen, FnArg, Generics, Pat, PatType, Result, ReturnType,
    Signature, Type, TypeParamBound, TypeReference, Visibility, parse_quote, token,
};

pub(crate) struct Function {
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) visibility: Visibility,
    pub(crate) name: Ident,
    pub(crate) generics: Generics,
    pub(crate) parameters: Vec<Declared>,
    pub(crate) output: ReturnType,
    pub(crate) body: Group,
    /// `&self` or the like. Only a function that has a `fault` has one.
    pub(crate) receiver: Option<TokenStream>,
    /// Why this function cannot be a job, whatever its parameters are.
    pub(crate) fault: Option<Error>,
}

/// A parameter as it was written.
pub(crate) struct Declared {
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) pattern: Pat,
    pub(crate) ty: Type,
}

impl Parse for Function {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        let start = input.span();
        let Ok(mut signature) = input.parse::<Signature>() else {
            return Err(Error::new(start, "`#[job]` goes on a function"));
        };
        Regrouper.visit_signature_mut(&mut signature);
        if !input.peek(token::Brace) {
            return Err(input.error("a job needs a body, so a trait cannot declare one"));
        }
        let body = match input.parse()? {
            // A `$body:block` from a declarative macro arrives wrapped.
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                syn::parse2(group.stream())?
            }
            TokenTree::Group(group) => group,
            other => return Err(Error::new(other.span(), "expected the job's body")),
        };
        let fault = fault_in(&signature);
        let receiver = signature.receiver().map(ToTokens::to_token_stream);
        let parameters = (signature.inputs.into_iter())
            .filter_map(|input| match input {
                FnArg::Typed(PatType { attrs, pat, ty, .. }) => {
                    Some(Declared { attributes: attrs, pattern: *pat, ty: *ty })
                }
                FnArg::Receiver(_) => None,
            })
            .collect();
        let Signature { ident: name, generics, output, .. } = signature;
        Ok(Self {
            attributes,
            visibility,
            name,
            generics,
            parameters,
            output,
            body,
            receiver,
            fault,
        })
    }
}

impl Function {
    /// The body's syntax, unless it has a mistake, which is rustc's to report.
    pub(crate) fn parsed_body(&self) -> Option<Block> {
        let mut block = syn::parse2(self.body.to_token_stream()).ok()?;
        Regrouper.visit_block_mut(&mut block);
        Some(block)
    }
}

fn fault_in(signature: &Signature) -> Option<Error> {
    let (span, problem) = if let Some(word) = signature.constness {
        (word.span, "a job cannot be `const`; remove this")
    } else if let Some(word) = signature.asyncness {
        (
            word.span,
            "a job cannot be `async`; remove this, and `.await` the handle that scheduling it returns",
        )
    } else if let Some(word) = signature.unsafety {
        (word.span, "a job cannot be `unsafe`; remove this, and put an `unsafe` block in its body")
    } else if let Some(abi) = &signature.abi {
        let problem = "a job cannot be `extern`; schedule it from a separate `extern` function";
        (abi.extern_token.span, problem)
    } else if let Some(receiver) = signature.receiver() {
        return Some(Error::new_spanned(
            receiver,
            "a job cannot take `self`; make it a free function that takes `&T` or `&mut T`, \
             and call that from the method",
        ));
    } else {
        let mut captures = FirstCapture(None);
        captures.visit_return_type_mut(&mut signature.output.clone());
        (captures.0?, "a job's result cannot have a `use<..>` bound; write `'static` in its place")
    };
    Some(Error::new(span, problem))
}

struct FirstCapture(Option<Span>);

impl VisitMut for FirstCapture {
    fn visit_type_param_bound_mut(&mut self, bound: &mut TypeParamBound) {
        match bound {
            TypeParamBound::PreciseCapture(capture) => self.0 = Some(capture.use_token.span),
            _ => visit_mut::visit_type_param_bound_mut(self, bound),
        }
    }
}

/// A declarative macro's `$n * 2` means `(1 + 2) * 2`, and its `&$ty` may mean `&(dyn A + B)`. rustc
/// does not see that grouping in what this macro writes, so it is spelt out.
struct Regrouper;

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

    fn visit_type_reference_mut(&mut self, reference: &mut TypeReference) {
        self.visit_type_mut(&mut reference.elem);
        if let Type::Group(group) = &*reference.elem
            && let Type::TraitObject(object) = &*group.elem
            && object.bounds.len() > 1
        {
            reference.elem = parse_quote!((#object));
        }
    }
}

impl Declared {
    /// The name that the pattern binds, if it is a plain one.
    pub(crate) fn name(&self) -> Option<Ident> {
        match &self.pattern {
            Pat::Ident(binding) if binding.subpat.is_none() => Some(binding.ident.clone()),
            _ => None,
        }
    }

    pub(crate) fn has_attribute(&self, name: &str) -> bool {
        self.attributes.iter().any(|attribute| attribute.path().is_ident(name))
    }
}
