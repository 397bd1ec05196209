//! A set of records that can be searched by address.

use hashbrown::HashTable;

use super::JobRef;
use crate::memory::Pooled;

/// It owns a reference to each record, so no address in it can be reused for another.
pub(crate) struct RecordSet(HashTable<JobRef, Pooled>);

/// Records lie a whole number of cache lines apart, so the low bits of a plain product are poor.
#[inline]
pub(super) fn hash(address: usize) -> u64 {
    // A model must not depend on where the allocator puts things.
    let address = if cfg!(piecework_loom) { 0 } else { address };
    let product = (address as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    product ^ (product >> 32)
}

impl RecordSet {
    #[inline]
    pub(crate) fn new() -> Self {
        Self(HashTable::new_in(Pooled))
    }

    #[inline]
    pub(crate) fn get(&self, address: usize) -> Option<&JobRef> {
        self.0.find(hash(address), |record| record.address() == address)
    }

    #[inline]
    pub(crate) fn contains(&self, record: &JobRef) -> bool {
        self.get(record.address()).is_some()
    }

    /// Returns whether the record is new to the set.
    pub(crate) fn insert(&mut self, record: &JobRef) -> bool {
        if self.contains(record) {
            return false;
        }
        let rehash = |record: &JobRef| hash(record.address());
        if self.0.len() == self.0.capacity() {
            // A wait may last as long as the program, so it must not keep all that it has seen.
            self.0.retain(|record| !record.is_finished());
            self.0.reserve(self.0.len().max(24), rehash);
        }
        self.0.insert_unique(hash(record.address()), record.clone(), rehash);
        true
    }

    #[inline]
    pub(crate) fn remove(&mut self, record: &JobRef) {
        if let Ok(entry) = self.0.find_entry(hash(record.address()), |other| other == record) {
            entry.remove();
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &JobRef> {
        self.0.iter()
    }
}
