//! [`Histogram`].

use std::ops::Deref;

use super::{Gather, merge};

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
/// Every batch has bins of its own, so with very many bins give the job a large `batch_size`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Histogram {
    counts: Box<[u64]>,
}

impl Histogram {
    /// Makes one with `bins` bins, all at zero.
    #[must_use]
    pub fn new(bins: usize) -> Self {
        Self { counts: vec![0; bins].into() }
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
        &self.counts
    }
}

impl Gather for Histogram {
    fn empty(&self) -> Self {
        Self::new(self.len())
    }

    fn merge(&mut self, later: &mut Self) {
        let (bins, other) = (self.len(), later.len());
        assert!(bins == other, "a Histogram of {bins} bins cannot merge with one of {other}");
        for (count, more) in self.counts.iter_mut().zip(&later.counts) {
            *count += more;
        }
    }

    fn reset(&mut self) {
        self.counts.fill(0);
    }

    fn __merge_all(&mut self, parts: &mut [&mut Self]) {
        // Adding a count takes about an eighth of the time of moving an entry.
        merge::in_groups(self, parts, parts.len() * self.len() / 8);
    }
}
