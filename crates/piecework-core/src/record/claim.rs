//! The two rights that a thread can have over a record: to keep it waiting, and to run it.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::ManuallyDrop;

use super::dependents::Edge;
use super::state::{Holds, Snapshot};
use super::{Finished, JobRef, Kind, Seen};
use crate::events::{self, Span};
use crate::failure::Failure;
use crate::route::ThreadKey;

/// Keeps a record from becoming ready.
#[must_use = "the record never starts unless the hold is released"]
pub(crate) struct Hold<'a> {
    record: &'a JobRef,
    /// A bit for each edge that was unreleased when the hold began.
    edges: u8,
}

/// What came of releasing a hold.
#[must_use = "whoever releases the last hold must start the record"]
pub(crate) enum Released {
    NotLast,
    Ready(JobRef),
}

impl Released {
    /// # Safety
    ///
    /// `holds` came of releasing a hold on `record`.
    #[inline]
    pub(super) unsafe fn of(record: &JobRef, holds: Holds) -> Self {
        match holds {
            Holds::Remain => Self::NotLast,
            Holds::Gone | Holds::Claimed(_) => {
                // SAFETY: rule 1.
                Self::Ready(unsafe { JobRef::from_raw(record.as_ptr()) })
            }
        }
    }
}

/// The right and the duty to finish a record.
#[must_use = "a claimed record must be finished"]
pub(crate) struct Claim<'a> {
    pub(super) record: &'a JobRef,
    pub(super) state: Snapshot,
    /// Counts the references that the caller will drop in one step, if it does that.
    pub(super) owned: Option<&'a Cell<u32>>,
}

/// A [`Claim`] that has a reference of its own.
#[must_use = "a claimed record must be finished"]
pub(crate) struct Claimed {
    pub(super) record: JobRef,
    pub(super) state: Snapshot,
}

impl Claimed {
    #[inline]
    pub(crate) fn record(&self) -> &JobRef {
        &self.record
    }

    #[inline]
    pub(crate) fn finish_with<R>(self, finish: impl FnOnce(Claim<'_>) -> R) -> R {
        finish(Claim { record: &self.record, state: self.state, owned: None })
    }

    /// Makes the record ready again.
    pub(crate) fn give_up(self) -> JobRef {
        self.record.header().state.give_up_claim();
        self.record
    }
}

impl JobRef {
    /// Fails once the record has become ready.
    pub(crate) fn hold(&self) -> Option<Hold<'_>> {
        let state = self.header().state.try_hold()?;
        Some(Hold { record: self, edges: state.unreleased_edges() })
    }

    #[inline]
    pub(crate) fn may_run_here(&self) -> bool {
        #[cold]
        fn is_bound_here(record: &JobRef) -> bool {
            ThreadKey::admits_caller(record.thread())
        }

        self.header().thread.is_none() || is_bound_here(self)
    }

    /// Fails unless the record is ready, this thread may run it, and nobody else was first.
    #[inline]
    pub(crate) fn claim(&self) -> Option<Claim<'_>> {
        if !self.may_run_here() {
            return None;
        }
        Some(Claim { record: self, state: self.header().state.try_claim()?, owned: None })
    }

    /// As [`Self::claim`].
    #[inline]
    pub(crate) fn into_claimed(self) -> Option<Claimed> {
        let state = self.claim()?.state;
        Some(Claimed { record: self, state })
    }

    /// The edges that have a bit in `mask`, each with that bit.
    fn edges_in(&self, mask: u8) -> impl DoubleEndedIterator<Item = (u8, &Edge)> {
        let edges = self.edges().iter().enumerate().map(|(index, edge)| (1 << index, edge));
        edges.filter(move |(bit, _)| mask & bit != 0)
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
        Self { record, edges: 0 }
    }

    pub(crate) fn record(&self) -> &'a JobRef {
        self.record
    }

    pub(crate) fn release(self) -> Released {
        // SAFETY: a `Hold` owns one hold.
        unsafe { Released::of(self.record, self.record.header().state.release_hold()) }
    }

    /// Visits the latest first. Some that have finished are left out.
    pub(crate) fn for_each_prerequisite(&self, mut visit: impl FnMut(&JobRef)) {
        for (_, edge) in self.record.edges_in(self.edges).rev() {
            // SAFETY: rule 3.
            edge.prerequisite.with(|prerequisite| visit(unsafe { &*prerequisite }));
        }
    }

    /// Cancels a job and drops its arguments now, without waiting for its prerequisites.
    pub(crate) fn evict(&self) {
        // Arguments that are bound to another thread must not be dropped here, and so are leaked.
        let may_drop = self.record.may_run_here();
        if self.record.kind() == Kind::Job && self.record.header().state.evict() {
            if may_drop {
                // The reason for the eviction outranks a panic in a destructor.
                // SAFETY: the hold excludes the claim, which will see the flag that we set (rule 4).
                drop(unsafe { self.record.drop_payload() });
            }
            self.record.header().state.end();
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
    pub(crate) fn finish(self) -> Finished<'a> {
        if self.record.kind() != Kind::Job || !self.state.is_plain() {
            return self.finish_any();
        }
        let outcome = self.run();
        self.close(outcome)
    }

    /// As [`Self::finish`], with no path of its own for the usual job.
    #[inline(never)]
    pub(crate) fn finish_any(self) -> Finished<'a> {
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
    pub(super) fn fail(self, failure: Failure) -> Finished<'a> {
        self.close(Err(failure))
    }

    /// Lets go of the prerequisites of the kept edges, and returns the first failure among those
    /// whose result is needed.
    fn take_prerequisites(&self) -> Result<(), Failure> {
        let mut outcome = Ok(());
        for (bit, edge) in self.record.edges_in(self.state.kept_edges()) {
            // SAFETY: rule 1, and this is called once, by what consumes the claim.
            let prerequisite =
                edge.prerequisite.with_mut(|owned| unsafe { ManuallyDrop::take(&mut *owned) });
            if let Some(Err(failure)) = prerequisite.outcome()
                && self.record.header().result_links & bit != 0
            {
                outcome = outcome.and_then(|()| Err(failure.clone()));
            }
        }
        outcome
    }

    #[inline(always)]
    fn close(self, outcome: Result<(), Failure>) -> Finished<'a> {
        let Self { record, owned, .. } = self;
        let has_failed =
            outcome.as_ref().inspect_err(|it| events::failed(record.label(), it)).is_err();
        // SAFETY: there is one claim, and this consumes it.
        let (next, is_awaited) = unsafe { record.header().dependents.close(outcome) };
        Finished { record, next, has_failed, is_awaited, collected: 0, owned }
    }
}
