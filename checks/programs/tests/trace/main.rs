//! The trace recorder, judged by the files that whole processes leave.

mod events;
mod files;
mod format;
mod recorded;
#[path = "../../../../crates/piecework/tests/support/mod.rs"]
mod support;
