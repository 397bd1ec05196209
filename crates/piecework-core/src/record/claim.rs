//! The two rights that a thread can have over a record: to keep it waiting, and to run it.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;

use super::dependents::Finished;
use super::state::Snapshot;
use super::{JobRef, Kind, Seen};
use crate::events::{self, Span};
use crate::failure::Failure;
use crate::route::ThreadKey;

/// Keeps a record from becoming ready.
#[must_use = "the record never starts unless the hold is released"]
pub(crate) struct Hold<'a>(&'a JobRef);

/// What came of releasing a hold.
#[must_use = "whoever releases the last hold must start the record"]
pub(crate) enum Released {
    NotLast,
    Ready(JobRef),
}

impl Released {
    #[inline]
    pub(crate) fn ready(self) -> Option<JobRef> {
        match self {
            Self::NotLast => None,
            Self::Ready(record) => Some(record),
        }
    }
}

/// The right and the duty to finish a record.
#[must_use = "a claimed record must be finished"]
pub(crate) struct Claim<'a> {
    record: &'a JobRef,
    state: Snapshot,
}

impl JobRef {
    /// Fails once the record has become ready.
    pub(crate) fn hold(&self) -> Option<Hold<'_>> {
        self.header().state.try_hold().then_some(Hold(self))
    }

    #[inline]
    pub(crate) fn may_run_here(&self) -> bool {
        ThreadKey::admits_caller(self.thread())
    }

    /// Fails unless the record is ready, this thread may run it, and nobody else was first.
    #[inline]
    pub(crate) fn claim(&self) -> Option<Claim<'_>> {
        if !self.may_run_here() {
            return None;
        }
        self.header().state.try_claim().map(|state| Claim { record: self, state })
    }

    /// Calls `visit` with each record that must finish before this one can, as far as is known now:
    /// its prerequisites, and whatever its body is waiting for. Some may have finished, and some
    /// that were `seen` before may be left out. The latest comes first, so that a stack of them
    /// yields the earliest first.
    pub(crate) fn for_each_needed(
        &self,
        seen: &mut Seen,
        visit: &mut dyn FnMut(&JobRef),
    ) -> Released {
        if self.kind() != Kind::Region
            && let Some(hold) = self.hold()
        {
            hold.for_each_prerequisite(visit);
            return hold.release();
        }
        self.for_each_awaited(seen, visit);
        Released::NotLast
    }

    /// # Safety
    ///
    /// The caller owns the payload (rule 4), and does not use it again.
    #[inline]
    unsafe fn drop_payload(&self) -> Result<(), Failure> {
        let Some(drop) = self.header().vtable.drop else { return Ok(()) };
        Failure::catch(self.label(), || {
            // SAFETY: the caller's promise.
            unsafe { drop(self.end_of_edges()) };
            Ok(())
        })
    }
}

impl<'a> Hold<'a> {
    /// # Safety
    ///
    /// The caller owns a hold on the record, and gives it up.
    pub(super) unsafe fn from_raw(record: &'a JobRef) -> Self {
        Self(record)
    }

    pub(crate) fn record(&self) -> &'a JobRef {
        self.0
    }

    pub(crate) fn release(self) -> Released {
        // SAFETY: a `Hold` owns one hold.
        unsafe { JobRef::release_holds(self.0.as_ptr(), 1) }
    }

    /// Visits the latest first.
    pub(crate) fn for_each_prerequisite(&self, mut visit: impl FnMut(&JobRef)) {
        for edge in self.0.edges().iter().rev() {
            // SAFETY: rule 3.
            edge.prerequisite.with(|prerequisite| visit(unsafe { &*prerequisite }));
        }
    }

    /// Cancels a job and drops its arguments now, without waiting for its prerequisites.
    pub(crate) fn evict(&self) {
        // Arguments that are bound to another thread must not be dropped here, and so are leaked.
        let may_drop = self.0.may_run_here();
        if self.0.kind() == Kind::Job && self.0.header().state.evict() {
            if may_drop {
                // The reason for the eviction outranks a panic in a destructor.
                // SAFETY: the hold excludes the claim, which will see the flag that we set (rule 4).
                drop(unsafe { self.0.drop_payload() });
            }
            self.0.header().state.end();
        }
    }
}

impl<'a> Claim<'a> {
    #[inline]
    pub(crate) fn record(&self) -> &'a JobRef {
        self.record
    }

    /// Runs or skips the job, drops its arguments, and marks it finished.
    #[inline(always)]
    pub(crate) fn finish(self) -> Finished {
        let inherited = self.take_prerequisites();
        let outcome = match self.record.kind() {
            Kind::Job if inherited.is_ok() && !self.state.is_cancelled() => self.run(),
            Kind::Job => Err(self.skip(inherited.err())),
            Kind::Signal if self.state.is_cancelled() => {
                Err(Failure::cancellation(self.record.label()))
            }
            Kind::Signal => {
                // An observer learns when it fired as it would of a job that took no time.
                let _span = events::enter(|| Span::Job(self.record.label()));
                Ok(())
            }
            // SAFETY: rule 4. Only jobs are evicted.
            Kind::Junction | Kind::Region => inherited.and(unsafe { self.record.drop_payload() }),
        };
        self.close(outcome)
    }

    #[inline(always)]
    fn run(&self) -> Result<(), Failure> {
        let record = self.record;
        let _span = events::enter(|| Span::Job(record.label()));
        let run = record.header().vtable.run;
        // SAFETY: rule 4 (an evicted job is also cancelled, so it does not get here). A record is
        // claimed once, and only after its prerequisites have finished.
        let mut outcome = Failure::catch(record.label(), || unsafe { run(record.end_of_edges()) });
        if record.state().was_told_to_stop() {
            // Also after a panic, which is most likely the body's way of stopping.
            outcome = Err(Failure::cancellation(record.label()));
        }
        // SAFETY: rule 4.
        outcome.and(unsafe { record.drop_payload() })
    }

    /// Drops the arguments of a job that is cancelled, or whose prerequisite has failed.
    #[cold]
    fn skip(&self, inherited: Option<Failure>) -> Failure {
        if !self.state.is_evicted() {
            // The first failure outranks a panic in a destructor.
            // SAFETY: rule 4.
            drop(unsafe { self.record.drop_payload() });
        }
        let own =
            if self.state.is_abandoned() { Failure::abandonment } else { Failure::cancellation };
        inherited.unwrap_or_else(|| own(self.record.label()))
    }

    /// Finishes an empty junction, which has nothing to let go of, as failed.
    pub(super) fn fail(self, failure: Failure) -> Finished {
        self.close(Err(failure))
    }

    /// Lets go of the prerequisites, and returns the first failure that follows the data.
    #[inline(always)]
    fn take_prerequisites(&self) -> Result<(), Failure> {
        let mut outcome = Ok(());
        for (index, edge) in self.record.edges().iter().enumerate() {
            // SAFETY: rule 3, and only `finish` calls this, which consumes the claim.
            let prerequisite =
                edge.prerequisite.with_mut(|owned| unsafe { ManuallyDrop::take(&mut *owned) });
            if let Some(Err(failure)) = prerequisite.outcome()
                && self.record.header().result_links & (1 << index) != 0
            {
                outcome = outcome.and_then(|()| Err(failure.clone()));
            }
        }
        outcome
    }

    #[inline(always)]
    fn close(self, outcome: Result<(), Failure>) -> Finished {
        let header = self.record.header();
        if let Err(failure) = outcome {
            events::failed(self.record.label(), &failure);
            // SAFETY: rule 5.
            header.failure.with_mut(|slot| unsafe { *slot = Some(failure) });
        }
        // SAFETY: there is one claim, and this consumes it.
        unsafe { header.dependents.close() }
    }
}
