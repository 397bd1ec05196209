//! Makes each page of the manual a doctest.

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
mod readme {}
