//! Job records and the edges between them.
//!
//! A record is one pooled block: a header, an edge for each prerequisite, and the job's payload.
//! It passes through these states, in this order:
//!
//! | State | Means | Ended by |
//! |---|---|---|
//! | held | it has a hold: an edge to an unfinished prerequisite, or a `Hold` | the last release |
//! | ready | no holds, not claimed | a claim, which the last release may include |
//! | claimed | a thread is running or skipping it | `Claim::finish` |
//! | finished | its list of dependents is closed | |
//!
//! Nothing here queues a job or wakes a thread. A step that can make a record ready returns it, as
//! `Released` or `Finished`, and its caller acts.
//!
//! # Rules
//!
//! The `SAFETY` comments in this module cite these by number.
//!
//! 1. A record's memory lives while it has a reference. Each [`JobRef`] is one. The holds own one
//!    between them, which passes to whoever releases the last. Each edge owns one on its
//!    prerequisite. That passes to whoever releases the edge, unless the edge is *kept*: then it
//!    passes to the dependent's `Claim`.
//! 2. An edge is a hold on its dependent until it is released, so by rule 1 its own memory lives.
//! 3. An edge is kept if its prerequisite has failed, or if it is released while there is a `Hold`.
//!    So a `Hold` may use the prerequisites of the edges that were unreleased when it began.
//! 4. A job's payload belongs to the `Claim`, unless a `Hold` evicted it first. If the job is
//!    bound to a thread, no other can claim it until then.
//! 5. The list of waits, and a junction's witness, are used under the lock in the state word.
//! 6. The rest of the header never changes once the record is shared.

mod claim;
mod dependents;
mod finished;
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
mod weighted;

pub(crate) use claim::{Claim, Claimed, Hold, Released};
pub(crate) use finished::{Finished, Unblocked};
pub use header::{JobRef, Kind, Payload};
pub use job_set::JobSet;
pub use prerequisites::{Link, Prerequisites};
pub(crate) use publish::Published;
pub use publish::Unpublished;
pub(crate) use region::Region;
pub use running::RunningSlot;
pub(crate) use scope_jobs::ScopeJobs;
pub(crate) use set::RecordSet;
pub(crate) use signal::Ending;
pub(crate) use state::Watchers;
pub(crate) use waits::{Awaited, Seen};
pub use weighted::WeightedRef;
