//! One waiter's search for work that its targets need.

use piecework_temp::Lease;

use super::backoff::Backoff;
use super::owners::{self, OwnersWait};
use super::stack;
use super::stuck::Stuck;
use crate::context::Context;
use crate::execute;
use crate::memory::PooledVec;
use crate::notify::{Listener, Missed};
use crate::pool::{HAS_THREADS, Participant};
use crate::record::{Claim, Claimed, JobRef, Kind, RecordSet, Seen, Watchers};
use crate::tuning::{FEW_RECORDS, MAILBOX_CAPACITY};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// Ends when the targets have finished, or on finding that they never will.
    Wait,
    /// Ends only when the targets have finished.
    Unconditional,
    /// Runs only jobs whose pool has no workers, and ends when there are none to run.
    Poll,
    /// A poll that also runs the jobs that are bound to this thread.
    PollOwn,
    /// A poll by an async task, which is woken when there are more. It also runs this thread's own
    /// jobs, and within a job it runs any, since its executor may be blocking the last worker.
    Await { owns_jobs: bool },
}

impl Mode {
    fn is_await(self) -> bool {
        matches!(self, Self::Await { .. })
    }

    fn blocks(self) -> bool {
        matches!(self, Self::Wait | Self::Unconditional)
    }
}

pub(super) struct Search<'a> {
    targets: &'a [JobRef],
    unvisited: &'a [JobRef],
    context: &'a Context<'a>,
    mode: Mode,
    /// Needed records that could not be run when they were visited.
    watched: RecordSet,
    to_visit: PooledVec<JobRef>,
    seen: Seen,
    /// The watched records that are signals.
    signals: PooledVec<JobRef>,
    listener: Option<Listener>,
    enlarged_mailbox: bool,
    /// The search has met its own job. A cycle that another wait broke can close again through
    /// records that are watched already, which the search would not visit twice.
    met_itself: bool,
    /// The search has met a ready job that is bound to another thread.
    met_other_owner: bool,
    /// Held while this thread has work, so that its jobs share one Temp block.
    working: Option<Lease>,
    /// Made when there first is nothing to run.
    backoff: Option<(Backoff, Option<OwnersWait>)>,
}

impl<'a> Search<'a> {
    #[inline]
    pub(super) fn new(targets: &'a [JobRef], context: &'a Context<'a>, mode: Mode) -> Self {
        Self {
            targets,
            unvisited: targets,
            context,
            mode,
            watched: RecordSet::new(),
            to_visit: PooledVec::new(),
            seen: Seen::default(),
            signals: PooledVec::new(),
            listener: None,
            enlarged_mailbox: false,
            met_itself: false,
            met_other_owner: false,
            working: None,
            backoff: None,
        }
    }

    pub(super) fn run(&mut self) -> Result<(), Stuck> {
        let outcome = self.run_until_finished();
        self.stop_working();
        if self.enlarged_mailbox {
            self.listener().set_capacity(MAILBOX_CAPACITY);
        }
        outcome
    }

    fn run_until_finished(&mut self) -> Result<(), Stuck> {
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
                if self.mode.blocks() {
                    self.await_news(target)?;
                    self.read_news();
                } else if !self.read_news() {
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
                if (self.targets.len() <= FEW_RECORDS || last.state().is_ready())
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
    fn visit(&mut self, record: &JobRef) -> Result<(), Stuck> {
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
        match record.thread() {
            Some(_) => self.mode != Mode::Poll && record.may_run_here(),
            None => self.runs_any() || !has_workers(record),
        }
    }

    #[inline]
    fn runs_any(&self) -> bool {
        self.mode.blocks() || (self.mode.is_await() && self.context.record.is_some())
    }

    /// Runs a job, and then each needed job that the one before it makes ready.
    fn run_chain(&mut self, first: Claim<'_>) {
        self.start_working();
        let mut next = self.execute(first);
        while let Some(job) = next {
            if self.unvisited.first() == Some(job.record()) {
                self.unvisited = &self.unvisited[1..];
            }
            next = job.finish_with(|claim| self.execute(claim));
        }
    }

    fn execute(&mut self, claim: Claim<'_>) -> Option<Claimed> {
        self.watched.remove(claim.record());
        let is_needed = |job: &_| self.unvisited.first() == Some(job) || self.watched.contains(job);
        self.working_on(claim.record(), || {
            execute::execute(claim, &|ready, _| self.may_run(ready) && is_needed(ready))
        })
    }

    /// A poll is no wait, and is shown as one only for the record that it is held up by.
    #[inline]
    fn working_on<R>(&self, record: &JobRef, work: impl FnOnce() -> R) -> R {
        let poller = self.context.record.filter(|_| !self.mode.blocks());
        super::showing_wait(poller, std::slice::from_ref(record), work)
    }

    /// Visits a record that cannot be claimed now.
    fn watch(&mut self, record: &JobRef) -> Result<(), Stuck> {
        if self.mode == Mode::Wait && self.context.record == Some(record) {
            self.met_itself = true;
            return Stuck::check_cycle(self.targets, self.context);
        }
        let first_visit = self.watched.insert(record);
        let watchers = self.watchers();
        let state = record.watch(watchers);
        if state.is_ready() {
            if self.may_run(record) {
                self.to_visit.push(record.clone());
            } else if let Some(owner) = record.thread().filter(|_| self.mode == Mode::Wait) {
                self.met_other_owner = true;
                if stack::stands_in_for(owner) {
                    return Err(Stuck::out_of_stack(self.context));
                }
            }
            return Ok(());
        }
        if first_visit && record.kind() == Kind::Signal {
            self.signals.push(record.clone());
        }
        let is_region = record.kind() == Kind::Region;
        if is_region && first_visit && self.may_run(record) {
            self.start_working();
            self.working_on(record, || execute::start(record.help_region()));
        }
        // Prerequisites never change, but a running body may be in a new wait.
        if first_visit || is_region || !state.is_held() {
            self.follow(record);
        }
        Ok(())
    }

    fn follow(&mut self, record: &JobRef) {
        let looks_everywhere = self.runs_any() || self.mode == Mode::Await { owns_jobs: true };
        execute::start(record.for_each_needed(&mut self.seen, &mut |needed| {
            let may_lead_to_work = looks_everywhere || needed.route().needs_poller;
            if may_lead_to_work && !needed.is_finished() && !self.watched.contains(needed) {
                self.to_visit.push(needed.clone());
            }
        }));
    }

    fn listener(&mut self) -> &mut Listener {
        self.listener.get_or_insert_with(Listener::new)
    }

    fn watchers(&mut self) -> Watchers {
        let tasks = if self.mode.is_await() { Watchers::HELPING_TASKS } else { Watchers::NONE };
        self.listener().watchers() | tasks
    }

    /// Returns when `target` has finished or there is news, or after a timed sleep.
    fn await_news(&mut self, target: &JobRef) -> Result<(), Stuck> {
        if self.met_itself {
            Stuck::check_cycle(self.targets, self.context)?;
        }
        if !HAS_THREADS && self.mode == Mode::Wait && !self.listener().has_news() {
            return Err(Stuck::without_threads(target.label()));
        }
        self.stop_working();
        while self.signals.last().is_some_and(JobRef::is_finished) {
            self.signals.pop();
        }
        let signal = self.signals.last();
        let listener = self.listener.get_or_insert_with(Listener::new);
        let begin = || (Backoff::new(), OwnersWait::of_this_thread(self.targets));
        let (backoff, owners_wait) = self.backoff.get_or_insert_with(begin);
        let Some(owners_wait) = owners_wait else {
            backoff.wait(target, signal, listener);
            return Ok(());
        };
        owners_wait.showing(|| {
            if self.met_other_owner {
                owners::check_cycle(self.targets)?;
            }
            backoff.wait(target, signal, listener);
            Ok(())
        })
    }

    /// Queues the watched records that there is news of. Returns whether there were any.
    fn read_news(&mut self) -> bool {
        let Some(listener) = self.listener.as_mut().filter(|listener| listener.has_news()) else {
            return false;
        };
        let read =
            listener.catch_up(|address| self.to_visit.extend(self.watched.get(address).cloned()));
        if let Err(Missed) = read {
            // With a mailbox as large as the set, the next pass over the set is paid for by as many
            // posts.
            if self.watched.len() > MAILBOX_CAPACITY {
                listener.set_capacity(self.watched.len());
                self.enlarged_mailbox = true;
            }
            self.to_visit.extend(self.watched.iter().cloned());
        }
        !self.to_visit.is_empty()
    }

    #[inline]
    fn start_working(&mut self) {
        if self.working.is_none() {
            self.working = Some(Lease::begin());
            self.backoff.iter_mut().for_each(|(backoff, _)| backoff.start_working());
        }
    }

    /// Gives back the Temp block, and the queue entries of the jobs that were claimed here.
    #[inline]
    fn stop_working(&mut self) {
        if self.working.take().is_some() {
            Participant::retract_stale_entries();
        }
    }
}

fn has_workers(record: &JobRef) -> bool {
    record.kind() != Kind::Junction
        && Participant::of(record).is_some_and(|participant| participant.pool().workers() > 0)
}
