//! Job records and the edges between them.
//!
//! A record is one pooled block: a header, an edge for each prerequisite, and the job's payload.
//! It passes through these states, in this order, and never goes back:
//!
//! | State | Means | Ended by |
//! |---|---|---|
//! | held | a prerequisite is unfinished, or a [`Hold`] is alive | the last release |
//! | ready | no holds, not claimed | the one successful [`JobRef::claim`] |
//! | claimed | a thread is running or skipping it | [`Claim::finish`] |
//! | finished | its list of dependents is closed | |
//!
//! # Rules
//!
//! The `SAFETY` comments in this module cite these by number.
//!
//! 1. A record's memory lives while it has a reference. Each [`JobRef`] is one. The holds own one
//!    between them, which passes to whoever releases the last. Each edge owns one on its
//!    prerequisite, until the dependent is claimed.
//! 2. An edge in a prerequisite's list counts as a hold on the dependent, so by rule 1 the edge's
//!    own memory lives until that hold is released.
//! 3. The edges' prerequisites are read under a [`Hold`], and taken under the [`Claim`]. The two
//!    exclude each other.
//! 4. A job's payload belongs to the [`Claim`], unless a [`Hold`] evicted it first.
//! 5. The failure is written under the [`Claim`], and read only once the record is finished.
//! 6. The list of waits is read and written under the lock in the state word.
//! 7. The rest of the header never changes once the record is shared.

mod birth;
mod claim;
mod dependents;
mod group;
mod prerequisites;
mod record;
mod state;
mod waits;

pub use birth::Spares;
pub(crate) use birth::{Published, Unpublished};
pub(crate) use claim::{Claim, Hold};
pub(crate) use dependents::Finished;
pub(crate) use group::Group;
pub(crate) use prerequisites::Link;
pub use prerequisites::Prerequisites;
pub use record::JobRef;
pub(crate) use record::{Kind, Payload};
pub(crate) use state::Watchers;
pub(crate) use waits::Awaited;
