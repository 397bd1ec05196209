//! The insides of `cargo piecework`.
//!
//! This is a library only so that the command's own tests and benchmark can reach it. The command
//! line and the files it writes are the stable interface; nothing in here is.
#![doc(hidden)]
#![forbid(unsafe_code)]

pub mod cargo;
mod cli;
pub mod html;
pub mod inspect;
pub mod output;
mod profile;
pub mod text;

pub use cli::main;
