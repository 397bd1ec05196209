//! What is recorded, and how it is packed into slots of four words.

use piecework_core::events::COPIES;

use crate::clock::{self, Ticks};
use crate::site::SiteId;

pub(crate) type Slot = [u64; 4];

/// Longer names and messages are cut, so that any event fits a chunk many times over.
pub(crate) const TEXT_LIMIT: usize = 255;
const SLOT_BYTES: usize = size_of::<Slot>();

/// What happened. Each variant says what it keeps in the general fields of an [`Event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// `job` was scheduled at `site`.
    Scheduled,
    /// A stretch of `job` ran. `count` is a packed [`Stretch`].
    Ran,
    /// More cores could have saved the stretch that ends next as many ticks as are in `start`.
    Parallel,
    /// `job` follows the job in `start`, which it named in `after`. This has no time.
    After,
    /// `job` reads the container whose id is in `start`, made at `site`. This has no time.
    Reads,
    /// The same for a container that it writes.
    Writes,
    /// `job` was scheduled with background priority. This has no time.
    Background,
    /// The call at `site` waited for `job`, or for several jobs if that is 0.
    Waited,
    /// The thread was parked.
    Slept,
    /// `job` panicked. The text is the message.
    Panicked,
    /// `job` was cancelled.
    Cancelled,
    /// `job` was skipped because a prerequisite failed. `count` is 1 if a panic was the root cause.
    Skipped,
    /// The stretch that ends next held at most `count` bytes of Temp memory.
    TempUsed,
    /// Temp took `count` KiB from the system allocator.
    TempGrew,
    /// The user's span, opened at `site`.
    Span,
    /// The user's mark between two frames.
    Frame,
    /// The text is the name of the chunk's thread. This and the kinds below have no time.
    ThreadName,
    /// The text is the program's name, or its next piece.
    ProgramName,
    /// The same for the name of `site`.
    SiteName,
    /// The same for its place in the source.
    SitePlace,
}

impl Kind {
    const ALL: [Self; 20] = [
        Self::Scheduled,
        Self::Ran,
        Self::Parallel,
        Self::After,
        Self::Reads,
        Self::Writes,
        Self::Background,
        Self::Waited,
        Self::Slept,
        Self::Panicked,
        Self::Cancelled,
        Self::Skipped,
        Self::TempUsed,
        Self::TempGrew,
        Self::Span,
        Self::Frame,
        Self::ThreadName,
        Self::ProgramName,
        Self::SiteName,
        Self::SitePlace,
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Event {
    pub(crate) kind: Kind,
    pub(crate) site: SiteId,
    pub(crate) count: u32,
    pub(crate) job: u64,
    pub(crate) start: Ticks,
    pub(crate) end: Ticks,
}

// The first word of a slot, from the low end: kind, length of the text, site, count.
const TEXT_SHIFT: u32 = 5;
const SITE_SHIFT: u32 = 13;
const COUNT_SHIFT: u32 = 32;
const _: () = assert!(Kind::ALL.len() <= 1 << TEXT_SHIFT);
const _: () = assert!(TEXT_LIMIT < 1 << (SITE_SHIFT - TEXT_SHIFT));
const _: () = assert!(SiteId::LIMIT <= 1 << (COUNT_SHIFT - SITE_SHIFT));

impl Event {
    #[inline]
    pub(crate) fn instant(kind: Kind, time: Ticks) -> Self {
        Self { kind, site: SiteId::UNKNOWN, count: 0, job: 0, start: time, end: time }
    }

    #[inline]
    pub(crate) fn ending_now(kind: Kind, start: Ticks) -> Self {
        Self { start, ..Self::instant(kind, clock::now()) }
    }

    /// The slot that leads an event. The slots of its text, if any, come right after.
    #[inline]
    pub(crate) fn pack(self, text: &str) -> Slot {
        let head = self.kind as u64
            | (text.len() as u64) << TEXT_SHIFT
            | u64::from(self.site.0) << SITE_SHIFT
            | u64::from(self.count) << COUNT_SHIFT;
        [head, self.job, self.start, self.end]
    }

    /// Takes the next event and its text from `slots`.
    pub(crate) fn unpack(slots: &mut impl Iterator<Item = Slot>) -> Option<(Self, String)> {
        let [head, job, start, end] = slots.next()?;
        let field = |from: u32, to: u32| (head >> from) as u32 & ((1 << (to - from)) - 1);
        let kind = *Kind::ALL.get(field(0, TEXT_SHIFT) as usize)?;
        let site = SiteId(field(SITE_SHIFT, COUNT_SHIFT));
        let length = field(TEXT_SHIFT, SITE_SHIFT) as usize;
        let mut bytes = Vec::new();
        while bytes.len() < length {
            slots.next()?.iter().for_each(|word| bytes.extend_from_slice(&word.to_le_bytes()));
        }
        bytes.truncate(length);
        let event = Self { kind, site, count: (head >> COUNT_SHIFT) as u32, job, start, end };
        Some((event, String::from_utf8(bytes).unwrap_or_default()))
    }
}

/// What the cap has cost.
#[derive(Clone, Copy, Default)]
pub(crate) struct Loss {
    pub(crate) events: u64,
    /// Every event that ended after this is still there.
    pub(crate) until: Ticks,
}

/// An event with what its chunk knew about it.
pub(crate) struct Entry {
    pub(crate) event: Event,
    pub(crate) text: Box<str>,
    pub(crate) thread: u32,
    /// What more cores could have saved a stretch.
    pub(crate) parallel: Ticks,
    /// Whether it is a span that does not nest with the rest of its thread's time.
    pub(crate) crosses: bool,
}

/// What is known of a stretch of a job, besides its time.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Stretch {
    /// 0 if the job is not parallel.
    pub(crate) batches: usize,
    /// An index into `COPIES`. A closure has none.
    pub(crate) copy: Option<usize>,
}

impl Stretch {
    const COPY_CODES: usize = (COPIES.len() + 1).next_power_of_two();

    pub(crate) fn pack(self) -> u32 {
        let batches = self.batches.min(u32::MAX as usize / Self::COPY_CODES);
        (batches * Self::COPY_CODES + self.copy.map_or(0, |index| index + 1)) as u32
    }

    pub(crate) fn unpack(count: u32) -> Self {
        let count = count as usize;
        Self { batches: count / Self::COPY_CODES, copy: (count % Self::COPY_CODES).checked_sub(1) }
    }
}

/// As much of `text` as an event can hold.
#[inline]
pub(crate) fn cut(text: &str) -> &str {
    &text[..text.floor_char_boundary(TEXT_LIMIT)]
}

#[inline]
pub(crate) fn pack_text(text: &str) -> impl ExactSizeIterator<Item = Slot> {
    text.as_bytes().chunks(SLOT_BYTES).map(|piece| {
        let mut words = [[0; 8]; 4];
        words.as_flattened_mut()[..piece.len()].copy_from_slice(piece);
        words.map(u64::from_le_bytes)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_survives_packing_with_its_fields_at_their_limits() {
        let site = SiteId(SiteId::LIMIT as u32 - 1);
        for kind in Kind::ALL {
            for text in ["", "a", &"x".repeat(32), &"é".repeat(200)] {
                let event = Event { kind, site, count: u32::MAX, job: 1, start: 2, end: u64::MAX };
                let text = cut(text);
                let mut slots = [event.pack(text)].into_iter().chain(pack_text(text));
                assert_eq!(Event::unpack(&mut slots), Some((event, text.to_owned())));
                assert_eq!(slots.next(), None);
            }
        }
    }

    #[test]
    fn too_many_batches_do_not_spill_into_the_copy() {
        for copy in [None, Some(0), Some(COPIES.len() - 1)] {
            let packed = Stretch { batches: usize::MAX, copy }.pack();
            assert_eq!(Stretch::unpack(packed), Stretch { batches: (1 << 29) - 1, copy });
        }
    }

    #[test]
    fn long_text_is_cut_between_characters() {
        assert_eq!(cut(&"é".repeat(200)), "é".repeat(127));
    }
}
