//! Which of a job's copies is the fastest, judged from trials.
//!
//! No call can be run twice, so a *trial* times the best copy and one *challenger* on neighbouring
//! calls, in random order. One trial proves nothing: neighbours differ, and threads are interrupted.
//! So each adds a bounded amount to the challenger's *evidence*, or takes it away, and a challenger
//! becomes the best when it has enough (a CUSUM test).
//!
//! A trial loses time if the challenger is slower. The next comes after the job has run for long
//! enough to make that loss a small share, and is likelier to go to a challenger that loses little.

use piecework_core::tuning::{
    ENOUGH_EVIDENCE, EVIDENCE_MARGIN, FIRST_TRIAL_AFTER, LEAST_EVIDENCE, LEAST_TRIAL_GAP, PATIENCE,
    PATIENCE_PER_TRIAL, TIMING_NOISE, TRIAL_COST, WARM_UP_SLICES, WORST_SLOWDOWN,
};

use super::copies::CopyId;

const NOISE: f32 = TIMING_NOISE.as_nanos() as f32;
const LEAST_COST: f32 = TRIAL_COST.as_nanos() as f32;

/// How long a copy took over some slices of calls.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub(super) copy: CopyId,
    pub(super) slices: u32,
    pub(super) calls: usize,
    pub(super) nanos: f32,
}

impl Sample {
    pub(super) fn empty(copy: CopyId) -> Self {
        Self { copy, slices: 0, calls: 0, nanos: 0.0 }
    }

    fn nanos_for(self, calls: usize) -> f32 {
        self.nanos * calls as f32 / self.calls as f32
    }

    /// The chance for each slice like these that makes one trial in about this many nanoseconds.
    fn odds_for_gap(self, nanos: f32) -> f32 {
        let nanos = nanos.max((self.nanos + NOISE) * LEAST_TRIAL_GAP);
        (self.nanos + NOISE) / (self.slices as f32 * nanos)
    }
}

#[derive(Clone, Copy)]
struct Entrant {
    copy: CopyId,
    evidence: f32,
    /// What its last trial cost, in nanoseconds.
    cost: f32,
}

pub(super) struct Contest {
    entrants: [Option<Entrant>; CopyId::COUNT],
    best: CopyId,
    /// The challenger that won the last trial.
    favourite: Option<CopyId>,
    warm_slices: u32,
    trials: u32,
    odds: f32,
}

impl Contest {
    /// The first of `copies` is the best until another proves better.
    pub(super) fn new(copies: impl IntoIterator<Item = CopyId>) -> Self {
        let (mut entrants, mut best) = ([None; CopyId::COUNT], None);
        for copy in copies {
            entrants[copy.index()] = Some(Entrant { copy, evidence: 0.0, cost: LEAST_COST });
            best.get_or_insert(copy);
        }
        let odds = if entrants.iter().flatten().count() > 1 { 1.0 } else { 0.0 };
        let best = best.unwrap_or(CopyId::BASELINE);
        Self { entrants, best, favourite: None, warm_slices: 0, trials: 0, odds }
    }

    pub(super) fn best(&self) -> CopyId {
        self.best
    }

    /// The chance that a slice should begin a trial.
    pub(super) fn odds(&self) -> f32 {
        self.odds
    }

    /// Whether the best copy is only to be timed so far, for [`warm_up`](Self::warm_up).
    pub(super) fn is_cold(&self) -> bool {
        self.warm_slices < WARM_UP_SLICES && self.odds > 0.0
    }

    pub(super) fn warm_up(&mut self, sample: Sample) {
        self.warm_slices += 1;
        if self.warm_slices == WARM_UP_SLICES {
            self.odds = sample.odds_for_gap(FIRST_TRIAL_AFTER.as_nanos() as f32);
        }
    }

    /// The copies of the next trial in their order, if there is more than one. `luck` is random.
    pub(super) fn next_trial(&self, luck: u32) -> Option<[CopyId; 2]> {
        let challengers = || self.entrants.iter().flatten().filter(|it| it.copy != self.best);
        let total: f32 = challengers().map(|entrant| entrant.cost.recip()).sum();
        let mut left = total * f32::from((luck >> 16) as u16) / 65_536.0;
        let drawn = challengers().find(|entrant| {
            left -= entrant.cost.recip();
            left < 0.0
        });
        let challenger = self.favourite.or(drawn.map(|entrant| entrant.copy))?;
        Some(if luck & 1 << 15 == 0 { [self.best, challenger] } else { [challenger, self.best] })
    }

    pub(super) fn record(&mut self, samples: [Sample; 2]) {
        let [best, challenger] = match samples {
            [best, other] | [other, best] if best.copy == self.best => [best, other],
            // Another thread's trial has changed the best since this one began.
            _ => return,
        };
        let Some(entrant) = &mut self.entrants[challenger.copy.index()] else { return };
        let calls = best.calls.min(challenger.calls);
        let [best_time, own_time] = [best, challenger].map(|it| it.nanos_for(calls) + NOISE);
        let gain = (best_time / own_time).ln().clamp(-1.0, 1.0) - EVIDENCE_MARGIN;
        entrant.evidence = (entrant.evidence + gain).max(LEAST_EVIDENCE);
        let usual = best.nanos_for(challenger.calls);
        entrant.cost = LEAST_COST + (challenger.nanos - usual).clamp(0.0, usual * WORST_SLOWDOWN);

        self.trials = self.trials.saturating_add(1);
        let patience = (self.trials as f32 * PATIENCE_PER_TRIAL).min(PATIENCE);
        self.favourite = (gain > 0.0).then_some(entrant.copy);
        self.odds = best.odds_for_gap(if gain > 0.0 { 0.0 } else { entrant.cost * patience });
        if entrant.evidence > ENOUGH_EVIDENCE {
            (self.best, self.favourite) = (entrant.copy, None);
            // What was known of the others was against a slower copy, or on other data.
            for entrant in self.entrants.iter_mut().flatten() {
                entrant.evidence = entrant.evidence.min(0.0);
                if entrant.copy == best.copy {
                    (entrant.evidence, entrant.cost) = (0.0, LEAST_COST);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHUNK_NANOS: f32 = 20_000.0;

    /// A job whose chunks take the same time with whichever copy is the best, as a loop's do.
    struct Simulation {
        contest: Contest,
        random: fastrand::Rng,
        /// Each time is off by up to this factor, either way.
        noise: f32,
    }

    impl Simulation {
        fn new(seed: u64, noise: f32) -> Self {
            let mut contest = Contest::new(CopyId::ALL);
            while contest.is_cold() {
                let copy = contest.best();
                contest.warm_up(Sample { copy, slices: 1, calls: 1, nanos: CHUNK_NANOS });
            }
            Self { contest, random: fastrand::Rng::with_seed(seed), noise }
        }

        /// `times` are for one call of each of `CopyId::ALL`. Returns the total over the least possible.
        fn run(&mut self, chunks: usize, times: [f32; CopyId::COUNT]) -> f32 {
            let time = |copy: CopyId| times[CopyId::COUNT - 1 - copy.index()];
            let (mut spent, mut all_calls) = (0.0_f64, 0.0);
            for _ in 0..chunks {
                let best = self.contest.best();
                let calls = (CHUNK_NANOS / time(best) / 2.0) as usize;
                let is_due = self.random.f32() < 2.0 * self.contest.odds();
                let trial = is_due.then(|| self.contest.next_trial(self.random.u32(..))).flatten();
                let halves = trial.unwrap_or([best; 2]).map(|copy| {
                    let nanos = time(copy) * calls as f32;
                    (spent, all_calls) = (spent + f64::from(nanos), all_calls + calls as f64);
                    let interruption = if self.random.u8(..50) == 0 { 3e6 } else { 0.0 };
                    let error = self.noise.powf(2.0 * self.random.f32() - 1.0);
                    Sample { copy, slices: 1, calls, nanos: nanos * error + interruption }
                });
                if trial.is_some() {
                    self.contest.record(halves);
                }
            }
            (spent / all_calls) as f32 / times.into_iter().fold(f32::MAX, f32::min)
        }
    }

    #[test]
    fn a_steady_job_pays_under_one_percent() {
        for seed in 0..10 {
            for times in [[1.0, 19.0, 1.3, 19.0, 4.0, 19.0], [1.0, 1.0, 1.0, 1.2, 1.5, 2.0]] {
                let mut job = Simulation::new(seed, 1.2);
                job.run(2_000, times);
                let cost = job.run(50_000, times);
                assert!(cost < 1.01, "seed {seed}: {cost} for {times:?}");
            }
        }
    }

    #[test]
    fn one_long_run_leaves_a_slow_widest_copy_early() {
        for seed in 0..10 {
            let mut job = Simulation::new(seed, 1.2);
            let cost = job.run(5_000, [3.0, 3.3, 2.8, 1.0, 3.5, 2.0]);
            assert_eq!(job.contest.best(), CopyId::ALL[3], "seed {seed}");
            assert!(cost < 1.25, "seed {seed}: {cost}");
        }
    }

    #[test]
    fn the_choice_follows_the_data() {
        for seed in 0..10 {
            let mut job = Simulation::new(seed, 1.2);
            job.run(20_000, [1.0, 6.0, 2.0, 6.0, 4.0, 6.0]);
            assert_eq!(job.contest.best(), CopyId::ALL[0], "seed {seed}");
            job.run(50_000, [3.0, 1.0, 3.0, 2.0, 4.0, 3.0]);
            assert_eq!(job.contest.best(), CopyId::ALL[1], "seed {seed}");
        }
    }

    #[test]
    fn neighbours_that_differ_threefold_do_not_mislead() {
        for seed in 0..10 {
            let cost = Simulation::new(seed, 1.7).run(100_000, [1.0, 1.5, 1.5, 2.0, 2.0, 3.0]);
            assert!(cost < 1.02, "seed {seed}: {cost}");
        }
    }
}
