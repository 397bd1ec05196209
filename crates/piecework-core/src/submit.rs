//! The two ways to start a job: scheduled, with a record, or on the spot without one.

use crate::context::{Context, is_cancelled};
use crate::events::{self, Span};
use crate::failure::{Cancelled, Failure};
use crate::label::Label;
use crate::lift::lift;
use crate::pool::Participant;
use crate::record::{JobRef, Prerequisites, Published, Released, Unpublished};
use crate::route::{Priority, Route};
use crate::{runtime, wait};

/// Schedules a job in the current pool. With no `priority` it inherits one. This does not unwind.
pub fn schedule(job: Unpublished<'_>, priority: Option<Priority>) -> JobRef {
    Context::with(|context| {
        let participant = runtime::participant(context);
        participant.activity().scheduled.increment();
        let priority = priority.unwrap_or_else(|| context.priority());
        let usual = Route { pool: Some(participant.pool_id()), ..Route::default() };
        let is_usual = priority == usual.priority
            && participant.pool().workers() > 0
            && !job.is_bound()
            && job.prerequisites().iter().all(|prerequisite| prerequisite.is_on(usual));
        let record = if is_usual {
            let Published { record, released } = job.publish(usual);
            // Nobody else knows of the record yet, so it has no watchers to tell.
            if let Released::Ready(ready) = released {
                participant.push_to_own_queue(ready);
            }
            record
        } else {
            publish_on_any_route(job, priority, &participant)
        };
        context.group.inspect(|add| add(&record));
        record
    })
}

#[inline(never)]
fn publish_on_any_route(
    mut job: Unpublished<'_>,
    priority: Priority,
    participant: &Participant,
) -> JobRef {
    if priority == Priority::Background {
        events::in_background(job.label_mut());
    }
    lift(job.prerequisites(), priority);
    let (pool, routes) = (participant.pool(), || job.prerequisites().iter().map(JobRef::route));
    let needs_poller = pool.workers() == 0 || routes().any(|route| route.needs_poller);
    let route = Route { pool: Some(pool.id()), thread: None, priority, needs_poller };
    let waits_elsewhere = job.is_bound() || routes().any(|other| other.pool != route.pool);
    let Published { record, released } = job.publish(route);
    if waits_elsewhere {
        pool.note_waits_elsewhere(&record);
    }
    if let Released::Ready(ready) = released {
        participant.push(ready);
    }
    if needs_poller {
        runtime::stand_in_for_workers(pool);
    }
    record
}

/// What [`run`] asks of a job.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// Comes at most once, after the prerequisites have finished.
    Run,
    /// Comes last, unless the job has run and has nothing to drop.
    Drop,
}

/// What a job that is run does when the scheduled job around it is cancelled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnCancel {
    RunToEnd,
    Stop,
}

/// How a job that was run has ended, where it has not failed.
#[must_use]
pub enum Ran {
    ToEnd,
    /// Its body learnt that the job around it is cancelled, and may have left its work half done.
    CutShort,
}

/// Runs a job on this thread, after its prerequisites. Its caller waits for it, so its `priority`
/// counts only where it is above the caller's.
pub fn run(
    label: &Label,
    priority: Option<Priority>,
    on_cancel: OnCancel,
    needs_drop: bool,
    prerequisites: &mut Prerequisites,
    job: &mut dyn FnMut(Step) -> Result<(), Cancelled>,
) -> Result<Ran, Failure> {
    Context::with(|outer| {
        let least_priority = priority.unwrap_or(Priority::Background).max(outer.least_priority);
        let mut outcome = match prerequisites.records() {
            [] => Ok(()),
            _ => Context { least_priority, ..*outer }.enter(|| wait_before(label, prerequisites)),
        };
        let cancellable = outer.scheduled.filter(|_| on_cancel == OnCancel::Stop);
        if outcome.is_ok() && cancellable.is_some_and(JobRef::tell_if_cancelled) {
            outcome = Err(Failure::cancellation(label));
        }
        Context { label: Some(label), cancellable, least_priority, ..*outer }.enter(|| {
            if let Err(inherited) = outcome {
                // The first failure outranks a panic in a destructor.
                drop(Failure::catch(label, || job(Step::Drop)));
                return Err(inherited);
            }
            let _span = events::enter(|| Span::Job(label));
            let is_told =
                || outer.scheduled.is_some_and(|around| around.state().was_told_to_stop());
            let was_told = is_told();
            // To return a loop's early stop is to tell the job around it.
            let mut outcome =
                Failure::catch(label, || job(Step::Run).inspect_err(|_| _ = is_cancelled()));
            if needs_drop {
                outcome = outcome.and(Failure::catch(label, || job(Step::Drop)));
            }
            match (outcome, on_cancel) {
                (Ok(()), OnCancel::Stop) if is_told() => Err(Failure::cancellation(label)),
                (Ok(()), _) if !was_told && is_told() => Ok(Ran::CutShort),
                (outcome, _) => outcome.map(|()| Ran::ToEnd),
            }
        })
    })
}

#[inline(never)]
fn wait_before(job: &Label, prerequisites: &mut Prerequisites) -> Result<(), Failure> {
    let Some(prerequisite) = prerequisites.take_as_one() else { return Ok(()) };
    let _span = wait::span("run()", std::slice::from_ref(&prerequisite), job.location);
    wait::wait_for(&prerequisite).map_err(Failure::clone)
}
