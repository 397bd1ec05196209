//! `#[job(lanes)]`: cuts a body so that its calls run side by side in the lanes of a vector.

use proc_macro2::TokenStream;

use crate::calls::Calls;

/// The statements that make `calls` in lanes, or `None` if the body is better left as it is.
pub(crate) fn code(_calls: &Calls<'_>) -> Option<TokenStream> {
    None
}
