//! What to change, with the evidence and the time at stake.
//!
//! Each rule estimates how much shorter the frames could be. It counts only time in which a core
//! was free to take the work, so a program that fills its cores is not told to overlap more.

mod chain;
mod pulled;
mod stall;
mod temp;
mod tiny;
mod uneven;

use std::cmp::Reverse;

use serde::Serialize;

use super::analysis::Analysis;
use super::trace::{JobId, LabelId, Nanos};
use super::units;

/// Less than this share of the frames' time is within the noise of a run.
const WORTH_SAYING: f64 = 0.05;
/// A fault must show in one of this many frames. Rarer ones are mostly a thread losing its core.
const RAREST: usize = 3;
/// A fault in this many frames, and this part of those that could have it, is the program's own
/// however busy the machine was.
const STEADY_FRAMES: usize = 20;
const STEADY_PERCENT: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    Stall,
    ContainerChain,
    TinyJobs,
    UnevenJob,
    TempOverflow,
    PulledJob,
}

#[derive(Debug, Serialize)]
pub struct Advice {
    pub rule: Rule,
    /// The name of the call, container or job to change.
    pub subject: String,
    pub at: String,
    pub finding: String,
    pub evidence: String,
    pub fix: String,
    /// Per frame.
    pub at_stake_ns: Nanos,
    pub share: f64,
    /// Where it is easiest to see.
    pub frame: usize,
    pub job: Option<JobId>,
}

/// What a rule has found about one label, over the whole trace.
struct Finding {
    subject: Option<LabelId>,
    tally: Tally,
    finding: String,
    evidence: String,
    fix: String,
}

/// Adds up the cases of one fault, and remembers the worst.
#[derive(Default)]
struct Tally {
    at_stake: Nanos,
    /// Those with any time at stake.
    cases: u64,
    /// Each frame that has the subject, with what was at stake in it.
    frames: Vec<(usize, Nanos)>,
    worst: Case,
}

#[derive(Clone, Copy, Default)]
struct Case {
    at_stake: Nanos,
    frame: usize,
    job: Option<JobId>,
}

impl Tally {
    /// Cases come in the order of their frames.
    fn add(&mut self, case: Case) {
        if self.frames.is_empty() || case.at_stake > self.worst.at_stake {
            self.worst = case;
        }
        self.at_stake += case.at_stake;
        self.cases += u64::from(case.at_stake > 0);
        match self.frames.last_mut() {
            Some((frame, at_stake)) if *frame == case.frame => *at_stake += case.at_stake,
            _ => self.frames.push((case.frame, case.at_stake)),
        }
    }
}

/// The most time at stake first.
pub fn advise(analysis: &Analysis) -> Vec<Advice> {
    let findings = [
        (Rule::Stall, stall::find(analysis)),
        (Rule::ContainerChain, chain::find(analysis)),
        (Rule::TinyJobs, tiny::find(analysis)),
        (Rule::UnevenJob, uneven::find(analysis)),
        (Rule::TempOverflow, temp::find(analysis)),
        (Rule::PulledJob, pulled::find(analysis)),
    ];
    let findings =
        findings.into_iter().flat_map(|(rule, all)| all.into_iter().map(move |one| (rule, one)));
    let mut advice: Vec<_> =
        findings.map(|(rule, found)| found.into_advice(rule, analysis)).collect();
    advice.sort_by_key(|advice| (Reverse(advice.at_stake_ns), advice.rule));
    advice
}

/// What to tell a reader whose trace was recorded on a busy machine.
pub fn caveat(analysis: &Analysis) -> Option<String> {
    let cpu_wait = analysis.trace.cpu_wait.filter(|&wait| analysis.share(wait) >= WORTH_SAYING)?;
    Some(format!(
        "The machine was busy: threads waited {} a frame for a CPU, which counts as their work. \
         Advice that this alone could explain is left out.",
        units::time(analysis.per_frame(cpu_wait)),
    ))
}

/// For a fault that shows as time in which a core was free. A thread that has lost its CPU, and so
/// seems to work on while the others run dry, looks just the same, but not in frame after frame.
fn is_beyond_doubt(analysis: &Analysis, tally: &Tally) -> bool {
    let costly = costly_frames(analysis, tally);
    let is_steady = costly >= STEADY_FRAMES && costly * 100 >= tally.frames.len() * STEADY_PERCENT;
    is_worth_saying(analysis, tally)
        && (is_steady || tally.at_stake > analysis.trace.cpu_wait.unwrap_or(0))
}

fn is_worth_saying(analysis: &Analysis, tally: &Tally) -> bool {
    analysis.share(tally.at_stake) >= WORTH_SAYING
        && costly_frames(analysis, tally) * RAREST >= tally.frames.len()
}

fn costly_frames(analysis: &Analysis, tally: &Tally) -> usize {
    let costly = tally.frames.iter().filter(|&&(frame, at_stake)| {
        at_stake as f64 >= analysis.frames[frame].time.len() as f64 * WORTH_SAYING
    });
    costly.count()
}

impl Finding {
    fn into_advice(self, rule: Rule, analysis: &Analysis) -> Advice {
        let Self { subject, tally, finding, evidence, fix } = self;
        let label = subject.map(|label| analysis.trace.label(label));
        Advice {
            rule,
            subject: label.map(|label| label.name.clone()).unwrap_or_default(),
            at: label.map(|label| label.at.clone()).unwrap_or_default(),
            finding,
            evidence,
            fix,
            at_stake_ns: analysis.per_frame(tally.at_stake),
            share: analysis.share(tally.at_stake),
            frame: tally.worst.frame,
            job: tally.worst.job,
        }
    }
}

fn job_name(analysis: &Analysis, job: Option<JobId>) -> String {
    let label = job.and_then(|job| analysis.trace.job(job).label);
    label.map_or("its jobs".into(), |label| format!("`{}`", analysis.trace.label(label).name))
}
