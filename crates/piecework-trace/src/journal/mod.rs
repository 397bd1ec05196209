//! The recording of `PIECEWORK_TRACE`, kept in the trace's own file while the program runs.
//!
//! A program that ends normally replaces the journal by the trace. One that is killed, aborts or
//! crashes leaves the journal, and [`recovery`](crate::recovery) makes the trace of that. So the recorder relies on no
//! signal handler and no panic hook, which are the program's to set.
//!
//! The file is a row of blocks. The first is the header, and each of the others a [`Chunk`].

mod mapping;

use std::fs::File;
use std::io;
use std::sync::atomic::Ordering::Relaxed;

use piecework_core::environment::warn;
use piecework_core::tuning::FIRST_CPU_READING;

use crate::chunk::{Chunk, SharedSlot, store};
use crate::clock::{Moment, Rate, Ticks};
use crate::cpu_wait::{CpuWait, cpus};
use crate::event::{self, Loss};
use mapping::Blocks;

/// How the file begins, for whoever opens it in another program. The version goes up with any change
/// to the header, to chunks or to events.
pub(crate) const MAGIC: &str = "Piecework journal ";
pub(crate) const TITLE: &str = "Piecework journal 1. Its program has not ended normally. \
                     `cargo piecework profile` on this file makes it a trace.\n";

/// The words of the header that follow the title.
#[derive(Clone, Copy)]
pub(crate) enum Field {
    Start = 32,
    /// The bits of an `f64`.
    NanosPerTick,
    /// Nanoseconds of waiting for a CPU in each tick, likewise. Not a number if that is unknown.
    CpuWaitPerTick,
    Cpus,
    LostEvents,
    LostUntil,
}

const _: () = assert!(TITLE.len() <= Field::Start as usize * size_of::<u64>());

pub(crate) struct Journal {
    blocks: Blocks,
    /// Absent if the file cannot be mapped.
    header: Option<&'static [SharedSlot]>,
    can_grow: bool,
    start: Moment,
    waited_before: CpuWait,
    next_cpu_reading: Ticks,
}

impl Journal {
    /// `file` is locked, and has not been read or written. A forked child calls `stop_recording`.
    pub(crate) fn new(file: File, stop_recording: extern "C" fn()) -> Self {
        let mut journal = Self {
            blocks: Blocks::new(file),
            header: None,
            can_grow: mapping::IS_SUPPORTED,
            start: Moment::now(),
            waited_before: CpuWait::now(),
            next_cpu_reading: FIRST_CPU_READING,
        };
        journal.header = journal.grow();
        if let Some(header) = journal.header {
            header.iter().zip(event::pack_text(TITLE)).for_each(|(slot, words)| store(slot, words));
            // A child would write over its parent's events.
            mapping::in_forked_child(stop_recording);
        }
        journal.set(Field::Start, journal.start.ticks);
        journal.set(Field::Cpus, cpus());
        journal.set(Field::CpuWaitPerTick, f64::NAN.to_bits());
        journal
    }

    /// A fresh chunk in the file, unless that can take no more.
    pub(crate) fn chunk(&mut self) -> Option<Chunk> {
        self.grow().map(Chunk::InFile)
    }

    /// Brings the header up to date.
    pub(crate) fn note(&mut self, loss: Loss) {
        let now = Moment::now();
        self.set(Field::NanosPerTick, Rate::between(self.start, now).nanos_per_tick.to_bits());
        self.set(Field::LostEvents, loss.events);
        self.set(Field::LostUntil, loss.until);
        let age = now.ticks.saturating_sub(self.start.ticks);
        if age >= self.next_cpu_reading {
            self.next_cpu_reading = age + age / 2;
            if let Some(nanos) = CpuWait::now().since(&self.waited_before) {
                self.set(Field::CpuWaitPerTick, (nanos as f64 / age as f64).to_bits());
            }
        }
    }

    fn set(&self, field: Field, value: u64) {
        self.header.inspect(|header| header.as_flattened()[field as usize].store(value, Relaxed));
    }

    fn grow(&mut self) -> Option<&'static [SharedSlot]> {
        let block = self.can_grow.then(|| self.blocks.grow())?.inspect_err(report_unusable).ok();
        self.can_grow = block.is_some();
        block
    }
}

pub(crate) fn report_unusable(error: &io::Error) {
    warn(format_args!(
        "cannot record into the file of PIECEWORK_TRACE: {error}; \
         the trace will be whole only if the program ends normally"
    ));
}
