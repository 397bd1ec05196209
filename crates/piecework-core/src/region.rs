//! Opening work on this thread's stack to other threads, and waiting for them to leave it.
#![allow(unsafe_code)]

use std::{mem, slice};

use crate::clock::Spin;
use crate::context::Context;
use crate::failure::AbortOnUnwind;
use crate::label::Label;
use crate::lift::lift;
use crate::pool::Participant;
use crate::record::{Hold, JobRef, Region};
use crate::route::Route;
use crate::tuning::SPIN_FOR_HELPERS;
use crate::{execute, wait};

/// Lets other threads help with `region` while `lead` runs, which may queue its record to invite
/// them. The process aborts if `lead` unwinds, since they would be left with a dead frame.
pub(crate) fn open(
    region: &dyn Region,
    call: &'static str,
    participant: &Participant,
    context: &Context<'_>,
    lead: &mut dyn FnMut(&JobRef),
) {
    let label = context.label.cloned().unwrap_or_else(|| Label::here(call));
    let route = Route {
        pool: Some(participant.pool_id()),
        priority: context.priority(),
        ..Route::default()
    };
    let lead_and_wait = |hold: Hold<'_>| {
        let guard = AbortOnUnwind;
        let record = hold.record();
        let targets = slice::from_ref(record);
        wait::showing_wait(context.record, targets, || {
            // A lift of the leader's job that came before the region was shown has missed it.
            lift(targets, context.priority());
            lead(record);
        });
        execute::start(hold.release());
        if !record.is_finished() {
            let _span = wait::span(call, targets, record.label().location);
            let mut spin = Spin::at_most(SPIN_FOR_HELPERS);
            while !record.is_finished() && spin.pause() {}
            if !record.is_finished() {
                wait::wait_unconditionally(targets);
            }
        }
        mem::forget(guard);
    };
    // SAFETY: it returns only once the record has finished, and aborts in place of unwinding.
    unsafe { JobRef::with_region(region, label, route, lead_and_wait) };
    Participant::retract_stale_entries();
}
