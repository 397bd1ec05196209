//! The options of a job that is still being put together.
//!
//! A job is moved once for each option that it is given. Reading back what was just stored, in
//! pieces of another size, would stall the CPU. So each of these is a whole word, and none has its
//! address taken on the way.

use std::borrow::Cow;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use piecework_core::{JobRef, Link, Name, Prerequisites, Priority, TraceId};
use piecework_trace::order as trace;

pub(super) struct Options {
    static_name: &'static str,
    /// Replaces the static name.
    owned_name: Option<Arc<String>>,
    /// `None` if the job inherits its priority.
    pub(super) priority: Option<Priority>,
    /// The explicit prerequisites.
    first: Option<JobRef>,
    second: Option<JobRef>,
    third: Option<JobRef>,
    trace: TraceId,
}

impl Options {
    #[inline(always)]
    pub(super) fn new(name: &'static str) -> Self {
        Self {
            static_name: name,
            owned_name: None,
            priority: None,
            first: None,
            second: None,
            third: None,
            trace: TraceId::default(),
        }
    }

    #[inline(always)]
    pub(super) fn name(&self) -> Name {
        self.owned_name.clone().map_or(Name::Static(self.static_name), Name::Owned)
    }

    #[inline(always)]
    pub(super) fn rename(&mut self, name: Cow<'static, str>) {
        match name {
            Cow::Borrowed(name) => (self.static_name, self.owned_name) = (name, None),
            Cow::Owned(name) => self.owned_name = Some(Arc::new(name)),
        }
    }

    #[inline(always)]
    pub(super) fn follow(&mut self, record: &JobRef) {
        let mut id = self.trace;
        trace::follows(&mut id, record);
        self.trace = id;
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

    /// Starts the job's list of prerequisites, and returns its name.
    #[inline(always)]
    pub(super) fn move_into(self, prerequisites: &mut Prerequisites) -> Name {
        let mut options = ManuallyDrop::new(self);
        prerequisites.trace = options.trace;
        let mut push = |record: Option<JobRef>| {
            if let Some(record) = record {
                prerequisites.push(record, Link::Result);
            }
        };
        push(options.first.take());
        push(options.second.take());
        push(options.third.take());
        options.owned_name.take().map_or(Name::Static(options.static_name), Name::Owned)
    }
}

#[cold]
fn fold(records: [Option<JobRef>; 4]) -> Option<JobRef> {
    let mut folded = Prerequisites::default();
    records.into_iter().flatten().for_each(|record| folded.push(record, Link::Result));
    folded.take_as_one()
}
