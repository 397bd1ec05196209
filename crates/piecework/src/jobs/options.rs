//! The explicit prerequisites of a job that is still being put together.

use crate::scheduler::{JobRef, Link, Prerequisites};
use crate::trace::hooks::{self, TraceId};

/// A job is moved once for each option that it is given. These are separate fields, and their
/// address is never taken, so that the compiler can keep them in registers through all of that.
#[derive(Default)]
pub(super) struct After {
    first: Option<JobRef>,
    second: Option<JobRef>,
    third: Option<JobRef>,
    trace: TraceId,
}

impl After {
    #[inline(always)]
    pub(super) fn add(&mut self, record: &JobRef) {
        let mut trace = self.trace;
        hooks::follows(&mut trace, record);
        self.trace = trace;
        record.prefetch_later_record();
        if !Link::Result.waits_on(record) {
            return;
        }
        let record = Some(record.clone());
        if self.first.is_none() {
            self.first = record;
        } else if self.second.is_none() {
            self.second = record;
        } else if self.third.is_none() {
            self.third = record;
        } else {
            self.first = fold([self.first.take(), self.second.take(), self.third.take(), record]);
        }
    }

    #[inline(always)]
    pub(super) fn move_into(self, prerequisites: &mut Prerequisites) {
        prerequisites.trace = self.trace;
        let mut push = |record: Option<JobRef>| {
            if let Some(record) = record {
                prerequisites.push(record, Link::Result);
            }
        };
        push(self.first);
        push(self.second);
        push(self.third);
    }
}

#[cold]
fn fold(records: [Option<JobRef>; 4]) -> Option<JobRef> {
    let mut folded = Prerequisites::default();
    records.into_iter().flatten().for_each(|record| folded.push(record, Link::Result));
    folded.take_as_one()
}
