//! What users are told when a job has failed, or still has their data.

use std::error::Error;
use std::fmt;
use std::panic::Location;

use piecework_core::{Failure, JobRef, Kind, Label};

/// Why a job did not succeed: it panicked, was cancelled, or was skipped after one that was.
///
/// Its `Display` names the job at the root of the failure and quotes its panic.
///
/// ```
/// use piecework::prelude::*;
///
/// let load = job(|| panic!("no such level")).named("load").schedule();
/// let error = job(|| ()).named("spawn").after(&load).schedule().join().unwrap_err();
///
/// assert!(error.is_panic());
/// assert_eq!(error.job_name(), "spawn");
/// assert_eq!(error.root_cause().job_name(), "load");
/// assert_eq!(error.panic_message(), Some("no such level"));
/// ```
#[derive(Clone)]
pub struct JobError {
    failure: Failure,
    /// The job that was asked about, where that is not the root.
    skipped: Option<Label>,
}

impl JobError {
    /// The error of a record that has failed. The failure counts as reported from now on.
    #[cold]
    pub(crate) fn report(record: &JobRef, failure: &Failure) -> Self {
        let label = (record.kind() == Kind::Job).then(|| record.label());
        Self::report_for(label, failure)
    }

    #[cold]
    pub(crate) fn report_for(label: Option<&Label>, failure: &Failure) -> Self {
        failure.mark_reported();
        let skipped = label.filter(|label| !failure.began_at(label)).cloned();
        Self { failure: failure.clone(), skipped }
    }

    #[cold]
    #[track_caller]
    pub(crate) fn raise(self) -> ! {
        panic!("{self}")
    }

    fn label(&self) -> &Label {
        self.skipped.as_ref().unwrap_or(self.failure.label())
    }

    /// Whether the root cause is a panic.
    #[must_use]
    pub fn is_panic(&self) -> bool {
        self.panic_message().is_some()
    }

    /// Whether the root cause is a call of [`JobHandle::cancel`](crate::JobHandle::cancel), or a
    /// [`Signal`](crate::Signal) or [`Local`](crate::Local) that was dropped.
    #[must_use]
    pub fn is_cancelled(&self) -> bool {
        !self.is_panic()
    }

    /// The message of the panic at the root, if the root cause is a panic.
    #[must_use]
    pub fn panic_message(&self) -> Option<&str> {
        self.failure.panic_message()
    }

    /// The name of the job that this error is about, which may only have been skipped.
    #[must_use]
    pub fn job_name(&self) -> &str {
        self.label().name.as_str()
    }

    /// Where that job was scheduled.
    #[must_use]
    pub fn location(&self) -> &'static Location<'static> {
        self.label().location
    }

    /// The error of the job that panicked or was cancelled.
    #[must_use]
    pub fn root_cause(&self) -> Self {
        Self { failure: self.failure.clone(), skipped: None }
    }
}

impl fmt::Display for JobError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(skipped) = &self.skipped {
            write!(f, "{skipped} was skipped because ")?;
        }
        write!(f, "{}", self.failure)
    }
}

impl fmt::Debug for JobError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("JobError").field(&format_args!("{self}")).finish()
    }
}

impl Error for JobError {}

/// Why [`Tracked::try_get`](crate::Tracked::try_get) or
/// [`try_get_mut`](crate::Tracked::try_get_mut) could not give the value.
#[derive(Clone)]
pub struct AccessError(Obstacle);

#[derive(Clone)]
enum Obstacle {
    Writer(Label),
    Reader(Label),
    Failed(JobError),
}

impl AccessError {
    pub(crate) fn being_written(writer: &JobRef) -> Self {
        Self(Obstacle::Writer(writer.label().clone()))
    }

    pub(crate) fn being_read(reader: &JobRef) -> Self {
        Self(Obstacle::Reader(reader.label().clone()))
    }

    pub(crate) fn failed(error: JobError) -> Self {
        Self(Obstacle::Failed(error))
    }

    /// The name of the job that holds the value, or of its last writer if that has failed.
    #[must_use]
    pub fn job_name(&self) -> &str {
        match &self.0 {
            Obstacle::Writer(label) | Obstacle::Reader(label) => label.name.as_str(),
            Obstacle::Failed(error) => error.job_name(),
        }
    }

    /// The failure of the value's last writer. `None` means that trying again later may succeed.
    #[must_use]
    pub fn failure(&self) -> Option<&JobError> {
        match &self.0 {
            Obstacle::Writer(_) | Obstacle::Reader(_) => None,
            Obstacle::Failed(error) => Some(error),
        }
    }
}

impl fmt::Display for AccessError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Obstacle::Writer(job) => write!(f, "{job} has yet to write the value; `get` waits"),
            Obstacle::Reader(job) => write!(f, "{job} has yet to read the value; `get_mut` waits"),
            Obstacle::Failed(error) => {
                write!(f, "{error}; `recover` gives the value, if it was ever produced")
            }
        }
    }
}

impl fmt::Debug for AccessError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AccessError").field(&format_args!("{self}")).finish()
    }
}

impl Error for AccessError {}
