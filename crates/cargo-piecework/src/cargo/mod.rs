//! Choosing programs with cargo's own flags, and having cargo build them.

mod programs;
mod project;
mod selection;
mod workspace;
pub mod wrapper;

pub use programs::Purpose;
pub use project::Project;
pub use selection::Selection;
pub use workspace::{Built, Library, Linked, Reach, Workspace};
