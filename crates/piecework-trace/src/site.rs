//! Small numbers for the places in a program that events refer to.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::panic::Location;
use std::ptr;

/// A job, span, waiting call or container, as the source code has it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    /// Empty if the name is made at run time. The event then carries it, within the cap on memory.
    pub(crate) name: &'static str,
    pub(crate) location: &'static Location<'static>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SiteId(pub(crate) u32);

impl SiteId {
    pub(crate) const UNKNOWN: Self = Self(0);
    /// Only a program that leaks a fresh name per job gets here.
    pub(crate) const LIMIT: usize = 1 << 19;
}

/// The ids of sites, found by address alone. The recording has one, and each thread a part of it.
#[derive(Default)]
pub(crate) struct Sites(HashMap<(usize, usize, usize), SiteId, BuildHasherDefault<WordHasher>>);

impl Sites {
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub(crate) fn get(&self, site: Site) -> Option<SiteId> {
        self.0.get(&key(site)).copied()
    }

    pub(crate) fn insert(&mut self, site: Site, id: SiteId) {
        self.0.insert(key(site), id);
    }
}

#[inline]
fn key(site: Site) -> (usize, usize, usize) {
    (site.name.as_ptr().addr(), site.name.len(), ptr::from_ref(site.location).addr())
}

/// Hashes addresses and ids. Nobody outside chooses them, so one multiplication will do.
#[derive(Default)]
pub(crate) struct WordHasher(u64);

impl Hasher for WordHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        /// 2^64 divided by the golden ratio, which spreads neighbours far apart.
        const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
        self.0 = (self.0 ^ word).wrapping_mul(SPREAD).rotate_left(26);
    }

    #[inline]
    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}
