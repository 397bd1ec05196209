//! What generated code calls. It is no part of the API, and changes without notice.

pub use crate::args::bind::*;
pub use crate::cpu::copies::Copies;
pub use crate::gather::exact::Uses;
pub use crate::identity::keep_apart;
pub use crate::jobs::{batched, each, once};
#[cfg(piecework_counters)]
pub use piecework_core::sync::counted::take_counts;

/// For `#[job(lanes)]`.
pub mod lanes {
    pub use crate::lanes::*;
}
