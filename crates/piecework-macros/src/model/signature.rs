//! What a function cannot have if it is to be a job, whatever its parameters are.

use proc_macro2::{Ident, Span};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Error, Result, ReturnType, Signature, Type, TypeParamBound};

use super::types::bare;
use super::{Shape, generics};

pub(super) fn check_qualifiers(signature: &Signature) -> Result<()> {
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
    } else {
        return Ok(());
    };
    Err(Error::new(span, problem))
}

/// Refuses an attribute that would mean something else on the constructor than on the function.
pub(super) fn check_attribute(attribute: &Attribute) -> Result<()> {
    let Some(mut name) = attribute.path().get_ident().map(Ident::to_string) else { return Ok(()) };
    if name == "unsafe" {
        name = attribute.parse_args::<syn::Meta>()?.path().require_ident()?.to_string();
    }
    let advice = match &*name {
        "target_feature" | "instruction_set" => {
            "it is compiled for each CPU level, and run at one that the CPU has. Put this on a \
             function that the body calls"
        }
        "track_caller" => "its body is called by the scheduler, so there is no caller to track",
        "no_mangle" | "export_name" | "link_section" | "naked" => {
            "it is not one symbol. Put this on a function that schedules the job"
        }
        _ => return Ok(()),
    };
    Err(Error::new_spanned(attribute, format!("a job cannot have `#[{name}]`: {advice}")))
}

pub(super) fn check_output(output: &ReturnType, shape: Shape) -> Result<()> {
    let ReturnType::Type(_, ty) = output else { return Ok(()) };
    let is_unit = matches!(bare(ty), Type::Tuple(tuple) if tuple.elems.is_empty());
    if shape != Shape::Once && !is_unit {
        return Err(Error::new_spanned(
            ty,
            "a parallel job cannot return a value, because its body is called many times; \
             add a `#[gather]` parameter to collect results",
        ));
    }
    if let Type::Never(_) = bare(ty) {
        let problem =
            "a job cannot return `!`; write no return type, or `std::convert::Infallible`";
        return Err(Error::new_spanned(ty, problem));
    }
    let mut capture = FirstCapture(None);
    capture.visit_type_mut(&mut ty.clone());
    if let Some(span) = capture.0 {
        let problem = "a job's result cannot have a `use<..>` bound; write `'static` in its place";
        return Err(Error::new(span, problem));
    }
    match generics::first_elided_lifetime(ty) {
        Some(span) => Err(Error::new(
            span,
            "a job cannot return a borrow of its arguments, which it has only while it runs; \
             return an owned value or an index",
        )),
        None => Ok(()),
    }
}

struct FirstCapture(Option<Span>);

impl VisitMut for FirstCapture {
    fn visit_type_param_bound_mut(&mut self, bound: &mut TypeParamBound) {
        match bound {
            TypeParamBound::PreciseCapture(capture) => self.0 = Some(capture.use_token.span),
            _ => visit_mut::visit_type_param_bound_mut(self, bound),
        }
    }

    fn visit_expr_mut(&mut self, _: &mut syn::Expr) {}
}
