//! The `#[job]` attribute. Use it through the `piecework` crate.
