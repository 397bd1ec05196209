//! The values that a job's batches fill, kept from one job to the next for their capacity.

use piecework_core::drop_with_care;
use piecework_core::memory::{PooledVec, pooled_vec};

use super::{Allowance, Footprint, Gather};

/// A place for a part, on a cache line of its own, since neighbours are filled by different threads.
#[repr(align(64))]
pub(crate) struct Slot<G>(pub(crate) Option<G>);

#[allow(missing_debug_implementations, reason = "users cannot name it")]
pub struct Parts<G> {
    slots: PooledVec<Slot<G>>,
    allowance: Allowance,
}

impl<G> Default for Parts<G> {
    fn default() -> Self {
        Self { slots: pooled_vec(), allowance: Allowance::new() }
    }
}

impl<G> Parts<G> {
    /// The first `count` slots, with whatever the last job left in them.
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

        let rest = Rest(&mut self.slots);
        std::iter::from_fn(|| rest.0.pop()).for_each(drop_with_care);
    }
}

impl<G: Gather> Parts<G> {
    /// Merges the parts in the first `count` slots into `whole`, or in its place. Then drops all the
    /// parts, if they hold much more memory than they have needed of late.
    pub(crate) fn merge_into(&mut self, whole: &mut G, count: usize, append: bool) {
        let footprint = self.footprint();
        let mut filled = pooled_vec();
        filled.reserve_exact(count);
        filled.extend(self.slots[..count].iter_mut().filter_map(|slot| slot.0.as_mut()));
        if append {
            whole.__merge_all(&mut filled)
        } else {
            whole.__replace_by(&mut filled)
        }
        drop(filled);
        if !self.allowance.renew(footprint) {
            self.clear();
        }
    }

    pub(super) fn footprint(&mut self) -> Footprint {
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
    fn drop(&mut self) {
        self.clear();
    }
}
