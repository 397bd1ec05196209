//! The options of a job that is still being put together.
//!
//! A job is moved once for each option that it is given, which is free only while it stays in
//! registers. So each of these is a whole word, none has its address taken, and dropping them is
//! simple enough to be inlined even where a panic unwinds.

use std::borrow::Cow;
use std::mem::{self, ManuallyDrop};
use std::sync::Arc;

use piecework_core::{JobRef, Link, Name, Prerequisites, Priority, TraceId, WeightedRef};
use piecework_trace::order as trace;

pub(super) struct Options {
    static_name: &'static str,
    /// `None` if the job inherits its priority.
    pub(super) priority: Option<Priority>,
    trace: TraceId,
    owned: ManuallyDrop<Owned>,
}

#[derive(Default)]
struct Owned {
    /// Replaces the static name.
    name: Option<Arc<String>>,
    /// The explicit prerequisites.
    first: Option<JobRef>,
    second: Option<JobRef>,
    third: Option<JobRef>,
}

impl Options {
    #[inline(always)]
    pub(super) fn new(name: &'static str) -> Self {
        let (trace, owned) = Default::default();
        Self { static_name: name, priority: None, trace, owned }
    }

    #[inline(always)]
    pub(super) fn take_name(&mut self) -> Name {
        self.owned.name.take().map_or(Name::Static(self.static_name), Name::Owned)
    }

    #[inline(always)]
    pub(super) fn rename(&mut self, name: Cow<'static, str>) {
        match name {
            Cow::Borrowed(name) => (self.static_name, self.owned.name) = (name, None),
            Cow::Owned(name) => self.owned.name = Some(Arc::new(name)),
        }
    }

    #[inline(always)]
    pub(super) fn follow(&mut self, record: &WeightedRef) {
        let mut id = self.trace;
        trace::follows(&mut id, record);
        self.trace = id;
        if !Link::Result.waits_on(record) {
            return;
        }
        let (record, Owned { first, second, third, .. }) =
            (Some(record.split_one()), &mut *self.owned);
        if first.is_none() {
            *first = record;
        } else if second.is_none() {
            *second = record;
        } else if third.is_none() {
            *third = record;
        } else {
            *first = fold([first.take(), second.take(), third.take(), record]);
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
        push(options.owned.first.take());
        push(options.owned.second.take());
        push(options.owned.third.take());
        options.take_name()
    }
}

impl Drop for Options {
    #[inline(always)]
    fn drop(&mut self) {
        #[cold]
        #[inline(never)]
        fn release(
            _: Option<Arc<String>>,
            _: Option<JobRef>,
            _: Option<JobRef>,
            _: Option<JobRef>,
        ) {
        }

        let Owned { name, first, second, third } = mem::take(&mut *self.owned);
        release(name, first, second, third);
    }
}

#[cold]
fn fold(records: [Option<JobRef>; 4]) -> Option<JobRef> {
    let mut folded = Prerequisites::default();
    records.into_iter().flatten().for_each(|record| folded.push(record, Link::Result));
    folded.take_as_one()
}
