//! Scratch memory that does not fit its block.

use std::collections::BTreeMap;

use super::{Case, Finding, Tally};
use crate::profile::analysis::Analysis;
use crate::profile::trace::{Kind, LabelId};
use crate::profile::units;

#[derive(Default)]
struct Overflows {
    tally: Tally,
    most_bytes: u64,
}

/// Any overflow is reported: the trace sees the time to get a block, but not the page faults and
/// the copying that come with it.
pub(super) fn find(analysis: &Analysis) -> Vec<Finding> {
    let trace = &analysis.trace;
    let mut by_user = BTreeMap::<Option<LabelId>, Overflows>::new();
    for (index, frame) in analysis.frames.iter().enumerate() {
        for slice in frame.slices.iter().map(|&id| trace.slice(id)) {
            if slice.kind != Kind::TempOverflow || slice.time.start < frame.time.start {
                continue;
            }
            let job = trace.enclosing_job(slice.parent);
            let span = slice.parent.map(|parent| trace.slice(parent).label);
            let overflows =
                by_user.entry(job.map_or(span, |job| trace.job(job).label)).or_default();
            overflows.tally.add(Case { at_stake: slice.time.len().max(1), frame: index, job });
            let held = job.map_or(0, |job| trace.job(job).temp_bytes);
            overflows.most_bytes = overflows.most_bytes.max(slice.amount).max(held);
        }
    }
    by_user.into_iter().map(|(user, overflows)| describe(analysis, user, overflows)).collect()
}

fn describe(analysis: &Analysis, user: Option<LabelId>, overflows: Overflows) -> Finding {
    let name = user.map(|label| format!("`{}`", analysis.trace.label(label).name));
    let most = units::size(overflows.most_bytes);
    Finding {
        subject: user,
        finding: format!(
            "{} overflows its Temp block",
            name.as_deref().unwrap_or("Code outside jobs")
        ),
        evidence: format!(
            "It needed up to {most}, and took another block {}. \
             Page faults and copying come on top of the time shown.",
            units::count(overflows.tally.cases, "time"),
        ),
        fix: format!(
            "Release memory sooner with `temp.scope`, or pass `Temp::set_block_size` a little \
             over {most}."
        ),
        tally: overflows.tally,
    }
}
