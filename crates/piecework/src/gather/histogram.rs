//! [`Histogram`].

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::{fmt, mem};

use piecework_core::tuning::BINS_MERGED_AT_ONCE;

use super::Gather;
use crate::gathering::{Footprint, Slot, SpareKey};
use crate::{Job, for_each};

/// Counts how often each of a fixed number of bins is hit. It reads as a slice of the counts.
///
/// ```
/// use piecework::gather::Histogram;
/// use piecework::prelude::*;
///
/// #[job]
/// fn count_levels(#[each] pixel: &u8, #[gather] levels: &mut Histogram) {
///     levels.add(usize::from(pixel / 64));
/// }
///
/// let mut levels = Histogram::new(4);
/// count_levels(&[0, 10, 200, 255, 70], &mut levels).run();
/// assert_eq!(levels[..], [2, 1, 0, 2]);
/// ```
///
/// In an `#[each]` job with no `batch_size`, each thread counts into one set of bins, however many
/// batches it runs. What those hold depends on timing, so to the body they read as zeros.
pub struct Histogram {
    counts: Box<[u64]>,
    /// Zeros, which readers get in place of the counts of a part that many batches fill.
    blank: Option<Box<[u64]>>,
}

impl Histogram {
    /// Makes one with `bins` bins, all at zero.
    #[must_use]
    pub fn new(bins: usize) -> Self {
        Self { counts: vec![0; bins].into(), blank: None }
    }

    /// Counts one hit in `bin`.
    ///
    /// # Panics
    ///
    /// If there is no such bin.
    #[inline]
    #[track_caller]
    pub fn add(&mut self, bin: usize) {
        self.add_many(bin, 1);
    }

    /// Counts `hits` hits in `bin`.
    ///
    /// # Panics
    ///
    /// If there is no such bin.
    #[inline]
    #[track_caller]
    pub fn add_many(&mut self, bin: usize, hits: u64) {
        match self.counts.get_mut(bin) {
            Some(count) => *count += hits,
            None => no_such_bin(bin, self.counts.len()),
        }
    }

    fn check_bins(&self, later: &Self) {
        let (bins, other) = (self.len(), later.len());
        assert!(bins == other, "a Histogram of {bins} bins cannot merge with one of {other}");
    }
}

#[cold]
#[track_caller]
fn no_such_bin(bin: usize, bins: usize) -> ! {
    panic!("a Histogram of {bins} bins has no bin {bin}: clamp the bin, or make more")
}

impl Deref for Histogram {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        self.blank.as_ref().unwrap_or(&self.counts)
    }
}

impl PartialEq for Histogram {
    fn eq(&self, other: &Self) -> bool {
        self[..] == other[..]
    }
}

impl Eq for Histogram {}

impl Hash for Histogram {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self[..].hash(state);
    }
}

impl Clone for Histogram {
    fn clone(&self) -> Self {
        Self { counts: self[..].into(), blank: None }
    }
}

impl fmt::Debug for Histogram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Histogram").field("counts", &&self[..]).finish()
    }
}

impl Gather for Histogram {
    fn empty(&self) -> Self {
        Self::new(self.len())
    }

    fn merge(&mut self, later: &mut Self) {
        self.check_bins(later);
        add_counts(&mut self.counts, &later.counts);
    }

    fn reset(&mut self) {
        self.counts.fill(0);
    }

    fn reset_like(&mut self, whole: &Self) {
        if self.len() == whole.len() { self.reset() } else { *self = whole.empty() }
    }

    const __COMMUTES: bool = true;

    fn __conceal(&mut self, is_concealed: bool) {
        if is_concealed != self.blank.is_some() {
            self.blank = is_concealed.then(|| self.empty().counts);
        }
    }

    fn __part_bytes(&self) -> usize {
        size_of_val(&*self.counts)
    }

    fn __footprint(&self) -> Footprint {
        Footprint::of::<u64>(self.len(), self.len())
    }

    fn __spare_key() -> Option<SpareKey<Self>> {
        SpareKey::new()
    }

    #[inline]
    fn __replace_by(&mut self, parts: &mut [Slot<Self>]) {
        let [first, rest @ ..] = parts else { return self.reset() };
        self.check_bins(first);
        mem::swap(&mut self.counts, &mut first.counts);
        if !rest.is_empty() {
            self.__merge_all(rest);
        }
    }

    // Inline, so that a program with no histogram does not compile this job.
    #[inline]
    fn __merge_all(&mut self, parts: &mut [Slot<Self>]) {
        parts.iter().for_each(|part| self.check_bins(part));
        let add = |(block, counts): (usize, &mut [u64])| {
            parts
                .iter()
                .for_each(|part| add_counts(counts, &part.counts[block * BINS_MERGED_AT_ONCE..]));
        };
        if self.len() <= BINS_MERGED_AT_ONCE {
            return add((0, &mut self.counts));
        }
        for_each((.., self.counts.chunks_mut(BINS_MERGED_AT_ONCE)), add)
            .named("gather: merge")
            .run();
    }
}

fn add_counts(counts: &mut [u64], more: &[u64]) {
    counts.iter_mut().zip(more).for_each(|(count, more)| *count += more);
}
