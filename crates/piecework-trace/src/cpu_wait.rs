//! How long the system kept this process's threads waiting for a CPU.
//!
//! By the clock, a thread that has lost its CPU to another program looks as if it were at work. This
//! total lets the profiler tell a slow program from a busy machine. Only Linux gives it.

use std::ffi::OsString;
use std::{fs, thread};

/// How many CPUs this process may use.
pub(crate) fn cpus() -> u64 {
    thread::available_parallelism().map_or(1, |cpus| cpus.get() as u64)
}

/// Nanoseconds so far, for each thread that is alive.
#[derive(Debug, Default)]
pub(crate) struct CpuWait(Vec<(OsString, u64)>);

impl CpuWait {
    pub(crate) fn now() -> Self {
        let mut waits = Self::default();
        if cfg!(all(target_os = "linux", not(miri)))
            && let Ok(mut threads) = fs::read_dir("/proc/self/task")
        {
            while let Some(Ok(thread)) = threads.next() {
                if let Some(nanos) = wait_of(&thread) {
                    waits.0.push((thread.file_name(), nanos));
                }
            }
        }
        waits
    }

    /// The sum over the threads that are still alive, if the system tells.
    pub(crate) fn since(&self, earlier: &Self) -> Option<u64> {
        let before = |thread: &OsString| {
            earlier.0.iter().find(|known| known.0 == *thread).map_or(0, |known| known.1)
        };
        let waits = self.0.iter().map(|(thread, wait)| wait.saturating_sub(before(thread)));
        waits.reduce(u64::saturating_add)
    }
}

fn wait_of(thread: &fs::DirEntry) -> Option<u64> {
    // The time on a CPU, the time in a queue for one, and the number of turns.
    let fields = fs::read_to_string(thread.path().join("schedstat")).ok()?;
    fields.split_ascii_whitespace().nth(1)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_may_start_and_end_between_two_readings() {
        let reading =
            |waits: [(&str, u64); 2]| CpuWait(waits.map(|(id, ns)| (id.into(), ns)).into());
        let (earlier, later) = (reading([("1", 50), ("2", 900)]), reading([("1", 70), ("3", 5)]));
        assert_eq!(later.since(&earlier), Some(25));
        assert_eq!(CpuWait::default().since(&earlier), None);
    }
}
