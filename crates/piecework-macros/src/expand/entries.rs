//! The user's body, a copy of its loop for each CPU level, and the choice between them.
//!
//! The body is one `#[inline(always)]` function, so a `static` in it stays one and `return` ends
//! one call. Its unused `LEVEL` parameter gives each loop its own closure types: LLVM would not
//! inline a large closure that had several callers, and it would silently stay baseline code.
//!
//! `cargo piecework` finds jobs by the names of these functions.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{Generics, ReturnType, Type, parse_quote};

use super::arguments::checked;
use super::private_name;
use super::signature::Signature;
use crate::calls::{Calls, Passed, Passing};
use crate::generics::Captures;
use crate::model::{Borrowed, Job, Role, Shape, is_mark};
use crate::options::Highest;

/// LLVM neither vectorises nor unrolls a loop that may grow a `Vec`, and one that seldom pushes then
/// runs at half speed if it happens to straddle two cache lines. So such a loop goes through groups
/// of this many calls, which LLVM does unroll if the body is short.
const GROUP: usize = 4;

struct Level {
    name: &'static str,
    /// The variants of `cpu::Level` whose detection checks each of `features`.
    variants: &'static [&'static str],
    features: &'static str,
    /// Whether LLVM reaches the fields of large elements with gathers and scatters.
    needs_short_strides: bool,
}

/// Everything above the baseline. AVX-512 implies AVX2, FMA and F16C.
const WIDER_LEVELS: [Level; 2] = [
    Level {
        name: "x86_64_v3",
        variants: &["X86_64V3", "X86_64V4"],
        features: "avx2,bmi1,bmi2,f16c,fma,lzcnt,movbe,popcnt",
        needs_short_strides: false,
    },
    Level {
        name: "x86_64_v4",
        variants: &["X86_64V4"],
        features: "avx512f,avx512bw,avx512cd,avx512dq,avx512vl,bmi1,bmi2,lzcnt,movbe,popcnt",
        needs_short_strides: true,
    },
];

fn wider_levels(job: &Job<'_>) -> &'static [Level] {
    match job.options.highest {
        Highest::Baseline => &[],
        Highest::X86_64V3 => &WIDER_LEVELS[..1],
        Highest::Any => &WIDER_LEVELS,
    }
}

fn where_wider_levels_exist() -> TokenStream {
    quote!(#[cfg(all(target_arch = "x86_64", not(debug_assertions)))])
}

fn entry_name(job: &Job<'_>, level: &str) -> Ident {
    let mark = if job.options.expect_vectorized { "_expect_vectorized" } else { "" };
    format_ident!("__piecework_entry_{level}{mark}")
}

fn item_names(signature: &Signature) -> Vec<Ident> {
    (0..signature.roles.len()).map(|position| private_name(&format!("item_{position}"))).collect()
}

/// The statements that make the calls in lanes, if the job asks for that and its body allows it.
pub(super) fn laned_code(job: &Job<'_>, signature: &Signature) -> Option<TokenStream> {
    job.options.lanes?;
    let (count, mut trims, mut parameters) = (private_name("count"), Vec::new(), Vec::new());
    for ((parameter, ty), item) in
        job.parameters.iter().zip(&signature.types).zip(item_names(signature))
    {
        let passing = match &parameter.role {
            Role::Rows(_) => return None,
            Role::Elements(element) => {
                let mutability = element.is_mut.then(|| quote!(mut));
                trims.push(quote!(let #item = &#mutability #item[..#count];));
                Passing::Element { is_mut: element.is_mut }
            }
            Role::Indexes => Passing::Index,
            Role::Gather { .. } => Passing::Gather,
            Role::Temp => Passing::Temp,
            _ => Passing::Uniform,
        };
        let declared = parameter.declared;
        let attributes = declared.attributes.iter().filter(|other| !is_mark(other)).collect();
        parameters.push(Passed { attributes, pattern: &declared.pattern, ty, item, passing });
    }
    let generics = signature.turbofish();
    let code = crate::lanes::code(&Calls {
        library: &job.options.library,
        body: job.function.parsed_body()?,
        function: quote!(__piecework_body::<__LEVEL, #(#generics),*>),
        count,
        parameters,
    })?;
    Some(quote!(#(#trims)* #code))
}

/// The body and the entries.
pub(super) fn items(
    job: &Job<'_>,
    signature: &Signature,
    laned: Option<&TokenStream>,
) -> TokenStream {
    let block = &job.function.body;
    let mut generics = signature.generics.clone();
    let where_clause = generics.where_clause.take();
    let entry_generics = generics.clone();
    let after_lifetimes = generics.lifetimes().count();
    generics.params.insert(after_lifetimes, parse_quote!(const __LEVEL: ::core::primitive::u8));
    let (output, body_output) = (output_of(job, &entry_generics), output_of(job, &generics));
    let declared = job.parameters.iter().zip(&signature.types).map(|(parameter, ty)| {
        let attributes = parameter.declared.attributes.iter().filter(|other| !is_mark(other));
        let pattern = &parameter.declared.pattern;
        quote!(#(#attributes)* #pattern: #ty)
    });

    let inputs = entry_inputs(job, signature);
    let (library, arguments) = (&job.options.library, signature.turbofish());
    let entry = |number: u8, level: &str, attributes: TokenStream| {
        let (name, code) = if laned.is_some() {
            let (name, count) = (entry_name(job, &format!("{level}_lanes")), private_name("count"));
            let items = item_names(signature);
            (name, quote!(__piecework_lanes::<#number, #(#arguments),*>(#count, #(#items),*)))
        } else {
            (entry_name(job, level), entry_code(job, signature, number))
        };
        quote! {
            #attributes
            #[inline(never)]
            #[allow(clippy::all, clippy::pedantic, clippy::restriction)]
            fn #name #entry_generics (#(#inputs),*) #output #where_clause {
                #library::__private::keep_apart(&__piecework_body::<#number, #(#arguments),*>);
                #code
            }
        }
    };
    let baseline = entry(0, "baseline", quote!());
    let condition = where_wider_levels_exist();
    let wider = (1..).zip(wider_levels(job)).map(|(number, Level { name, features, .. })| {
        entry(number, name, quote!(#condition #[target_feature(enable = #features)]))
    });
    let laned = laned.map(|code| {
        quote!(#[inline(always)] fn __piecework_lanes #generics (#(#inputs),*) #where_clause { #code })
    });
    quote! {
        #laned
        #[inline(always)]
        #[allow(clippy::inline_always, clippy::trivially_copy_pass_by_ref)]
        fn __piecework_body #generics (#(#declared),*) #body_output #where_clause #block
        #baseline
        #(#wider)*
    }
}

/// Since edition 2024 an `impl Trait` holds on to every lifetime, but no result may keep a lent one.
fn output_of(job: &Job<'_>, generics: &Generics) -> ReturnType {
    let mut output = job.function.output.clone();
    if job.parameters.iter().any(|parameter| !matches!(parameter.role, Role::Value(_))) {
        Captures(generics).visit_return_type_mut(&mut output);
    }
    output
}

/// Each slice is a parameter of its own, which tells LLVM that they do not overlap.
fn entry_inputs(job: &Job<'_>, signature: &Signature) -> Vec<TokenStream> {
    let count = private_name("count");
    let count = (job.shape == Shape::Each).then(|| quote!(#count: ::core::primitive::usize));
    let items = signature.roles.iter().zip(&signature.types).zip(item_names(signature));
    let items = items.map(|((role, ty), name)| match (role, job.shape) {
        (Role::Elements(element), Shape::Each) => {
            let (target, mutability) = (&element.target, element.is_mut.then(|| quote!(mut)));
            quote!(#name: &#mutability [#target])
        }
        (Role::Indexes, _) => quote!(#name: ::core::ops::Range<::core::primitive::usize>),
        _ => quote!(#name: #ty),
    });
    count.into_iter().chain(items).collect()
}

fn entry_code(job: &Job<'_>, signature: &Signature, level: u8) -> TokenStream {
    let (generics, names) = (signature.turbofish(), item_names(signature));
    let body = |copy: u8| quote!(__piecework_body::<#copy, #(#generics),*>);
    if job.shape != Shape::Each {
        let body = body(level);
        return quote!(#body(#(#names),*));
    }

    let (count, first, index) =
        (private_name("count"), private_name("first"), private_name("index"));
    let (mut trims, mut arguments, mut temps) = (Vec::new(), Vec::new(), Vec::new());
    let mut group_trims = Vec::new();
    for (role, name) in signature.roles.iter().zip(&names) {
        arguments.push(match role {
            Role::Elements(element) => {
                let mutability = element.is_mut.then(|| quote!(mut));
                // One check up front lets LLVM drop the one for each element.
                trims.push(quote!(let #name = &#mutability #name[..#count];));
                group_trims.push(quote!(let #name = &#mutability #name[#first..#first + #GROUP];));
                quote!(&#mutability #name[#index])
            }
            Role::Indexes => {
                group_trims.push(quote!(let #name = #name.start + #first..;));
                quote!(#name.start + #index)
            }
            Role::Gather { .. } => quote!(&mut *#name),
            Role::Value(_) => {
                // If it is not `Copy`, this is the constructor's error again, which rustc merges
                // with that one. The loop's own would be about a moved value.
                let check = checked(role, job.shape, quote!(()));
                trims.push(quote!(#check;));
                quote!(#name)
            }
            Role::Temp => {
                temps.push(name);
                quote!(#name)
            }
            _ => quote!(#name),
        });
    }
    let call = |body| quote!(#body(#(#arguments),*));
    let (call, call_for_rest) = (call(body(level)), call(body(!level)));
    // A job with rows gets one call of the entry for each, or LLVM loses track of their overlap.
    if signature.roles.iter().any(|role| matches!(role, Role::Rows(_))) {
        return quote!(let #index = 0; #(#trims)* #call);
    }
    if temps.is_empty() && signature.roles.iter().any(gathers_into_vec) {
        return quote! {
            #(#trims)*
            let mut #first = 0;
            while #count - #first >= #GROUP {
                #(#group_trims)*
                for #index in 0..#GROUP { #call }
                #first += #GROUP;
            }
            for #index in #first..#count { #call_for_rest }
        };
    }
    let call = temps.iter().fold(call, |call, temp| quote!(#temp.scope(|#temp| #call)));
    quote!(#(#trims)* for #index in 0..#count { #call })
}

/// It goes by the type's name, since a wrong guess costs only speed.
fn gathers_into_vec(role: &Role) -> bool {
    let Role::Gather { target: Type::Path(target), .. } = role else { return false };
    target.path.segments.last().is_some_and(|segment| segment.ident == "Vec")
}

/// Shortening the lifetime in a `&mut dyn Trait` is a coercion, which does not reach into an `Option`.
fn passed_item(role: &Role, name: &Ident) -> TokenStream {
    let Role::Optional(Borrowed { target: Type::TraitObject(_), is_mut: true, .. }) = role else {
        return quote!(#name);
    };
    let option = quote!(::core::option::Option);
    quote!(match #name { #option::Some(#name) => #option::Some(#name), #option::None => #option::None })
}

/// It is a constant, so a copy that it rules out is not compiled.
fn short_strides_guard(job: &Job<'_>, signature: &Signature) -> TokenStream {
    let library = &job.options.library;
    let strides = signature.roles.iter().filter_map(|role| {
        let (Borrowed { target, is_mut, .. }, is_slice) = match role {
            Role::Elements(element) | Role::Rows(element) => (element, true),
            // What a parallel job reads whole is a table, which its loop does not step through.
            _ if job.shape != Shape::Once => return None,
            Role::Whole(whole) | Role::Optional(whole) | Role::All(whole) => {
                (whole, whole.is_slice)
            }
            Role::Value(_) | Role::Indexes | Role::Gather { .. } | Role::Temp => return None,
        };
        let pointee = if is_slice { quote!([#target]) } else { quote!(#target) };
        Some(quote!(#library::__private::Stride::<#pointee, #is_mut>))
    });
    quote! {
        if const {
            use #library::__private::NoElements as _;
            true #(&& #strides::IS_SHORT)*
        }
    }
}

/// The closure that the library calls with each batch's items.
pub(super) fn dispatch(job: &Job<'_>, signature: &Signature, laned: bool) -> TokenStream {
    let (library, generics) = (&job.options.library, signature.turbofish());
    let (names, count) = (item_names(signature), private_name("count"));
    let passed_count = (job.shape == Shape::Each).then(|| quote!(#count,));
    let items = signature.roles.iter().zip(&names).map(|(role, name)| passed_item(role, name));
    let items = quote!(#(#items),*);
    let call = |level| {
        let entry = entry_name(job, &format!("{level}{}", if laned { "_lanes" } else { "" }));
        quote!(#entry::<#(#generics),*>(#passed_count #items))
    };

    let condition = where_wider_levels_exist();
    let wider = wider_levels(job).iter().rev().map(|level| {
        let variants = level.variants.iter().map(|variant| format_ident!("{variant}"));
        let guard =
            (level.needs_short_strides && !laned).then(|| short_strides_guard(job, signature));
        let call = call(level.name);
        // Sound because the CPU has the level's features. None of the user's code is in the block.
        quote!(#condition #(#library::cpu::Level::#variants)|* #guard => unsafe { #call },)
    });
    let baseline = call("baseline");
    let mut code = if job.options.highest == Highest::Baseline {
        baseline
    } else {
        quote!(match #library::cpu::Level::current() { #(#wider)* _ => #baseline })
    };

    let mut pattern = quote!(());
    for (role, name) in signature.roles.iter().zip(&names).rev() {
        match role {
            Role::Temp => code = quote!(#library::Temp::with(|#name| #code)),
            _ => pattern = quote!((#name, #pattern)),
        }
    }
    match job.shape {
        Shape::Once => quote!(|#pattern| #code),
        Shape::Each => quote!(|#count, #pattern| #code),
        Shape::Batch => quote!(|_, #pattern| #code),
    }
}
