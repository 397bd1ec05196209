//! The values that a job's batches fill, kept from one job to the next for their capacity.

use std::ops::{Deref, DerefMut, Range};

use piecework_core::drop_with_care;
use piecework_core::memory::PooledVec;

use super::{Allowance, Footprint, Gather};

/// A place for a part, on a cache line of its own, since neighbours are filled by different threads.
#[repr(align(64))]
#[allow(missing_debug_implementations, reason = "users cannot name it")]
pub struct Slot<G>(pub(crate) Option<G>);

/// Its part, for one that has been filled.
impl<G> Deref for Slot<G> {
    type Target = G;

    #[inline(always)]
    fn deref(&self) -> &G {
        self.0.as_ref().expect("a slot that was filled has a part")
    }
}

impl<G> DerefMut for Slot<G> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut G {
        self.0.as_mut().expect("a slot that was filled has a part")
    }
}

#[allow(missing_debug_implementations, reason = "users cannot name it")]
pub struct Parts<G> {
    slots: PooledVec<Slot<G>>,
    allowance: Allowance,
    /// The heap memory of the parts.
    pub(super) held: usize,
    /// The magnitude of the last job that filled a part for each of its segments.
    warm_for: Option<u32>,
}

/// What a job has filled.
pub(crate) struct Filled {
    pub(crate) calls: usize,
    /// How many segments have added to the whole itself.
    pub(crate) segments_in_whole: usize,
    /// Those of the others.
    pub(crate) slots: Range<usize>,
}

impl<G> Default for Parts<G> {
    fn default() -> Self {
        Self { slots: PooledVec::new(), allowance: Allowance::new(), held: 0, warm_for: None }
    }
}

impl<G> Parts<G> {
    /// The first `count` slots, with whatever the last job left in them.
    #[inline]
    pub(crate) fn slots(&mut self, count: usize) -> &mut [Slot<G>] {
        if self.slots.len() < count {
            self.slots.resize_with(count, || Slot(None));
        }
        &mut self.slots[..count]
    }

    /// Takes every part out of its slot.
    pub(crate) fn take_all(&mut self) -> impl Iterator<Item = G> {
        self.slots.iter_mut().filter_map(|slot| slot.0.take())
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut G> {
        self.slots.iter_mut().filter_map(|slot| slot.0.as_mut())
    }

    /// If one part panics in its destructor, so will the rest, and that must not abort the process.
    fn clear(&mut self) {
        struct Rest<'a, G>(&'a mut PooledVec<Slot<G>>);

        impl<G> Drop for Rest<'_, G> {
            fn drop(&mut self) {
                std::iter::from_fn(|| self.0.pop()).for_each(drop_with_care);
            }
        }

        (self.held, self.warm_for) = (0, None);
        let rest = Rest(&mut self.slots);
        std::iter::from_fn(|| rest.0.pop()).for_each(drop_with_care);
    }
}

impl<G: Gather> Parts<G> {
    /// Whether they have capacity to keep, and have yet to grow to fit a job of about so many calls.
    /// Such a job fills them all. Otherwise it might first need them, and allocate, long after it
    /// seemed warm.
    #[inline]
    pub(crate) fn are_cold(&self, calls: usize) -> bool {
        self.warm_for != calls.checked_ilog2() && G::__spare_key().is_some()
    }

    /// Merges the filled parts into `whole`, or in its place. Then drops all the parts, if they hold
    /// much more memory than they have needed of late.
    #[inline]
    pub(crate) fn merge_into(&mut self, whole: &mut G, filled: Filled, append: bool) {
        let Filled { calls, segments_in_whole, slots } = filled;
        // What those segments' parts would have needed. A list's hold its elements once between them.
        let copies =
            if whole.__part_bytes() == 0 { segments_in_whole.min(1) } else { segments_in_whole };
        let mut used = whole.__footprint().used.saturating_mul(copies);
        if segments_in_whole == 0 {
            self.warm_for = calls.checked_ilog2();
        }
        if segments_in_whole == 0 || !slots.is_empty() {
            used = used.saturating_add(self.merge(whole, slots, append || segments_in_whole > 0));
        }
        if !self.allowance.renew(Footprint { used, held: self.held }) {
            self.clear();
        }
    }

    /// Returns the memory that the parts used.
    fn merge(&mut self, whole: &mut G, slots: Range<usize>, append: bool) -> usize {
        let used = self.footprint().used;
        let filled = &mut self.slots[slots];
        if append {
            whole.__merge_all(filled)
        } else {
            whole.__replace_by(filled)
        }
        // A merge may have traded a part's memory for the whole's.
        self.held = self.footprint().held;
        used
    }

    fn footprint(&mut self) -> Footprint {
        self.iter_mut().map(|part| part.__footprint()).sum()
    }
}

impl<G> Slot<G> {
    /// Gives it an empty part that is shaped like `whole`.
    #[inline]
    pub(crate) fn renew(&mut self, whole: &G, is_concealed: bool)
    where
        G: Gather,
    {
        match &mut self.0 {
            Some(part) => part.reset_like(whole),
            None => self.0 = Some(whole.empty()),
        }
        self.0.iter_mut().for_each(|part| part.__conceal(is_concealed));
    }
}

impl<G> Drop for Parts<G> {
    #[inline]
    fn drop(&mut self) {
        if !self.slots.is_empty() {
            self.clear();
        }
    }
}
