//! The user's body, an entry for each copy of its loop, and the call of the one that is chosen.
//!
//! The body is one `#[inline(always)]` function, so a `static` in it stays one and `return` ends
//! one call. Its unused `LEVEL` parameter gives each loop its own closure types: LLVM would not
//! inline a large closure that had several callers, and it would silently stay baseline code.
//!
//! `cargo piecework` finds jobs by the names of these functions.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::visit_mut::VisitMut;
use syn::{GenericParam, Generics, ReturnType, parse_quote};

use super::{bounds, loops, optimisation};
use crate::calls::Passing;
use crate::model::generics::Captures;
use crate::model::{Argument, Job, Shape, count_name, private_name};
use crate::syntax::Level;

/// Each level, with the name of its variant in the library.
const LEVELS: [(Level, &str); 3] =
    [(Level::Baseline, "Baseline"), (Level::X86_64V3, "X86_64V3"), (Level::X86_64V4, "X86_64V4")];

/// What clippy lets a function have.
const MOST_ARGUMENTS: usize = 7;

pub(super) struct Entries<'a> {
    job: &'a Job<'a>,
    generics: Generics,
    /// The `cfg` under which there is more than the plain copy for the baseline.
    optimised: Option<TokenStream>,
    /// rustc checks this in every build, even where no entry calls it.
    laned: Option<TokenStream>,
}

/// One copy of the loop.
#[derive(Clone, Copy)]
struct Entry {
    level: Level,
    variant: &'static str,
    has_lanes: bool,
}

impl<'a> Entries<'a> {
    pub(super) fn new(job: &'a Job<'a>) -> Self {
        let optimised = optimisation::condition();
        let mut this = Self { job, generics: bounds::generics(job), optimised, laned: None };
        this.laned = loops::laned(job, this.path("body", Some(quote!(__LEVEL))));
        this
    }

    /// The plain one for the baseline is first.
    fn entries(&self) -> impl Iterator<Item = Entry> {
        let levels = LEVELS.into_iter().filter(|(level, _)| *level <= self.job.options.highest);
        let copies =
            |(level, variant)| [false, true].map(|has_lanes| Entry { level, variant, has_lanes });
        let all = levels.flat_map(copies).filter(|entry| !entry.has_lanes || self.laned.is_some());
        all.take(if self.optimised.is_some() { usize::MAX } else { 1 })
    }

    /// The `cfg` under which an entry exists.
    fn condition(&self, entry: Entry) -> TokenStream {
        let optimised = &self.optimised;
        match (entry.level, entry.has_lanes) {
            (Level::Baseline, false) => quote!(all()),
            (Level::Baseline, true) => quote!(#optimised),
            _ => quote!(all(#optimised, target_arch = "x86_64")),
        }
    }

    fn entry_name(&self, entry: Entry) -> String {
        let level = entry.variant.to_lowercase().replace("64v", "64_v");
        let lanes = if entry.has_lanes { "_lanes" } else { "" };
        let mark = if self.job.options.expect_vectorized { "_expect_vectorized" } else { "" };
        format!("entry_{level}{lanes}{mark}")
    }

    fn name(&self, function: &str) -> Ident {
        match self.job.is_method {
            true => format_ident!(
                "__piecework_{function}_of_{}",
                self.job.function.signature.ident.unraw().to_string()
            ),
            false => format_ident!("__piecework_{function}"),
        }
    }

    /// A generated function with its generic arguments. Lifetimes are left to inference.
    fn path(&self, function: &str, level: Option<TokenStream>) -> TokenStream {
        let (owner, name) = (self.job.is_method.then(|| quote!(Self::)), self.name(function));
        let arguments = self.generics.params.iter().filter_map(|parameter| match parameter {
            GenericParam::Type(parameter) => Some(&parameter.ident),
            GenericParam::Const(parameter) => Some(&parameter.ident),
            GenericParam::Lifetime(_) => None,
        });
        let level = level.into_iter();
        quote!(#owner #name::<#(#level,)* #(#arguments),*>)
    }

    /// The body and the entries, each with these attributes.
    pub(super) fn items(&self, attributes: &TokenStream) -> TokenStream {
        let job = self.job;
        // An entry has more parameters than the user wrote, and clippy counts them even in a macro's.
        let excuse = (self.inputs().len() > MOST_ARGUMENTS)
            .then(|| quote!(#[allow(clippy::too_many_arguments)]));
        let attributes = &quote!(#attributes #excuse);
        let mut generics = self.generics.clone();
        let after_lifetimes = generics.lifetimes().count();
        generics.params.insert(after_lifetimes, parse_quote!(const __LEVEL: ::core::primitive::u8));
        let (output, where_clause) = (self.output(&generics), &generics.where_clause);
        let declared = job.parameters.iter().map(|parameter| {
            let (declared, attributes) = (&parameter.declared, &parameter.declared.attributes);
            let input = declared.input(&declared.pattern, &parameter.ty);
            quote!(#(#attributes)* #input)
        });
        let laned = self.laned.as_ref().map(|code| {
            let (name, mut inputs) = (self.name("lanes"), self.inputs());
            if job.function.signature.receiver().is_some() {
                inputs[0] = declared.clone().take(1).collect();
            }
            quote!(#attributes #[inline(always)] fn #name #generics (#(#inputs),*) #where_clause { #code })
        });
        let (name, block) = (self.name("body"), &job.function.body);
        let entries = self.entries().map(|entry| self.entry(entry, attributes));
        quote! {
            #attributes
            #[inline(always)]
            fn #name #generics (#(#declared),*) #output #where_clause #block
            #laned
            #(#entries)*
        }
    }

    fn entry(&self, entry: Entry, attributes: &TokenStream) -> TokenStream {
        let Self { job, generics, .. } = self;
        let number = entry.level as u8;
        let at = |function, number: u8| self.path(function, Some(quote!(#number)));
        // The laned loop may call the body too, with the level's own number.
        let plain = if self.laned.is_some() { number + LEVELS.len() as u8 } else { number };
        let (own, code) = if entry.has_lanes {
            let (lanes, arguments) = (at("lanes", number), self.arguments());
            (lanes.clone(), quote!(#lanes(#(#arguments),*)))
        } else {
            (at("body", plain), loops::plain(job, &at("body", plain), &at("body", !plain)))
        };
        let (library, name, inputs) =
            (&job.options.library, self.name(&self.entry_name(entry)), self.inputs());
        let (output, where_clause) = (self.output(generics), &generics.where_clause);
        let function = quote! {
            #attributes
            #[inline(never)]
            fn #name #generics (#(#inputs),*) #output #where_clause {
                #library::__private::keep_apart(&#own);
                #code
            }
        };
        let (condition, variant) = (self.condition(entry), format_ident!("{}", entry.variant));
        match entry.level {
            Level::Baseline => quote!(#[cfg(#condition)] #function),
            _ => quote!(#[cfg(#condition)] #library::__at_level! { #variant #function }),
        }
    }

    /// Since edition 2024 an `impl Trait` holds on to every lifetime, but no result may keep a lent one.
    fn output(&self, generics: &Generics) -> ReturnType {
        let mut output = self.job.function.signature.output.clone();
        if self.job.parameters.iter().any(|it| !matches!(it.kind.argument, Argument::Value { .. }))
        {
            Captures(generics).visit_return_type_mut(&mut output);
        }
        output
    }

    fn inputs(&self) -> Vec<TokenStream> {
        let count = self.count().map(|count| quote!(#count: ::core::primitive::usize));
        self.job.parameters.iter().flat_map(|it| it.kind.item.inputs.clone()).chain(count).collect()
    }

    fn arguments(&self) -> Vec<TokenStream> {
        let count = self.count().map(|count| quote!(#count));
        self.job.parameters.iter().map(|it| it.kind.item.arguments.clone()).chain(count).collect()
    }

    fn count(&self) -> Option<Ident> {
        (self.job.shape == Shape::Each).then(count_name)
    }

    /// The arguments with which the library runs the job: its copies, and a closure that calls one.
    pub(super) fn dispatch(&self) -> TokenStream {
        let (job, library, copy) = (self.job, &self.job.options.library, private_name("copy"));
        let arguments = self.arguments();
        let call = |entry| {
            let function = self.path(&self.entry_name(entry), None);
            quote!(#function(#(#arguments),*))
        };
        let mut entries = self.entries();
        let baseline = entries.next().map(call);
        let others = entries.map(|entry| {
            let (variant, has_lanes, call) =
                (format_ident!("{}", entry.variant), entry.has_lanes, call(entry));
            let has_lanes = if self.laned.is_some() { quote!(#has_lanes) } else { quote!(_) };
            let condition = self.condition(entry);
            let pattern = quote!(#[cfg(#condition)] (#library::cpu::Level::#variant, #has_lanes));
            match entry.level {
                Level::Baseline => quote!(#pattern => #call,),
                // Sound because the library chooses only a level that the CPU has. None of the
                // user's code is in the block.
                _ => quote!(#pattern => unsafe { #call },),
            }
        });
        let mut code =
            quote!(match (#copy.level(), #copy.has_lanes()) { #(#others)* _ => #baseline });

        let mut pattern = quote!(());
        for item in job.parameters.iter().rev().map(|parameter| &parameter.kind.item) {
            let first = &item.pattern;
            match item.passing {
                Passing::Temp => code = quote!(#library::Temp::with(|#first| #code)),
                _ => pattern = quote!((#first, #pattern)),
            }
        }
        let copies = self.copies();
        match self.count() {
            Some(count) => quote!(#copies, |#copy, #count, #pattern| #code),
            None if job.shape == Shape::Batch => {
                quote!(#copies, |#copy, _, #pattern| #code)
            }
            None => quote!(|#pattern| #copies.run_fastest(|#copy| #code)),
        }
    }

    /// The library's description of which entries exist.
    fn copies(&self) -> TokenStream {
        let exists = |entry: Option<Entry>| {
            let condition = entry.map_or(quote!(any()), |entry| self.condition(entry));
            quote!(::core::cfg!(#condition))
        };
        let highest = self.job.options.highest as u8;
        let has_wider = exists(self.entries().find(|entry| entry.level > Level::Baseline));
        let has_lanes = exists(self.entries().find(|entry| entry.has_lanes));
        quote!(__piecework::Copies::<{ if #has_wider { #highest } else { 0 } }, { #has_lanes }>)
    }
}
