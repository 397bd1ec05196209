//! Keeps one side's idle threads from spinning through the next side's sample.

use std::fs;
use std::thread::sleep;
use std::time::{Duration, Instant};

const LOOK_INTERVAL: Duration = Duration::from_micros(200);
/// Far longer than any pool spins on purpose.
const PATIENCE: Duration = Duration::from_secs(1);
/// Where threads cannot be watched, this outlasts the usual spin.
const BLIND_WAIT: Duration = Duration::from_millis(25);

/// Waits until the threads of a process are asleep, the caller aside. False if they never were.
pub(crate) fn wait_until_asleep(process: u32) -> bool {
    let callers = usize::from(process == std::process::id());
    let start = Instant::now();
    // One look could fall between a thread's going to sleep and its waking another.
    let mut was_quiet = false;
    while start.elapsed() < PATIENCE {
        let Some(running) = running_threads(process) else {
            sleep(BLIND_WAIT);
            return true;
        };
        let is_quiet = running <= callers;
        if is_quiet && was_quiet {
            return true;
        }
        was_quiet = is_quiet;
        sleep(LOOK_INTERVAL);
    }
    false
}

fn running_threads(process: u32) -> Option<usize> {
    let threads = fs::read_dir(format!("/proc/{process}/task")).ok()?;
    let running = threads
        .filter_map(|thread| fs::read_to_string(thread.ok()?.path().join("stat")).ok())
        // The state follows the thread's name, which is in parentheses and may contain more.
        .filter(|stat| stat.rsplit_once(") ").is_some_and(|(_, rest)| rest.starts_with('R')));
    Some(running.count())
}
