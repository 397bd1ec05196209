//! What the viewer shows, and the actions that change it.

use std::time::{Duration, Instant};

use super::items::Items;
use super::loader::{Loader, Subject};
use super::pane::{Bookmark, Pane};
use crate::inspect::catalog::{CopyId, Item};
use crate::inspect::inspector::Inspector;
use crate::inspect::isa::Register;
use crate::inspect::listing::{Link, Options, Query, RowKind, Search, View};
use crate::inspect::llvm::Compiler;
use crate::text::counted;

/// How long a search may keep the next frame waiting.
const SLICE: Duration = Duration::from_millis(4);
/// How many rows are searched between two looks at the clock.
const ROWS_PER_LOOK: usize = 1024;

/// What to show first.
#[derive(Debug)]
pub struct Start<'a> {
    pub item: &'a Item,
    pub filter: String,
    pub copy: Option<CopyId>,
    pub view: View,
    pub options: Options,
}

/// What keys go to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mode {
    List,
    Code,
    Filter,
    Search,
    Help,
    Quit,
}

#[derive(Debug)]
pub struct Viewer<'a> {
    pub(super) inspector: &'a Inspector,
    loader: Loader<'a>,
    pub(super) mode: Mode,
    pub(super) items: Items,
    pub(super) shows_list: bool,
    /// One, or two side by side.
    pub(super) panes: Vec<Pane>,
    pub(super) active: usize,
    history: Vec<Bookmark>,
    /// The copy and the view that the next item opens in.
    pub(super) copy: Option<CopyId>,
    view: View,
    pub(super) options: Options,
    pub(super) query: Query,
    pub(super) query_error: Option<String>,
    /// Where the cursor was when the search began.
    search_origin: usize,
    pub(super) lit_register: Option<Register>,
    /// Shown until the next key.
    pub(super) notice: Option<String>,
    /// Text that the next frame sends to the clipboard.
    pub(super) copied: Option<String>,
    pub(super) size: (usize, usize),
    /// The lines on the screen, so that a frame holds only those that changed.
    pub(super) drawn: Vec<String>,
}

impl<'a> Viewer<'a> {
    pub fn new(inspector: &'a Inspector, compiler: Option<Compiler>, start: Start) -> Self {
        let Start { item, filter, copy, view, options } = start;
        let item =
            inspector.catalog.items.element_offset(item).expect("the item is in the catalog");
        let mut items = Items::new(&inspector.catalog, filter);
        items.select(item);
        let mut loader = Loader::new(inspector, compiler);
        let subject = Subject::Item { item, copy, view };
        let panes = vec![Pane::new(subject, loader.load(subject, options))];
        let mode = if items.filter.is_empty() { Mode::List } else { Mode::Code };
        Self {
            inspector,
            loader,
            mode,
            items,
            shows_list: true,
            panes,
            active: 0,
            history: Vec::new(),
            copy,
            view,
            options,
            query: Query::default(),
            query_error: None,
            search_origin: 0,
            lit_register: None,
            notice: None,
            copied: None,
            size: (80, 24),
            drawn: Vec::new(),
        }
    }

    pub fn has_quit(&self) -> bool {
        self.mode == Mode::Quit
    }

    /// Whether another thread has yet to deliver something.
    pub fn is_waiting(&self) -> bool {
        self.loader.is_busy()
    }

    /// Does a little of what is left to do between keys. False if there was nothing.
    pub fn work(&mut self) -> bool {
        if self.loader.collect() {
            for index in 0..self.panes.len() {
                if self.panes[index].is_waiting {
                    self.show(index, self.panes[index].subject);
                }
            }
            return true;
        }
        if self.panes.iter().any(Pane::is_searching) {
            self.continue_search();
            return true;
        }
        let in_view = self.items.window(self.height());
        let mut entries = in_view.map(|position| {
            self.inspector.catalog.items[self.items.shown[position]].entry(self.copy)
        });
        let unjudged = entries.find(|entry| !self.items.verdicts.contains_key(&entry.function));
        self.items
            .verdicts
            .extend(unjudged.map(|entry| (entry.function, self.inspector.verdict(entry))));
        unjudged.is_some()
    }

    /// The lines between the header and the status line.
    pub(super) fn height(&self) -> usize {
        self.size.1.saturating_sub(3)
    }

    pub(super) fn pane(&mut self) -> &mut Pane {
        &mut self.panes[self.active]
    }

    fn show(&mut self, index: usize, subject: Subject) {
        self.panes[index] = Pane::new(subject, self.loader.load(subject, self.options));
        self.panes[index].search = Search::new(&self.query).unwrap_or_default();
        if self.mode == Mode::Search && index == self.active {
            self.search_origin = self.panes[index].cursor;
            self.panes[index].seek_from = Some(self.search_origin);
        }
        self.continue_search();
    }

    /// Shows `subject` in the active pane, and the same item in the other at that pane's own copy.
    fn open(&mut self, subject: Subject) {
        if let Subject::Item { item, view, .. } = subject {
            self.items.select(item);
            self.view = view;
            let other = 1 - self.active;
            if let Some(&Pane { subject: old @ Subject::Item { copy, .. }, .. }) =
                self.panes.get(other)
            {
                let new = Subject::Item { item, copy, view };
                if new != old {
                    self.show(other, new);
                }
            }
        }
        self.show(self.active, subject);
    }

    pub(super) fn open_selected(&mut self) {
        let subject = self.items.selected().map(|item| Subject::Item {
            item,
            copy: self.copy,
            view: self.view,
        });
        if let Some(subject) = subject.filter(|&subject| subject != self.pane().subject) {
            self.open(subject);
        }
    }

    pub(super) fn set_view(&mut self, view: View) {
        if let Subject::Item { item, copy, .. } = self.pane().subject {
            self.open(Subject::Item { item, copy, view });
        }
    }

    /// The active pane's item at the copy after the one it has now.
    fn at_next_copy(&mut self) -> Option<Subject> {
        let found = match self.pane().subject {
            Subject::Item { item, copy, view } => Some((item, copy, view)),
            Subject::Program => None,
        };
        let Some((item, copy, view)) =
            found.filter(|found| self.inspector.catalog.items[found.0].entries.len() > 1)
        else {
            self.notice = Some("this has no other CPU level".to_owned());
            return None;
        };
        let job = &self.inspector.catalog.items[item];
        let next = job
            .entries
            .iter()
            .find(|entry| entry.copy > job.entry(copy).copy)
            .unwrap_or(&job.entries[0]);
        Some(Subject::Item { item, copy: next.copy, view })
    }

    pub(super) fn next_copy(&mut self) {
        if let Some(subject @ Subject::Item { copy, .. }) = self.at_next_copy() {
            self.copy = copy;
            self.open(subject);
        }
    }

    pub(super) fn toggle_split(&mut self) {
        if self.panes.len() > 1 {
            self.panes.remove(1 - self.active);
            self.active = 0;
        } else if let Some(subject) = self.at_next_copy() {
            self.panes.push(Pane::new(subject, self.loader.load(subject, self.options)));
            self.show(1, subject);
        }
    }

    /// Lists the code again, with the cursor on the same instruction.
    pub(super) fn set_options(&mut self, options: Options) {
        self.options = options;
        for index in 0..self.panes.len() {
            let Pane { subject, cursor, ref listing, .. } = self.panes[index];
            let old = listing.rows[cursor];
            self.show(index, subject);
            let pane = &mut self.panes[index];
            let is_source = matches!(old.kind, RowKind::Text(_));
            let same =
                pane.listing.rows.iter().position(|row| {
                    row.address == old.address && (is_source || row.kind == old.kind)
                });
            pane.jump_to(same.filter(|_| old.address != 0).unwrap_or(cursor), 0);
        }
    }

    pub(super) fn toggle_program(&mut self) {
        if self.pane().subject != Subject::Program {
            self.remember();
            return self.open(Subject::Program);
        }
        self.history.truncate(
            self.history
                .iter()
                .rposition(|mark| mark.subject != Subject::Program)
                .map_or(0, |last| last + 1),
        );
        self.go_back();
    }

    fn remember(&mut self) {
        self.history.push(self.panes[self.active].bookmark());
    }

    pub(super) fn follow(&mut self) {
        let (height, pane) = (self.height(), &self.panes[self.active]);
        match pane.listing.rows[pane.cursor].link {
            Some(Link::Row(row)) => {
                self.remember();
                self.pane().jump_to(row as usize, height);
            }
            Some(Link::Function(function)) => {
                let Some(item) = self.inspector.catalog.item_of(function as usize) else { return };
                let entries = &self.inspector.catalog.items[item].entries;
                let copy = entries
                    .iter()
                    .find(|entry| entry.function == function as usize)
                    .and_then(|entry| entry.copy);
                self.remember();
                self.open(Subject::Item { item, copy: copy.or(self.copy), view: View::Asm });
            }
            None if matches!(
                pane.listing.rows[pane.cursor].kind,
                RowKind::Label | RowKind::ColdPath
            ) =>
            {
                self.pane().toggle_fold()
            }
            None => self.notice = Some("this row leads nowhere in the program".to_owned()),
        }
    }

    pub(super) fn go_back(&mut self) {
        let Some(Bookmark { subject, cursor, top }) = self.history.pop() else {
            return self.notice = Some("there is nowhere to go back to".to_owned());
        };
        if subject != self.pane().subject {
            self.open(subject);
        }
        self.pane().jump_to(cursor, 0);
        self.pane().top = top.min(self.pane().cursor);
    }

    pub(super) fn light_next_register(&mut self) {
        let pane = &self.panes[self.active];
        let mut registers = Vec::new();
        for register in
            pane.listing.tokens(pane.cursor).into_iter().filter_map(|token| token.register)
        {
            registers.extend(Some(register).filter(|register| !registers.contains(register)));
        }
        let next = registers
            .iter()
            .position(|&register| Some(register) == self.lit_register)
            .map_or(0, |lit| lit + 1);
        self.lit_register = registers.get(next).copied();
    }

    pub(super) fn copy(&mut self, everything: bool) {
        let pane = self.pane();
        let rows = if everything { 0..pane.listing.rows.len() } else { pane.selection() };
        pane.anchor = None;
        let text = pane.listing.buffer.text()[pane.listing.buffer.span(rows.clone())].to_owned();
        (self.copied, self.notice) =
            (Some(text), Some(format!("copied {}", counted(rows.len(), "line"))));
    }

    pub(super) fn begin_search(&mut self) {
        (self.mode, self.search_origin) = (Mode::Search, self.pane().cursor);
        self.query.text.clear();
        self.restart_search();
    }

    pub(super) fn restart_search(&mut self) {
        for (index, pane) in self.panes.iter_mut().enumerate() {
            let search = Search::new(&self.query);
            self.query_error = search.as_ref().err().cloned();
            (pane.search, pane.current_hit) = (search.unwrap_or_default(), None);
            pane.seek_from = Some(self.search_origin).filter(|_| index == self.active);
        }
        self.continue_search();
    }

    fn continue_search(&mut self) {
        let (started, height) = (Instant::now(), self.height());
        while let Some(pane) = self.panes.iter_mut().find(|pane| pane.is_searching()) {
            pane.advance_search(ROWS_PER_LOOK, height);
            if started.elapsed() > SLICE {
                break;
            }
        }
    }
}
