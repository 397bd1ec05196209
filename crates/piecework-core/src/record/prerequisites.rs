//! What a job that is about to be scheduled must follow.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::{hint, slice};

use super::{JobRef, WeightedRef};
use crate::label::{Label, TraceId};
use crate::route::ThreadKey;

/// How a job depends on a prerequisite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// It needs the prerequisite's result, so it is skipped if that fails.
    Result,
    /// It only overwrites what the prerequisite reads.
    Order,
}

impl Link {
    /// False if `record` has finished in a way that no longer matters.
    #[inline]
    pub fn waits_on(self, record: &JobRef) -> bool {
        record.outcome().is_none_or(|outcome| outcome.is_err() && self == Self::Result)
    }
}

/// A short list of records. When it overflows, its entries are folded into one junction, so any
/// number of prerequisites takes only pooled memory of a few sizes.
pub struct Prerequisites {
    /// The first `len` are entries.
    records: [MaybeUninit<JobRef>; Self::CAPACITY],
    len: u16,
    /// A bit for each entry that is a [`Link::Result`].
    result_links: u16,
    /// The thread that the job needs.
    thread: Option<ThreadKey>,
    /// The job or junction that these are for, if a trace has seen it.
    pub trace: TraceId,
}

impl Default for Prerequisites {
    #[inline]
    fn default() -> Self {
        let records = [const { MaybeUninit::uninit() }; _];
        Self { records, len: 0, result_links: 0, thread: None, trace: TraceId::default() }
    }
}

impl Prerequisites {
    /// As many edges as a junction of 256 bytes holds.
    pub const CAPACITY: usize = 6;

    #[inline]
    pub fn add(&mut self, record: &JobRef, link: Link) {
        if link.waits_on(record) {
            self.push(record.clone(), link);
        }
    }

    #[inline]
    pub fn add_weighted(&mut self, record: &WeightedRef, link: Link) {
        if link.waits_on(record) {
            self.push(record.split_one(), link);
        }
    }

    #[inline]
    pub fn push(&mut self, record: JobRef, link: Link) {
        if self.len() == Self::CAPACITY {
            self.fold();
        }
        self.records[self.len()].write(record);
        self.result_links |= u16::from(link == Link::Result) << self.len;
        self.len += 1;
    }

    /// Has the job run, or be dropped, on the calling thread or not at all.
    pub fn add_this_thread(&mut self) {
        self.thread = Some(ThreadKey::assign());
    }

    #[inline]
    pub(super) fn thread(&self) -> Option<ThreadKey> {
        self.thread
    }

    #[cold]
    fn fold(&mut self) {
        let junction = self.junction();
        self.push(junction, Link::Result);
    }

    /// Empties the list into one record that finishes after all of it, with its first failure.
    pub fn take_as_one(&mut self) -> Option<JobRef> {
        match (self.len, self.result_links) {
            (0, _) => None,
            (1, 1) => self.drain().next(),
            _ => Some(self.junction()),
        }
    }

    pub(super) fn junction(&mut self) -> JobRef {
        JobRef::junction(Label::here("combined handle"), self)
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        // SAFETY: `push` folds a full list before it adds to it.
        unsafe { hint::assert_unchecked(usize::from(self.len) <= Self::CAPACITY) };
        self.len.into()
    }

    #[inline]
    pub fn records(&self) -> &[JobRef] {
        // SAFETY: the first `len` are entries.
        unsafe { slice::from_raw_parts(self.records.as_ptr().cast(), self.len()) }
    }

    #[inline]
    pub(super) fn result_links(&self) -> u8 {
        self.result_links as u8
    }

    /// Empties the list. Entries that the iterator does not get to yield are leaked.
    #[inline]
    pub(super) fn drain(&mut self) -> impl Iterator<Item = JobRef> {
        let len = self.len();
        (self.len, self.result_links) = (0, 0);
        // SAFETY: these were entries, and the list no longer counts them.
        self.records[..len].iter().map(|record| unsafe { record.assume_init_read() })
    }
}

impl Drop for Prerequisites {
    #[inline]
    fn drop(&mut self) {
        #[cold]
        fn release(unused: &mut Prerequisites) {
            unused.drain().for_each(drop);
        }

        if self.len > 0 {
            release(self);
        }
    }
}
