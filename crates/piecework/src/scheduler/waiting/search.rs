//! One waiter's search for work that its targets need.

use super::bell::{Listener, Missed, USUAL_MEMORY};
use super::deadlock::Deadlock;
use super::patience::Patience;
use super::record_set::RecordSet;
use crate::blocks::{PooledVec, pooled_vec};
use crate::scheduler::graph::{Claim, Watchers};
use crate::scheduler::pool::Seat;
use crate::scheduler::{Context, JobRef, Kind, execute, parallel};
use crate::temp::Lease;

/// Up to this many targets are all taken newest first.
const FEW_TARGETS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Manner {
    /// Ends when the targets have finished, or on finding that they need the waiter.
    Wait,
    /// Ends only when the targets have finished.
    Outwait,
    /// Runs only jobs whose pool has no workers, and ends when there are none to run. A task that
    /// is polled within a job runs any, since its executor may be blocking the last worker.
    Poll(Watchers),
}

pub(super) struct Search<'a> {
    targets: &'a [JobRef],
    unvisited: &'a [JobRef],
    context: &'a Context<'a>,
    manner: Manner,
    /// Needed records that could not be run when they were visited.
    watched: RecordSet,
    to_visit: PooledVec<JobRef>,
    listener: Option<Listener>,
    enlarged_bell: bool,
    /// The search has met its own job. A cycle that another wait broke can close again through
    /// records that are watched already, which the search would not visit twice.
    met_itself: bool,
    /// Held while this thread has work, so that its jobs share one Temp block.
    working: Option<Lease>,
    /// Made when there first is nothing to run.
    patience: Option<Patience>,
}

impl<'a> Search<'a> {
    #[inline]
    pub(super) fn new(targets: &'a [JobRef], context: &'a Context<'a>, manner: Manner) -> Self {
        Self {
            targets,
            unvisited: targets,
            context,
            manner,
            watched: RecordSet::new(),
            to_visit: pooled_vec(),
            listener: None,
            enlarged_bell: false,
            met_itself: false,
            working: None,
            patience: None,
        }
    }

    pub(super) fn run(&mut self) -> Result<(), Deadlock> {
        let outcome = self.run_until_finished();
        self.stop_working();
        if self.enlarged_bell {
            self.listener().set_memory(USUAL_MEMORY);
        }
        outcome
    }

    fn run_until_finished(&mut self) -> Result<(), Deadlock> {
        let mut unfinished = self.targets;
        loop {
            if let Some(record) = self.to_visit.pop() {
                self.visit(&record)?;
            } else if let Some(target) = self.next_target() {
                self.visit(target)?;
            } else {
                while let [first, rest @ ..] = unfinished
                    && first.is_finished()
                {
                    unfinished = rest;
                }
                let Some(target) = unfinished.first() else { return Ok(()) };
                if !matches!(self.manner, Manner::Poll(_)) {
                    self.await_news(target)?;
                    self.hear_news();
                } else if !self.hear_news() {
                    return Ok(());
                }
            }
        }
    }

    /// Workers steal the oldest jobs, so a waiter takes the newest while they are ready, and the
    /// two do not fight over the same records. Otherwise, if there are many, it goes in the order
    /// of scheduling, in which each target's prerequisites have been seen to before it.
    #[inline]
    fn next_target(&mut self) -> Option<&'a JobRef> {
        let (target, rest) = match self.unvisited {
            [_, .., last]
                if (self.targets.len() <= FEW_TARGETS || last.state().is_ready())
                    && has_workers(last) =>
            {
                self.unvisited.split_last()
            }
            _ => self.unvisited.split_first(),
        }?;
        self.unvisited = rest;
        Some(target)
    }

    #[inline]
    fn visit(&mut self, record: &JobRef) -> Result<(), Deadlock> {
        if record.is_finished() {
            Ok(())
        } else if let Some(claim) = self.claim(record) {
            self.run_chain(claim);
            Ok(())
        } else {
            self.watch(record)
        }
    }

    #[inline]
    fn claim<'r>(&self, record: &'r JobRef) -> Option<Claim<'r>> {
        self.may_run(record).then(|| record.claim()).flatten()
    }

    #[inline]
    fn may_run(&self, record: &JobRef) -> bool {
        match self.manner {
            Manner::Wait | Manner::Outwait => true,
            Manner::Poll(Watchers::HELPING_TASKS) if self.context.record.is_some() => true,
            Manner::Poll(_) => !has_workers(record),
        }
    }

    /// Runs a job, and then each needed job that the one before it makes ready.
    fn run_chain(&mut self, first: Claim<'_>) {
        self.start_working();
        let mut next = self.execute(first);
        while let Some(record) = next {
            match record.claim() {
                Some(claim) => next = self.execute(claim),
                None => return self.to_visit.push(record),
            }
        }
    }

    fn execute(&mut self, claim: Claim<'_>) -> Option<JobRef> {
        self.watched.remove(claim.record());
        let mut kept_target = false;
        let next = self.working_on(claim.record(), || {
            execute::execute(claim, |ready| {
                kept_target = self.may_run(ready) && self.unvisited.first() == Some(ready);
                kept_target || (self.may_run(ready) && self.watched.contains(ready))
            })
        });
        if kept_target {
            self.unvisited = &self.unvisited[1..];
        }
        next
    }

    /// A poll is no wait, and is shown as one only for the record that it is held up by.
    #[inline]
    fn working_on<R>(&self, record: &JobRef, work: impl FnOnce() -> R) -> R {
        let poller = self.context.record.filter(|_| matches!(self.manner, Manner::Poll(_)));
        super::showing_wait_of(poller, std::slice::from_ref(record), work)
    }

    /// Visits a record that cannot be claimed now.
    fn watch(&mut self, record: &JobRef) -> Result<(), Deadlock> {
        if self.manner == Manner::Wait && self.context.record == Some(record) {
            self.met_itself = true;
            return Deadlock::check(self.targets, self.context);
        }
        let first_visit = self.watched.insert(record);
        let watchers = self.watchers();
        let state = record.watch(watchers);
        if state.is_ready() {
            if self.may_run(record) {
                self.to_visit.push(record.clone());
            }
            return Ok(());
        }
        let is_loop = record.kind() == Kind::Loop;
        if is_loop && first_visit && self.may_run(record) {
            self.start_working();
            self.working_on(record, || parallel::help(record));
        }
        // Prerequisites never change, but a running body may be in a new wait.
        if first_visit || is_loop || !state.is_held() {
            self.follow(record);
        }
        Ok(())
    }

    fn follow(&mut self, record: &JobRef) {
        record.for_each_needed(|needed| {
            if !needed.is_finished() && !self.watched.contains(needed) {
                self.to_visit.push(needed.clone());
            }
        });
    }

    fn listener(&mut self) -> &mut Listener {
        self.listener.get_or_insert_with(Listener::new)
    }

    fn watchers(&mut self) -> Watchers {
        let bell = self.listener().watchers();
        match self.manner {
            Manner::Poll(tasks) => bell | tasks,
            Manner::Wait | Manner::Outwait => bell,
        }
    }

    /// Returns when `target` has finished or the bell has rung, or after a nap.
    fn await_news(&mut self, target: &JobRef) -> Result<(), Deadlock> {
        if self.met_itself {
            Deadlock::check(self.targets, self.context)?;
        }
        self.stop_working();
        let listener = self.listener.get_or_insert_with(Listener::new);
        self.patience.get_or_insert_with(Patience::new).wait(target, listener);
        Ok(())
    }

    /// Queues the watched records that there is news of. Returns whether there were any.
    fn hear_news(&mut self) -> bool {
        let Some(listener) = self.listener.as_mut().filter(|listener| listener.has_news()) else {
            return false;
        };
        let heard =
            listener.catch_up(|address| self.to_visit.extend(self.watched.get(address).cloned()));
        if let Err(Missed) = heard {
            // With a memory as large as the set, the next pass over the set is paid for by as many
            // ringings.
            if self.watched.len() > USUAL_MEMORY {
                listener.set_memory(self.watched.len());
                self.enlarged_bell = true;
                let _ = listener.catch_up(|_| {});
            }
            self.to_visit.extend(self.watched.iter().cloned());
        }
        !self.to_visit.is_empty()
    }

    #[inline]
    fn start_working(&mut self) {
        if self.working.is_none() {
            self.working = Some(Lease::begin());
            self.patience.iter_mut().for_each(Patience::start_working);
        }
    }

    /// Gives back the Temp block, and the queue entries of the jobs that were claimed here.
    #[inline]
    fn stop_working(&mut self) {
        if self.working.take().is_some() {
            Seat::retract_stale_entries();
        }
    }
}

fn has_workers(record: &JobRef) -> bool {
    record.kind() != Kind::Junction
        && Seat::of(record).is_some_and(|seat| seat.pool().workers() > 0)
}
