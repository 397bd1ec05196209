//! The function under the attribute.
//!
//! Only its signature is parsed. Patterns and the body pass through as tokens, which keeps syn's
//! `full` feature, and seconds of every user's clean build, out of the picture.

use proc_macro2::{Delimiter, Group, Ident, Spacing, TokenStream, TokenTree};
use quote::quote;
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream};
use syn::visit_mut::VisitMut;
use syn::{
    Attribute, Error, Generics, Lifetime, LitStr, Result, ReturnType, Token, Type, TypeReference,
    Visibility, parenthesized, parse_quote, token,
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
    pub(crate) pattern: TokenStream,
    pub(crate) ty: Type,
}

impl Parse for Function {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        let mut fault = (!input.peek(Token![fn])).then(|| input.error(why_not_a_job(input)));
        while !input.peek(Token![fn]) {
            if !at_qualifier(input) {
                return Err(fault.expect("only a function starts with `fn`"));
            }
            input.parse::<TokenTree>()?;
        }
        input.parse::<Token![fn]>()?;
        let name = input.parse()?;
        let mut generics: Generics = input.parse()?;
        let list;
        parenthesized!(list in input);
        let receiver = parse_receiver(&list)?;
        if let Some(receiver) = &receiver {
            fault.get_or_insert(Error::new_spanned(
                receiver,
                "a job cannot take `self`; make it a free function that takes `&T` or `&mut T`, \
                 and call that from the method",
            ));
        }
        let parameters = list.parse_terminated(Declared::parse, Token![,])?.into_iter().collect();
        let output = match input.parse() {
            // Without its `full` feature, syn stops at the `use` of `impl Trait + use<..>`.
            Err(_) if input.peek(Token![use]) => {
                fault.get_or_insert(input.error(
                    "a job's result cannot have a `use<..>` bound; write `'static` in its place",
                ));
                while !input.peek(token::Brace) {
                    input.parse::<TokenTree>()?;
                }
                ReturnType::Default
            }
            output => output?,
        };
        generics.where_clause = input.parse()?;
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

fn at_qualifier(input: ParseStream<'_>) -> bool {
    input.peek(Token![async])
        || input.peek(Token![unsafe])
        || input.peek(Token![const])
        || input.peek(Token![extern])
        || input.peek(LitStr)
}

/// Takes `self`, `&mut self`, `self: Box<Self>` or the like, and its comma.
fn parse_receiver(list: ParseStream<'_>) -> Result<Option<TokenStream>> {
    let ahead = list.fork();
    ahead.call(Attribute::parse_outer)?;
    let reference: Option<Token![&]> = ahead.parse()?;
    let lifetime: Option<Lifetime> = ahead.parse()?;
    let mutability: Option<Token![mut]> = ahead.parse()?;
    let Ok(this) = ahead.parse::<Token![self]>() else { return Ok(None) };
    let colon: Option<Token![:]> = ahead.parse()?;
    let ty = colon.map(|_| ahead.parse::<Type>()).transpose()?;
    ahead.parse::<Option<Token![,]>>()?;
    list.advance_to(&ahead);
    Ok(Some(quote!(#reference #lifetime #mutability #this #colon #ty)))
}

fn why_not_a_job(input: ParseStream<'_>) -> &'static str {
    if input.peek(Token![async]) {
        "a job cannot be `async`; remove this, and `.await` the handle that scheduling it returns"
    } else if input.peek(Token![unsafe]) && input.peek2(Token![fn]) {
        "a job cannot be `unsafe`; remove this, and put an `unsafe` block in its body"
    } else if input.peek(Token![const]) && input.peek2(Token![fn]) {
        "a job cannot be `const`; remove this"
    } else if input.peek(Token![extern]) {
        "a job cannot be `extern`; schedule it from a separate `extern` function"
    } else {
        "`#[job]` goes on a function"
    }
}

impl Parse for Declared {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let mut pattern = TokenStream::new();
        while !at_type_colon(input) {
            if input.peek(Token![::]) {
                pattern.extend([input.parse::<TokenTree>()?]);
            }
            pattern.extend([input.parse::<TokenTree>()?]);
        }
        input.parse::<Token![:]>()?;
        let mut ty = input.parse()?;
        Parenthesizer.visit_type_mut(&mut ty);
        Ok(Self { attributes, pattern, ty })
    }
}

/// A declarative macro may write `&$ty` for `&(dyn A + B)`, but rustc does not see that grouping in
/// what this macro writes.
struct Parenthesizer;

impl VisitMut for Parenthesizer {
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

fn at_type_colon(input: ParseStream<'_>) -> bool {
    input.cursor().punct().is_some_and(|(colon, _)| {
        colon.as_char() == ':' && (colon.spacing() == Spacing::Alone || !input.peek(Token![::]))
    })
}

impl Declared {
    /// The name that the pattern binds, if it is a plain one.
    pub(crate) fn name(&self) -> Option<Ident> {
        let plain =
            |input: ParseStream<'_>| input.parse::<Option<Token![mut]>>().and(input.parse());
        syn::parse::Parser::parse2(plain, self.pattern.clone()).ok()
    }

    pub(crate) fn has_attribute(&self, name: &str) -> bool {
        self.attributes.iter().any(|attribute| attribute.path().is_ident(name))
    }
}
