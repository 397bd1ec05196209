//! `cargo piecework profile`, on traces that are built by hand so that every answer is known.

mod advice;
mod analysis;
mod built;
mod command;
mod comparison;
mod explanation;
mod files;
mod running;
