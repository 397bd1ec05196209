//! Small numbers for the places in a program that events refer to.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::panic::Location;
use std::ptr;
use std::sync::{LazyLock, Mutex, PoisonError};

/// A job, span, waiting call or container, as the source code has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    pub(crate) const LIMIT: usize = 1 << 20;
}

static SITES: LazyLock<Mutex<HashMap<Site, SiteId>>> = LazyLock::new(Mutex::default);

/// Every site so far, indexed by its id.
pub(crate) fn all() -> Vec<Option<Site>> {
    let sites = SITES.lock().unwrap_or_else(PoisonError::into_inner);
    let mut table = vec![None; sites.len() + 1];
    for (site, id) in sites.iter() {
        table[id.0 as usize] = Some(*site);
    }
    table
}

/// One thread's copy of the ids that it has used, found by address alone.
#[derive(Default)]
pub(crate) struct SiteCache(HashMap<(usize, usize, usize), SiteId, BuildHasherDefault<WordHasher>>);

impl SiteCache {
    #[inline]
    pub(crate) fn id(&mut self, site: Site) -> SiteId {
        let key = (site.name.as_ptr().addr(), site.name.len(), ptr::from_ref(site.location).addr());
        if let Some(id) = self.0.get(&key) {
            return *id;
        }
        let id = register(site);
        if id != SiteId::UNKNOWN {
            self.0.insert(key, id);
        }
        id
    }
}

#[cold]
fn register(site: Site) -> SiteId {
    let mut sites = SITES.lock().unwrap_or_else(PoisonError::into_inner);
    let next = sites.len() + 1;
    if next == SiteId::LIMIT {
        return sites.get(&site).copied().unwrap_or(SiteId::UNKNOWN);
    }
    *sites.entry(site).or_insert(SiteId(next as u32))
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
