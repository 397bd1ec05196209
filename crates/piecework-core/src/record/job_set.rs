//! A set of jobs that something will have to follow, in bounded memory.

use super::{JobRef, Link, Prerequisites};
use crate::memory::PooledVec;

/// Forgets jobs as they finish, and folds the rest into junctions, which let go of their jobs when
/// they finish. So the set never keeps more than a few dozen finished records alive.
///
/// Entries fold like the digits of a counter: only those of one height fold together. One slow job
/// therefore holds on to one junction per height, however many jobs come after it.
#[derive(Default)]
pub struct JobSet {
    /// Heights never rise from one entry to the next.
    entries: PooledVec<(JobRef, u8)>,
}

impl JobSet {
    #[inline]
    pub fn insert(&mut self, record: JobRef) {
        if self.full_run().is_some() {
            self.compact();
        }
        self.entries.push((record, 0));
    }

    /// Where the last entries start, and their height, if they are enough to fill a junction.
    #[inline]
    fn full_run(&self) -> Option<(usize, u8)> {
        let start = self.entries.len().checked_sub(Prerequisites::CAPACITY)?;
        let height = self.entries[start].1;
        (height == self.entries.last()?.1).then_some((start, height))
    }

    fn compact(&mut self) {
        self.entries.retain(|(record, _)| !record.is_finished());
        while let Some((start, height)) = self.full_run() {
            let mut run = Prerequisites::default();
            while self.entries.len() > start {
                run.push(self.entries.remove(start).0, Link::Order);
            }
            self.entries.push((run.junction(), height + 1));
        }
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &JobRef> {
        self.entries.iter().map(|(record, _)| record)
    }

    /// Has a job follow them all, without needing their results.
    #[inline]
    pub fn precede(&self, prerequisites: &mut Prerequisites) {
        fn add_each(set: &JobSet, prerequisites: &mut Prerequisites) {
            set.iter().for_each(|record| prerequisites.add(record, Link::Order));
        }

        if !self.entries.is_empty() {
            add_each(self, prerequisites);
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        while self.entries.pop().is_some() {}
    }
}
