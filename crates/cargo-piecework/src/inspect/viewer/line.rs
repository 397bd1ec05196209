//! One line of a part of the screen: styled text, clipped to its width.

use crate::inspect::style::{Palette, Style};
use crate::text::character_width;

#[derive(Debug)]
pub struct Line {
    spans: Vec<(Style, String)>,
    /// The columns still free.
    room: usize,
    /// The columns of coming text that lie off the left edge.
    hidden: usize,
}

impl Line {
    pub fn new(width: usize) -> Self {
        Self { spans: Vec::new(), room: width, hidden: 0 }
    }

    pub fn with(mut self, style: impl Into<Style>, text: &str) -> Self {
        self.push(style, text);
        self
    }

    pub fn room(&self) -> usize {
        self.room
    }

    /// Drops the first `columns` of what is pushed from now on.
    pub fn scroll(&mut self, columns: usize) {
        self.hidden = columns;
    }

    /// `text` must be printable. Half of a wide character shows as a space.
    pub fn push(&mut self, style: impl Into<Style>, text: &str) {
        let style = style.into();
        if self.spans.last().is_none_or(|(last, _)| *last != style) {
            self.spans.push((style, String::new()));
        }
        let (_, span) = self.spans.last_mut().expect("there is a span by now");
        for character in text.chars() {
            if self.room == 0 {
                return;
            }
            let width = character_width(character);
            let off_screen = width.min(self.hidden);
            let shown = (width - off_screen).min(self.room);
            if shown < width {
                span.extend(std::iter::repeat_n(' ', shown));
            } else if self.hidden == 0 {
                span.push(character);
            }
            (self.hidden, self.room) = (self.hidden - off_screen, self.room - shown);
        }
    }

    /// Pads the line with spaces until `columns` are left.
    pub fn fill(&mut self, style: impl Into<Style>, columns: usize) {
        self.hidden = 0;
        self.push(style, &" ".repeat(self.room.saturating_sub(columns)));
    }

    /// Appends the line to `out`, at its full width.
    pub fn paint(mut self, out: &mut String, palette: Palette) {
        self.fill(Style::default(), 0);
        self.spans.iter().for_each(|(style, text)| palette.paint(out, *style, text));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wide_character_that_is_cut_becomes_a_space() {
        let (mut line, mut out) = (Line::new(4), String::new());
        line.scroll(1);
        line.with(Style::default(), "粒子粒子").paint(&mut out, Palette::Plain);
        assert_eq!(out, " 子 ");
    }
}
