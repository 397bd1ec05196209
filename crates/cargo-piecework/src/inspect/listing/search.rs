//! Finding text in a listing, some rows at a time so that a key never has to wait.

use std::ops::Range;

use memchr::memmem::Finder;
use regex::{Regex, RegexBuilder};

use super::Buffer;

/// Keeps a pattern such as `\w{500}` from taking seconds to compile.
const MAX_REGEX_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    pub text: String,
    pub ignores_case: bool,
    pub whole_word: bool,
    pub is_regex: bool,
}

/// Where a match starts. The column counts bytes.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Hit {
    pub row: u32,
    pub column: u32,
}

#[derive(Debug)]
enum Matcher {
    Literal { finder: Box<Finder<'static>>, in_lower: bool, whole_word: bool },
    Regex(Regex),
}

#[derive(Debug)]
pub struct Search {
    matcher: Matcher,
    hits: Vec<Hit>,
    next_row: usize,
}

impl Search {
    /// None for an empty query. The error says what is wrong with a regex, in one line.
    pub fn new(query: &Query) -> Result<Option<Self>, String> {
        let Query { text, ignores_case, whole_word, is_regex } = query;
        let matcher = if text.is_empty() {
            return Ok(None);
        } else if *is_regex || (*ignores_case && !text.is_ascii()) {
            Matcher::Regex(compile(query).map_err(|error| {
                let error = error.to_string();
                error.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned()
            })?)
        } else {
            let needle = if *ignores_case { text.to_ascii_lowercase() } else { text.clone() };
            let finder = Box::new(Finder::new(&needle).into_owned());
            Matcher::Literal { finder, in_lower: *ignores_case, whole_word: *whole_word }
        };
        Ok(Some(Self { matcher, hits: Vec::new(), next_row: 0 }))
    }

    /// The hits so far, in order.
    pub fn hits(&self) -> &[Hit] {
        &self.hits
    }

    pub fn is_finished(&self, buffer: &Buffer) -> bool {
        self.next_row == buffer.rows()
    }

    /// Searches up to `rows` more rows.
    pub fn advance(&mut self, buffer: &Buffer, rows: usize) {
        let rows = self.next_row..buffer.rows().min(self.next_row.saturating_add(rows));
        self.next_row = rows.end;
        self.matcher.find(buffer, rows, |found| {
            let (row, column) = buffer.locate(found.start);
            self.hits.push(Hit { row, column });
        });
    }

    /// The matches in one row, however far the search has come.
    pub fn in_row(&self, buffer: &Buffer, row: usize) -> Vec<Range<usize>> {
        let (start, mut ranges) = (buffer.span(row..row).start, Vec::new());
        self.matcher.find(buffer, row..row + 1, |found| {
            ranges.push(found.start - start..found.end - start)
        });
        ranges
    }
}

fn compile(query: &Query) -> Result<Regex, regex::Error> {
    let build = |pattern: &str| {
        RegexBuilder::new(pattern)
            .case_insensitive(query.ignores_case)
            .size_limit(MAX_REGEX_BYTES)
            .build()
    };
    let pattern = if query.is_regex { query.text.clone() } else { regex::escape(&query.text) };
    // On its own first: the group around it would make `a)(b` valid.
    let alone = build(&pattern)?;
    if query.whole_word {
        build(&format!(r"\b{{start-half}}(?:{pattern})\b{{end-half}}"))
    } else {
        Ok(alone)
    }
}

impl Matcher {
    fn find(&self, buffer: &Buffer, rows: Range<usize>, mut report: impl FnMut(Range<usize>)) {
        match self {
            Self::Literal { finder, in_lower, whole_word } => {
                let span = buffer.span(rows);
                let haystack = if *in_lower { buffer.lower() } else { buffer.text().as_bytes() };
                let length = finder.needle().len();
                for offset in finder.find_iter(&haystack[span.clone()]) {
                    let found = span.start + offset..span.start + offset + length;
                    if !whole_word || stands_alone(buffer.text(), &found) {
                        report(found);
                    }
                }
            }
            // Row by row, so that no match runs over the end of one.
            Self::Regex(regex) => {
                for row in rows {
                    let start = buffer.span(row..row).start;
                    let matches =
                        regex.find_iter(buffer.row(row)).filter(|found| !found.is_empty());
                    matches.for_each(|found| report(start + found.start()..start + found.end()));
                }
            }
        }
    }
}

fn stands_alone(text: &str, found: &Range<usize>) -> bool {
    let in_word = |character: char| character.is_alphanumeric() || character == '_';
    !text[..found.start].ends_with(in_word) && !text[found.end..].starts_with(in_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hits(text: &str, options: &str) -> Result<Vec<(u32, u32)>, String> {
        let mut buffer = Buffer::default();
        ["add Add vaddps", "", "Größe add_1 add", "größe"].iter().for_each(|row| buffer.push(row));
        let [ignores_case, whole_word, is_regex] =
            ['i', 'w', 'r'].map(|option| options.contains(option));
        let mut search =
            Search::new(&Query { text: text.into(), ignores_case, whole_word, is_regex })?.unwrap();
        while !search.is_finished(&buffer) {
            search.advance(&buffer, 1);
        }
        let marked = (0..buffer.rows()).map(|row| search.in_row(&buffer, row).len()).sum::<usize>();
        assert_eq!(marked, search.hits().len());
        Ok(search.hits().iter().map(|hit| (hit.row, hit.column)).collect())
    }

    #[test]
    fn each_mode_finds_its_hits() {
        assert_eq!(hits("add", "").unwrap(), [(0, 0), (0, 9), (2, 8), (2, 14)]);
        assert_eq!(hits("ADD", "i").unwrap(), [(0, 0), (0, 4), (0, 9), (2, 8), (2, 14)]);
        assert_eq!(hits("add", "w").unwrap(), [(0, 0), (2, 14)]);
        assert_eq!(hits("GRÖßE", "i").unwrap(), [(2, 0), (3, 0)]);
        assert_eq!(hits("a.d", "irw").unwrap(), [(0, 0), (0, 4), (2, 14)]);
        assert_eq!(hits("a.d", "").unwrap(), []);
    }

    #[test]
    fn a_regex_matches_within_rows_and_never_nothing() {
        assert_eq!(hits(r"ps\s+G", "r").unwrap(), []);
        assert_eq!(hits("^add|add$", "r").unwrap(), [(0, 0), (2, 14)]);
        assert_eq!(hits("z*", "r").unwrap(), []);
    }

    #[test]
    fn a_bad_regex_is_a_message() {
        assert_eq!(hits("(a", "r").unwrap_err(), "unclosed group");
        assert_eq!(hits("a)(b", "rw").unwrap_err(), "unopened group");
        assert!(hits(r"\w{5000}", "r").unwrap_err().contains("size limit"));
    }
}
