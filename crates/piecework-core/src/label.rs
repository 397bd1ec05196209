//! How a job is named in messages.

use std::fmt;
use std::panic::Location;
use std::sync::Arc;

/// Tells a job from all others, which its record's address does not. A recorder hands these out,
/// and the default is that of a job that none has seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TraceId(pub u64);

/// A job's name, in two words.
#[derive(Clone, Debug)]
pub enum Name {
    Static(&'static str),
    Owned(Arc<String>),
}

impl Name {
    pub fn as_str(&self) -> &str {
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
pub struct Label {
    pub name: Name,
    pub location: &'static Location<'static>,
    pub trace: TraceId,
}

impl Label {
    #[inline]
    #[track_caller]
    pub fn here(name: &'static str) -> Self {
        Self { name: Name::Static(name), location: Location::caller(), trace: TraceId::default() }
    }

    /// Whether dropping it does anything.
    #[inline]
    pub(crate) fn owns_memory(&self) -> bool {
        matches!(self.name, Name::Owned(_))
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "job {} (scheduled at {})", self.name, self.location)
    }
}
