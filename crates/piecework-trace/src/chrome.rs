//! Writes a history as Chrome's trace-event JSON. `docs/profiler.md` describes the format.

use std::fmt::{self, Display, Formatter, Write as _};
use std::io::{self, Write};

use piecework_core::events::COPIES;

use crate::edges::Why;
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

/// `out` is `dyn`, or its code would be compiled again into each of the many writes.
pub(crate) fn write(history: &History, run: Run, out: &mut dyn Write) -> io::Result<()> {
    let sites = history.sites.iter().map(SiteText::new).collect();
    let mut writer = Writer { history, sites, out };
    writer.header(run)?;
    for (position, entry) in history.entries.iter().enumerate() {
        writer.entry(position, entry)?;
    }
    writer.arrows()?;
    writer.out.write_all(b"\n]}\n")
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
        let [name, short_name, at] =
            [name, &without_paths(name), place].map(|text| Quoted(text).to_string());
        Self { name, short_name, at }
    }
}

/// Makes `alloc::vec::Vec<game::Bird>` into `Vec<Bird>`.
fn without_paths(type_name: &str) -> String {
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    let (paths, last) = type_name.rsplit_once("::").unwrap_or(("", type_name));
    paths.split("::").map(|piece| piece.trim_end_matches(is_in_word)).chain([last]).collect()
}

struct Writer<'a> {
    history: &'a History,
    sites: Vec<SiteText>,
    out: &'a mut dyn Write,
}

impl Writer<'_> {
    fn header(&mut self, Run { cpus, cpu_wait, is_cut_short }: Run) -> io::Result<()> {
        let Self { history, out, .. } = self;
        let program = Quoted(&history.program);
        let jobs = history.jobs.len();
        write!(out, r#"{{"otherData":{{"piecework":{{"version":{VERSION},"#)?;
        write!(out, r#""program":{program},"cpus":{cpus},"jobs":{jobs}"#)?;
        if let Some(nanos) = cpu_wait {
            write!(out, r#","cpu_wait":{}"#, Micros(nanos))?;
        }
        if is_cut_short {
            out.write_all(br#","cut_short":true"#)?;
        }
        if let Some(dropped) = &history.dropped {
            let (events, time) = (dropped.events, Micros(dropped.nanos));
            write!(out, r#","dropped":{{"events":{events},"dur":{time}}}"#)?;
        }
        writeln!(out, r#"}}}},"displayTimeUnit":"ns","traceEvents":["#)?;
        write!(out, r#"{{"ph":"M","name":"process_name","pid":1,"args":{{"name":{program}}}}}"#)?;
        for (tid, name) in &history.threads {
            let name = if name.is_empty() { &format!("thread {tid}") } else { name };
            write!(out, ",\n{{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":1,\"tid\":{tid},")?;
            write!(out, r#""args":{{"name":{}}}}}"#, Quoted(name))?;
        }
        Ok(())
    }

    fn entry(&mut self, position: usize, entry: &Entry) -> io::Result<()> {
        let event = &entry.event;
        let job = self.history.job(event.job);
        match (event.kind, job) {
            (Kind::Ran, Some(job)) => {
                self.begin("X", "job", None, entry)?;
                let is_first = self.history.jobs[job].stretches.is_some_and(|at| at.0 == position);
                self.job_arguments(job, event.site, is_first)?;
                let Stretch { batches, copy } = Stretch::unpack(event.count);
                if let Some(name) = copy.and_then(|index| COPIES.get(index)) {
                    write!(self.out, r#","copy":"{name}""#)?;
                }
                if batches > 0 {
                    let parallel = Micros(self.history.length(entry.parallel));
                    write!(self.out, r#","batches":{batches},"parallel":{parallel}"#)?;
                }
            }
            (Kind::Scheduled, Some(job)) if self.history.jobs[job].stretches.is_none() => {
                self.begin("i", "job", None, entry)?;
                self.job_arguments(job, event.site, true)?;
            }
            // Viewers give such a pair a track of its own.
            (Kind::Span, _) if entry.crosses => {
                let at = self.sites[event.site.0 as usize].at.clone();
                self.begin("b", "span", None, entry)?;
                write!(self.out, r#""at":{at}}},"id":{position}}}"#)?;
                self.begin("e", "span", None, entry)?;
                return write!(self.out, r#"}},"id":{position}}}"#);
            }
            (Kind::Waited | Kind::Span, _) => {
                let category = if event.kind == Kind::Span { "span" } else { "wait" };
                self.begin("X", category, None, entry)?;
                write!(self.out, r#""at":{}"#, self.sites[event.site.0 as usize].at)?;
                if let Some(job) = job {
                    write!(self.out, r#","job":{job}"#)?;
                }
            }
            (Kind::Panicked, Some(job)) => self.failure("panicked", job, entry)?,
            (Kind::Cancelled, Some(job)) => self.failure("cancelled", job, entry)?,
            (Kind::Skipped, Some(job)) => self.failure("skipped", job, entry)?,
            (Kind::TempUsed, _) => {
                self.begin("i", "temp", Some("Temp used"), entry)?;
                write!(self.out, r#""bytes":{}"#, event.count)?;
                if let Some(job) = job {
                    write!(self.out, r#","job":{job}"#)?;
                }
            }
            (Kind::TempGrew, _) => {
                self.begin("X", "temp", Some("Temp overflow"), entry)?;
                write!(self.out, r#""bytes":{}"#, u64::from(event.count) << 10)?;
            }
            (Kind::Slept, _) => self.begin("X", "sleep", Some("asleep"), entry)?,
            (Kind::Frame, _) => self.begin("i", "frame", Some("frame"), entry)?,
            // Told with the job's first stretch, or about a job that the capture has not seen.
            _ => return Ok(()),
        }
        self.out.write_all(b"}}")
    }

    /// Writes an event up to the inside of its `args`. Without a `name` it takes the entry's own.
    fn begin(
        &mut self,
        phase: &str,
        category: &str,
        name: Option<&str>,
        Entry { event, text, thread, .. }: &Entry,
    ) -> io::Result<()> {
        write!(self.out, ",\n{{\"ph\":\"{phase}\",\"cat\":\"{category}\",\"name\":")?;
        match name.or(Some(&**text).filter(|text| !text.is_empty())) {
            Some(name) => write!(self.out, "{}", Quoted(name))?,
            None => self.out.write_all(self.sites[event.site.0 as usize].name.as_bytes())?,
        }
        let start = self.history.nanos(if phase == "e" { event.end } else { event.start });
        write!(self.out, r#","pid":1,"tid":{thread},"ts":{}"#, Micros(start))?;
        if phase == "X" || phase == "b" {
            let duration = self.history.nanos(event.end).saturating_sub(start);
            write!(self.out, r#","dur":{}"#, Micros(duration))?;
        } else if event.kind == Kind::Frame {
            self.out.write_all(br#","s":"p""#)?;
        }
        self.out.write_all(br#","args":{"#)
    }

    fn failure(&mut self, name: &str, job: usize, entry: &Entry) -> io::Result<()> {
        let cause = if entry.event.count == 0 { "cancellation" } else { "panic" };
        self.begin("i", "failure", Some(name), entry)?;
        write!(self.out, r#""job":{job},"message":{},"cause":"{cause}""#, Quoted(&entry.text))
    }

    fn job_arguments(&mut self, index: usize, site: SiteId, with_story: bool) -> io::Result<()> {
        let Self { history, sites, out } = self;
        write!(out, r#""job":{index},"at":{}"#, sites[site.0 as usize].at)?;
        let job = &history.jobs[index];
        if !with_story {
            return Ok(());
        }
        if let (Some(scheduled), Some(ready)) = (job.scheduled, job.ready) {
            let Entry { event, thread, .. } = &history.entries[scheduled];
            let [scheduled, ready] = [event.start, ready].map(|time| Micros(history.nanos(time)));
            write!(out, r#","scheduled":{scheduled},"by":{thread},"ready":{ready}"#)?;
        }
        if job.is_background {
            out.write_all(br#","background":true"#)?;
        }
        for (count, edge) in history.edges[job.edges.clone()].iter().enumerate() {
            let opening = if count == 0 { r#","after":["# } else { "," };
            let why = reason(edge.why);
            write!(out, r#"{opening}{{"job":{},"why":"{why}""#, edge.prerequisite)?;
            if edge.why != Why::After {
                let SiteText { short_name, at, .. } = &sites[edge.container.0 as usize];
                write!(out, r#","container":{short_name},"at":{at}"#)?;
            }
            out.write_all(if count + 1 == job.edges.len() { b"}]" } else { b"}" })?;
        }
        Ok(())
    }

    /// Flow events, for other viewers. Each end binds to the slice that encloses it, so it is put
    /// just inside the start of its stretch, where nothing nested has begun.
    fn arrows(&mut self) -> io::Result<()> {
        let Self { history, out, .. } = self;
        for (id, edge) in history.edges.iter().enumerate() {
            let stretches = [edge.prerequisite, edge.job].map(|job| history.jobs[job].stretches);
            let [Some((_, from)), Some((to, _))] = stretches else { continue };
            for (phase, position) in [(r#""s""#, from), (r#""f","bp":"e""#, to)] {
                let Entry { event, thread, .. } = &history.entries[position];
                let time = Micros(
                    history.nanos(event.start).saturating_add(1).min(history.nanos(event.end)),
                );
                write!(out, ",\n{{\"ph\":{phase},\"cat\":\"flow\",\"name\":\"after\",")?;
                write!(out, r#""id":{id},"pid":1,"tid":{thread},"ts":{time}}}"#)?;
            }
        }
        Ok(())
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
