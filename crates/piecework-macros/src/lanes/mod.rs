//! `#[job(lanes)]`: cuts a body so that its calls run side by side in the lanes of a vector.
//!
//! LLVM vectorises only an innermost loop. So the body is cut, at its own loops, into *pieces* that have
//! none, and each piece is put inside a loop over the *lanes* of a block of calls. A variable that crosses
//! a cut lives in a *slot*, and each lane records which piece it waits for.
//!
//! ```text
//! let mut t = 0.0;            for lane in block { let mut t = 0.0; save t; wait for 2 }
//! while gap(t) > 0.1 {        while some lane waits for 2 {
//!     t += gap(t);                for lane waiting for 2 {
//! }                                   restore t; if gap(t) > 0.1 { t += gap(t); save t } else { wait for 3 }
//! *depth = t;                     }
//!                             }
//!                             for lane waiting for 3 { restore t; *depth = t }
//! ```
//!
//! | Pass | Does |
//! |---|---|
//! | `vet` | finds what rules out any cut, such as a macro that may hide a `return` |
//! | `cut` | resolves names, and turns the body into a `Plan` of pieces |
//! | `liveness` | finds the variables that cross each cut, and refuses a cut that one of them cannot cross |
//! | `schedule` | finds the pieces that all lanes reach together, and how each element is reached |
//! | `emit` | writes the code |
//!
//! A refused cut leaves its statement whole within a piece, and the body is cut again. What depends on
//! types, such as whether a variable has a destructor, is left to the library's `lanes::checks`.

/// `quote!` for names that the user's code cannot see. They also begin with `__`, since hygiene does not
/// hide a binding from a constant of the same name.
macro_rules! code {
    ($($tokens:tt)*) => {
        quote::quote_spanned!(proc_macro2::Span::mixed_site()=> $($tokens)*)
    };
}

mod cut;
mod emit;
mod liveness;
mod plan;
mod schedule;
mod syntax;
mod vet;

use proc_macro2::TokenStream;

use crate::calls::{Calls, Passing};
use plan::Refusals;

/// The statements that make `calls` in lanes, or `None` if the body is better left as it is.
pub(crate) fn code(calls: &Calls<'_>) -> Option<TokenStream> {
    // A block's calls would all hold their scratch memory at once, and a call that is given anything
    // else than these borrows it from the whole run.
    let fits = |passing| {
        matches!(
            passing,
            Passing::Uniform | Passing::Element { .. } | Passing::Index | Passing::Gather
        )
    };
    if !calls.parameters.iter().all(|parameter| fits(parameter.passing)) {
        return None;
    }
    if let Err(remark) = vet::body(calls) {
        return Some(emit::scalar(calls, &[remark]));
    }
    let mut refusals = Refusals::default();
    loop {
        let known = refusals.len();
        let plan = cut::body(calls, &mut refusals)?;
        let liveness = liveness::of(&plan, &mut refusals);
        if let Some(remark) = refusals.of_body {
            return Some(emit::scalar(calls, &[remark]));
        }
        if refusals.len() == known {
            let schedule = schedule::of(&plan, calls);
            return Some(emit::laned(calls, plan, &liveness, &schedule, &refusals.remarks()));
        }
    }
}
