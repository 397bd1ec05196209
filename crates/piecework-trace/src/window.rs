//! A window on the recording, which runs while any is open.

use std::io::{self, Write};
use std::path::Path;
use std::sync::LazyLock;

use piecework_core::environment::read;

use crate::chrome::{self, Run};
use crate::clock::{Moment, Rate};
use crate::cpu_wait::{CpuWait, cpus};
use crate::history::History;
use crate::journal::Journal;
use crate::{file, observer, recording};

const DEFAULT_CAP_MIB: usize = 128;

/// It must be saved or discarded.
#[derive(Debug)]
pub(crate) struct Window {
    start: Moment,
    waited_before: CpuWait,
}

impl Window {
    pub(crate) fn open(journal: Option<Journal>) -> Self {
        let window = Self { start: Moment::now(), waited_before: CpuWait::now() };
        recording::open(memory_cap(), journal, observer::start);
        window
    }

    pub(crate) fn discard(self) {
        recording::close();
    }

    pub(crate) fn save(self, path: &Path) -> io::Result<()> {
        let Self { start, waited_before } = self;
        let end = Moment::now();
        let cpu_wait = CpuWait::now().since(&waited_before);
        let rate = Rate::between(start, end);
        let history = History::new(recording::close(), start.ticks..end.ticks, rate);
        let kept = history.nanos(end.ticks) as f64
            / rate.nanos(end.ticks.saturating_sub(start.ticks)) as f64;
        let cpu_wait = cpu_wait.map(|nanos| (nanos as f64 * kept) as u64);
        let run = Run { cpus: cpus(), cpu_wait, is_cut_short: false };
        file::replace(path, |file| chrome::write(&history, run, &mut |piece| file.write_all(piece)))
    }
}

/// In bytes.
fn memory_cap() -> usize {
    static CAP_MIB: LazyLock<usize> = LazyLock::new(|| {
        let parse = |text: &str| text.parse().ok().filter(|&mib| mib > 0);
        let valid = "a whole number of MiB, 1 or more";
        read("PIECEWORK_TRACE_MIB", valid, parse).unwrap_or(DEFAULT_CAP_MIB)
    });
    CAP_MIB.saturating_mul(1 << 20)
}
