//! Writes a history as Chrome's trace-event JSON. `docs/profiler.md` describes the format.

use std::fmt::{self, Display, Formatter, Write as _};
use std::io;

use piecework_core::events::COPIES;
use piecework_core::tuning::WRITTEN_AT_ONCE;

use crate::edges::{Edge, Why};
use crate::event::{Entry, Kind, Stretch};
use crate::history::{History, Source};
use crate::site::SiteId;

/// Raised when a reader of the version before would get a trace wrong.
const VERSION: u32 = 1;

/// What is known of a run besides its events.
pub(crate) struct Run {
    pub(crate) cpus: u64,
    /// In nanoseconds.
    pub(crate) cpu_wait: Option<u64>,
    /// Whether the program left only its journal.
    pub(crate) is_cut_short: bool,
}

/// Hands the trace to `save` in pieces.
pub(crate) fn write(history: &History, run: Run, save: &mut Save<'_>) -> io::Result<()> {
    let sites = history.sites.iter().map(SiteText::new).collect();
    let mut writer = Writer { history, sites, out: Buffer::default() };
    writer.header(run);
    for (position, entry) in history.entries.iter().enumerate() {
        writer.entry(position, entry);
        writer.out.save_from(WRITTEN_AT_ONCE, save)?;
    }
    for (id, edge) in history.edges.iter().enumerate() {
        writer.arrow(id, edge);
        writer.out.save_from(WRITTEN_AT_ONCE, save)?;
    }
    write!(writer.out, "\n]}}\n");
    writer.out.save_from(0, save)
}

type Save<'a> = dyn FnMut(&[u8]) -> io::Result<()> + 'a;

/// Text that has yet to be saved. A `write!` to it cannot fail.
#[derive(Default)]
struct Buffer(String);

impl Buffer {
    #[inline(never)]
    fn write_fmt(&mut self, text: fmt::Arguments<'_>) {
        let _ = self.0.write_fmt(text);
    }

    fn save_from(&mut self, least_bytes: usize, save: &mut Save<'_>) -> io::Result<()> {
        if self.0.len() >= least_bytes {
            save(self.0.as_bytes())?;
            self.0.clear();
        }
        Ok(())
    }
}

/// A site's name and place as JSON strings.
struct SiteText {
    name: String,
    /// The name, if it is a type's, without the paths in it.
    short_name: String,
    at: String,
}

impl SiteText {
    fn new(Source { name, place }: &Source) -> Self {
        let quoted = |text: &str| format!("{}", Quoted(text));
        Self { name: quoted(name), short_name: quoted(&without_paths(name)), at: quoted(place) }
    }
}

/// Makes `alloc::vec::Vec<game::Bird>` into `Vec<Bird>`.
fn without_paths(type_name: &str) -> String {
    let (mut short, mut word_start) = (String::new(), 0);
    for character in type_name.chars() {
        if character == ':' && short.ends_with(':') {
            short.truncate(word_start);
            continue;
        }
        short.push(character);
        if !(character.is_alphanumeric() || character == '_' || character == ':') {
            word_start = short.len();
        }
    }
    short
}

struct Writer<'a> {
    history: &'a History,
    sites: Vec<SiteText>,
    out: Buffer,
}

impl Writer<'_> {
    fn header(&mut self, Run { cpus, cpu_wait, is_cut_short }: Run) {
        let Self { history, out, .. } = self;
        let program = Quoted(&history.program);
        let jobs = history.jobs.len();
        write!(out, r#"{{"otherData":{{"piecework":{{"version":{VERSION},"#);
        write!(out, r#""program":{program},"cpus":{cpus},"jobs":{jobs}"#);
        if let Some(nanos) = cpu_wait {
            write!(out, r#","cpu_wait":{}"#, Micros(nanos));
        }
        if is_cut_short {
            write!(out, r#","cut_short":true"#);
        }
        if let Some(dropped) = &history.dropped {
            let (events, time) = (dropped.events, Micros(dropped.nanos));
            write!(out, r#","dropped":{{"events":{events},"dur":{time}}}"#);
        }
        writeln!(out, r#"}}}},"displayTimeUnit":"ns","traceEvents":["#);
        write!(out, r#"{{"ph":"M","name":"process_name","pid":1,"args":{{"name":{program}}}}}"#);
        for (tid, name) in &history.threads {
            let name = if name.is_empty() { &format!("thread {tid}") } else { name };
            write!(out, ",\n{{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":1,\"tid\":{tid},");
            write!(out, r#""args":{{"name":{}}}}}"#, Quoted(name));
        }
    }

    fn entry(&mut self, position: usize, entry: &Entry) {
        let event = &entry.event;
        let job = self.history.job(event.job);
        match (event.kind, job) {
            (Kind::Ran, Some(job)) => {
                self.begin("X", "job", None, entry);
                let is_first = self.history.jobs[job].stretches.is_some_and(|at| at.0 == position);
                self.job_arguments(job, event.site, is_first);
                let Stretch { batches, copy } = Stretch::unpack(event.count);
                if let Some(name) = copy.and_then(|index| COPIES.get(index)) {
                    write!(self.out, r#","copy":"{name}""#);
                }
                if batches > 0 {
                    let parallel = Micros(self.history.length(entry.parallel));
                    write!(self.out, r#","batches":{batches},"parallel":{parallel}"#);
                }
            }
            (Kind::Scheduled, Some(job)) if self.history.jobs[job].stretches.is_none() => {
                self.begin("i", "job", None, entry);
                self.job_arguments(job, event.site, true);
            }
            // Viewers give such a pair a track of its own.
            (Kind::Span, _) if entry.crosses => {
                self.begin("b", "span", None, entry);
                let at = &self.sites[event.site.0 as usize].at;
                write!(self.out, r#""at":{at}}},"id":{position}}}"#);
                self.begin("e", "span", None, entry);
                return write!(self.out, r#"}},"id":{position}}}"#);
            }
            (Kind::Waited | Kind::Span, _) => {
                let category = if event.kind == Kind::Span { "span" } else { "wait" };
                self.begin("X", category, None, entry);
                write!(self.out, r#""at":{}"#, self.sites[event.site.0 as usize].at);
                if let Some(job) = job {
                    write!(self.out, r#","job":{job}"#);
                }
            }
            (Kind::Panicked, Some(job)) => self.failure("panicked", job, entry),
            (Kind::Cancelled, Some(job)) => self.failure("cancelled", job, entry),
            (Kind::Skipped, Some(job)) => self.failure("skipped", job, entry),
            (Kind::TempUsed, _) => {
                self.begin("i", "temp", Some("Temp used"), entry);
                write!(self.out, r#""bytes":{}"#, event.count);
                if let Some(job) = job {
                    write!(self.out, r#","job":{job}"#);
                }
            }
            (Kind::TempGrew, _) => {
                self.begin("X", "temp", Some("Temp overflow"), entry);
                write!(self.out, r#""bytes":{}"#, u64::from(event.count) << 10);
            }
            (Kind::Slept, _) => self.begin("X", "sleep", Some("asleep"), entry),
            (Kind::Frame, _) => self.begin("i", "frame", Some("frame"), entry),
            // Told with the job's first stretch, or about a job that the capture has not seen.
            _ => return,
        }
        write!(self.out, "}}}}");
    }

    /// Writes an event up to the inside of its `args`. Without a `name` it takes the entry's own.
    fn begin(
        &mut self,
        phase: &str,
        category: &str,
        name: Option<&str>,
        Entry { event, text, thread, .. }: &Entry,
    ) {
        write!(self.out, ",\n{{\"ph\":\"{phase}\",\"cat\":\"{category}\",\"name\":");
        match name.or(Some(&**text).filter(|text| !text.is_empty())) {
            Some(name) => write!(self.out, "{}", Quoted(name)),
            None => write!(self.out, "{}", self.sites[event.site.0 as usize].name),
        }
        let start = self.history.nanos(if phase == "e" { event.end } else { event.start });
        write!(self.out, r#","pid":1,"tid":{thread},"ts":{}"#, Micros(start));
        if phase == "X" || phase == "b" {
            let duration = self.history.nanos(event.end).saturating_sub(start);
            write!(self.out, r#","dur":{}"#, Micros(duration));
        } else if event.kind == Kind::Frame {
            write!(self.out, r#","s":"p""#);
        }
        write!(self.out, r#","args":{{"#);
    }

    fn failure(&mut self, name: &str, job: usize, entry: &Entry) {
        let cause = if entry.event.count == 0 { "cancellation" } else { "panic" };
        self.begin("i", "failure", Some(name), entry);
        write!(self.out, r#""job":{job},"message":{},"cause":"{cause}""#, Quoted(&entry.text));
    }

    fn job_arguments(&mut self, index: usize, site: SiteId, with_story: bool) {
        let Self { history, sites, out } = self;
        write!(out, r#""job":{index},"at":{}"#, sites[site.0 as usize].at);
        let job = &history.jobs[index];
        if !with_story {
            return;
        }
        if let (Some(scheduled), Some(ready)) = (job.scheduled, job.ready) {
            let Entry { event, thread, .. } = &history.entries[scheduled];
            let [scheduled, ready] = [event.start, ready].map(|time| Micros(history.nanos(time)));
            write!(out, r#","scheduled":{scheduled},"by":{thread},"ready":{ready}"#);
        }
        if job.is_background {
            write!(out, r#","background":true"#);
        }
        for (count, edge) in history.edges[job.edges.clone()].iter().enumerate() {
            let opening = if count == 0 { r#","after":["# } else { "," };
            let why = reason(edge.why);
            write!(out, r#"{opening}{{"job":{},"why":"{why}""#, edge.prerequisite);
            if edge.why != Why::After {
                let SiteText { short_name, at, .. } = &sites[edge.container.0 as usize];
                write!(out, r#","container":{short_name},"at":{at}"#);
            }
            write!(out, "}}{}", if count + 1 == job.edges.len() { "]" } else { "" });
        }
    }

    /// Flow events, for other viewers. Each end binds to the slice that encloses it, so it is put
    /// just inside the start of its stretch, where nothing nested has begun.
    fn arrow(&mut self, id: usize, edge: &Edge) {
        let Self { history, out, .. } = self;
        let stretches = [edge.prerequisite, edge.job].map(|job| history.jobs[job].stretches);
        let [Some((_, from)), Some((to, _))] = stretches else { return };
        for (phase, position) in [(r#""s""#, from), (r#""f","bp":"e""#, to)] {
            let Entry { event, thread, .. } = &history.entries[position];
            let time =
                Micros(history.nanos(event.start).saturating_add(1).min(history.nanos(event.end)));
            write!(out, ",\n{{\"ph\":{phase},\"cat\":\"flow\",\"name\":\"after\",");
            write!(out, r#""id":{id},"pid":1,"tid":{thread},"ts":{time}}}"#);
        }
    }
}

fn reason(why: Why) -> &'static str {
    match why {
        Why::ReadAfterWrite => "read-after-write",
        Why::WriteAfterWrite => "write-after-write",
        Why::WriteAfterRead => "write-after-read",
        Why::After => "after",
    }
}

/// Shows nanoseconds in the format's unit without losing any.
struct Micros(u64);

impl Display for Micros {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:03}", self.0 / 1000, self.0 % 1000)
    }
}

/// A JSON string. All control characters are escaped, so the file is safe to print.
struct Quoted<'a>(&'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for character in self.0.chars() {
            match character {
                '"' | '\\' => write!(f, "\\{character}")?,
                _ if character.is_control() => write!(f, "\\u{:04x}", u32::from(character))?,
                _ => f.write_char(character)?,
            }
        }
        f.write_char('"')
    }
}
