//! The trace file: its encodings, its header and the shape of its events.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use memchr::memchr;
use piecework_trace::recovery;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::assemble::Assembler;
use super::stream::{Stream, first_value};
use super::{Cause, Dropped, Nanos, Trace, Why, journal};

/// The newest version of the format that this reads.
const VERSION: u64 = 1;
/// Up to 10 GiB of memory. The recorder's default cap holds a tenth of this.
pub const JOB_LIMIT: u64 = 20_000_000;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const HOW_TO_RECORD: &str = "record one with `cargo piecework profile` or PIECEWORK_TRACE=FILE";

impl Trace {
    pub fn open(path: &Path) -> Result<Self> {
        let read = || {
            let file = File::open(path)?;
            let mut source = BufReader::new(&file);
            match recovery::is_journal(source.fill_buf()?) {
                true => journal::read(path, &file, source),
                false => Self::read(source),
            }
        };
        read().with_context(|| format!("cannot read the trace {}", path.display()))
    }

    /// Takes the text as it was written, gzipped, or in any encoding that a byte-order mark names.
    pub fn read(mut source: impl BufRead) -> Result<Self> {
        let bytes: Box<dyn Read> = if source.fill_buf()?.starts_with(&GZIP_MAGIC) {
            Box::new(MultiGzDecoder::new(source))
        } else {
            Box::new(source)
        };
        let mut decoder = DecodeReaderBytesBuilder::new();
        read_document(Stream::new(decoder.utf8_passthru(true).strip_bom(true).build(bytes)))
    }
}

fn read_document(mut stream: Stream<impl Read>) -> Result<Trace> {
    match stream.peek()? {
        Some(b'{') => {}
        Some(b'[') => {
            bail!("it is a bare list, as other tools write their traces; {HOW_TO_RECORD}")
        }
        Some(_) => bail!("it is not JSON, so it is no Piecework trace; {HOW_TO_RECORD}"),
        None => bail!("the file is empty; {HOW_TO_RECORD}"),
    }

    let (mut header, mut events) = (None, None);
    stream.each(*b"{}", |stream| {
        let key: String = stream.value()?;
        stream.expect(b':')?;
        match &*key {
            "otherData" => header = read_header(&stream.value()?)?,
            "traceEvents" => events = Some(read_events(stream)?),
            _ => drop(stream.value::<IgnoredAny>()?),
        }
        Ok(())
    })?;
    ensure!(stream.peek()?.is_none(), "line {} has text after the trace's end", stream.line());

    match (header, events) {
        (Some(header), Some(events)) => Ok(events?.finish(header)),
        (None, Some(_)) => bail!(
            "it is another tool's trace: it has no `otherData.piecework`, \
             and so no jobs; {HOW_TO_RECORD}"
        ),
        (_, None) => bail!("it is JSON, but no trace: it has no `traceEvents`; {HOW_TO_RECORD}"),
    }
}

/// The outer error ends the reading. The inner one is about an event, and waits until the header
/// has been found: if the trace is foreign or newer, that is the cause to name.
fn read_events(stream: &mut Stream<impl Read>) -> Result<Result<Assembler>> {
    let mut outcome = Ok(Assembler::default());
    let mut is_line_by_line = true;
    stream.each(*b"[]", |stream| {
        if let Ok(assembler) = &mut outcome {
            // The recorder writes an event a line. Any other layout, a line that the buffer cuts
            // short, and every fault are left to the general way below.
            stream.peek()?;
            if is_line_by_line {
                stream.take_lines(|line| {
                    is_line_by_line = add_line(assembler, line);
                    is_line_by_line
                });
            }
            let added = stream.parse(|bytes| {
                first_value(bytes).map(|(event, length)| (assembler.add(&event), length))
            });
            match added {
                Ok(added) => {
                    if let Err(error) = added {
                        outcome = Err(error.context(format!("on line {}", stream.line())));
                    }
                    return check_size(&outcome);
                }
                Err(error) => outcome = Err(error),
            }
        }
        stream.value().map(|IgnoredAny| ())
    })?;
    Ok(outcome)
}

/// Returns false unless `line` is one good event and a comma.
fn add_line(assembler: &mut Assembler, line: &[u8]) -> bool {
    /// The arrows are for other viewers. They are two of every three events in a chain of jobs.
    const ARROWS: [&[u8]; 2] = [
        br#"{"ph":"s","cat":"flow","name":"after","id":"#,
        br#"{"ph":"f","bp":"e","cat":"flow","name":"after","id":"#,
    ];
    let Some(event) = line.trim_ascii_end().strip_suffix(b",") else { return false };
    if ARROWS.iter().any(|start| event.starts_with(start)) {
        return memchr(b'}', event) == Some(event.len() - 1);
    }
    // Checking the whole line at once spares serde_json a check of each key and string.
    let Ok(event) = str::from_utf8(event) else { return false };
    serde_json::from_str(event).is_ok_and(|event| assembler.add(&event).is_ok())
}

fn check_size(outcome: &Result<Assembler>) -> Result<()> {
    /// A parallel job has several stretches, and there are waits and spans besides.
    const ITEM_LIMIT: u64 = 4 * JOB_LIMIT;
    let items = outcome.as_ref().map_or(0, Assembler::items);
    ensure!(items as u64 <= ITEM_LIMIT, too_large(format!("over {ITEM_LIMIT} events")));
    Ok(())
}

fn too_large(size: String) -> String {
    format!(
        "it holds {size}, and the limit is {JOB_LIMIT} jobs; \
         record a shorter run, or lower PIECEWORK_TRACE_MIB"
    )
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Header {
    pub program: String,
    pub cpus: u32,
    pub cpu_wait: Option<Time>,
    pub cut_short: bool,
    jobs: u64,
    dropped: Option<DroppedField>,
}

#[derive(Debug, Deserialize)]
struct DroppedField {
    events: u64,
    dur: Time,
}

impl Header {
    pub fn dropped(&self) -> Option<Dropped> {
        self.dropped.as_ref().map(|field| Dropped { events: field.events, time_ns: field.dur.0 })
    }
}

fn read_header(other_data: &Value) -> Result<Option<Header>> {
    let Some(header) = other_data.get("piecework") else { return Ok(None) };
    let version = header["version"].as_u64().filter(|&version| version > 0);
    let version = version.context("its `otherData.piecework.version` is not a version number")?;
    ensure!(
        version <= VERSION,
        "it has version {version} of the format, and this cargo-piecework reads up to {VERSION}; \
         update it with `cargo install cargo-piecework`"
    );
    let header = Header::deserialize(header).context("its `otherData.piecework` is damaged")?;
    ensure!(header.jobs <= JOB_LIMIT, too_large(format!("{} jobs", header.jobs)));
    Ok(Some(header))
}

/// Microseconds in the file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Time(pub Nanos);

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        /// 100 days. Below it, nanoseconds are exact in the doubles of JSON and JavaScript.
        const LIMIT: f64 = 8.64e12;
        let micros = f64::deserialize(deserializer)?;
        if !(0.0..=LIMIT).contains(&micros) {
            return Err(serde::de::Error::custom(format!("the time {micros} is out of range")));
        }
        Ok(Self((micros * 1e3).round() as Nanos))
    }
}

/// Unknown fields and categories are ignored, so that they can be added within a version.
#[derive(Debug, Default, Deserialize)]
#[serde(default, expecting = "an event")]
pub struct Event<'a> {
    #[serde(borrow)]
    pub ph: Cow<'a, str>,
    #[serde(borrow)]
    pub cat: Cow<'a, str>,
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    pub tid: u32,
    pub ts: Option<Time>,
    pub dur: Option<Time>,
    #[serde(borrow)]
    pub args: Arguments<'a>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, expecting = "an event's arguments")]
pub struct Arguments<'a> {
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    #[serde(borrow)]
    pub at: Cow<'a, str>,
    #[serde(borrow)]
    pub message: Cow<'a, str>,
    #[serde(borrow)]
    pub copy: Cow<'a, str>,
    pub job: Option<u32>,
    pub scheduled: Option<Time>,
    pub ready: Option<Time>,
    pub by: u32,
    pub background: bool,
    pub cause: Option<Cause>,
    pub batches: u64,
    pub parallel: Time,
    pub bytes: u64,
    #[serde(borrow)]
    pub after: Vec<Prerequisite<'a>>,
}

#[derive(Debug, Deserialize)]
pub struct Prerequisite<'a> {
    pub job: u32,
    pub why: Why,
    #[serde(borrow, default)]
    pub container: Cow<'a, str>,
    #[serde(borrow, default)]
    pub at: Cow<'a, str>,
}
