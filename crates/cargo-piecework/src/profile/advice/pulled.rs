//! A job that was not meant for a frame, and holds it up.

use std::collections::BTreeMap;

use super::{Case, Finding, Tally};
use crate::profile::analysis::Analysis;
use crate::profile::analysis::pulls::Pull;
use crate::profile::explanation::Pulled;
use crate::profile::trace::{LabelId, Nanos, Why};
use crate::profile::units;

/// One frame is enough: such a job is rare by design, and the hitch is what players see.
pub(super) fn find(analysis: &Analysis) -> Vec<Finding> {
    let trace = &analysis.trace;
    // By place, since each call may have another name.
    let mut by_place = BTreeMap::<&str, (Tally, LabelId, Pull)>::new();
    for (frame, breakdown) in analysis.breakdowns.iter().enumerate() {
        for &pull in &breakdown.pulls {
            let Some(label) = trace.job(pull.job).label else { continue };
            let entry = by_place.entry(&trace.label(label).at);
            let (tally, subject, worst) = entry.or_insert_with(|| (Tally::default(), label, pull));
            if pull.time > worst.time {
                (*subject, *worst) = (label, pull);
            }
            tally.add(Case { at_stake: pull.time, frame, job: Some(pull.job) });
        }
    }
    // Any job is slow once its thread has lost the CPU. So an ordinary one must explain more than that,
    // or be pulled for most of the time that it ever runs.
    let mut time_run = BTreeMap::<LabelId, Nanos>::from_iter(by_place.values().map(|it| (it.1, 0)));
    for (label, run) in trace.jobs.iter().filter_map(|job| job.label.zip(job.run)) {
        time_run.entry(label).and_modify(|time| *time += run.len());
    }
    let is_beyond_doubt = |(tally, label, worst): &(Tally, LabelId, Pull)| {
        let doubt = trace.cpu_wait.unwrap_or(0).min(time_run[label] / 2);
        trace.job(worst.job).is_background || tally.at_stake > doubt
    };
    let found = by_place.into_values().filter(is_beyond_doubt);
    found.map(|(tally, label, worst)| describe(analysis, tally, label, &worst)).collect()
}

fn describe(analysis: &Analysis, tally: Tally, label: LabelId, worst: &Pull) -> Finding {
    let worst = Pulled::new(analysis, tally.worst.frame, worst);
    let fix = match worst.why {
        Some(Why::WriteAfterRead) => {
            "A write waits for every earlier reader. Give the slow reader a copy of the data, or \
             hold the write back until the reader's handle `is_completed()`."
        }
        _ => {
            "Whatever needs a job waits for it, at any priority. Use its result only once its \
             handle `is_completed()`, and let it write a container of its own until then."
        }
    };
    Finding {
        subject: Some(label),
        finding: format!(
            "`{}` is pulled into {}",
            worst.name,
            units::count(tally.frames.len() as u64, "frame")
        ),
        evidence: worst.text,
        fix: fix.into(),
        tally,
    }
}
