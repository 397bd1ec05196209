//! Records the events of the scheduler and of Temp memory.

use std::cell::RefCell;

use piecework_core::events::{self, Observer, Span};
use piecework_core::{Failure, Label};
use piecework_temp::{Meter, OverflowObserver};

use crate::clock::{self, Ticks};
use crate::event::{Event, Kind, Stretch};
use crate::recording;
use crate::site::Site;
use crate::writer::with_writer;

thread_local! {
    /// The spans that this thread is in, the innermost last, each with its start.
    static OPEN: RefCell<Vec<(Open, Ticks)>> = const { RefCell::new(Vec::new()) };
}

enum Open {
    Job { label: Label, temp: Meter, batches: Batches, copy: Option<usize> },
    Batches(usize),
    Wait { site: Site, job: u64 },
    Sleep,
}

/// The parts of loops that a stretch of a job has run so far.
#[derive(Default)]
struct Batches {
    count: usize,
    time: Ticks,
    longest: Ticks,
}

struct Recorder;

pub(crate) fn start() {
    events::start_observing(&Recorder);
    piecework_temp::observe_overflows(&Recorder);
}

impl Observer for Recorder {
    fn enter(&self, span: Span<'_>) -> bool {
        let open = match span {
            Span::Job(label) => Open::Job {
                label: label.clone(),
                temp: Meter::start(),
                batches: Batches::default(),
                copy: None,
            },
            Span::Batches(count) => Open::Batches(count),
            Span::Wait { call, location, job, is_over } => {
                // A wait for a job that has finished is recorded too, because the code after it
                // still depends on that job. But only the first is: `get()` may be in a tight loop.
                let job = job.map_or(0, |label| label.trace.0);
                let mut is_wanted = false;
                with_writer(&mut |writer| is_wanted = !(writer.has_waited_for(job) && is_over));
                if !is_wanted {
                    return false;
                }
                Open::Wait { site: Site { name: call, location }, job }
            }
            Span::Sleep => Open::Sleep,
        };
        OPEN.try_with(|spans| spans.borrow_mut().push((open, clock::now()))).is_ok()
    }

    fn exit(&self) {
        let end = clock::now();
        let _ = OPEN.try_with(|spans| {
            let mut spans = spans.borrow_mut();
            let Some((open, start)) = spans.pop() else { return };
            let event = |kind| Event { start, ..Event::instant(kind, end) };
            match open {
                Open::Job { label, temp, batches, copy } => {
                    write_stretch(event(Kind::Ran), &label, temp, &batches, copy)
                }
                Open::Batches(count) => {
                    if let Some((Open::Job { batches, .. }, _)) = spans.last_mut() {
                        batches.add(count, end.saturating_sub(start));
                    }
                }
                Open::Wait { site, job } => {
                    with_writer(&mut |writer| {
                        writer.write_at(Event { job, ..event(Kind::Waited) }, site, "")
                    });
                }
                Open::Sleep => with_writer(&mut |writer| writer.write(event(Kind::Slept), "")),
            }
        });
    }

    fn chose_copy(&self, index: usize) {
        let _ = OPEN.try_with(|spans| {
            if let [.., (Open::Job { copy, .. }, _)]
            | [.., (Open::Job { copy, .. }, _), (Open::Batches(_), _)] =
                &mut spans.borrow_mut()[..]
            {
                *copy = Some(index);
            }
        });
    }

    fn in_background(&self, job: &Label) {
        let event = Event { job: job.trace.0, ..Event::instant(Kind::Background, 0) };
        with_writer(&mut |writer| writer.write(event, ""));
    }

    fn failed(&self, job: &Label, failure: &Failure) {
        // Jobs from one place have equal labels but for their ids.
        let is_root = failure.began_at(job) && failure.label().trace == job.trace;
        let (kind, message) = match (is_root, failure.panic_message()) {
            (true, Some(message)) => (Kind::Panicked, message),
            (true, None) => (Kind::Cancelled, ""),
            (false, _) => (Kind::Skipped, ""),
        };
        let count = failure.panic_message().is_some().into();
        let event = Event { job: job.trace.0, count, ..Event::instant(kind, clock::now()) };
        with_writer(&mut |writer| writer.write(event, message));
    }
}

impl Batches {
    fn add(&mut self, count: usize, time: Ticks) {
        self.count = self.count.saturating_add(count);
        self.time += time;
        self.longest = self.longest.max(time / count.max(1) as u64);
    }
}

fn write_stretch(ran: Event, label: &Label, temp: Meter, batches: &Batches, copy: Option<usize>) {
    let temp_bytes = temp.finish().peak_bytes;
    with_writer(&mut |writer| {
        let job = writer.id_of(&mut { label.trace });
        let note = |kind| Event { job, ..Event::instant(kind, ran.end) };
        if temp_bytes > 0 {
            writer.write(Event { count: saturate(temp_bytes), ..note(Kind::TempUsed) }, "");
        }
        if batches.count > 1 {
            writer
                .write(Event { start: batches.time - batches.longest, ..note(Kind::Parallel) }, "");
        }
        let count = Stretch { batches: batches.count, copy }.pack();
        writer.write_for(Event { job, count, ..ran }, label);
    });
}

impl OverflowObserver for Recorder {
    fn now(&self) -> Option<Ticks> {
        recording::now()
    }

    fn overflowed(&self, start: Ticks, bytes: usize) {
        let count = saturate(bytes.div_ceil(1 << 10));
        let event = Event { count, ..Event::ending_now(Kind::TempGrew, start) };
        with_writer(&mut |writer| writer.write(event, ""));
    }
}

fn saturate(count: usize) -> u32 {
    count.try_into().unwrap_or(u32::MAX)
}
