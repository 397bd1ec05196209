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
        let needs_poller = participant.pool().workers() == 0;
        let usual = Route { pool: Some(participant.pool_id()), needs_poller, ..Route::default() };
        let is_usual = priority == usual.priority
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
        if needs_poller {
            runtime::stand_in_for_workers(participant.pool());
        }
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

/// Takes a job through its steps.
type Steps<'a> = dyn FnMut(Step) -> Result<(), Cancelled> + 'a;

/// Runs a job on this thread, after its prerequisites. Its caller waits for it, so its `priority`
/// counts only where it is above the caller's.
///
/// It is inlined, since where a job is written most of these tests have a known outcome.
#[inline(always)]
pub fn run(
    label: &Label,
    priority: Option<Priority>,
    on_cancel: OnCancel,
    needs_drop: bool,
    prerequisites: &mut Prerequisites,
    job: &mut Steps<'_>,
) -> Result<Ran, Failure> {
    let is_plain =
        priority.is_none() && on_cancel == OnCancel::RunToEnd && prerequisites.records().is_empty();
    if is_plain {
        run_now(label, None, needs_drop, job)
    } else {
        run_when_due(label, priority, on_cancel, needs_drop, prerequisites, job)
    }
}

fn run_when_due(
    label: &Label,
    priority: Option<Priority>,
    on_cancel: OnCancel,
    needs_drop: bool,
    prerequisites: &mut Prerequisites,
    job: &mut Steps<'_>,
) -> Result<Ran, Failure> {
    Context::with(|outer| {
        let least_priority = priority.unwrap_or(Priority::Background).max(outer.least_priority);
        Context { least_priority, ..*outer }.enter(|| {
            let cancellable = outer.scheduled.filter(|_| on_cancel == OnCancel::Stop);
            let stop_if = |is_cancelled| {
                if is_cancelled { Err(Failure::cancellation(label)) } else { Ok(()) }
            };
            let due = wait_before(label, prerequisites)
                .and_then(|()| stop_if(cancellable.is_some_and(JobRef::tell_if_cancelled)));
            if let Err(inherited) = due {
                // The first failure outranks a panic in a destructor.
                let context = Context { label: Some(label), cancellable, least_priority, ..*outer };
                drop(context.enter(|| Failure::catch(label, || job(Step::Drop))));
                return Err(inherited);
            }
            let ran = run_now(label, cancellable, needs_drop, job)?;
            stop_if(cancellable.is_some_and(|around| around.state().was_told_to_stop()))?;
            Ok(ran)
        })
    })
}

fn wait_before(job: &Label, prerequisites: &mut Prerequisites) -> Result<(), Failure> {
    let Some(prerequisite) = prerequisites.take_as_one() else { return Ok(()) };
    let _span = wait::span("run()", std::slice::from_ref(&prerequisite), job.location);
    wait::wait_for(&prerequisite).map_err(Failure::clone)
}

#[inline(never)]
fn run_now(
    label: &Label,
    cancellable: Option<&JobRef>,
    needs_drop: bool,
    job: &mut Steps<'_>,
) -> Result<Ran, Failure> {
    Context::with(|outer| {
        Context { label: Some(label), cancellable, ..*outer }.enter(|| {
            let _span = events::enter(|| Span::Job(label));
            let untold = outer.scheduled.filter(|around| !around.state().was_told_to_stop());
            // To return a loop's early stop is to tell the job around it.
            let mut outcome =
                Failure::catch(label, || job(Step::Run).inspect_err(|_| _ = is_cancelled()));
            if needs_drop {
                outcome = outcome.and(Failure::catch(label, || job(Step::Drop)));
            }
            let is_cut_short = untold.is_some_and(|around| around.state().was_told_to_stop());
            outcome.map(|()| if is_cut_short { Ran::CutShort } else { Ran::ToEnd })
        })
    })
}
