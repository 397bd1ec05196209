//! Choosing a program with cargo's own flags, and having cargo build it.

mod build;
mod selection;
pub mod wrapper;

pub use build::{Built, Library, Project};
pub use selection::{Purpose, Selection};
