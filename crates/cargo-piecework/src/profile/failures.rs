//! The jobs that did not run to their ends, and whether a panic or the program stopped them.

use std::collections::HashMap;

use serde::Serialize;

use super::analysis::Analysis;
use super::trace::{Cause, JobId};

#[derive(Debug, Serialize)]
pub struct Failure<'a> {
    pub job: JobId,
    pub name: &'a str,
    pub at: &'a str,
    pub outcome: &'a str,
    pub cause: Cause,
    pub message: &'a str,
    pub frame: usize,
}

/// The first of the failures that have one place, outcome, cause and message.
#[derive(Debug, Serialize)]
pub struct Alike<'a> {
    #[serde(flatten)]
    pub first: &'a Failure<'a>,
    pub times: u64,
    /// Whether some have another name.
    pub has_other_names: bool,
}

pub fn list(analysis: &Analysis) -> Vec<Failure<'_>> {
    let trace = &analysis.trace;
    let failures = trace.failures.iter().map(|failure| {
        let label = trace.job_label(failure.job);
        Failure {
            job: failure.job,
            name: label.map_or("(unknown)", |label| &label.name),
            at: label.map_or("", |label| &label.at),
            outcome: &failure.outcome,
            cause: failure.cause.unwrap_or(Cause::Cancellation),
            message: &failure.message,
            frame: analysis.frame_at(failure.time),
        }
    });
    failures.collect()
}

/// Those with this cause, the skipped jobs last. A program may cancel by the thousand.
pub fn alike<'a>(failures: &'a [Failure<'a>], cause: Cause) -> Vec<Alike<'a>> {
    let (mut rows, mut positions) = (Vec::new(), HashMap::new());
    for failure in failures.iter().filter(|failure| failure.cause == cause) {
        let position = positions.entry((failure.at, failure.outcome, failure.message));
        let position = *position.or_insert_with(|| {
            rows.push(Alike { first: failure, times: 0, has_other_names: false });
            rows.len() - 1
        });
        let row = &mut rows[position];
        row.times += 1;
        row.has_other_names |= row.first.name != failure.name;
    }
    rows.sort_by_key(|row| row.first.outcome == "skipped");
    rows
}
