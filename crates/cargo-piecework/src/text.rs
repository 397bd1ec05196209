//! Users' text, made safe to show.

use std::borrow::Cow;

const TAB: &str = "    ";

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
    fn ordinary_text_is_untouched() {
        assert!(matches!(printable("<b>\"粒子\"</b> \\"), Cow::Borrowed(_)));
    }
}
