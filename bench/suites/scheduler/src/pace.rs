//! How a sample of a loop is taken.

use std::thread::sleep;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use harness::Timer;

use crate::elements::{Element, check_and_reset};

const SPARSE_CALLS: usize = 12;
const SPARSE_INTERVAL: Duration = Duration::from_millis(16);
/// Long enough for the clock and for a pool's wake-up not to matter.
const WARM_NANOSECONDS: f64 = 4e6;
/// What a call may cost beyond its elements, so that the slowest side's sample stays short.
const CALL_NANOSECONDS: f64 = 2e3;

#[derive(Clone, Copy)]
pub enum Pace {
    /// The mean time of `repeats` groups of `group` calls, back to back on a pool that is awake.
    Warm { repeats: usize, group: usize },
    /// The time of one call on a pool that is asleep.
    Asleep,
    /// Milliseconds of CPU per second, at one call per 16 ms.
    Sparse,
}

impl Pace {
    pub fn warm<E: Element>(len: usize, group: usize) -> Self {
        let group_cost = (len as f64 * E::NANOSECONDS + CALL_NANOSECONDS) * group as f64;
        Self::Warm { repeats: (WARM_NANOSECONDS / group_cost).ceil() as usize, group }
    }

    /// Takes and checks one sample. `run` makes as many calls of the loop as it is told.
    pub fn sample<E: Element>(
        self,
        timer: &mut Timer,
        elements: &mut [E],
        mut run: impl FnMut(&mut [E], usize),
    ) {
        let calls = self.measure(timer, |calls| run(elements, calls));
        check_and_reset(elements, calls);
    }

    /// Takes one sample, and returns how many calls it had `run` make.
    pub fn measure(self, timer: &mut Timer, mut run: impl FnMut(usize)) -> usize {
        match self {
            Self::Warm { repeats, group } => {
                let warm_up = repeats / 4;
                run(warm_up * group);
                let start = Instant::now();
                run(repeats * group);
                timer.record(start.elapsed().as_nanos() as f64 / repeats as f64);
                (warm_up + repeats) * group
            }
            Self::Asleep => {
                timer.time(|| run(1));
                1
            }
            Self::Sparse => {
                let (start, cpu) = (Instant::now(), ProcessTime::now());
                for _ in 0..SPARSE_CALLS {
                    run(1);
                    sleep(SPARSE_INTERVAL);
                }
                timer.record(1e3 * cpu.elapsed().div_duration_f64(start.elapsed()));
                SPARSE_CALLS
            }
        }
    }

    /// The same on the C++ programs' command line.
    pub fn arguments(self) -> String {
        match self {
            Self::Warm { repeats, group } => format!("warm {repeats} {group}"),
            Self::Asleep => "asleep 1 1".to_owned(),
            Self::Sparse => format!("sparse {SPARSE_CALLS} 1"),
        }
    }
}
