//! Waits that can never end.

use crate::context::Context;
use crate::environment::warn;
use crate::execute;
use crate::label::Label;
use crate::pool::{Inbox, registry};
use crate::record::{JobRef, Kind, RecordSet};

const RESCHEDULE: &str = "move what follows the wait into a job that is scheduled after it";

/// Says why a wait can never end, and what to do about it.
pub(crate) struct Stuck(String);

impl Stuck {
    /// Finds the first job among `targets` that needs the waiting one.
    ///
    /// A search calls this when it meets its own job. There may be no cycle by now, if another wait
    /// in it has failed first.
    #[cold]
    pub(super) fn check_cycle(targets: &[JobRef], context: &Context<'_>) -> Result<(), Self> {
        let Some(own) = context.record else { return Ok(()) };
        // Junctions have no name to give, so the jobs that they combine are tried in their place.
        let (mut junctions, mut seen, mut culprit) = (RecordSet::new(), RecordSet::new(), None);
        execute::walk(targets, &mut |target| match target.kind() {
            _ if culprit.is_some() => false,
            Kind::Junction => junctions.insert(target),
            _ => {
                culprit = needs(target, own, &mut seen).then(|| target.clone());
                false
            }
        });
        let waiter = context.label.unwrap_or(own.label());
        match culprit {
            None => Ok(()),
            Some(job) if job == *own => {
                Err(Self(format!("{waiter} waits for itself; {RESCHEDULE}")))
            }
            Some(job) => Err(Self(format!(
                "{waiter} waits for {}, which needs {} to finish; {RESCHEDULE}",
                job.label(),
                waiter.name
            ))),
        }
    }

    #[cold]
    pub(super) fn out_of_stack(context: &Context<'_>) -> Self {
        let place = context.label.map_or(String::new(), |waiter| format!("in {waiter}, "));
        Self(format!(
            "{place}waits are nested too deep for the stack, and no other thread can take them \
             over; {RESCHEDULE}"
        ))
    }

    /// `awaited` is bound to a thread that waits, perhaps through others, for this thread's `own`.
    pub(super) fn between_owners(awaited: &Label, own: &Label) -> Self {
        Self(format!(
            "this thread waits for {awaited}, whose `Local` is on a thread that waits for {own}, \
             whose `Local` is on this one; call `run_ready` before one of the waits"
        ))
    }

    /// The target has no threads, so nothing could happen during the wait.
    pub(super) fn without_threads(awaited: &Label) -> Self {
        Self(format!(
            "{awaited} waits for a signal, and there is no other thread to fire it; poll or await \
             it instead"
        ))
    }

    #[track_caller]
    pub(crate) fn raise(self) -> ! {
        panic!("{}", self.0)
    }
}

/// Whether `job` is `wanted`, or needs it by way of records that were not `seen` before.
fn needs(job: &JobRef, wanted: &JobRef, seen: &mut RecordSet) -> bool {
    execute::walk_unseen(std::slice::from_ref(job), seen, &mut |record| record != wanted);
    seen.contains(wanted)
}

/// The wait may still end, so it goes on. But a waiter runs only what it is known to need.
#[cold]
pub(super) fn warn_if_firer_cannot_run(signal: &JobRef) {
    if registry::find_unserved().is_some()
        || Inbox::of_this_thread().is_some_and(|inbox| inbox.has_ready())
    {
        warn(format_args!(
            "a thread has long been waiting for the signal made at {}, while jobs are ready that only \
             a wait would run; if one of them fires it, wait for that job first",
            signal.label().location,
        ));
    }
}
