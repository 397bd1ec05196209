//! The options of a job that is still being put together.
//!
//! A job is moved once for each option that it is given, which is free only while it stays in
//! registers. It does if dropping it is simple enough to be inlined even where a panic unwinds. So
//! all that needs dropping is behind one pointer, and most jobs have none of it.

use std::borrow::Cow;
use std::mem::{self, ManuallyDrop};
use std::sync::Arc;

use piecework_core::memory::{PooledBox, pooled_box};
use piecework_core::{Link, Name, Prerequisites, Priority, WeightedRef};
use piecework_trace::order as trace;

pub(super) struct Options {
    static_name: &'static str,
    /// `None` if the job inherits its priority.
    pub(super) priority: Option<Priority>,
    owned: ManuallyDrop<Option<PooledBox<Owned>>>,
}

#[derive(Default)]
struct Owned {
    /// Those that `after` has named.
    prerequisites: Prerequisites,
    /// Replaces the static name.
    name: Option<Arc<String>>,
}

impl Options {
    #[inline(always)]
    pub(super) fn new(name: &'static str) -> Self {
        Self { static_name: name, priority: None, owned: ManuallyDrop::new(None) }
    }

    #[inline(always)]
    fn owned(&mut self) -> &mut Owned {
        self.owned.get_or_insert_with(|| pooled_box(Owned::default))
    }

    #[inline(always)]
    pub(super) fn take_name(&mut self) -> Name {
        let owned = self.owned.as_mut().and_then(|owned| owned.name.take());
        owned.map_or(Name::Static(self.static_name), Name::Owned)
    }

    #[inline(always)]
    pub(super) fn rename(&mut self, name: Cow<'static, str>) {
        drop(self.take_name());
        match name {
            Cow::Borrowed(name) => self.static_name = name,
            Cow::Owned(name) => self.owned().name = Some(Arc::new(name)),
        }
    }

    #[inline(always)]
    pub(super) fn follow(&mut self, record: &WeightedRef) {
        let prerequisites = &mut self.owned().prerequisites;
        trace::follows(&mut prerequisites.trace, record);
        prerequisites.add_weighted(record, Link::Result);
    }

    #[inline(always)]
    pub(super) fn prerequisites(&mut self) -> Option<&mut Prerequisites> {
        self.owned.as_mut().map(|owned| &mut owned.prerequisites)
    }

    /// Starts the job's list of prerequisites, and returns its name.
    #[inline(always)]
    pub(super) fn move_into(mut self, prerequisites: &mut Prerequisites) -> Name {
        if let Some(named) = self.prerequisites() {
            mem::swap(named, prerequisites);
        }
        self.take_name()
    }
}

impl Drop for Options {
    #[inline(always)]
    fn drop(&mut self) {
        #[inline(never)]
        fn release(_: PooledBox<Owned>) {}

        if let Some(owned) = self.owned.take() {
            release(owned);
        }
    }
}
