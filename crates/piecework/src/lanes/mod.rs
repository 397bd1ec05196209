//! What the code of a `#[job(lanes)]` calls. The macro's own `lanes` module explains that code.
//!
//! | Word | Meaning |
//! |---|---|
//! | block | up to [`BLOCK`] calls that are under way together |
//! | lane | one call's position in its block; packing may change it |
//! | gang | neighbouring lanes, which run or are skipped as one |
//! | piece | a stretch of the body between two cuts |
//! | slot | one variable's value for every lane |
//!
//! Nearly everything here is `#[inline(always)]`, for two reasons. Only inlined code gets a level's
//! instructions, and a slot whose address reached a real call might, for all LLVM knows, overlap any
//! table that the body reads.

mod arithmetic;
mod block;
pub mod checks;
mod compare;
mod faults;
mod identity;
mod packing;
pub mod remarks;
mod slot;
mod stage;
pub mod tables;
mod turns;

pub use arithmetic::{Dividend, Division, cast, divide};
pub use block::{BLOCK, Block, Origins, Waiting};
pub use compare::Cpu;
pub use faults::{Fault, Faults};
pub use packing::Swaps;
pub use slot::{Shared, Slot};
pub use stage::Stage;
pub use turns::Turns;

/// What the closure around a cut body returns. If one of std's macros has been replaced by one that
/// hides a `return`, that then fails to compile, where it would have skipped calls.
pub struct Finished;

/// Calls `blocks`. A closure can be marked `#[inline(always)]` only where it is an argument.
#[inline(always)]
pub fn run(blocks: impl FnOnce() -> Finished) {
    blocks();
}
