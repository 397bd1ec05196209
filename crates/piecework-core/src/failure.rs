//! The root cause of a failure, shared by the job that failed and all that it made skip.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::atomic::{AtomicU64, fence};

use crate::label::Label;

pub(crate) type PanicPayload = Box<dyn Any + Send>;

/// A job's work stopped early because the job was cancelled.
#[derive(Debug)]
pub struct Cancelled;

static REPORTS: AtomicU64 = AtomicU64::new(0);

/// A moment, told by how many failures the program had been given by then.
#[derive(Clone, Copy)]
pub(crate) struct ReportCount(u64);

impl ReportCount {
    #[inline]
    pub(crate) fn now() -> Self {
        Self(REPORTS.load(Relaxed))
    }
}

#[derive(Debug)]
enum Cause {
    Panic(String),
    Cancellation,
    /// The job was bound to a thread that will not run it.
    Abandonment,
}

#[derive(Debug)]
struct Root {
    label: Label,
    cause: Cause,
    /// The number of its latest report, or 0.
    reported: AtomicU64,
}

#[derive(Clone, Debug)]
pub struct Failure(Arc<Root>);

impl Failure {
    fn new(label: &Label, cause: Cause) -> Self {
        let reported = AtomicU64::new(0);
        Self(Arc::new(Root { label: label.clone(), cause, reported }))
    }

    #[cold]
    pub fn cancellation(label: &Label) -> Self {
        Self::new(label, Cause::Cancellation)
    }

    #[cold]
    pub(crate) fn abandonment(label: &Label) -> Self {
        Self::new(label, Cause::Abandonment)
    }

    #[cold]
    pub(crate) fn panic(label: &Label, payload: PanicPayload) -> Self {
        let message = match (payload.downcast_ref::<&str>(), payload.downcast_ref::<String>()) {
            (Some(text), _) => text,
            (_, Some(text)) => text.as_str(),
            _ => "a value that is not text",
        };
        let failure = Self::new(label, Cause::Panic(message.to_owned()));
        discard(payload);
        failure
    }

    /// Runs a job's user code, and turns a panic or an early stop into that job's failure.
    #[inline]
    pub fn catch(label: &Label, work: impl FnOnce() -> Result<(), Cancelled>) -> Result<(), Self> {
        match catch_unwind(AssertUnwindSafe(work)) {
            Ok(Ok(())) => Ok(()),
            Ok(Err(Cancelled)) => Err(Self::cancellation(label)),
            Err(payload) => Err(Self::panic(label, payload)),
        }
    }

    pub fn label(&self) -> &Label {
        &self.0.label
    }

    /// Whether `label` says nothing that the root's own label does not.
    pub fn began_at(&self, label: &Label) -> bool {
        self.0.label.name.as_str() == label.name.as_str() && self.0.label.location == label.location
    }

    pub fn panic_message(&self) -> Option<&str> {
        if let Cause::Panic(message) = &self.0.cause { Some(message) } else { None }
    }

    /// Notes that the program has been told, so that a scope does not raise it again.
    pub fn mark_reported(&self) {
        self.0.reported.fetch_max(REPORTS.fetch_add(1, Relaxed) + 1, Relaxed);
    }

    pub(crate) fn is_reported_since(&self, moment: ReportCount) -> bool {
        self.0.reported.load(Relaxed) > moment.0
    }

    /// Tells live root causes apart.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// Whether nobody else has it. If so, every report of it is seen from here on.
    pub(crate) fn is_unique(&self) -> bool {
        let is_unique = Arc::strong_count(&self.0) == 1;
        fence(Acquire);
        is_unique
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let job = self.label();
        match &self.0.cause {
            Cause::Panic(message) => write!(f, "{job} panicked: {message}"),
            Cause::Cancellation => write!(f, "{job} was cancelled"),
            Cause::Abandonment => write!(
                f,
                "{job} was cancelled, since its `Local` was dropped or its thread has ended"
            ),
        }
    }
}

/// Drops a panic's payload, whose own destructor may panic.
#[cold]
pub(crate) fn discard(payload: PanicPayload) {
    if let Err(second) = catch_unwind(AssertUnwindSafe(|| drop(payload)))
        && !(second.is::<&str>() || second.is::<String>())
    {
        // Anything but text could panic in its turn, without end.
        std::mem::forget(second);
    }
}

/// Runs user code that belongs to no job. The panic hook is all that hears of its panic.
pub fn contain(user_code: impl FnOnce()) {
    if let Err(payload) = catch_unwind(AssertUnwindSafe(user_code)) {
        discard(payload);
    }
}

/// Drops a user's value. If the thread is unwinding already, a second panic would abort the process,
/// so it is contained.
pub fn drop_with_care<T>(value: T) {
    if std::thread::panicking() { contain(|| drop(value)) } else { drop(value) }
}

/// Guards a stretch whose frame other threads borrow from. Forget it at the stretch's end.
pub struct AbortOnUnwind;

impl Drop for AbortOnUnwind {
    fn drop(&mut self) {
        std::process::abort();
    }
}
