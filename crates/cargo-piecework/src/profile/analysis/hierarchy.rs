//! The tree of jobs, spans and waits.
//!
//! A job stands under the job or span that scheduled it, whichever thread ran it. So the tree has
//! the shape of the program, and is the same from run to run.

use std::collections::HashMap;

use crate::profile::trace::{Kind, LabelId, Nanos, SliceId, ThreadId, Trace};

pub type RowId = u32;

/// Deeper rows are put beside their parents. Only chains of freshly named jobs get here.
const DEPTH_LIMIT: usize = 32;

#[derive(Debug)]
pub struct Hierarchy {
    /// A row comes after its parent.
    pub rows: Vec<Row>,
    /// For each slice. Sleep has no row.
    pub row_of: Vec<Option<RowId>>,
}

#[derive(Debug)]
pub struct Row {
    pub parent: Option<RowId>,
    pub label: LabelId,
    pub calls: u64,
    /// Summed over threads.
    pub total: Nanos,
    pub own: Nanos,
}

impl Hierarchy {
    pub fn new(trace: &Trace) -> Self {
        let mut hierarchy = Self { rows: Vec::new(), row_of: vec![None; trace.slices.len()] };
        hierarchy.place(trace);
        hierarchy.add_up(trace);
        hierarchy
    }

    fn place(&mut self, trace: &Trace) {
        // By start, so that whatever scheduled a job has its row by the time the job needs it.
        let mut order: Vec<_> = (0..trace.slices.len() as SliceId).collect();
        order.sort_by_key(|&id| trace.slice(id).time.start);
        let (mut known, mut last_of_label) = (HashMap::new(), HashMap::new());
        for id in order {
            let slice = trace.slice(id);
            if slice.is_continued && slice.kind != Kind::Job {
                self.row_of[id as usize] = last_of_label.get(&(slice.thread, slice.label)).copied();
                continue;
            }
            let context = match (slice.kind, slice.job) {
                (Kind::Sleep, _) => continue,
                (Kind::Job, Some(job)) => trace.job(job).scheduled.and_then(|s| s.within),
                _ => slice.parent,
            };
            let parent = context.and_then(|context| self.row_of[context as usize]);
            let row = known.entry((parent, slice.label));
            let row = *row.or_insert_with(|| self.row(parent, slice.label));
            self.row_of[id as usize] = Some(row);
            if slice.kind != Kind::Job {
                last_of_label.insert((slice.thread, slice.label), row);
            }
        }
    }

    /// Recursion is folded into the outermost call's row.
    fn row(&mut self, mut parent: Option<RowId>, label: LabelId) -> RowId {
        let ancestors = std::iter::successors(parent, |&row| self.rows[row as usize].parent);
        if let Some(row) = ancestors.clone().find(|&row| self.rows[row as usize].label == label) {
            return row;
        }
        if ancestors.count() >= DEPTH_LIMIT {
            parent = parent.and_then(|row| self.rows[row as usize].parent);
        }
        self.rows.push(Row { parent, label, calls: 0, total: 0, own: 0 });
        self.rows.len() as RowId - 1
    }

    fn add_up(&mut self, trace: &Trace) {
        let mut counted_until: Vec<(ThreadId, Nanos)> = vec![(0, 0); self.rows.len()];
        let mut is_counted = vec![false; trace.jobs.len()];
        for (slice, row) in trace.slices.iter().zip(&self.row_of) {
            let Some(id) = row.map(|id| id as usize) else { continue };
            let row = &mut self.rows[id];
            let job = slice.job.filter(|_| slice.kind == Kind::Job);
            let is_again =
                job.is_some_and(|job| std::mem::replace(&mut is_counted[job as usize], true));
            row.calls += u64::from(!is_again && !slice.is_continued);
            row.own += slice.own;
            // A call nested in one of the same row is part of that one's total already.
            if (slice.thread, slice.time.start) >= counted_until[id] {
                row.total += slice.time.len();
                counted_until[id] = (slice.thread, slice.time.end);
            }
        }
    }
}
