//! How a job is named in messages.

use std::fmt;
use std::panic::Location;
use std::sync::Arc;

use crate::trace::hooks::{self, TraceId};

/// A job's name, in two words.
#[derive(Clone, Debug)]
pub(crate) enum Name {
    Static(&'static str),
    Owned(Arc<String>),
}

impl Name {
    pub(crate) fn as_str(&self) -> &str {
        match self {
            Self::Static(name) => name,
            Self::Owned(name) => name,
        }
    }
}

/// Quotes the name, and escapes what a terminal would act on.
impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("`")?;
        for character in self.as_str().chars() {
            if character.is_control() {
                write!(f, "{}", character.escape_default())?;
            } else {
                write!(f, "{character}")?;
            }
        }
        f.write_str("`")
    }
}

/// A job's name, and where it was scheduled.
#[derive(Clone, Debug)]
pub(crate) struct Label {
    pub(crate) name: Name,
    pub(crate) location: &'static Location<'static>,
    pub(crate) trace: TraceId,
}

impl Label {
    #[inline]
    #[track_caller]
    pub(crate) fn here(name: &'static str) -> Self {
        Self { name: Name::Static(name), location: Location::caller(), trace: TraceId::default() }
    }

    /// Whether dropping it does anything.
    #[inline]
    pub(super) fn owns_memory(&self) -> bool {
        matches!(self.name, Name::Owned(_))
    }

    /// A trace shows only the junctions that it has edges for.
    pub(crate) fn junction(trace: TraceId) -> Self {
        let mut label = Self { trace, ..Self::here("combined handle") };
        if trace != TraceId::default() {
            hooks::scheduled(&mut label);
        }
        label
    }

    /// For a job that the caller is scheduling. `trace` is that of its prerequisites so far.
    #[inline]
    #[track_caller]
    pub(crate) fn scheduled(name: Name, trace: TraceId) -> Self {
        let mut label = Self { name, location: Location::caller(), trace };
        hooks::scheduled(&mut label);
        label
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "job {} (scheduled at {})", self.name, self.location)
    }
}
