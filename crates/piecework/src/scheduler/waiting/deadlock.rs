//! A wait that can never end.

use std::fmt;

use super::record_set::RecordSet;
use crate::blocks::pooled_vec;
use crate::scheduler::{Context, JobRef, Kind, Label};

#[derive(Debug)]
pub(crate) struct Deadlock {
    waiter: Label,
    /// `None` if the waiter waits for itself.
    awaited: Option<Label>,
}

impl Deadlock {
    /// Finds the first job among `targets` that needs the waiting one.
    ///
    /// A search calls this when it meets its own job. There may be no cycle by now, if another wait
    /// in it has failed first.
    #[cold]
    pub(super) fn check(targets: &[JobRef], context: &Context<'_>) -> Result<(), Self> {
        let Some(waiter) = context.record else { return Ok(()) };
        let mut seen = RecordSet::new();
        // Each record comes with the first job on the path to it: junctions have no name to give.
        let mut remaining = pooled_vec();
        remaining.extend(targets.iter().rev().map(|target| (target.clone(), None::<JobRef>)));
        while let Some((record, first_job)) = remaining.pop() {
            if record == *waiter {
                let waiter = context.label.unwrap_or(waiter.label()).clone();
                return Err(Self { waiter, awaited: first_job.map(|job| job.label().clone()) });
            }
            if !record.is_finished() && seen.insert(&record) {
                let first_job =
                    first_job.or_else(|| (record.kind() != Kind::Junction).then(|| record.clone()));
                record
                    .for_each_needed(|needed| remaining.push((needed.clone(), first_job.clone())));
            }
        }
        Ok(())
    }
}

impl fmt::Display for Deadlock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { waiter, awaited } = self;
        match awaited {
            None => write!(f, "{waiter} waits for itself")?,
            Some(awaited) => {
                write!(f, "{waiter} waits for {awaited}, which needs {} to finish", waiter.name)?;
            }
        }
        f.write_str("; move what follows the wait into a job that is scheduled after it")
    }
}
