//! How busy the threads were, in any interval, at the cost of a binary search.

use serde::Serialize;

use crate::profile::trace::{Interval, Kind, Nanos, Slice, SliceId, ThreadId, Trace};

/// One thread's time. `busy`, `waiting` and `idle` add up to the interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ThreadTime {
    /// In jobs and spans; for the main thread, also in the code between them.
    pub busy_ns: Nanos,
    /// In a wait, with nothing to help with.
    pub waiting_ns: Nanos,
    pub idle_ns: Nanos,
    /// The part of `waiting` and `idle` in which it is known to have been parked.
    pub asleep_ns: Nanos,
}

#[derive(Debug)]
pub struct Load {
    /// How many threads could work at once.
    pub cores: u32,
    threads: Vec<ThreadLoad>,
    free_cores: Curve,
    any_free_core: Curve,
}

#[derive(Debug, Default)]
struct ThreadLoad {
    busy: Curve,
    waiting: Curve,
    asleep: Curve,
}

impl Load {
    pub fn new(trace: &Trace, window: Interval) -> Self {
        let mut first = 0;
        let thread = |thread| {
            let end = trace.slices.partition_point(|slice| slice.thread <= thread) as SliceId;
            ThreadLoad::new(trace, thread, std::mem::replace(&mut first, end)..end, window)
        };
        let threads: Vec<_> = (0..trace.threads.len() as ThreadId).map(thread).collect();
        let cores = trace.cpus.min(threads.len() as u32);

        let points = threads.iter().flat_map(|thread| &thread.busy.points);
        let mut changes: Vec<_> = points.map(|point| (point.time, point.level > 0)).collect();
        changes.sort_by_key(|&(time, _)| time);
        let (mut free_cores, mut any_free_core) = (Curve::default(), Curve::default());
        let mut busy = 0;
        let mut set = |time, busy| {
            free_cores.set(time, cores.saturating_sub(busy));
            any_free_core.set(time, u32::from(busy < cores));
        };
        set(0, 0);
        for (time, begins) in changes {
            busy = if begins { busy + 1 } else { busy - 1 };
            set(time, busy);
        }
        Self { cores, threads, free_cores, any_free_core }
    }

    pub fn threads(&self, time: Interval) -> impl Iterator<Item = ThreadTime> {
        self.threads.iter().map(move |thread| {
            let (busy_ns, waiting_ns) = (thread.busy.area(time), thread.waiting.area(time));
            let idle_ns = time.len() - busy_ns - waiting_ns;
            ThreadTime { busy_ns, waiting_ns, idle_ns, asleep_ns: thread.asleep.area(time) }
        })
    }

    /// The busy time of all threads together.
    pub fn work(&self, time: Interval) -> Nanos {
        self.threads.iter().map(|thread| thread.busy.area(time)).sum()
    }

    /// By how much `time` would shrink if its work were spread evenly over the cores.
    pub fn slack(&self, time: Interval) -> Nanos {
        self.free_cores.area(time) / Nanos::from(self.cores)
    }

    /// For how much of `time` some core had nothing to do.
    pub fn with_a_free_core(&self, time: Interval) -> Nanos {
        self.any_free_core.area(time)
    }
}

impl ThreadLoad {
    fn new(
        trace: &Trace,
        thread: ThreadId,
        ids: std::ops::Range<SliceId>,
        window: Interval,
    ) -> Self {
        let mut load = Self::default();
        let is_main = thread == Trace::MAIN;
        let mut now_in = |time, slice: Option<&Slice>| {
            let kind = slice.map(|slice| slice.kind);
            let is_nested = slice.is_some_and(|slice| slice.parent.is_some());
            let is_asleep = kind == Some(Kind::Sleep);
            load.busy.set(time, kind.map_or(is_main, Kind::is_work).into());
            load.waiting.set(time, (kind == Some(Kind::Wait) || is_asleep && is_nested).into());
            load.asleep.set(time, is_asleep.into());
        };

        let first = ids.clone().next().map_or(window.start, |id| trace.slice(id).time.start);
        now_in(first.min(window.start), None);
        let mut open = None;
        for next in ids.map(Some).chain([None]) {
            let parent = next.and_then(|id| trace.slice(id).parent);
            while let Some(ended) = open.filter(|_| open != parent).map(|id| trace.slice(id)) {
                open = ended.parent;
                now_in(ended.time.end, open.map(|id| trace.slice(id)));
            }
            if let Some(slice) = next.map(|id| trace.slice(id)) {
                now_in(slice.time.start, Some(slice));
            }
            open = next;
        }
        load
    }
}

/// A level that changes in steps, and is 0 before the first.
#[derive(Debug, Default)]
struct Curve {
    points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Point {
    time: Nanos,
    level: u32,
    area_before: Nanos,
}

impl Point {
    fn area_until(self, time: Nanos) -> Nanos {
        self.area_before.saturating_add((time - self.time).saturating_mul(self.level.into()))
    }
}

impl Curve {
    /// Times must not go back.
    fn set(&mut self, time: Nanos, level: u32) {
        let last = self.points.last().copied().unwrap_or_default();
        if level != last.level {
            self.points.push(Point { time, level, area_before: last.area_until(time) });
        }
    }

    fn area(&self, time: Interval) -> Nanos {
        let until = |time| {
            let before = &self.points[..self.points.partition_point(|point| point.time <= time)];
            before.last().map_or(0, |point| point.area_until(time))
        };
        until(time.end) - until(time.start)
    }
}
