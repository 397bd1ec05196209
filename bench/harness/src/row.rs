//! One piece of work, and the interleaved sampling of the sides that do it.

use std::process::Command;
use std::time::{Duration, Instant};

use crate::effort::Budget;
use crate::outcome::{Role, RowOutcome, SideOutcome, Summary};
use crate::process::Process;
use crate::{Suite, Target, Timer, quiet};

const OURS: &str = "piecework";
const TUNING_ROUNDS: usize = 3;

type Sampler<'a> = Box<dyn FnMut(&mut Timer, usize) + 'a>;

struct Side<'a> {
    name: String,
    role: Role,
    /// The grain sizes on offer, and after tuning the best alone. Empty if it has none.
    grains: Vec<usize>,
    sampler: Sampler<'a>,
}

impl Side<'_> {
    fn sample(&mut self, grain: usize, timer: &mut Timer) {
        let before = timer.observations.len();
        (self.sampler)(timer, grain);
        assert!(timer.observations.len() > before, "{} timed nothing", self.name);
        let is_quiet = quiet::wait_until_asleep(std::process::id());
        assert!(is_quiet, "threads were still busy long after a sample of {}", self.name);
    }

    fn grain(&self) -> usize {
        self.grains.first().copied().unwrap_or(0)
    }

    /// Warms it up, and picks its grain from samples that are then thrown away, so that a lucky
    /// one does not count.
    fn prepare(&mut self) {
        self.sample(self.grain(), &mut Timer::default());
        if self.grains.len() < 2 {
            return;
        }
        let mut trials: Vec<_> = self.grains.iter().map(|&n| (n, Timer::default())).collect();
        for _ in 0..TUNING_ROUNDS {
            for (grain, timer) in &mut trials {
                self.sample(*grain, timer);
            }
        }
        let medians =
            trials.into_iter().map(|(n, timer)| (n, Summary::of(timer.observations).median));
        self.grains = Vec::from_iter(medians.min_by(|a, b| a.1.total_cmp(&b.1)).map(|best| best.0));
    }
}

/// A line of the table. Give it its sides and targets, then [`run`](Self::run) it.
#[must_use = "a row measures nothing until `run` is called"]
pub struct Row<'a> {
    suite: &'a Suite,
    outcome: RowOutcome,
    items: f64,
    budget: Budget,
    sides: Vec<Side<'a>>,
}

impl<'a> Row<'a> {
    pub(crate) fn new(suite: &'a Suite, name: &str) -> Self {
        Self {
            suite,
            outcome: RowOutcome::named(name),
            items: 1.0,
            budget: Budget::default(),
            sides: Vec::new(),
        }
    }

    /// Divides every observation by `count`, to report a cost per `item`.
    pub fn per(mut self, count: usize, item: &str) -> Self {
        self.items = count as f64;
        self.outcome.per = Some(item.to_owned());
        self
    }

    /// The unit of what the sides [`record`](Timer::record), if it is not nanoseconds.
    pub fn unit(mut self, unit: &str) -> Self {
        self.outcome.unit = Some(unit.to_owned());
        self
    }

    /// Samples in rounds, one sample per side, until there are `min_rounds` and `seconds` have
    /// passed. The default is 7 rounds and 2 seconds. Warming up and tuning come on top.
    pub fn budget(mut self, min_rounds: usize, seconds: f64) -> Self {
        self.budget.min_rounds = min_rounds;
        self.budget.time = Duration::from_secs_f64(seconds);
        self
    }

    /// Adds something that our side should achieve. A miss is reported, and is no error.
    pub fn target(mut self, target: Target) -> Self {
        self.outcome.targets.push(target);
        self
    }

    /// Piecework's side.
    pub fn ours(self, mut sample: impl FnMut(&mut Timer) + 'a) -> Self {
        self.side(OURS, Role::Ours, &[], move |timer, _| sample(timer))
    }

    /// A competitor's side.
    pub fn peer(self, name: &str, mut sample: impl FnMut(&mut Timer) + 'a) -> Self {
        self.side(name, Role::Peer, &[], move |timer, _| sample(timer))
    }

    /// A competitor's side, measured at whichever of `grains` suits it best.
    pub fn tuned_peer(
        self,
        name: &str,
        grains: &[usize],
        sample: impl FnMut(&mut Timer, usize) + 'a,
    ) -> Self {
        self.side(name, Role::Peer, grains, sample)
    }

    /// A side that is shown and that a target can name, but that is no candidate for the best
    /// peer: a plain loop, a floor, or another way of using Piecework.
    pub fn reference(self, name: &str, mut sample: impl FnMut(&mut Timer) + 'a) -> Self {
        self.side(name, Role::Reference, &[], move |timer, _| sample(timer))
    }

    /// Piecework's side, in a program that calls [`serve`](crate::serve).
    pub fn ours_process(self, command: &mut Command) -> Self {
        self.process(OURS, Role::Ours, &[], command)
    }

    /// A competitor's side, in a program that behaves like [`serve`](crate::serve). `grains` may
    /// be empty.
    pub fn peer_process(self, name: &str, grains: &[usize], command: &mut Command) -> Self {
        self.process(name, Role::Peer, grains, command)
    }

    /// Names a peer that belongs in this row and cannot be run.
    pub fn missing(mut self, name: &str, reason: &str) -> Self {
        self.outcome.missing.push(format!("{name} ({reason})"));
        self
    }

    /// Measures the sides and prints the result.
    pub fn run(mut self) {
        self.sides.iter_mut().for_each(Side::prepare);
        let timers = self.sample_in_rounds();
        for (side, timer) in self.sides.into_iter().zip(timers) {
            let per_item = timer.observations.iter().map(|value| value / self.items).collect();
            self.outcome.sides.push(SideOutcome {
                grain: side.grains.first().copied(),
                name: side.name,
                role: side.role,
                summary: Summary::of(per_item),
            });
        }
        self.suite.add(self.outcome);
    }

    fn sample_in_rounds(&mut self) -> Vec<Timer> {
        let mut timers: Vec<_> = self.sides.iter().map(|_| Timer::default()).collect();
        let (budget, start) = (self.budget.at(self.suite.effort()), Instant::now());
        for round in (0..).take_while(|&rounds| !budget.is_spent(rounds, start.elapsed())) {
            let mut turns: Vec<_> = self.sides.iter_mut().zip(&mut timers).collect();
            // So that no side always inherits the caches of the same neighbour.
            if round % 2 == 1 {
                turns.reverse();
            }
            let first = (round / 2) % turns.len().max(1);
            turns.rotate_left(first);
            for (side, timer) in turns {
                side.sample(side.grain(), timer);
            }
        }
        timers
    }

    fn side(
        mut self,
        name: &str,
        role: Role,
        grains: &[usize],
        sampler: impl FnMut(&mut Timer, usize) + 'a,
    ) -> Self {
        if self.suite.wants_side(name) {
            let (name, grains) = (name.to_owned(), grains.to_vec());
            self.sides.push(Side { name, role, grains, sampler: Box::new(sampler) });
        }
        self
    }

    fn process(self, name: &str, role: Role, grains: &[usize], command: &mut Command) -> Self {
        if !self.suite.wants_side(name) {
            return self;
        }
        match Process::start(command) {
            Ok(mut child) => self.side(name, role, grains, move |timer, grain| {
                timer.observations.extend(child.sample(grain));
            }),
            Err(error) => self.missing(name, &format!("its program did not start: {error}")),
        }
    }
}
