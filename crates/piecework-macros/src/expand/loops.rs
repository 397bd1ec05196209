//! What an entry does with its items: the loop that calls the body, plain or in lanes.

use proc_macro2::TokenStream;
use quote::quote;

use super::bounds;
use crate::calls::{Calls, Passed, Passing};
use crate::model::{Job, Needs, Parameter, Shape, count_name, private_name};

/// LLVM neither vectorises nor unrolls a loop that may grow a `Vec`, and one that seldom pushes then
/// runs at half speed if it happens to straddle two cache lines. So such a loop goes through rounds
/// of this many calls, which LLVM does unroll if the body is short.
const ROUND: usize = 4;

/// `body` is the body as a function, and `twin` another instance of it.
pub(super) fn plain(job: &Job<'_>, body: &TokenStream, twin: &TokenStream) -> TokenStream {
    if job.shape != Shape::Each {
        let names = job.parameters.iter().map(|parameter| &parameter.kind.item.name);
        return quote!(#body(#(#names),*));
    }
    let (count, first, index) = (count_name(), private_name("first"), private_name("index"));
    let (opening, passed) = (opening(job), job.parameters.iter().map(passed).collect::<Vec<_>>());
    let arguments: Vec<_> = passed.iter().map(|it| it.argument(&quote!(#index))).collect();
    let call = quote!(#body(#(#arguments),*));

    let in_round = |Passed { item, passing, .. }: &Passed<'_>| match *passing {
        Passing::Element { is_mut } => {
            let mutability = is_mut.then(|| quote!(mut));
            Some(quote!(let #item = &#mutability #item[#first..#first + #ROUND];))
        }
        Passing::Index => Some(quote!(let #item = #item.start + #first..;)),
        Passing::Uniform | Passing::Gather => Some(quote!()),
        Passing::Lent | Passing::Temp => None,
    };
    // It goes by the type's name, since a wrong guess costs only speed.
    let pushes = |it: &Parameter<'_>| it.kind.item.passing == Passing::Gather && it.shares("Vec");
    if job.parameters.iter().any(pushes)
        && let Some(round) = passed.iter().map(in_round).collect::<Option<TokenStream>>()
    {
        return quote! {
            #opening
            let mut #first = 0;
            while #count - #first >= #ROUND {
                #round
                for #index in 0..#ROUND { #call }
                #first += #ROUND;
            }
            for #index in #first..#count { #twin(#(#arguments),*) }
        };
    }
    let temps = passed.iter().filter(|it| it.passing == Passing::Temp).map(|it| &it.item);
    let call = temps.fold(call, |call, temp| quote!(#temp.scope(|#temp| #call)));
    quote!(#opening for #index in 0..#count { #call })
}

/// The statements that make the calls in lanes, if the job asks for that and its body allows it.
/// A method has its receiver as `self` there.
pub(super) fn laned(job: &Job<'_>, body: TokenStream) -> Option<TokenStream> {
    job.options.lanes?;
    let mut parameters: Vec<_> = job.parameters.iter().map(passed).collect();
    if let Some(receiver) = job.function.signature.receiver() {
        // Each call would need a `self` of its own, and no variable can be given that name.
        if receiver.mutability.is_some() {
            return None;
        }
        parameters[0].item = receiver.self_token.into();
    }
    let code = crate::lanes::code(&Calls {
        library: &job.options.library,
        body: job.function.parsed_body()?,
        function: body,
        count: count_name(),
        parameters,
    })?;
    let opening = opening(job);
    Some(quote!(#opening #code))
}

fn opening(job: &Job<'_>) -> TokenStream {
    let statements = job.parameters.iter().map(|parameter| match &parameter.kind.shared {
        // If it is not `Copy`, this is the constructor's error again, which rustc merges with that
        // one. The loop's own would be about a moved value.
        Some((ty, Needs::Copy)) => {
            let check = bounds::checked(job, ty, Needs::Copy, quote!(()));
            quote!(#check;)
        }
        _ => parameter.kind.item.opening.clone(),
    });
    statements.collect()
}

fn passed<'a>(parameter: &'a Parameter<'_>) -> Passed<'a> {
    Passed {
        pattern: &parameter.declared.pattern,
        ty: &parameter.ty,
        item: parameter.kind.item.name.clone(),
        passing: parameter.kind.item.passing,
    }
}
