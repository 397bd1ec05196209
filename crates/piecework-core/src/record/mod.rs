//! Job records and the edges between them.
//!
//! A record is one pooled block: a header, an edge for each prerequisite, and the job's payload.
//! It passes through these states, in this order, and never goes back:
//!
//! | State | Means | Ended by |
//! |---|---|---|
//! | held | a prerequisite is unfinished, or a `Hold` is alive | the last release |
//! | ready | no holds, not claimed | the one successful `JobRef::claim` |
//! | claimed | a thread is running or skipping it | `Claim::finish` |
//! | finished | its list of dependents is closed | |
//!
//! Nothing here starts a job or wakes a thread. A step that can make a record ready returns it, as
//! `Released` or `Finished`, and its caller acts.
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
//! 3. The edges' prerequisites are read under a `Hold`, and taken under the `Claim`. The two
//!    exclude each other.
//! 4. A job's payload belongs to the `Claim`, unless a `Hold` evicted it first. If the job is
//!    bound to a thread, no other can claim it until then.
//! 5. The failure is written under the `Claim`, and read only once the record is finished.
//! 6. The list of waits, and a junction's witness, are used under the lock in the state word.
//! 7. The rest of the header never changes once the record is shared.

mod claim;
mod dependents;
mod header;
mod job_set;
mod junction;
mod prerequisites;
mod publish;
mod region;
mod running;
mod scope_jobs;
mod set;
mod signal;
mod state;
mod waits;

pub(crate) use claim::{Claim, Hold, Released};
pub(crate) use dependents::Finished;
pub use header::{JobRef, Kind, Payload};
pub use job_set::JobSet;
pub use prerequisites::{Link, Prerequisites};
pub(crate) use publish::Published;
pub use publish::{References, Unpublished};
pub(crate) use region::Region;
pub use running::RunningSlot;
pub(crate) use scope_jobs::ScopeJobs;
pub(crate) use set::RecordSet;
pub(crate) use signal::Ending;
pub(crate) use state::Watchers;
pub(crate) use waits::{Awaited, Seen};
