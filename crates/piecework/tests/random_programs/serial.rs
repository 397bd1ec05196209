//! Runs a program one step at a time, without the library, and checks a trace against that.
//!
//! The contract leaves three things open: whether a cancellation comes in time, which of several
//! failed prerequisites is named as the root, and what a failed loop leaves behind.

use std::fmt::Debug;

use crate::program::{self, Launch, Options, Program, SLOTS, Step, Work, digest, mix};
use crate::scheduled::{Root, Trace};

/// The steps that may be named as the root cause, as a bit mask. It is empty after a success.
type Roots = u64;

#[derive(Clone)]
struct Slot {
    list: Vec<u64>,
    failure: Roots,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Known,
    LeftByFailedLoop,
    NeverProduced,
}

struct Interpreter<'a> {
    program: &'a Program,
    trace: &'a Trace,
    slots: [Slot; SLOTS],
    /// Of each step's handle.
    failures: Vec<Roots>,
}

pub fn confirm(program: &Program, trace: &Trace) -> Result<(), String> {
    let slots = std::array::from_fn(|slot| fresh(program, slot));
    let mut serial = Interpreter { program, trace, slots, failures: Vec::new() };
    for (index, step) in program.steps.iter().enumerate() {
        serial.step(index, step).map_err(|difference| format!("step {index}: {difference}"))?;
    }
    for (index, (slot, end)) in serial.slots.iter().zip(&trace.ends).enumerate() {
        serial
            .compare(end.as_ref().map_err(|&root| root), &slot.list, slot.failure)
            .map_err(|difference| format!("slot {index}: {difference}"))?;
    }
    Ok(())
}

fn fresh(program: &Program, slot: usize) -> Slot {
    Slot { list: program.initial[slot].clone(), failure: 0, state: State::Known }
}

/// Whether cancelling the handle of step `asked` reaches the job of step `job`.
fn reaches(program: &Program, asked: usize, job: usize) -> bool {
    match &program.steps[asked] {
        Step::Combine(steps) => steps.iter().any(|&step| reaches(program, step, job)),
        _ => asked == job,
    }
}

impl Interpreter<'_> {
    fn compare<T: Debug + PartialEq>(
        &self,
        seen: Result<T, Root>,
        value: T,
        failure: Roots,
    ) -> Result<(), String> {
        let agrees = match &seen {
            Ok(seen) => failure == 0 && *seen == value,
            &Err(root @ (Root::Panicked(step) | Root::Cancelled(step))) => {
                failure & (1 << step) != 0 && self.trace.outcomes[step] == Err(root)
            }
        };
        let expected =
            || if failure == 0 { format!("{value:?}") } else { format!("a root in {failure:#b}") };
        agrees.then_some(()).ok_or_else(|| format!("expected {}, and saw {seen:?}", expected()))
    }

    fn expect_sight(&self, index: usize, value: u64, failure: Roots) -> Result<(), String> {
        self.compare(self.trace.sights[index].ok_or("it saw nothing")?, value, failure)
    }

    fn digest_of(&self, salt: u64, slots: &[usize]) -> u64 {
        digest(salt, slots.iter().map(|&slot| &self.slots[slot].list[..]))
    }

    fn failure_of(&self, steps: &[usize]) -> Roots {
        steps.iter().fold(0, |roots, &step| roots | self.failures[step])
    }

    fn step(&mut self, index: usize, step: &Step) -> Result<(), String> {
        let (mut failure, mut has_handle) = (0, true);
        let saw_nothing = self.trace.sights[index].is_none();
        match *step {
            Step::Start(ref work, ref options) => {
                failure = self.start(index, work, options)?;
                has_handle = !matches!(options.launch, Launch::Run | Launch::TryRun);
            }
            Step::Combine(ref steps) => failure = self.failure_of(steps),
            Step::Cancel(_) => {}
            Step::Poll(_) | Step::TryGetMut(_) if saw_nothing => {}
            Step::Join(step) | Step::Await(step) | Step::Poll(step) => {
                self.expect_sight(index, 0, self.failures[step])?;
            }
            Step::Get(slot) | Step::TryGetMut(slot) => {
                self.expect_sight(index, self.digest_of(0, &[slot]), self.slots[slot].failure)?;
            }
            Step::GetMut(slot) => {
                self.expect_sight(index, 0, self.slots[slot].failure)?;
                if self.slots[slot].failure == 0 {
                    self.slots[slot].list.push(1);
                }
            }
            Step::Recover(slot) if self.slots[slot].state == State::NeverProduced => {
                self.expect_sight(index, 0, self.slots[slot].failure)?;
            }
            Step::Recover(slot) => {
                if self.slots[slot].state == State::Known {
                    self.expect_sight(index, self.digest_of(0, &[slot]), 0)?;
                }
                self.slots[slot] = fresh(self.program, slot);
            }
            Step::RecoverWith(slot) if self.program.produces(slot) => {}
            Step::RecoverWith(slot) | Step::Replace(slot) => {
                self.slots[slot] = fresh(self.program, slot)
            }
        }
        self.failures.push(if has_handle { failure } else { 0 });
        self.compare(self.trace.outcomes[index], (), failure)
    }

    fn was_cancelled(&self, index: usize, options: &Options) -> bool {
        let asks = |step: &Step| matches!(*step, Step::Cancel(asked) if reaches(self.program, asked, index));
        match options.launch {
            Launch::Run | Launch::TryRun => false,
            Launch::ScheduleAndCancel => true,
            Launch::Schedule => {
                self.trace.outcomes[index] == Err(Root::Cancelled(index))
                    && self.program.steps.iter().any(asks)
            }
        }
    }

    fn start(&mut self, index: usize, work: &Work, options: &Options) -> Result<Roots, String> {
        let (target, inputs) = match work {
            Work::Read { inputs } => (None, &inputs[..]),
            Work::Write { target, inputs, .. } | Work::Produce { target, inputs } => {
                (Some(*target), &inputs[..])
            }
            Work::Stir { target, input, .. } | Work::Gather { target, input, .. } => {
                (Some(*target), std::slice::from_ref(input))
            }
        };
        if let &Work::Produce { target, .. } = work {
            self.slots[target] = Slot { list: Vec::new(), failure: 0, state: State::NeverProduced };
        }
        let used = inputs.iter().chain(&target);
        let mut failure = used
            .fold(self.failure_of(&options.after), |roots, &slot| roots | self.slots[slot].failure);

        let mut has_run = false;
        if failure == 0 {
            has_run = !self.was_cancelled(index, options);
            let root = if has_run {
                self.work(index, work, options)?.then_some(Root::Panicked(index))
            } else {
                Some(Root::Cancelled(index))
            };
            if self.trace.outcomes[index].err() != root {
                return Err(format!("expected {root:?}, and saw {:?}", self.trace.outcomes[index]));
            }
            failure = Roots::from(root.is_some()) << index;
            if let (Some(_), Work::Stir { target, .. } | Work::Gather { target, .. }) = (root, work)
            {
                self.slots[*target].state = State::LeftByFailedLoop;
            }
        }
        if !has_run && self.trace.sights[index].is_some() {
            return Err("it ran, and should not have".to_owned());
        }
        target.into_iter().for_each(|target| self.slots[target].failure = failure);
        Ok(failure)
    }

    /// Returns whether the job panics.
    fn work(&mut self, index: usize, work: &Work, options: &Options) -> Result<bool, String> {
        let (salt, panics) = (options.quirks.salt, options.quirks.panics);
        match *work {
            Work::Read { ref inputs } => {
                self.expect_sight(index, self.digest_of(salt, inputs), 0)?
            }
            Work::Write { target, ref inputs, ref joins, .. } => {
                let key = joins
                    .iter()
                    .fold(salt, |key, &step| mix(key, (self.failures[step] == 0).into()));
                let key = self.digest_of(key, inputs);
                program::rewrite(&mut self.slots[target].list, key);
            }
            Work::Produce { .. } if panics.is_some() => {}
            Work::Produce { target, ref inputs } => {
                let list = program::produce(self.digest_of(salt, inputs));
                self.slots[target] = Slot { list, failure: 0, state: State::Known };
            }
            Work::Stir { target, input, .. } => {
                let [target, input] = self.slots.get_disjoint_mut([target, input]).unwrap();
                target
                    .list
                    .iter_mut()
                    .enumerate()
                    .for_each(|(i, x)| program::stir(i, x, &input.list, salt));
                return Ok(panics.is_some_and(|i| i < target.list.len()));
            }
            Work::Gather { target, input, append } => {
                let [target, input] = self.slots.get_disjoint_mut([target, input]).unwrap();
                target.list.retain(|_| append);
                target.list.extend(input.list.iter().filter_map(|&x| program::select(x, salt)));
                return Ok(panics.is_some_and(|i| i < input.list.len()));
            }
        }
        Ok(panics.is_some())
    }
}
