//! The calls that programs are written against, as they write them.
//!
//! A list of signatures cannot show what `#[job]` accepts or what inference works out. So these
//! must go on compiling unchanged: add to them, and edit none.

mod declaring;
mod running;
mod three_crates;
mod toolbox;
