//! Runs a program on the scheduler, and notes all that it can see.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, OnceLock};
use std::thread;

use piecework::prelude::*;
use piecework::{Disjoint, JobError, Local, Pool, Recycler, Signal, all, group, pick, rows};

use crate::program::{
    self, Launch, Options, Program, Quirks, Route, SLOTS, Step, Work, digest, mix,
};
use crate::support::executor::block_on;

/// The step whose job panicked or was cancelled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Root {
    Panicked(usize),
    Cancelled(usize),
}

pub type Outcome = Result<(), Root>;

#[derive(Debug)]
pub struct Trace {
    /// Of each step's handle, or of its call of `run`.
    pub outcomes: Vec<Outcome>,
    /// The digest that each step saw, or the failure that it met instead.
    pub sights: Vec<Option<Result<u64, Root>>>,
    pub ends: [Result<Vec<u64>, Root>; SLOTS],
}

/// Reads the root cause from an error's message, unless it is one that no program plans.
fn planned_root(message: &str) -> Option<Root> {
    let (step, _) = message.rsplit_once("`step ")?.1.split_once('`')?;
    let step = step.parse().ok()?;
    let cancelled = message.ends_with("was cancelled").then_some(Root::Cancelled(step));
    cancelled.or(message.ends_with("panicked: planned").then_some(Root::Panicked(step)))
}

fn root_of(error: &JobError) -> Root {
    planned_root(&error.to_string()).unwrap_or_else(|| panic!("unplanned: {error}"))
}

fn catch<R>(code: impl FnOnce() -> R) -> Result<R, Root> {
    catch_unwind(AssertUnwindSafe(code)).map_err(|payload| {
        let root = payload.downcast_ref::<String>().and_then(|message| planned_root(message));
        root.unwrap_or_else(|| resume_unwind(payload))
    })
}

/// Where a step notes what it sees. A job's share of it also shows whether its arguments are dropped.
type Sight = Arc<OnceLock<Result<u64, Root>>>;

impl Quirks {
    fn at_index(self, i: usize) {
        if self.dawdles && i.is_multiple_of(32) {
            thread::yield_now();
        }
        if self.panics == Some(i) {
            resume_unwind(Box::new("planned"));
        }
    }

    fn around<R>(self, work: impl FnOnce() -> R) -> R {
        Self { panics: None, ..self }.at_index(0);
        let result = work();
        self.panics.into_iter().for_each(|i| self.at_index(i));
        result
    }
}

#[job]
fn read(inputs: &[&[u64]], quirks: Quirks, sight: Sight) {
    quirks.around(|| sight.set(Ok(digest(quirks.salt, inputs.iter().copied()))).unwrap());
}

#[job]
fn write(
    target: &mut Vec<u64>,
    inputs: &[&[u64]],
    joins: Vec<JobHandle>,
    nested: Option<usize>,
    quirks: Quirks,
    _sight: Sight,
) {
    quirks.around(|| {
        let key =
            joins.iter().fold(quirks.salt, |key, handle| mix(key, handle.join().is_ok().into()));
        nested.into_iter().for_each(|seed| crate::check(&Program::nested(seed), &[]));
        program::rewrite(target, digest(key, inputs.iter().copied()));
    });
}

#[job]
fn produce(inputs: &[&[u64]], quirks: Quirks, _sight: Sight) -> Vec<u64> {
    quirks.around(|| program::produce(digest(quirks.salt, inputs.iter().copied())))
}

#[job]
fn stir(#[each] i: usize, #[each] x: &mut u64, input: &[u64], quirks: Quirks) {
    quirks.at_index(i);
    program::stir(i, x, input, quirks.salt);
}

#[job]
fn stir_within(target: &mut [u64], input: &[u64], quirks: Quirks, _sight: Sight) {
    stir(.., target, input, quirks).run();
}

/// Row `k` starts at `k * k`.
#[job]
fn squares(list: &[u64]) -> Vec<usize> {
    (0..).map(|k| k * k).take_while(|&start| start < list.len()).chain([list.len()]).collect()
}

#[job]
fn stir_rows(#[each] k: usize, #[each] row: &mut [u64], input: &[u64], quirks: Quirks) {
    for (i, x) in (k * k..).zip(row) {
        quirks.at_index(i);
        program::stir(i, x, input, quirks.salt);
    }
}

#[job]
fn backwards(list: &[u64]) -> Disjoint<1> {
    Disjoint::new((0..list.len() as u32).rev().map(|i| [i]).collect()).unwrap()
}

#[job]
fn stir_picked(
    #[each] k: usize,
    #[each] [x]: [&mut u64; 1],
    len: &usize,
    input: &[u64],
    quirks: Quirks,
) {
    quirks.at_index(k);
    program::stir(len - 1 - k, x, input, quirks.salt);
}

#[job]
fn select(#[each] i: usize, #[each] x: &u64, quirks: Quirks, #[gather] out: &mut Vec<u64>) {
    quirks.at_index(i);
    out.extend(program::select(*x, quirks.salt));
}

#[job]
fn select_more(
    #[each] i: usize,
    #[each] x: &u64,
    quirks: Quirks,
    #[gather(append)] out: &mut Vec<u64>,
) {
    quirks.at_index(i);
    out.extend(program::select(*x, quirks.salt));
}

/// Starts one step's job.
struct Launcher<'a> {
    options: &'a Options,
    /// Those of the steps before.
    handles: &'a [JobHandle],
    /// Holds back a job that is to be cancelled, or to follow a local one.
    gatekeeper: JobHandle,
}

impl Launcher<'_> {
    fn prepare<J: Job<'static>>(&self, job: J) -> J {
        let Options { after, priority, batch_size, max_threads, .. } = self.options;
        let job = job.named(format!("step {}", self.handles.len())).after(&self.gatekeeper);
        let job = after.iter().map(|&step| &self.handles[step]).fold(job, J::after);
        let job = batch_size.iter().copied().fold(job, J::batch_size);
        let job = max_threads.iter().copied().fold(job, J::max_threads);
        if *priority == Priority::Normal { job } else { job.priority(*priority) }
    }

    fn launch(&self, job: impl Job<'static, Output = ()>) -> Result<JobHandle, Root> {
        match self.options.launch {
            Launch::Run => catch(|| self.prepare(job).run()).map(|()| JobHandle::default()),
            Launch::TryRun => self
                .prepare(job)
                .try_run()
                .map(|()| JobHandle::default())
                .map_err(|error| root_of(&error)),
            _ if self.options.grouped => Ok(group(|| self.prepare(job).schedule())),
            Launch::Schedule | Launch::ScheduleAndCancel => Ok(self.prepare(job).schedule()),
        }
    }

    fn start(&self, work: &Work, slots: &mut Slots, sight: Sight) -> Result<JobHandle, Root> {
        let quirks = self.options.quirks;
        match *work {
            Work::Read { ref inputs } => {
                self.launch(read(all(inputs.iter().map(|&slot| &slots[slot])), quirks, sight))
            }
            Work::Write { target, ref inputs, ref joins, nested } => {
                let (target, other) = split(slots, target);
                let joins = joins.iter().map(|&step| self.handles[step].clone()).collect();
                let inputs = all(inputs.iter().copied().map(other));
                self.launch(write(target, inputs, joins, nested, quirks, sight))
            }
            Work::Produce { target, ref inputs } => {
                let job = produce(all(inputs.iter().map(|&slot| &slots[slot])), quirks, sight);
                slots[target] = self.prepare(job).schedule_value();
                Ok(slots[target].handle())
            }
            Work::Stir { target, input, route } => {
                let (target, other) = split(slots, target);
                let input = other(input);
                match route {
                    Route::Elements => self.launch(stir(.., target, input, quirks)),
                    Route::Nested => self.launch(stir_within(target, input, quirks, sight)),
                    Route::Rows => {
                        let offsets = squares(&*target).schedule_value();
                        self.launch(stir_rows(.., rows(target, &offsets), input, quirks))
                    }
                    Route::Picks => {
                        let picks = backwards(&*target).schedule_value();
                        let len = job_with(&*target, Vec::len).schedule_value();
                        self.launch(stir_picked(.., pick(target, &picks), &len, input, quirks))
                    }
                }
            }
            Work::Gather { target, input, append } => match (split(slots, target), append) {
                ((target, other), true) => {
                    self.launch(select_more(.., other(input), quirks, target))
                }
                ((target, other), false) => self.launch(select(.., other(input), quirks, target)),
            },
        }
    }
}

type List = Tracked<Vec<u64>>;
type Slots = [List; SLOTS];

/// One slot to write, and a way to read the others.
fn split<'a>(slots: &'a mut Slots, target: usize) -> (&'a mut List, impl Fn(usize) -> &'a List) {
    let (before, rest) = slots.split_at_mut(target);
    let (written, after) = rest.split_first_mut().unwrap();
    let (before, after) = (&*before, &*after);
    (written, move |slot| before.get(slot).unwrap_or_else(|| &after[slot - target - 1]))
}

pub fn run(program: &Program, other_pools: &[Pool]) -> Trace {
    let lists = Recycler::new();
    let fresh = |slot: usize| {
        let mut list = lists.take();
        list.get_mut().extend(&program.initial[slot]);
        list
    };
    let mut slots: Slots = std::array::from_fn(fresh);
    let sights: Vec<_> = program.steps.iter().map(|_| Sight::default()).collect();
    let (mut handles, mut run_failures) = (Vec::<JobHandle>::new(), Vec::new());

    let (local, owner) = (Local::new(), thread::current().id());

    for (step, sight) in program.steps.iter().zip(&sights) {
        let see = |seen| sight.set(seen).unwrap();
        let see_outcome =
            |outcome: Result<(), _>| see(outcome.map(|()| 0).map_err(|e| root_of(&e)));
        let mut started = Ok(JobHandle::default());
        match *step {
            Step::Start(ref work, ref options) => {
                let gate = (options.launch == Launch::ScheduleAndCancel).then(Signal::new);
                let mut gatekeeper = gate.as_ref().map(Signal::handle).unwrap_or_default();
                if options.after_local {
                    let stay = move || assert_eq!(thread::current().id(), owner);
                    gatekeeper = local.job(stay).after(&gatekeeper).schedule();
                }
                let launcher = Launcher { options, handles: &handles, gatekeeper };
                let mut start = || launcher.start(work, &mut slots, Arc::clone(sight));
                let pool = options.other_pool.and_then(|pool| other_pools.get(pool));
                started = match pool {
                    Some(pool) => pool.enter(start),
                    None => start(),
                };
                if let (Some(gate), Ok(handle)) = (gate, &started) {
                    handle.cancel();
                    gate.fire();
                }
            }
            Step::Combine(ref steps) => {
                started = Ok(JobHandle::combine(steps.iter().map(|&step| &handles[step])))
            }
            Step::Cancel(step) => handles[step].cancel(),
            Step::Join(step) => {
                see_outcome(handles[step].join());
                if let Step::Start(_, Options { after, .. }) | Step::Combine(after) =
                    &program.steps[step]
                {
                    assert!(after.iter().all(|&step| handles[step].is_completed()), "{program}");
                }
                assert!(
                    Arc::strong_count(&sights[step]) == 1,
                    "{step} keeps its arguments {program}"
                );
            }
            Step::Await(step) => see_outcome(block_on(&handles[step])),
            Step::Poll(step) => {
                if handles[step].is_completed() {
                    see_outcome(handles[step].join());
                }
            }
            Step::Get(slot) => see(catch(|| digest(0, [&slots[slot].get()[..]]))),
            Step::TryGetMut(slot) => match slots[slot].try_get_mut() {
                Ok(list) => see(Ok(digest(0, [&list[..]]))),
                Err(error) => {
                    error.failure().into_iter().for_each(|error| see(Err(root_of(error))))
                }
            },
            Step::GetMut(slot) => see(catch(|| slots[slot].get_mut().push(1)).map(|()| 0)),
            Step::Recover(slot) => {
                let initial = program.initial[slot].clone();
                let left = catch(|| std::mem::replace(slots[slot].recover(), initial));
                see(left.map(|left| digest(0, [&left[..]])));
            }
            Step::RecoverWith(slot) => {
                let initial = program.initial[slot].clone();
                // A value that was never produced would fail it in a way that no program plans.
                if !program.produces(slot) {
                    slots[slot].recover_with(move |list| *list = initial);
                }
            }
            Step::Replace(slot) => slots[slot] = fresh(slot),
        }
        run_failures.push(started.as_ref().err().copied());
        handles.push(started.unwrap_or_default());
    }

    let ends = slots.map(|slot| match slot.handle().join() {
        Ok(()) => Ok(slot.into_inner()),
        Err(error) => Err(root_of(&error)),
    });
    let outcome = |(handle, run_failure): (&JobHandle, Option<Root>)| {
        run_failure.map_or_else(|| handle.join().map_err(|error| root_of(&error)), Err)
    };
    let outcomes = handles.iter().zip(run_failures).map(outcome).collect();
    let sight =
        |sight| Arc::into_inner(sight).map(OnceLock::into_inner).expect("arguments are dropped");
    Trace { outcomes, sights: sights.into_iter().map(sight).collect(), ends }
}
