//! Rows of text in one string, with a constant-time way from an offset to its row.

use std::ops::Range;

const WORD: usize = u64::BITS as usize;

/// What is known of 64 bytes of the text.
#[derive(Clone, Copy, Debug)]
struct Stretch {
    /// A bit for each byte that ends a row.
    newlines: u64,
    /// The row of its first byte.
    first_row: u32,
    /// Where that row starts.
    first_start: u32,
}

#[derive(Debug, Default)]
pub struct Buffer {
    text: String,
    /// The text with ASCII in lower case, at the same offsets.
    lower: Vec<u8>,
    /// The offset just past each row's newline.
    ends: Vec<u32>,
    stretches: Vec<Stretch>,
}

impl Buffer {
    /// Offsets are 32 bits. A listing takes no more functions once it is within sight of that.
    pub fn is_full(&self) -> bool {
        self.text.len() > 3 << 30
    }

    /// `row` must hold no newline.
    pub fn push(&mut self, row: &str) {
        let start = self.text.len();
        self.text.push_str(row);
        self.text.push('\n');
        self.lower.extend(self.text[start..].bytes().map(|byte| byte.to_ascii_lowercase()));

        let newline = self.text.len() - 1;
        let stretch =
            Stretch { newlines: 0, first_row: self.ends.len() as u32, first_start: start as u32 };
        self.stretches.resize(newline / WORD + 1, stretch);
        self.stretches[newline / WORD].newlines |= 1 << (newline % WORD);
        self.ends.push(self.text.len() as u32);
    }

    pub fn rows(&self) -> usize {
        self.ends.len()
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn lower(&self) -> &[u8] {
        &self.lower
    }

    pub fn row(&self, row: usize) -> &str {
        let Range { start, end } = self.span(row..row + 1);
        &self.text[start..end - 1]
    }

    /// The bytes of `rows`, newlines included.
    pub fn span(&self, rows: Range<usize>) -> Range<usize> {
        let start_of =
            |row: usize| row.checked_sub(1).map_or(0, |before| self.ends[before] as usize);
        start_of(rows.start)..start_of(rows.end)
    }

    /// The row that holds `offset`, and the offset within that row.
    #[inline]
    pub fn locate(&self, offset: usize) -> (u32, u32) {
        let Stretch { newlines, first_row, first_start } = self.stretches[offset / WORD];
        let earlier = newlines & ((1 << (offset % WORD)) - 1);
        let after_last = (offset / WORD * WORD) as u32 + u64::BITS - earlier.leading_zeros();
        let start = std::hint::select_unpredictable(earlier == 0, first_start, after_last);
        (first_row + earlier.count_ones(), offset as u32 - start)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_offset_is_located_in_rows_of_every_length() {
        let mut buffer = Buffer::default();
        let lengths = (0..200).map(|step| step * 37 % 150).chain([0, 0, 63, 64, 0]);
        let mut expected = Vec::new();
        for (row, length) in lengths.enumerate() {
            buffer.push(&"X".repeat(length));
            assert_eq!(buffer.row(row).len(), length);
            expected.extend((0..=length).map(|column| (row as u32, column as u32)));
        }
        assert_eq!(
            (0..buffer.text().len()).map(|offset| buffer.locate(offset)).collect::<Vec<_>>(),
            expected
        );
    }
}
