//! The two rights that a thread can have over a record: to keep it waiting, and to run it.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use super::dependents::Finished;
use super::record::payload_at;
use super::state::Snapshot;
use super::{JobRef, Kind, birth};
use crate::scheduler::{Failure, Label, PoolId, execute};
use crate::trace::hooks;

/// Keeps a record from becoming ready. Dropping the last hold starts the record.
pub(crate) struct Hold<'a>(&'a JobRef);

/// The right and the duty to finish a record.
#[must_use = "a claimed record must be finished"]
pub(crate) struct Claim<'a> {
    record: &'a JobRef,
    state: Snapshot,
}

impl JobRef {
    /// Fails once the record has become ready.
    pub(crate) fn hold(&self) -> Option<Hold<'_>> {
        self.header().state.try_hold().then(|| Hold(self))
    }

    /// Fails unless the record is ready and nobody else was first.
    #[inline]
    pub(crate) fn claim(&self) -> Option<Claim<'_>> {
        self.header().state.try_claim().map(|state| Claim { record: self, state })
    }

    /// Makes the record of a loop, and holds it while `lead` runs.
    pub(crate) fn lead_loop(
        label: Label,
        pool: PoolId,
        background: bool,
        state: NonNull<()>,
        lead: impl FnOnce(Hold<'_>),
    ) {
        lead(Hold(&birth::held_loop(label, pool, background, state)));
    }

    /// Calls `visit` with each record that must finish before this one can, as far as is known now:
    /// its prerequisites, and whatever its body is waiting for. Some may have finished.
    /// The latest comes first, so that a stack of them yields the earliest first.
    pub(crate) fn for_each_needed(&self, mut visit: impl FnMut(&JobRef)) {
        if self.kind() != Kind::Loop
            && let Some(_hold) = self.hold()
        {
            for edge in self.edges().iter().rev() {
                // SAFETY: rule 3.
                edge.prerequisite.with(|prerequisite| visit(unsafe { &*prerequisite }));
            }
        } else {
            self.for_each_awaited(visit);
        }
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
    pub(crate) fn record(&self) -> &'a JobRef {
        self.0
    }

    /// The pointer that [`JobRef::lead_loop`] was given.
    pub(crate) fn loop_state(&self) -> NonNull<()> {
        assert_eq!(self.0.kind(), Kind::Loop);
        // SAFETY: only `lead_loop` makes records of this kind, and their payload never changes.
        unsafe { payload_at(self.0.end_of_edges()).read() }
    }

    /// Cancels a job and drops its arguments now, without waiting for its prerequisites.
    pub(crate) fn evict(&self) {
        if self.0.header().state.evict() {
            // The caller is about to report the deadlock, which outranks a panic in a destructor.
            // SAFETY: the hold excludes the claim, which will see the flag that we set (rule 4).
            drop(unsafe { self.0.drop_payload() });
        }
    }
}

impl Drop for Hold<'_> {
    fn drop(&mut self) {
        // SAFETY: a `Hold` owns one hold.
        if let Some(ready) = unsafe { JobRef::release_holds(self.0.as_ptr(), 1) } {
            execute::start(ready);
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
            Kind::Junction | Kind::Loop => inherited,
        };
        self.close(outcome)
    }

    #[inline(always)]
    fn run(&self) -> Result<(), Failure> {
        let record = self.record;
        let _stretch = hooks::stretch(record.label());
        let run = record.header().vtable.run;
        // SAFETY: rule 4 (an evicted job is also cancelled, so it does not get here). A record is
        // claimed once, and only after its prerequisites have finished.
        let outcome = Failure::catch(record.label(), || unsafe { run(record.end_of_edges()) });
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
        inherited.unwrap_or_else(|| Failure::cancellation(self.record.label()))
    }

    /// Marks a record that has no payload and no prerequisites as failed.
    pub(crate) fn fail(self, failure: Failure) -> Finished {
        debug_assert!(self.record.kind() == Kind::Junction && self.record.edges().is_empty());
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
            hooks::failed(self.record.label(), &failure);
            // SAFETY: rule 5.
            header.failure.with_mut(|slot| unsafe { *slot = Some(failure) });
        }
        // SAFETY: there is one claim, and this consumes it.
        unsafe { header.dependents.close() }
    }
}
