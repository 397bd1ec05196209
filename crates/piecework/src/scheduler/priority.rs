//! Lifting background work when other work needs it.
//!
//! A record that is not in the background has nothing in the background behind it: scheduling it
//! lifts its prerequisites, and its waits lift what they wait for. So a lift descends only through
//! background records, and clearing the flag doubles as the mark of a visit.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::graph::Kind;
use super::{JobRef, execute};
use crate::blocks::pooled_vec;

/// Lets programs that never use the background skip the search. Whoever can name a background
/// record got it from the thread that set this. A model must not depend on the runs before it.
static BACKGROUND_IN_USE: AtomicBool = AtomicBool::new(cfg!(piecework_loom));

pub(super) fn note_background_job() {
    if !BACKGROUND_IN_USE.load(Relaxed) {
        BACKGROUND_IN_USE.store(true, Relaxed);
    }
}

/// Takes `records`, and all that they need, out of the background.
#[inline]
pub(super) fn lift<'a>(records: impl IntoIterator<Item = &'a JobRef>) {
    if BACKGROUND_IN_USE.load(Relaxed) {
        records.into_iter().filter(|record| record.state().is_background()).for_each(lift_from);
    }
}

#[cold]
fn lift_from(record: &JobRef) {
    let mut remaining = pooled_vec();
    remaining.push(record.clone());
    while let Some(record) = remaining.pop() {
        if record.is_finished() || !record.leave_background() {
            continue;
        }
        // Its entry in the background queue stays; whichever entry comes second finds it claimed.
        if record.kind() != Kind::Junction && record.offers_work() {
            execute::share(record.clone());
        }
        record.for_each_needed(|needed| remaining.push(needed.clone()));
    }
}
