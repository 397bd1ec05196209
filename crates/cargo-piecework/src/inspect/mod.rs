//! The inspector: `list`, `inspect` and `check`.
//!
//! Each module knows only those before it in this order: `isa`, `binary`, `catalog`, `sources`,
//! `analysis`, `inspector`, `llvm`, `listing`, `style`, `report`, `viewer`, `commands`.

pub mod analysis;
pub mod binary;
pub mod catalog;
pub(crate) mod commands;
pub mod inspector;
pub mod isa;
pub mod listing;
pub mod llvm;
mod report;
pub mod sources;
pub mod style;
pub mod viewer;
