//! Raising the priority of work that more urgent work needs.
//!
//! A record has nothing less urgent behind it: scheduling it lifts its prerequisites, and its waits
//! lift what they wait for. So a lift descends only through records that are below it, and raising
//! one doubles as the mark of a visit.

use crate::execute;
use crate::record::{JobRef, Kind};
use crate::route::Priority;

/// Raises `records`, and all that they need, to `priority`.
#[inline]
pub(crate) fn lift(records: &[JobRef], priority: Priority) {
    if records.iter().any(|record| record.route().priority < priority) {
        lift_all(records, priority);
    }
}

#[cold]
fn lift_all(records: &[JobRef], priority: Priority) {
    execute::walk(records, &mut |record| {
        let is_raised = !record.is_finished() && record.lift(priority);
        // Its entry in the other queue stays; whichever entry comes second finds it claimed.
        if is_raised && record.kind() != Kind::Junction && record.offers_work() {
            execute::share(record.clone());
        }
        is_raised
    });
}
