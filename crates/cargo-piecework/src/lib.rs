//! The insides of `cargo piecework`.
//!
//! This is a library only so that the command's own tests and benchmark can reach it. The command
//! line and the files it writes are the stable interface; nothing in here is.
#![doc(hidden)]
#![forbid(unsafe_code)]

pub mod analysis;
pub mod binary;
pub mod cargo;
pub mod catalog;
mod cli;
mod commands;
pub mod html;
pub mod inspector;
pub mod isa;
pub mod listing;
pub mod llvm;
pub mod output;
mod profile;
mod report;
pub mod sources;
pub mod style;
pub mod text;
pub mod viewer;

pub use cli::main;
