//! The values that a job's batches fill, kept from one job to the next for their capacity.
//!
//! A kept part has the shape that the whole had when the part was made, and a user's `finish` may
//! change that. So parts are kept only where `reset` is overridden, which asks for it.

use std::cell::Cell;
use std::ptr;

use super::Gather;
use crate::blocks::{PooledVec, pooled_vec};
use crate::scheduler::drop_with_care;

thread_local! {
    /// The address and size of the value that `Gather`'s own `reset` last replaced on this thread.
    /// Nothing else shows whether a trait's method is overridden.
    static REPLACED: Cell<Option<(usize, usize)>> = const { Cell::new(None) };
}

fn extent<G>(value: &G) -> (usize, usize) {
    (ptr::from_ref(value).addr(), size_of::<G>())
}

#[inline]
pub(super) fn note_default_reset<G: Gather>(value: &G) {
    if !G::__SHAPELESS {
        REPLACED.set(Some(extent(value)));
    }
}

fn reset_keeps_capacity<G: Gather>(part: &mut G) -> bool {
    REPLACED.set(None);
    part.reset();
    REPLACED.get() != Some(extent(part))
}

/// On a cache line of its own, since neighbours are filled by different threads.
#[repr(align(64))]
pub(crate) struct Part<G>(pub(crate) G);

#[allow(missing_debug_implementations, reason = "users cannot name it")]
pub struct Parts<G> {
    list: PooledVec<Part<G>>,
    /// Whether the whole was written some other way, which may have changed its shape.
    outdated: bool,
}

impl<G> Default for Parts<G> {
    fn default() -> Self {
        Self { list: pooled_vec(), outdated: false }
    }
}

impl<G> Parts<G> {
    #[inline]
    pub(crate) fn mark_outdated(&mut self) {
        self.outdated = true;
    }

    /// If one part panics in its destructor, so will the rest, and that must not abort the process.
    fn clear(&mut self) {
        struct Rest<'a, G>(&'a mut PooledVec<Part<G>>);

        impl<G> Drop for Rest<'_, G> {
            fn drop(&mut self) {
                std::iter::from_fn(|| self.0.pop()).for_each(drop_with_care);
            }
        }

        let rest = Rest(&mut self.list);
        std::iter::from_fn(|| rest.0.pop()).for_each(drop_with_care);
    }
}

impl<G: Gather> Parts<G> {
    /// Returns `count` parts that are shaped like `whole`. They need a `reset` before use.
    pub(crate) fn provide(&mut self, whole: &G, count: usize) -> &mut [Part<G>] {
        if !G::__SHAPELESS
            && let Some(Part(first)) = self.list.first_mut()
            && (self.outdated || !reset_keeps_capacity(first))
        {
            self.clear();
        }
        self.outdated = false;
        let missing = count.saturating_sub(self.list.len());
        self.list.extend(std::iter::repeat_with(|| Part(whole.empty())).take(missing));
        &mut self.list[..count]
    }
}

impl<G> Drop for Parts<G> {
    fn drop(&mut self) {
        self.clear();
    }
}
