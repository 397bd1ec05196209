//! Makes the trace that a program would have made of its journal. `cargo piecework` calls this.
//!
//! The functions are generic or inline, so that the build of a user's program does not compile them.

use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::sync::Arc;

use piecework_core::sync::AtomicU64;

use crate::chrome::{self, Run};
use crate::chunk::{CHUNK_BYTES, Chunk};
use crate::clock::{Rate, Ticks};
use crate::event::Loss;
use crate::file;
use crate::history::History;
use crate::journal::{Field, MAGIC, TITLE};
use crate::store::Snapshot;

/// Whether a file that begins with these bytes is a journal, of any version.
#[inline]
pub fn is_journal(start: &[u8]) -> bool {
    start.starts_with(MAGIC.as_bytes())
}

/// Writes the trace of all that the journal holds.
///
/// # Errors
///
/// If the journal is cut off or of another version, or reading or writing fails.
pub fn finish(mut journal: impl Read, trace: &mut impl Write) -> io::Result<()> {
    let refusal = |cause| Err(io::Error::new(ErrorKind::InvalidData, cause));
    let mut bytes = Vec::new();
    journal.read_to_end(&mut bytes)?;
    // A block that was being added is all zeros.
    let (blocks, rest) = bytes.as_chunks::<CHUNK_BYTES>();
    let ([header, blocks @ ..], true) = (blocks, rest.iter().all(|&byte| byte == 0)) else {
        return refusal("the file is cut off: it ends in the middle of its data; copy it again");
    };
    if !header.starts_with(TITLE.as_bytes()) {
        return refusal(
            "it is the journal of another version of Piecework; \
             install the cargo-piecework of the version that the program uses",
        );
    }
    let field = |field: Field| u64::from_le_bytes(header.as_chunks().0[field as usize]);
    let chunk = |block: &[u8; CHUNK_BYTES]| {
        let slots = block.as_chunks().0.as_chunks().0.iter();
        let shared = |word| AtomicU64::new(u64::from_le_bytes(word));
        Arc::new(Chunk::InMemory(slots.map(|slot| slot.map(shared)).collect()))
    };
    let mut chunks: Vec<_> = blocks.iter().map(chunk).collect();
    chunks.sort_by_key(|chunk| chunk.sequence());

    let loss = Loss { events: field(Field::LostEvents), until: field(Field::LostUntil) };
    let rate = Rate { nanos_per_tick: f64::from_bits(field(Field::NanosPerTick)) };
    let history = History::new(Snapshot { chunks, loss }, field(Field::Start)..Ticks::MAX, rate);
    let end = history.entries.iter().map(|entry| entry.event.end).max().unwrap_or(0);
    let share = f64::from_bits(field(Field::CpuWaitPerTick)) / rate.nanos_per_tick;
    let cpu_wait = share.is_finite().then(|| (share * history.nanos(end) as f64) as u64);
    let run = Run { cpus: field(Field::Cpus), cpu_wait, is_cut_short: true };
    chrome::write(&history, run, &mut |piece| trace.write_all(piece))
}

/// Puts `trace` in the place of the journal at `path`, all at once or not at all.
///
/// # Errors
///
/// If the file cannot be written.
#[inline]
pub fn replace(path: &Path, trace: &[u8]) -> io::Result<()> {
    file::replace(path, |out| out.write_all(trace))
}
