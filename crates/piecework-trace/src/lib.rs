//! Records what ran when, for `cargo piecework profile` and for Perfetto.
//!
//! A program needs nothing from this module to be traced: with `PIECEWORK_TRACE=trace.json` in its
//! environment it writes that file when it ends. Calling [`frame`] and [`span`] makes the trace
//! easier to read, and a [`Capture`] records just a part of the run.
//!
//! ```
//! # use piecework_trace as trace;
//!
//! let capture = trace::Capture::start();
//! for _ in 0..3 {
//!     {
//!         let _span = trace::span("input");
//!         // ...
//!     }
//!     trace::frame();
//! }
//! # let path = std::env::temp_dir().join(format!("piecework-doc-{}.json", std::process::id()));
//! capture.save(&path)?;
//! # std::fs::remove_file(path)?;
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! While nothing is being captured, each of these calls costs one branch.

// An event travels `order` or `observer` -> `writer` -> `chunk`. The `store` has all threads' chunks,
// in memory or in a `journal`. Saving goes `store` -> `history` -> `chrome` -> `file`.
mod capture;
mod chrome;
mod chunk;
mod clock;
mod cpu_wait;
mod edges;
mod environment;
mod event;
mod file;
mod history;
mod index;
mod journal;
mod observer;
#[doc(hidden)]
pub mod order;
mod recording;
#[doc(hidden)]
pub mod recovery;
mod site;
mod spans;
mod store;
mod window;
mod writer;

use std::borrow::Cow;
use std::marker::PhantomData;
use std::panic::Location;

pub use capture::Capture;
use clock::Ticks;
use event::{Event, Kind};
use site::Site;

/// Marks the end of one frame and the start of the next.
///
/// Call it once per frame, from the thread that drives the frames. A trace without marks is read
/// as one long frame.
#[inline]
pub fn frame() {
    if recording::may_be_on() {
        mark_frame();
    }
}

#[cold]
fn mark_frame() {
    environment::with_writer(&mut |writer| {
        writer.write(Event::instant(Kind::Frame, clock::now()), "")
    });
}

/// Opens a named stretch of the calling thread's time, which lasts until the result is dropped.
///
/// Spans nest, and work inside jobs too. Bind the result to a name such as `_span`: `let _ = ..`
/// would drop it at once.
#[inline]
#[track_caller]
pub fn span(name: impl Into<Cow<'static, str>>) -> Span {
    let location = Location::caller();
    let start = if recording::may_be_on() { start_of_span() } else { None };
    let open = start.map(|start| OpenSpan { name: name.into(), location, start });
    Span { open, on_one_thread: PhantomData }
}

#[cold]
fn start_of_span() -> Option<Ticks> {
    environment::decide();
    recording::now()
}

/// A stretch of time opened by [`span`]. It is recorded when it is dropped.
#[derive(Debug)]
#[must_use = "a span ends when it is dropped"]
pub struct Span {
    open: Option<OpenSpan>,
    on_one_thread: PhantomData<*const ()>,
}

impl Drop for Span {
    #[inline]
    fn drop(&mut self) {
        if let Some(open) = &self.open {
            open.close();
        }
    }
}

#[derive(Debug)]
struct OpenSpan {
    name: Cow<'static, str>,
    location: &'static Location<'static>,
    start: Ticks,
}

impl OpenSpan {
    #[cold]
    fn close(&self) {
        let event = Event::ending_now(Kind::Span, self.start);
        let (name, text) = match &self.name {
            Cow::Borrowed(name) => (*name, ""),
            Cow::Owned(name) => ("", &**name),
        };
        let site = Site { name, location: self.location };
        writer::with_writer(&mut |writer| writer.write_at(event, site, text));
    }
}
