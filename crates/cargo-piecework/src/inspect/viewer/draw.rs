//! From the viewer's state to a frame. Only the rows in view are touched.

use std::fmt::Write;
use std::ops::Range;

use crossterm::Command;
use crossterm::clipboard::CopyToClipboard;

use super::help::KEYS;
use super::line::Line;
use super::loader::Subject;
use super::pane::Pane;
use super::state::{Mode, Viewer};
use crate::inspect::isa::Register;
use crate::inspect::listing::{RowKind, Tone, View};
use crate::inspect::report::plain::{address, address_digits};
use crate::inspect::style::{Mark, Palette, Style};
use crate::text::{printable, width};

const MAX_LIST_WIDTH: usize = 44;
/// On a terminal narrower than this, the list shows only while it has the keys.
const MIN_WIDTH_FOR_LIST: usize = 100;

const BAR: Style = Style { tone: Tone::Plain, mark: Mark::Selected };

/// The columns of each part of the screen. A rule stands between two parts.
#[derive(Debug)]
pub(super) struct Layout {
    pub list: usize,
    pub panes: Vec<Range<usize>>,
}

impl Viewer<'_> {
    /// What to send to the terminal to bring it up to date.
    pub fn frame(&mut self, palette: Palette) -> String {
        let lines = self.lines(palette);
        let mut frame = String::new();
        for (row, line) in
            lines.iter().enumerate().filter(|&(row, line)| self.drawn.get(row) != Some(line))
        {
            write!(frame, "\x1b[{};1H{line}", row + 1).expect("a string takes any text");
        }
        if let Some(text) = self.copied.take() {
            CopyToClipboard::to_clipboard_from(text)
                .write_ansi(&mut frame)
                .expect("a string takes any text");
        }
        self.drawn = lines;
        frame
    }

    /// Every line of the screen.
    pub fn lines(&mut self, palette: Palette) -> Vec<String> {
        let (layout, height, (columns, rows)) = (self.layout(), self.height(), self.size);
        let mut parts = Vec::new();
        if self.mode == Mode::Help {
            parts.push((columns, help(columns)));
        } else {
            if layout.list > 0 {
                parts.push((layout.list, self.list(layout.list)));
            }
            for (index, span) in layout.panes.iter().enumerate() {
                self.panes[index].settle(span.len(), height);
                parts.push((span.len(), self.pane_lines(index, span.len())));
            }
        }

        let mut lines = vec![String::new(); height + 1];
        for (index, (width, part)) in parts.into_iter().enumerate() {
            let padded = part.into_iter().chain(std::iter::repeat_with(|| Line::new(width)));
            for (line, part) in lines.iter_mut().zip(padded) {
                palette.paint(line, Tone::Faint, if index > 0 { "│" } else { "" });
                part.paint(line, palette);
            }
        }
        for footer in [self.status(), self.prompt()] {
            let mut line = String::new();
            footer.paint(&mut line, palette);
            lines.push(line);
        }
        lines.truncate(rows);
        lines
    }

    pub(super) fn layout(&self) -> Layout {
        let (columns, count) = (self.size.0, self.panes.len());
        let has_keys = matches!(self.mode, Mode::List | Mode::Filter);
        let has_room = columns >= MIN_WIDTH_FOR_LIST + (count - 1) * MIN_WIDTH_FOR_LIST;
        let list = if self.shows_list && (has_keys || has_room) {
            (columns * 2 / 7).min(MAX_LIST_WIDTH)
        } else {
            0
        };
        let start = list + usize::from(list > 0);
        let step = (columns + 1 - start) / count;
        let end = |pane: usize| {
            if pane + 1 == count { columns } else { (start + (pane + 1) * step).saturating_sub(1) }
        };
        Layout { list, panes: (0..count).map(|pane| start + pane * step..end(pane)).collect() }
    }

    fn list(&mut self, columns: usize) -> Vec<Line> {
        let has_keys = matches!(self.mode, Mode::List | Mode::Filter);
        let heading = match &*self.items.filter {
            "" => " jobs and functions".to_owned(),
            filter => format!(" {} like {}", self.items.shown.len(), printable(filter)),
        };
        let mut lines = vec![heading_line(&heading, columns, has_keys)];
        for position in self.items.window(self.height()) {
            let item = &self.inspector.catalog.items[self.items.shown[position]];
            let verdict = self.items.verdicts.get(&item.entry(self.copy).function);
            let (brief, tone) = verdict.map_or_else(Default::default, |verdict| {
                (format!(" {}", verdict.brief()), Tone::of(verdict))
            });
            let mark = match (position == self.items.cursor, has_keys) {
                (true, true) => Mark::Selected,
                (true, false) => Mark::Lit,
                (false, _) => Mark::None,
            };
            let style = Style {
                tone: if item.is_job() || mark != Mark::None { Tone::Plain } else { Tone::Faint },
                mark,
            };
            let name = shortened(&printable(&item.name), columns.saturating_sub(width(&brief) + 1));
            let mut line = Line::new(columns).with(Tone::Plain, " ").with(style, &name);
            line.fill(Tone::Plain, width(&brief));
            lines.push(line.with(tone, &brief));
        }
        lines
    }

    fn pane_lines(&self, index: usize, columns: usize) -> Vec<Line> {
        let pane = &self.panes[index];
        let has_keys = index == self.active && matches!(self.mode, Mode::Code | Mode::Search);
        let section = pane.listing.section_of(pane.cursor);
        let heading = match pane.subject {
            Subject::Program => {
                let name = section
                    .map_or("", |section| self.inspector.binary.functions[section.function].name());
                format!(" whole program  {name}")
            }
            Subject::Item { item, copy, view } => {
                let item = &self.inspector.catalog.items[item];
                let copy =
                    item.entry(copy).copy.map_or_else(String::new, |copy| format!("{copy}  "));
                let view = match view {
                    View::Asm => "",
                    View::Ir => "LLVM IR  ",
                    View::Remarks => "remarks  ",
                };
                format!(" {copy}{view}{}", item.name)
            }
        };
        let rows = pane
            .rows_from(pane.top)
            .take(self.height())
            .map(|row| pane.line(row, columns, has_keys, self.lit_register));
        [heading_line(&printable(&heading), columns, has_keys)].into_iter().chain(rows).collect()
    }

    fn status(&self) -> Line {
        let pane = &self.panes[self.active];
        let row = pane.listing.rows[pane.cursor];
        let description = matches!(row.kind, RowKind::Instruction { .. })
            .then(|| pane.listing.arch.describe(self.inspector.binary.bytes_at(row.address)))
            .flatten();
        let position = format!(" {}/{} ", pane.cursor + 1, pane.listing.rows.len());
        let mut line = Line::new(self.size.0)
            .with(BAR, " ")
            .with(BAR, self.notice.as_deref().or(description.as_deref()).unwrap_or_default());
        line.fill(BAR, position.len());
        line.with(BAR, &position)
    }

    fn prompt(&self) -> Line {
        let line = Line::new(self.size.0);
        if self.mode == Mode::Filter {
            return line
                .with(Tone::Title, "filter: ")
                .with(Tone::Plain, &printable(&self.items.filter))
                .with(BAR, " ");
        }
        if self.mode != Mode::Search && self.query.text.is_empty() {
            return line.with(
                Tone::Faint,
                " ? help   / search   f filter   Tab list   Enter follow   c level   q quit",
            );
        }
        let mut line = line.with(Tone::Title, "/").with(Tone::Plain, &printable(&self.query.text));
        line.push(BAR, if self.mode == Mode::Search { " " } else { "" });
        let pane = &self.panes[self.active];
        match (&self.query_error, &pane.search) {
            (Some(error), _) => line.push(Tone::Bad, &format!("  bad regex: {}", printable(error))),
            (None, Some(search)) if !pane.is_waiting => {
                let current =
                    pane.current_hit.and_then(|hit| search.hits().binary_search(&hit).ok());
                let current =
                    current.map_or_else(String::new, |index| format!("{} of ", index + 1));
                let (count, more) =
                    (search.hits().len(), if pane.is_searching() { "+" } else { "" });
                line.push(
                    if count == 0 { Tone::Bad } else { Tone::Good },
                    &format!("  {current}{count}{more} found"),
                );
            }
            _ => {}
        }
        let switches = [
            ("^T any case", self.query.ignores_case),
            ("^W word", self.query.whole_word),
            ("^R regex", self.query.is_regex),
            ("Tab program", pane.subject == Subject::Program),
        ];
        for (label, is_on) in
            switches.into_iter().filter(|&(_, is_on)| is_on || self.mode == Mode::Search)
        {
            line.push(Tone::Plain, "  ");
            line.push(if is_on { BAR } else { Tone::Faint.into() }, label);
        }
        line
    }
}

impl Pane {
    /// The columns left of the text: the cursor, the address and the arrows.
    pub(super) fn gutter(&self) -> usize {
        address_digits(&self.listing) + self.listing.margin + 2
    }

    /// Scrolls as far as it takes to show the cursor, and a hit that was just gone to.
    fn settle(&mut self, columns: usize, height: usize) {
        self.keep_cursor_in_view(height);
        if let Some(hit) = self.current_hit.filter(|_| std::mem::take(&mut self.must_show_hit)) {
            let column = width(&self.listing.text(hit.row as usize)[..hit.column as usize]);
            let room = columns.saturating_sub(self.gutter());
            self.left = if column + room / 8 < room { 0 } else { column - room / 2 };
        }
    }

    fn line(&self, row: usize, columns: usize, has_keys: bool, lit: Option<Register>) -> Line {
        let (listing, covered, is_cursor) =
            (&*self.listing, self.covered_by(row), row == self.cursor);
        let is_selected = self.anchor.is_some() && self.selection().contains(&row);
        let gutter = if is_selected || (is_cursor && has_keys) { BAR } else { Tone::Faint.into() };
        let mut line = Line::new(columns).with(gutter, if is_cursor { ">" } else { " " });
        line.push(gutter, &address(listing, row, address_digits(listing)));
        line.push(Tone::Plain, " ");
        for (character, is_lit) in listing.margin_of(covered.clone(), Some(self.cursor)) {
            let style = if is_lit {
                Style { tone: Tone::Scalar, mark: Mark::Bold }
            } else {
                Tone::Faint.into()
            };
            line.push(style, character.encode_utf8(&mut [0; 4]));
        }

        line.scroll(self.left);
        let hits = self
            .search
            .as_ref()
            .map_or_else(Vec::new, |search| search.in_row(&listing.buffer, row));
        let current =
            self.current_hit.filter(|hit| hit.row as usize == row).map(|hit| hit.column as usize);
        let mut hits = hits.iter().peekable();
        for token in listing.tokens(row) {
            for (offset, character) in listing.text(row)[token.range.clone()].char_indices() {
                let offset = token.range.start + offset;
                hits.next_if(|hit| hit.end <= offset);
                let mark = match hits.peek().filter(|hit| hit.start <= offset) {
                    Some(hit) if Some(hit.start) == current => Mark::CurrentHit,
                    Some(_) => Mark::Hit,
                    None if lit.is_some() && token.register == lit => Mark::Lit,
                    None if is_cursor => Mark::Bold,
                    None => Mark::None,
                };
                line.push(Style { tone: token.tone, mark }, character.encode_utf8(&mut [0; 4]));
                if line.room() == 0 {
                    return line;
                }
            }
        }
        line.with(Tone::Faint, if covered.len() > 1 { " ⋯" } else { "" })
    }
}

fn heading_line(text: &str, columns: usize, has_keys: bool) -> Line {
    let style = if has_keys { BAR } else { Style { tone: Tone::Plain, mark: Mark::Lit } };
    let mut line = Line::new(columns).with(style, text);
    line.fill(style, 0);
    line
}

fn help(columns: usize) -> Vec<Line> {
    let keys = KEYS.iter().map(|(keys, action)| {
        Line::new(columns).with(Tone::Title, &format!(" {keys:<13}")).with(Tone::Plain, action)
    });
    [heading_line(" keys; any key closes this", columns, true)].into_iter().chain(keys).collect()
}

/// `name` in at most `columns`. The modules go first, as they say least; then the end.
fn shortened(name: &str, columns: usize) -> String {
    let mut name = name;
    while width(name) > columns
        && let Some((module, rest)) = name.split_once("::")
        && !module.contains('<')
        && !rest.starts_with(['<', '{'])
    {
        name = rest;
    }
    if width(name) <= columns {
        return name.to_owned();
    }
    let mut shortened = String::new();
    Line::new(columns.saturating_sub(1))
        .with(Tone::Plain, name)
        .paint(&mut shortened, Palette::Plain);
    shortened + "…"
}
