//! What a trace lacks, in words. Nothing may be missing in silence.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use super::trace::Trace;
use super::units::{count, time};

/// How many of the unfinished jobs are named.
const NAMES_SHOWN: usize = 3;

pub fn list(trace: &Trace) -> Vec<String> {
    let dropped = trace.dropped.map(|dropped| {
        format!(
            "The first {} ({}) were dropped to save memory; PIECEWORK_TRACE_MIB keeps more.",
            time(dropped.time_ns),
            count(dropped.events, "event"),
        )
    });
    let cut_short = trace.is_cut_short.then(|| {
        "The program did not end normally. The trace has all that had ended by then.".to_owned()
    });
    let cut_spans = (trace.cut_from_spans > 0).then(|| {
        let lost = time(trace.cut_from_spans);
        format!("Too many spans cross each other at once, so {lost} of their time is left out.")
    });
    [dropped, cut_short, unfinished(trace), cut_spans].into_iter().flatten().collect()
}

pub fn other_recorder(trace: &Path) -> String {
    format!(
        "Another process or dynamic library recorded its jobs apart; \
         `cargo piecework profile {}` shows them.",
        trace.display()
    )
}

fn unfinished(trace: &Trace) -> Option<String> {
    let failed: HashSet<_> = trace.failures.iter().map(|failure| failure.job).collect();
    let jobs = trace.jobs.iter().zip(0..).filter(|&(job, id)| {
        job.run.is_none() && !failed.contains(&id) && !trace.is_handle(job) && !trace.is_signal(job)
    });
    let labels: Vec<_> = jobs.filter_map(|(job, _)| Some(trace.label(job.label?))).collect();
    let names: BTreeSet<_> = labels.iter().map(|label| &label.name).collect();
    let more = if names.len() > NAMES_SHOWN { " and others" } else { "" };
    let names: Vec<_> = names.iter().take(NAMES_SHOWN).map(|name| format!("`{name}`")).collect();
    (!labels.is_empty()).then(|| {
        format!(
            "{} had not ended when the recording did, and so took no time here: {}{more}.",
            count(labels.len() as u64, "job"),
            names.join(", "),
        )
    })
}
