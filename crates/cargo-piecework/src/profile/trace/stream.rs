//! Reads a JSON document a value at a time, so that a file of gigabytes needs little memory.
//!
//! serde_json can read from a stream too, but several times more slowly than from a slice.

use std::io::{self, Read};

use anyhow::{Error, Result, anyhow, bail, ensure};
use memchr::memchr_iter;
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// Stays in the CPU's cache, and holds a thousand events.
const READ_BYTES: usize = 1 << 18;
/// The largest event is a job's list of prerequisites, and this is room for millions.
const VALUE_LIMIT: usize = 1 << 30;

pub struct Stream<R> {
    source: R,
    buffer: Vec<u8>,
    position: usize,
    /// The line of the file on which the buffer starts.
    first_line: usize,
}

impl<R: Read> Stream<R> {
    pub fn new(source: R) -> Self {
        Self { source, buffer: Vec::new(), position: 0, first_line: 1 }
    }

    /// The next byte that is not white space, left unread.
    pub fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            let rest = self.buffer[self.position..].trim_ascii_start();
            self.position = self.buffer.len() - rest.len();
            if let Some(&byte) = rest.first() {
                return Ok(Some(byte));
            }
            if !self.fill()? {
                return Ok(None);
            }
        }
    }

    pub fn expect(&mut self, wanted: u8) -> Result<()> {
        match self.peek()? {
            Some(byte) if byte == wanted => self.position += 1,
            Some(_) => {
                bail!("line {} is not valid JSON: expected `{}`", self.line(), wanted as char)
            }
            None => return Err(cut_off()),
        }
        Ok(())
    }

    /// Calls `item` for each of the comma-separated items between the brackets that come next.
    pub fn each(
        &mut self,
        [open, close]: [u8; 2],
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.expect(open)?;
        let mut is_first = true;
        while self.peek()? != Some(close) {
            if !std::mem::take(&mut is_first) {
                self.expect(b',')?;
            }
            item(self)?;
        }
        self.expect(close)
    }

    pub fn value<T: DeserializeOwned>(&mut self) -> Result<T> {
        self.parse(|bytes| first_value(bytes))
    }

    /// Lets `attempt` take a value from the front of the text, and say how long it was. It is
    /// called again with more text for as long as it runs off the end.
    pub fn parse<T>(
        &mut self,
        mut attempt: impl FnMut(&[u8]) -> serde_json::Result<(T, usize)>,
    ) -> Result<T> {
        self.peek()?;
        loop {
            match attempt(&self.buffer[self.position..]) {
                Ok((value, length)) => {
                    self.position += length;
                    return Ok(value);
                }
                Err(error) if error.is_eof() => ensure!(self.fill()?, cut_off()),
                Err(error) => return Err(self.locate(&error)),
            }
        }
    }

    /// Offers `take` each whole line of the text at hand, and goes past those that it accepts.
    pub fn take_lines(&mut self, mut take: impl FnMut(&[u8]) -> bool) {
        let start = self.position;
        for end in memchr_iter(b'\n', &self.buffer[start..]).map(|length| start + length) {
            if !take(&self.buffer[self.position..end]) {
                break;
            }
            self.position = end + 1;
        }
    }

    pub fn line(&self) -> usize {
        self.first_line + memchr_iter(b'\n', &self.buffer[..self.position]).count()
    }

    /// serde_json counts lines from the start of the value, not of the file.
    fn locate(&self, error: &serde_json::Error) -> Error {
        let text = error.to_string();
        let cause = text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause);
        let fault = if error.is_data() { "does not fit the format" } else { "is not valid JSON" };
        anyhow!("line {} {fault}: {cause}", self.line() + error.line().saturating_sub(1))
    }

    /// Returns false at the end of the file.
    fn fill(&mut self) -> Result<bool> {
        self.first_line = self.line();
        self.buffer.drain(..std::mem::take(&mut self.position));
        ensure!(self.buffer.len() < VALUE_LIMIT, "line {} has a value over 1 GiB", self.first_line);
        // Doubling keeps the attempts at one long value linear in its length.
        let wanted = READ_BYTES.max(self.buffer.len());
        match self.source.by_ref().take(wanted as u64).read_to_end(&mut self.buffer) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(cut_off()),
            read => Ok(read? > 0),
        }
    }
}

/// The value at the front of `bytes`, and its length.
pub fn first_value<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> serde_json::Result<(T, usize)> {
    let mut values = serde_json::Deserializer::from_slice(bytes).into_iter();
    // Where there is no value at all, parsing the text as a whole gives the right error.
    let value = values.next().unwrap_or_else(|| serde_json::from_slice(bytes))?;
    Ok((value, values.byte_offset()))
}

fn cut_off() -> Error {
    anyhow!("the file is cut off: it ends in the middle of its data; copy or record it again")
}
