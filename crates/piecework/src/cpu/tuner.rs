//! Each job's choice of copy, and the timing of its trials.
//!
//! For each chunk a thread reads one word that seldom changes, and draws a random number of its
//! own. No thread ever waits here, and no result depends on what is chosen.

use std::cell::Cell;
use std::sync::{LazyLock, Mutex, OnceLock};

use piecework_core::clock::{self, Time};
use piecework_core::tuning::{HALF_A_TRIAL, ROOT_TUNERS};
use piecework_core::{environment, events};

use super::contest::{Contest, Sample};
use super::copies::{AtomicPlan, Choices, Copies, CopyId};

/// Odds are counted in parts of this.
const CERTAIN: u32 = 1 << 28;

/// The choice for one specialisation of one job.
struct Tuner {
    site: OnceLock<usize>,
    /// The best copy, and the odds *against* a trial, plus 1. It starts at 0, for no plan yet.
    plan: AtomicPlan,
    state: Mutex<Option<State>>,
    below: OnceLock<Box<[Tuner; 2]>>,
}

struct State {
    contest: Contest,
    /// The first half of a trial whose chunk ended before the second, and the copy for its second.
    unfinished: Option<(Sample, CopyId)>,
}

impl Tuner {
    const fn new() -> Self {
        Self {
            site: OnceLock::new(),
            plan: AtomicPlan::new(),
            state: Mutex::new(None),
            below: OnceLock::new(),
        }
    }

    #[inline]
    fn of(site: usize) -> &'static Self {
        static TUNERS: [Tuner; ROOT_TUNERS] = [const { Tuner::new() }; ROOT_TUNERS];
        let hash = (site as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let root = &TUNERS[(hash >> (64 - ROOT_TUNERS.ilog2())) as usize];
        if root.site.get() == Some(&site) {
            root
        } else {
            root.find(site, hash << ROOT_TUNERS.ilog2())
        }
    }

    /// Jobs that share a root hang below it, in a binary tree.
    #[inline(never)]
    fn find(&self, site: usize, path: u64) -> &Self {
        if *self.site.get_or_init(|| site) == site {
            return self;
        }
        let below = self.below.get_or_init(|| Box::new([const { Self::new() }; 2]));
        below[(path >> 63) as usize].find(site, path << 1)
    }

    /// The best copy, a credit that is drawn at random, and what each slice takes from that. The
    /// slice that overdraws it is part of a trial.
    #[inline(always)]
    fn draw(&self) -> (CopyId, i32, i32) {
        let (best, against) = self.plan.load();
        (best, (luck() / (u32::MAX / CERTAIN + 1)) as i32, (CERTAIN + 1 - against) as i32)
    }

    /// If there is to be none, it gives the copy to run.
    #[cold]
    fn begin_trial(&self, choices: Choices) -> Result<Trial, CopyId> {
        let Ok(mut state) = self.state.try_lock() else {
            let (best, against) = self.plan.load();
            return Err(if against == 0 { choices.widest() } else { best });
        };
        let state = state.get_or_insert_with(|| {
            let copies = choices.runnable().take(if is_tuning() { usize::MAX } else { 1 });
            State { contest: Contest::new(copies), unfinished: None }
        });
        // A trial begins on a low number, and the next in the sequence is no less predictable.
        let luck = luck();
        let luck = (luck ^ luck >> 15).wrapping_mul(0x2C1B_3C6D);
        let best = state.contest.best();
        let stage = match state.unfinished.take() {
            Some((first, copy)) => Some((copy, Stage::Second(first))),
            None if state.contest.is_cold() => Some((best, Stage::WarmUp)),
            None => state.contest.next_trial(luck).map(|[first, then]| (first, Stage::First(then))),
        };
        self.publish(state);
        stage.map(|(copy, stage)| Trial::begin(copy, stage)).ok_or(best)
    }

    #[cold]
    fn end_trial(&self, trial: Trial) {
        let (stage, sample) = (trial.stage, trial.timed_sample());
        let Ok(mut state) = self.state.try_lock() else { return };
        let Some(state) = &mut *state else { return };
        match stage {
            Stage::WarmUp => state.contest.warm_up(sample),
            Stage::First(then) => state.unfinished = Some((sample, then)),
            Stage::Second(first) if sample.calls == 0 => {
                state.unfinished = Some((first, sample.copy))
            }
            Stage::Second(first) => state.contest.record([first, sample]),
        }
        self.publish(state);
    }

    fn publish(&self, state: &State) {
        let odds = if state.unfinished.is_some() { 1.0 } else { state.contest.odds() };
        let chances = (odds * CERTAIN as f32).ceil() as u32;
        self.plan.store(state.contest.best(), CERTAIN.saturating_sub(chances) + 1);
    }
}

struct Trial {
    stage: Stage,
    sample: Sample,
    /// Of the current half.
    start: Time,
}

impl Trial {
    fn begin(copy: CopyId, stage: Stage) -> Self {
        Self { stage, sample: Sample::empty(copy), start: Time::now() }
    }

    fn timed_sample(&self) -> Sample {
        Sample { nanos: self.start.elapsed().as_nanos() as f32, ..self.sample }
    }

    /// Counts a slice, and goes on to the second half when the first is long enough.
    fn is_over_after(&mut self, calls: usize) -> bool {
        (self.sample.slices, self.sample.calls) =
            (self.sample.slices + 1, self.sample.calls + calls);
        // The shortest slices would run in the shadow of a reading of the clock, if each had one.
        let is_long = self.sample.slices.is_power_of_two() && self.start.elapsed() >= HALF_A_TRIAL;
        match self.stage {
            Stage::WarmUp => true,
            Stage::First(then) if is_long => {
                *self = Self::begin(then, Stage::Second(self.timed_sample()));
                false
            }
            Stage::First(_) => false,
            Stage::Second(first) => is_long || self.sample.calls >= first.calls,
        }
    }
}

#[derive(Clone, Copy)]
enum Stage {
    WarmUp,
    /// With the copy for the second half.
    First(CopyId),
    /// With the outcome of the first half.
    Second(Sample),
}

/// Chooses the copy for each of the slices that one thread runs in a row. If it is dropped without
/// [`end`](Self::end), as by a panic, its trial counts for nothing.
pub(crate) struct Chooser {
    /// `None` for a job with one copy.
    tuner: Option<&'static Tuner>,
    /// `None` for a closure.
    choices: Option<Choices>,
    best: CopyId,
    /// These two are from [`Tuner::draw`].
    credit: i32,
    chances: i32,
    trial: Option<Trial>,
}

impl Chooser {
    /// `site` is the address of a function that only this job has.
    #[inline(always)]
    pub(crate) fn new(site: usize, choices: Option<Choices>) -> Self {
        let tuner = choices.filter(|it| !it.is_one()).map(|_| Tuner::of(site));
        let mut this =
            Self { tuner, choices, best: CopyId::BASELINE, credit: 0, chances: 0, trial: None };
        tuner.inspect(|tuner| this.follow_plan(tuner));
        this
    }

    #[inline(always)]
    fn follow_plan(&mut self, tuner: &Tuner) {
        (self.best, self.credit, self.chances) = tuner.draw();
    }

    /// The copy for the next slice. `has_choice` is a constant, which spares a job with one copy
    /// the counting.
    #[inline(always)]
    pub(crate) fn begin_slice(&mut self, has_choice: bool) -> CopyId {
        if !has_choice {
            return CopyId::BASELINE;
        }
        self.credit -= self.chances;
        if self.credit >= 0 { self.best } else { self.begin_timed_slice() }
    }

    /// The slice had this many calls, which is at least 1.
    #[inline(always)]
    pub(crate) fn end_slice(&mut self, has_choice: bool, calls: usize) {
        if has_choice && self.credit < 0 {
            self.end_timed_slice(calls);
        }
    }

    #[cold]
    fn begin_timed_slice(&mut self) -> CopyId {
        let (Some(tuner), Some(choices)) = (self.tuner, self.choices) else { return self.best };
        match self.trial.take().map_or_else(|| tuner.begin_trial(choices), Ok) {
            Ok(trial) => self.trial.insert(trial).sample.copy,
            Err(best) => best,
        }
    }

    #[cold]
    fn end_timed_slice(&mut self, calls: usize) {
        let Some(tuner) = self.tuner else { return };
        if let Some(trial) = self.trial.take_if(|trial| trial.is_over_after(calls)) {
            tuner.end_trial(trial);
        }
        match self.trial {
            Some(_) => (self.credit, self.chances) = (0, 1),
            None => self.follow_plan(tuner),
        }
    }

    /// Hands an unfinished trial on to the job's next chunk, and tells the trace of the choice.
    #[inline(always)]
    pub(crate) fn end(self) {
        if let (Some(tuner), Some(trial)) = (self.tuner, self.trial) {
            tuner.end_trial(trial);
        }
        if self.choices.is_some() {
            events::chose_copy(|| self.best.index());
        }
    }
}

/// Has `run` make `calls` calls as one slice, with the copy that a [`Chooser`] would give it.
#[inline(always)]
pub(crate) fn in_one_slice<R>(
    site: usize,
    choices: Option<Choices>,
    calls: usize,
    run: impl FnOnce(CopyId) -> R,
) -> R {
    #[cold]
    fn begin(
        tuner: &'static Tuner,
        choices: Choices,
        slot: &mut Option<(&Tuner, Trial)>,
    ) -> CopyId {
        match tuner.begin_trial(choices) {
            Ok(trial) => slot.insert((tuner, trial)).1.sample.copy,
            Err(best) => best,
        }
    }

    /// Returns the best copy, which is the one that a trace names.
    #[cold]
    fn end(tuner: &Tuner, mut trial: Trial, calls: usize) -> CopyId {
        trial.is_over_after(calls);
        tuner.end_trial(trial);
        tuner.plan.load().0
    }

    let (mut copy, mut trial) = (CopyId::BASELINE, None);
    if let Some(choices) = choices.filter(|choices| !choices.is_one()) {
        let tuner = Tuner::of(site);
        let (best, credit, chances) = tuner.draw();
        copy = if credit >= chances { best } else { begin(tuner, choices, &mut trial) };
    }
    let result = run(copy);
    if let Some((tuner, trial)) = trial {
        copy = end(tuner, trial, calls);
    }
    if choices.is_some() {
        events::chose_copy(|| copy.index());
    }
    result
}

impl<const HIGHEST: u8, const LANES: bool> Copies<HIGHEST, LANES> {
    /// Runs a job that is called once. Its trials compare one run with the next.
    #[inline]
    pub fn run_fastest<R, F: FnOnce(CopyId) -> R>(self, job: F) -> R {
        let site = Self::run_fastest::<R, F> as fn(Self, F) -> R as usize;
        in_one_slice(site, Some(Self::CHOICES), 1, job)
    }
}

/// The next of a sequence that spreads evenly over its range, whatever the stride it is read at.
#[inline(always)]
fn luck() -> u32 {
    thread_local!(static LUCK: Cell<u32> = const { Cell::new(0) });
    LUCK.set(LUCK.get().wrapping_add(0x9E37_79B9));
    LUCK.get()
}

fn is_tuning() -> bool {
    static IS_TUNING: LazyLock<bool> = LazyLock::new(|| {
        let parse = |text: &str| matches!(text, "on" | "off").then(|| text == "on");
        environment::read("PIECEWORK_TUNE", "on or off", parse).unwrap_or(true)
    });
    !clock::STOPPED && *IS_TUNING
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_site_has_a_tuner_of_its_own() {
        let tuners = || (1..=10 * ROOT_TUNERS).map(|site| std::ptr::from_ref(Tuner::of(16 * site)));
        assert!(tuners().eq(tuners()));
        assert_eq!(tuners().collect::<std::collections::HashSet<_>>().len(), 10 * ROOT_TUNERS);
    }

    /// Trials span chunks of one slice, and lie within those of many.
    #[test]
    fn a_job_starts_with_its_widest_copy_and_leaves_it_if_it_is_slow() {
        for (site, slices) in [(1, 1), (2, 1000)] {
            let run_chunk = || {
                let mut chooser = Chooser::new(site, Some(Copies::<0, true>::CHOICES));
                let mut last = CopyId::BASELINE;
                for _ in 0..slices {
                    last = chooser.begin_slice(true);
                    let (start, micros) = (Time::now(), if last.has_lanes() { 20 } else { 1 });
                    while start.elapsed() < Time::from_micros(micros) {}
                    chooser.end_slice(true, 1);
                }
                chooser.end();
                last
            };
            assert!(run_chunk().has_lanes() || slices > 1);
            let has_changed =
                |_| run_chunk() == CopyId::BASELINE && !Tuner::of(site).plan.load().0.has_lanes();
            assert!((0..100_000 / slices).any(has_changed));
        }
    }
}
