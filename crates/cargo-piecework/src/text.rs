//! Users' text, made safe to show.

use std::borrow::Cow;

use unicode_width::UnicodeWidthChar;

const TAB: &str = "    ";
const MAX_COLUMN: usize = 60;

/// `text` as one line that a terminal shows and does not obey.
///
/// Tabs become spaces. Other control characters, and those that reorder text, become Rust escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.chars().any(is_obeyed) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        match character {
            '\t' => shown.push_str(TAB),
            _ if is_obeyed(character) => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    Cow::Owned(shown)
}

/// How many columns of a terminal `character` takes.
pub fn character_width(character: char) -> usize {
    character.width().unwrap_or(0)
}

/// How many columns of a terminal printable `text` takes.
pub fn width(text: &str) -> usize {
    text.chars().map(character_width).sum()
}

/// Lines in which the cells of `rows` are printable and left-aligned in columns.
pub fn table(rows: &[Vec<String>]) -> Vec<String> {
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
        // One long name must not push every other row's next cell off the screen.
        widths[column] = widths[column].max(width(&printable(cell)).min(MAX_COLUMN));
    }
    let pad = |(cell, &column): (&String, &usize)| {
        let cell = printable(cell);
        format!("{cell}{}", " ".repeat(column.saturating_sub(width(&cell)) + 2))
    };
    rows.iter()
        .map(|row| row.iter().zip(&widths).map(pad).collect::<String>().trim_end().to_owned())
        .collect()
}

/// "1 job", "2 jobs".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn is_obeyed(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}')
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_codes_become_text() {
        assert_eq!(printable("a\x1b[2Jb\u{9b}\r\n"), r"a\u{1b}[2Jb\u{9b}\r\n");
        assert_eq!(printable("\u{202e}x\ty"), r"\u{202e}x    y");
    }

    #[test]
    fn wide_characters_keep_a_table_aligned() {
        let rows = [["粒子", "1"], ["abc", "2"]].map(|row| row.map(String::from).to_vec());
        assert_eq!(table(&rows), ["粒子  1", "abc   2"]);
    }

    #[test]
    fn ordinary_text_is_untouched() {
        assert!(matches!(printable("<b>\"粒子\"</b> \\"), Cow::Borrowed(_)));
    }
}
