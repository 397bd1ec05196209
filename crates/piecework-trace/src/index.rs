//! The one map and the one sort that saving a trace uses. Each further instantiation of std's would
//! add a few tenths of a second to every user's clean build.

use std::collections::{BinaryHeap, HashMap};
use std::hash::BuildHasherDefault;

use crate::site::WordHasher;

/// Numbers ids from 0, in the order in which they are added.
#[derive(Default)]
pub(crate) struct Index(HashMap<u64, usize, BuildHasherDefault<WordHasher>>);

impl Index {
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn get(&self, id: u64) -> Option<usize> {
        self.0.get(&id).copied()
    }

    pub(crate) fn get_or_add(&mut self, id: u64) -> usize {
        let next = self.len();
        *self.0.entry(id).or_insert(next)
    }
}

/// The positions of `keys` in the order of a stable sort.
pub(crate) fn sorted_by(keys: &mut dyn Iterator<Item = u64>) -> Vec<usize> {
    let (mut pairs, mut is_sorted) = (Vec::new(), true);
    for key in keys {
        is_sorted &= pairs.last().is_none_or(|&(last, _)| last <= key);
        pairs.push((key, pairs.len()));
    }
    if !is_sorted {
        // Far less code than `sort_unstable`, and most lists come in order.
        pairs = BinaryHeap::from(pairs).into_sorted_vec();
    }
    pairs.iter().map(|&(_, position)| position).collect()
}
