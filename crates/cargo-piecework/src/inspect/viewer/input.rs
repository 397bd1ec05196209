//! From keys and the mouse to actions.

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};

use super::state::{Mode, Viewer};
use crate::inspect::isa::Syntax;
use crate::inspect::listing::{Options, View};
use crate::text::width;

const WHEEL_LINES: isize = 3;
const SIDEWAYS_COLUMNS: isize = 8;

impl Viewer<'_> {
    pub fn handle(&mut self, event: &Event) {
        match *event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.on_key(key),
            Event::Mouse(mouse) => self.on_mouse(mouse),
            Event::Resize(columns, rows) => {
                (self.size, self.drawn) = ((columns.into(), rows.into()), Vec::new())
            }
            _ => {}
        }
    }

    fn on_key(&mut self, key: KeyEvent) {
        self.notice = None;
        // Control and Alt together are how some keyboards type ordinary characters.
        let is_control = key.modifiers - KeyModifiers::SHIFT == KeyModifiers::CONTROL;
        match (self.mode, key.code) {
            (_, KeyCode::Char('c')) if is_control => self.mode = Mode::Quit,
            (_, KeyCode::Char('l')) if is_control => self.drawn.clear(),
            (Mode::Help, _) => self.mode = Mode::Code,
            (Mode::Filter, code) => self.on_filter_key(code, is_control),
            (Mode::Search, code) => self.on_search_key(code, is_control),
            (_, code) => match self.distance(code, is_control) {
                Some(by) if self.mode == Mode::List => self.step_list(by),
                Some(by) => self.pane().step(by),
                None if is_control => {}
                None => self.on_command(code),
            },
        }
    }

    /// How many lines a key moves by, if it is one that moves.
    fn distance(&self, code: KeyCode, is_control: bool) -> Option<isize> {
        let page = self.height().max(2) as isize;
        Some(match (code, is_control) {
            (KeyCode::Down, _) | (KeyCode::Char('j'), false) => 1,
            (KeyCode::Up, _) | (KeyCode::Char('k'), false) => -1,
            (KeyCode::PageDown, _) | (KeyCode::Char('f'), true) => page,
            (KeyCode::PageUp, _) | (KeyCode::Char('b'), true) => -page,
            (KeyCode::Char('d'), true) => page / 2,
            (KeyCode::Char('u'), true) => -page / 2,
            (KeyCode::Home | KeyCode::Char('g'), _) => isize::MIN,
            (KeyCode::End | KeyCode::Char('G'), _) => isize::MAX,
            _ => return None,
        })
    }

    fn step_list(&mut self, by: isize) {
        self.items.step(by);
        self.open_selected();
    }

    fn on_command(&mut self, code: KeyCode) {
        let (options, height) = (self.options, self.height());
        match code {
            KeyCode::Char('q') => self.mode = Mode::Quit,
            KeyCode::Char('?') => self.mode = Mode::Help,
            KeyCode::Char('f') => (self.mode, self.shows_list) = (Mode::Filter, true),
            KeyCode::Char('L') => (self.mode, self.shows_list) = (Mode::Code, !self.shows_list),
            KeyCode::Tab | KeyCode::BackTab => self.next_focus(),
            KeyCode::Enter | KeyCode::Right | KeyCode::Char('l') if self.mode == Mode::List => {
                self.open_selected();
                self.mode = Mode::Code;
            }
            KeyCode::Enter => self.follow(),
            KeyCode::Backspace | KeyCode::Char('b') => self.go_back(),
            KeyCode::Left | KeyCode::Char('h') => self.scroll_sideways(-1),
            KeyCode::Right | KeyCode::Char('l') => self.scroll_sideways(1),
            KeyCode::Char(key @ ('[' | ']' | '.')) => {
                let pane = self.pane();
                let hot = pane.listing.section_of(pane.cursor).map(|section| section.hot_row);
                let row = if key == '.' { hot } else { pane.loop_beside_cursor(key == ']') };
                pane.jump_to(row.unwrap_or(pane.cursor), 0);
            }
            KeyCode::Char(' ' | 'z') => self.pane().toggle_fold(),
            KeyCode::Char('Z') => self.pane().toggle_all_folds(),
            KeyCode::Char('r') => self.light_next_register(),
            KeyCode::Char('c') => self.next_copy(),
            KeyCode::Char('|') => self.toggle_split(),
            KeyCode::Char('1') => self.set_view(View::Asm),
            KeyCode::Char('2') => self.set_view(View::Ir),
            KeyCode::Char('3') => self.set_view(View::Remarks),
            KeyCode::Char('s') => {
                self.set_options(Options { with_source: !options.with_source, ..options })
            }
            KeyCode::Char('x') => {
                let syntax =
                    if options.syntax == Syntax::Intel { Syntax::Att } else { Syntax::Intel };
                self.set_options(Options { syntax, ..options });
            }
            KeyCode::Char('a') => self.toggle_program(),
            KeyCode::Char('/') => self.begin_search(),
            KeyCode::Char(key @ ('n' | 'N')) => self.pane().next_hit(key == 'n', height),
            KeyCode::Char('v') => {
                self.pane().anchor = self.pane().anchor.xor(Some(self.pane().cursor))
            }
            KeyCode::Char(key @ ('y' | 'Y')) => self.copy(key == 'Y'),
            KeyCode::Esc => {
                (self.lit_register, self.pane().anchor) = (None, None);
                self.query.text.clear();
                self.restart_search();
            }
            _ => {}
        }
    }

    fn next_focus(&mut self) {
        (self.mode, self.active) = match self.mode {
            Mode::List => (Mode::Code, 0),
            _ if self.active + 1 < self.panes.len() => (Mode::Code, self.active + 1),
            _ => (if self.shows_list { Mode::List } else { Mode::Code }, 0),
        };
    }

    fn scroll_sideways(&mut self, direction: isize) {
        self.pane().left = self.pane().left.saturating_add_signed(direction * SIDEWAYS_COLUMNS);
    }

    fn on_filter_key(&mut self, code: KeyCode, is_control: bool) {
        match code {
            KeyCode::Enter | KeyCode::Tab => return self.mode = Mode::List,
            KeyCode::Down | KeyCode::Up => {
                return self.step_list(if code == KeyCode::Down { 1 } else { -1 });
            }
            KeyCode::Esc => (self.mode, self.items.filter) = (Mode::List, String::new()),
            _ if edit(&mut self.items.filter, code, is_control) => {}
            _ => return,
        }
        let selected = self.items.selected();
        self.items.refilter();
        selected.into_iter().for_each(|item| self.items.select(item));
        self.open_selected();
    }

    fn on_search_key(&mut self, code: KeyCode, is_control: bool) {
        let height = self.height();
        match code {
            KeyCode::Enter => return self.mode = Mode::Code,
            KeyCode::Down | KeyCode::Up => {
                return self.pane().next_hit(code == KeyCode::Down, height);
            }
            KeyCode::Tab => return self.toggle_program(),
            KeyCode::Esc => (self.mode, self.query.text) = (Mode::Code, String::new()),
            KeyCode::Char('t') if is_control => self.query.ignores_case ^= true,
            KeyCode::Char('w') if is_control => self.query.whole_word ^= true,
            KeyCode::Char('r') if is_control => self.query.is_regex ^= true,
            _ if edit(&mut self.query.text, code, is_control) => {}
            _ => return,
        }
        self.restart_search();
    }

    fn on_mouse(&mut self, mouse: MouseEvent) {
        let (layout, height, column) = (self.layout(), self.height(), usize::from(mouse.column));
        let over = layout.panes.iter().position(|pane| pane.contains(&column));
        let line = usize::from(mouse.row).checked_sub(1).filter(|&line| line < height);
        match (mouse.kind, over, line) {
            (MouseEventKind::Down(_), ..) if self.mode == Mode::Help => self.mode = Mode::Code,
            (MouseEventKind::ScrollDown | MouseEventKind::ScrollUp, ..) => {
                let direction = if mouse.kind == MouseEventKind::ScrollDown { 1 } else { -1 };
                match over {
                    Some(pane) => self.panes[pane].scroll(direction * WHEEL_LINES, height),
                    None => self.step_list(direction),
                }
            }
            (MouseEventKind::Down(MouseButton::Left), None, Some(line))
                if column < layout.list && self.items.top + line < self.items.shown.len() =>
            {
                (self.mode, self.items.cursor) = (Mode::List, self.items.top + line);
                self.open_selected();
            }
            (MouseEventKind::Down(MouseButton::Left), Some(pane), Some(line)) => {
                (self.mode, self.active, self.notice) = (Mode::Code, pane, None);
                self.click(line, column - layout.panes[pane].start);
            }
            (MouseEventKind::Drag(MouseButton::Left), Some(pane), Some(line))
                if pane == self.active =>
            {
                let pane = self.pane();
                pane.anchor.get_or_insert(pane.cursor);
                pane.cursor = pane.rows_from(pane.top).take(line + 1).last().unwrap_or(pane.cursor);
            }
            _ => {}
        }
    }

    fn click(&mut self, line: usize, column: usize) {
        let pane = &mut self.panes[self.active];
        let Some(row) = pane.rows_from(pane.top).nth(line) else { return };
        let text = pane.listing.text(row);
        let clicked = (column + pane.left).checked_sub(pane.gutter()).and_then(|column| {
            pane.listing
                .tokens(row)
                .into_iter()
                .find(|token| width(&text[..token.range.end]) > column)?
                .register
        });
        let was_there = std::mem::replace(&mut pane.cursor, row) == row;
        pane.anchor = None;
        match clicked {
            Some(register) => {
                self.lit_register = Some(register).filter(|_| self.lit_register != clicked)
            }
            None if was_there => self.follow(),
            None => {}
        }
    }
}

/// Applies a key to a line of input. False if it is not one that edits.
fn edit(text: &mut String, code: KeyCode, is_control: bool) -> bool {
    match (code, is_control) {
        (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => drop(text.pop()),
        (KeyCode::Char('u'), true) => text.clear(),
        (KeyCode::Char(character), false) if !character.is_control() => text.push(character),
        _ => return false,
    }
    true
}
