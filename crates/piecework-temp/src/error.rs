//! The error of `try_reserve`.

use std::error::Error;
use std::fmt;

use allocator_api2::collections::{self, TryReserveErrorKind};

/// A Temp collection could not get the room that `try_reserve` asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TryReserveError {
    /// The size that the system refused, or `None` if the size overflowed.
    refused_bytes: Option<usize>,
}

impl TryReserveError {
    pub(super) fn of_vec(error: collections::TryReserveError) -> Self {
        let refused_bytes = match error.kind() {
            TryReserveErrorKind::CapacityOverflow => None,
            TryReserveErrorKind::AllocError { layout, .. } => Some(layout.size()),
        };
        Self { refused_bytes }
    }

    pub(super) fn of_map(error: hashbrown::TryReserveError) -> Self {
        let refused_bytes = match error {
            hashbrown::TryReserveError::CapacityOverflow => None,
            hashbrown::TryReserveError::AllocError { layout } => Some(layout.size()),
        };
        Self { refused_bytes }
    }
}

impl fmt::Display for TryReserveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.refused_bytes {
            Some(bytes) => write!(f, "the system refused {bytes} bytes of Temp memory"),
            None => f.write_str("capacity overflow: a Temp collection cannot be that large"),
        }
    }
}

impl Error for TryReserveError {}
