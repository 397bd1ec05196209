//! What a random program is, and the arithmetic that its jobs do.

use std::fmt;

use fastrand::Rng;
use piecework::Priority;

/// How many tracked lists a program has. Steps name them by index.
pub const SLOTS: usize = 5;
/// Sets of steps are bit masks.
const MOST_STEPS: usize = 40;

/// Each step leaves a handle, which later steps name by the step's index.
pub struct Program {
    seed: usize,
    pub initial: [Vec<u64>; SLOTS],
    pub steps: Vec<Step>,
}

#[derive(Debug)]
pub enum Step {
    Start(Work, Options),
    Combine(Vec<usize>),
    /// It may come too late.
    Cancel(usize),
    Join(usize),
    Await(usize),
    Poll(usize),
    Get(usize),
    TryGetMut(usize),
    /// Pushes to the list, on the calling thread.
    GetMut(usize),
    /// Looks at the list, and puts it back to how it began.
    Recover(usize),
    /// Schedules a job that puts the list back to how it began.
    RecoverWith(usize),
    /// Drops the tracked list, and makes it anew.
    Replace(usize),
}

#[derive(Debug)]
pub enum Work {
    /// Reports a digest of its inputs.
    Read {
        inputs: Vec<usize>,
    },
    /// Changes the list's contents and length. Its body joins earlier steps, and may check a whole
    /// program of its own.
    Write {
        target: usize,
        inputs: Vec<usize>,
        joins: Vec<usize>,
        nested: Option<usize>,
    },
    /// Returns a list, which takes the target's place.
    Produce {
        target: usize,
        inputs: Vec<usize>,
    },
    /// Changes each element.
    Stir {
        target: usize,
        input: usize,
        route: Route,
    },
    Gather {
        target: usize,
        input: usize,
        append: bool,
    },
}

/// How a job reaches the elements of a list.
#[derive(Clone, Copy, Debug)]
pub enum Route {
    Elements,
    /// A single job runs the parallel one.
    Nested,
    /// An earlier job makes their offsets.
    Rows,
    /// An earlier job makes the picks.
    Picks,
}

#[derive(Debug)]
pub struct Options {
    pub after: Vec<usize>,
    pub launch: Launch,
    pub quirks: Quirks,
    pub priority: Priority,
    /// Whether its handle comes from a group around it.
    pub grouped: bool,
    /// Whether it also follows a job of the calling thread's `Local`.
    pub after_local: bool,
    pub other_pool: Option<usize>,
    pub batch_size: Option<usize>,
    pub max_threads: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Launch {
    Schedule,
    /// It is cancelled before it can start, while a signal holds it back.
    ScheduleAndCancel,
    Run,
    TryRun,
}

#[derive(Clone, Copy, Debug)]
pub struct Quirks {
    pub salt: u64,
    /// A single job panics when its work is done, and a parallel one at this index.
    pub panics: Option<usize>,
    /// Whether it yields its core, which shuffles the threads and makes a loop worth sharing.
    pub dawdles: bool,
}

impl Program {
    pub fn new(seed: usize) -> Self {
        Self::generate(seed, MOST_STEPS, true)
    }

    pub fn nested(seed: usize) -> Self {
        Self::generate(seed, MOST_STEPS / 5, false)
    }

    fn generate(seed: usize, most_steps: usize, may_nest: bool) -> Self {
        let mut random = Rng::with_seed(seed as u64);
        let initial = [(); SLOTS].map(|()| {
            let longest = [2, 20, 20, 20, 20, 100, 100, 600][random.usize(..8)];
            (0..random.usize(..longest)).map(|_| random.u64(..)).collect()
        });
        // Few waits let a deep graph build up, and few failures let data flow far through it.
        let (waits, failures) = (random.u32(0..50), random.u32(0..12));
        let count = random.usize(1..=most_steps);
        let mut author = Author { random, waits, failures, may_nest };
        Self { seed, initial, steps: (0..count).map(|index| author.step(index)).collect() }
    }

    /// Whether the list ever comes from a job, which may fail to return one.
    pub fn produces(&self, slot: usize) -> bool {
        self.steps.iter().any(
            |step| matches!(*step, Step::Start(Work::Produce { target, .. }, _) if target == slot),
        )
    }

    pub fn forget_explicit_dependencies(&mut self) {
        for step in &mut self.steps {
            if let Step::Start(_, options) = step {
                options.after.clear();
            }
        }
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "in the program of seed {}:", self.seed)?;
        self.steps.iter().enumerate().try_for_each(|(index, step)| writeln!(f, "{index}: {step:?}"))
    }
}

/// Rates are in percent.
struct Author {
    random: Rng,
    waits: u32,
    failures: u32,
    may_nest: bool,
}

impl Author {
    fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    /// Mostly few, and now and then more than a job's record has room for. They may repeat.
    fn several(&mut self, mut pick: impl FnMut(&mut Rng) -> usize) -> Vec<usize> {
        let count = [0, 0, 0, 1, 1, 1, 2, 2, 3, 9][self.random.usize(..10)];
        (0..count).map(|_| pick(&mut self.random)).collect()
    }

    fn earlier_steps(&mut self, index: usize, percent: u32) -> Vec<usize> {
        let has_any = index > 0 && self.chance(percent);
        if has_any { self.several(|random| random.usize(..index)) } else { Vec::new() }
    }

    fn step(&mut self, index: usize) -> Step {
        let slot = self.random.usize(..SLOTS);
        let earlier = self.random.usize(index.saturating_sub(6)..index.max(1));
        if index > 0 && self.chance(self.failures) {
            return Step::Cancel(earlier);
        }
        if index > 0 && self.chance(self.waits) {
            return match self.random.u32(..8) {
                0 => Step::Join(earlier),
                1 => Step::Await(earlier),
                2 => Step::Poll(earlier),
                3 => Step::Get(slot),
                4 => Step::TryGetMut(slot),
                5 => Step::GetMut(slot),
                6 => Step::RecoverWith(slot),
                _ => Step::Recover(slot),
            };
        }
        match self.random.u32(..16) {
            0 => Step::Combine(self.earlier_steps(index, 100)),
            1 => Step::Replace(slot),
            _ => {
                let work = self.work(index, slot);
                let may_run = !matches!(work, Work::Produce { .. });
                Step::Start(work, self.options(index, may_run))
            }
        }
    }

    fn work(&mut self, index: usize, target: usize) -> Work {
        let other = |random: &mut Rng| (target + random.usize(1..SLOTS)) % SLOTS;
        let (input, inputs) = (other(&mut self.random), self.several(other));
        match self.random.u32(..10) {
            0..3 => Work::Read { inputs: [&[target], &inputs[..]].concat() },
            3..6 => {
                let nested = (self.may_nest && self.chance(10)).then(|| self.random.usize(..));
                Work::Write { target, inputs, joins: self.earlier_steps(index, 40), nested }
            }
            6 => Work::Produce { target, inputs },
            7..9 => {
                let routes = [Route::Elements, Route::Nested, Route::Rows, Route::Picks];
                Work::Stir { target, input, route: routes[self.random.usize(..routes.len())] }
            }
            _ => Work::Gather { target, input, append: self.chance(50) },
        }
    }

    fn options(&mut self, index: usize, may_run: bool) -> Options {
        let launch = if self.chance(self.failures / 2) {
            Launch::ScheduleAndCancel
        } else if may_run && self.chance(self.waits / 2) {
            if self.chance(50) { Launch::Run } else { Launch::TryRun }
        } else {
            Launch::Schedule
        };
        let panics = self.chance(self.failures).then(|| self.random.usize(..12));
        Options {
            after: self.earlier_steps(index, 30),
            launch,
            quirks: Quirks { salt: self.random.u64(..), panics, dawdles: self.chance(10) },
            priority: match self.random.u32(..100) {
                0..15 => Priority::Background,
                15..25 => Priority::High,
                _ => Priority::Normal,
            },
            grouped: self.chance(15),
            after_local: self.chance(10),
            other_pool: self.chance(10).then(|| self.random.usize(..2)),
            batch_size: self.chance(30).then(|| self.random.usize(1..20)),
            max_threads: self.chance(15).then(|| self.random.usize(1..4)),
        }
    }
}

/// Neither commutative nor associative, so any change of order shows.
pub fn mix(state: u64, value: u64) -> u64 {
    (state.rotate_left(23) ^ value).wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(1)
}

pub fn digest<'a>(salt: u64, lists: impl IntoIterator<Item = &'a [u64]>) -> u64 {
    lists.into_iter().fold(salt, |state, list| list.iter().copied().fold(mix(state, 0), mix))
}

pub fn rewrite(list: &mut Vec<u64>, key: u64) {
    list.iter_mut().for_each(|x| *x = mix(*x, key));
    list.resize((list.len() + (key >> 62) as usize).saturating_sub(1), key);
}

pub fn produce(key: u64) -> Vec<u64> {
    (0..key >> 59).map(|i| mix(key, i)).collect()
}

pub fn stir(i: usize, x: &mut u64, input: &[u64], salt: u64) {
    *x = mix(*x, input.get(i).copied().unwrap_or(salt));
}

pub fn select(x: u64, salt: u64) -> Option<u64> {
    Some(mix(x, salt)).filter(|mixed| mixed >> 63 == 0)
}
