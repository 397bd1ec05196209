//! A record that something outside the scheduler finishes.

use crate::execute;
use crate::label::Label;
use crate::record::{Ending, JobRef};

/// Dropping it cancels it, unless it has been fired.
pub struct Signal(JobRef);

impl Signal {
    pub fn new(label: Label) -> Self {
        Self(JobRef::signal(label))
    }

    pub fn record(&self) -> &JobRef {
        &self.0
    }

    pub fn fire(&self) {
        execute::start(self.0.end_signal(Ending::Fired));
    }
}

impl Drop for Signal {
    fn drop(&mut self) {
        execute::start(self.0.end_signal(Ending::Cancelled));
    }
}
