//! The job that gets a container going again after a failure.
#![allow(unsafe_code)]

use std::any::type_name;

use super::Job;
use super::declared::Declared;
use super::work::Once;
use crate::{JobHandle, Tracked};

impl<T: 'static> Tracked<T> {
    /// [`recover`](Self::recover) as a job: it follows the last writer and the readers since, runs
    /// whether or not that writer failed, and forgets the failure.
    ///
    /// It fails if the value was to come from a job that failed before it returned one.
    ///
    /// ```
    /// use piecework::prelude::*;
    ///
    /// let mut chunk = Tracked::new(vec![0; 1000]);
    /// for_each(&mut chunk, |cell| *cell = 1).schedule().cancel();
    /// chunk.recover_with(Vec::clear); // returns at once
    /// assert!(chunk.get().is_empty());
    /// ```
    #[track_caller]
    pub fn recover_with<F: FnOnce(&mut T) + Send + 'static>(&mut self, repair: F) -> JobHandle {
        let writer = self.handle();
        let (access, cell) = self.for_writer();
        let body = move |()| {
            // SAFETY: the job is the container's writer, and its access keeps the cell alive.
            match unsafe { cell.slot() } {
                Some(value) => repair(value),
                None => no_value_to_recover(&writer),
            }
        };
        let work = Once { parameters: (), body: Some(body) };
        Declared::new(type_name::<F>(), access.despite_failure(), work).schedule()
    }
}

#[cold]
fn no_value_to_recover(writer: &JobHandle) -> ! {
    let error = writer.join().expect_err("only a failed job leaves no value");
    panic!("there is no value to recover, because {error}");
}
