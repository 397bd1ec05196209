//! What the inspector writes to a pipe or a file.

pub mod comparison;
pub mod diagnostic;
pub mod json;
pub mod page;
pub mod plain;
