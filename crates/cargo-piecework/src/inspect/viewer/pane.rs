//! One listing on the screen: its cursor, scrolling, folds and hits.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::loader::Subject;
use crate::inspect::listing::{Hit, Listing, RowKind, Search};

/// The lines kept above a row that is jumped to.
const CONTEXT: isize = 3;

/// A place to come back to.
#[derive(Clone, Copy, Debug)]
pub struct Bookmark {
    pub subject: Subject,
    pub cursor: usize,
    pub top: usize,
}

#[derive(Debug)]
pub struct Pane {
    pub subject: Subject,
    /// Never empty.
    pub listing: Arc<Listing>,
    /// The listing only says that the real one is on its way.
    pub is_waiting: bool,
    /// Always a visible row, as is `top`.
    pub cursor: usize,
    pub top: usize,
    pub left: usize,
    /// The other end of the selection.
    pub anchor: Option<usize>,
    pub search: Option<Search>,
    pub current_hit: Option<Hit>,
    /// The current hit is new, and may lie off to the side.
    pub must_show_hit: bool,
    /// Go to the first hit from this row on, as soon as the search has found it.
    pub seek_from: Option<usize>,
    /// The heads that are not folded as they were at first.
    toggled: HashSet<usize>,
    shows_cold_paths: bool,
}

impl Pane {
    pub fn new(subject: Subject, loaded: Result<Arc<Listing>, Arc<Listing>>) -> Self {
        let is_waiting = loaded.is_err();
        let listing = loaded.unwrap_or_else(|waiting| waiting);
        let (anchor, search, current_hit, seek_from, toggled) = Default::default();
        let mut pane = Self {
            subject,
            listing,
            is_waiting,
            cursor: 0,
            top: 0,
            left: 0,
            anchor,
            search,
            current_hit,
            seek_from,
            toggled,
            must_show_hit: false,
            shows_cold_paths: false,
        };
        if subject != Subject::Program {
            pane.jump_to(pane.listing.hot_row(), 0);
        }
        pane
    }

    pub fn bookmark(&self) -> Bookmark {
        Bookmark { subject: self.subject, cursor: self.cursor, top: self.top }
    }

    pub fn last_row(&self) -> usize {
        self.listing.rows.len() - 1
    }

    pub fn is_folded(&self, head: usize) -> bool {
        let at_first = self.listing.rows[head].kind == RowKind::ColdPath && !self.shows_cold_paths;
        at_first != self.toggled.contains(&head)
    }

    /// The row that stands for `row` on the screen.
    fn visible(&self, row: usize) -> usize {
        let head = self.listing.rows[row].head as usize;
        if self.is_folded(head) { head } else { row }
    }

    /// The rows that the visible `row` stands for.
    pub fn covered_by(&self, row: usize) -> Range<usize> {
        row..if self.is_folded(row) { self.listing.folded_by(row).end } else { row + 1 }
    }

    /// The visible rows from `row` down.
    pub fn rows_from(&self, row: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(row), |&row| {
            Some(self.covered_by(row).end).filter(|&next| next <= self.last_row())
        })
    }

    fn moved(&self, row: usize, by: isize) -> usize {
        let upward =
            std::iter::successors(Some(row), |&row| Some(self.visible(row.checked_sub(1)?)));
        let steps = by.unsigned_abs() + 1;
        if by < 0 { upward.take(steps).last() } else { self.rows_from(row).take(steps).last() }
            .unwrap_or(row)
    }

    pub fn step(&mut self, by: isize) {
        self.cursor = match by {
            isize::MIN => 0,
            isize::MAX => self.visible(self.last_row()),
            _ => self.moved(self.cursor, by),
        };
    }

    /// Moves the text, and the cursor only as far as it takes to stay in view.
    pub fn scroll(&mut self, by: isize, height: usize) {
        self.top = self.moved(self.top, by);
        self.cursor = self.cursor.clamp(self.top, self.moved(self.top, height.max(1) as isize - 1));
    }

    pub fn keep_cursor_in_view(&mut self, height: usize) {
        self.top = self
            .visible(self.top)
            .clamp(self.moved(self.cursor, 1 - height.max(1) as isize), self.cursor);
    }

    /// Goes to `row`, unfolding it. The text moves only if the row is not among the `height` in view.
    pub fn jump_to(&mut self, row: usize, height: usize) {
        self.cursor = row.min(self.last_row());
        if self.visible(self.cursor) != self.cursor {
            self.flip(self.visible(self.cursor));
        }
        if !self.rows_from(self.top).take(height).any(|visible| visible == self.cursor) {
            self.top = self.moved(self.cursor, -CONTEXT);
        }
    }

    fn flip(&mut self, head: usize) {
        if !self.toggled.remove(&head) {
            self.toggled.insert(head);
        }
    }

    pub fn toggle_fold(&mut self) {
        let head = self.listing.rows[self.cursor].head as usize;
        if !self.listing.folded_by(head).is_empty() {
            self.flip(head);
            self.cursor = head;
        }
    }

    pub fn toggle_all_folds(&mut self) {
        self.shows_cold_paths = !self.shows_cold_paths;
        self.toggled.clear();
        self.cursor = self.visible(self.cursor);
    }

    /// The next loop after the cursor, or the last one before it.
    pub fn loop_beside_cursor(&self, is_forward: bool) -> Option<usize> {
        let is_loop = |&row: &usize| matches!(self.listing.rows[row].kind, RowKind::Loop(_));
        if is_forward {
            (self.cursor + 1..=self.last_row()).find(is_loop)
        } else {
            (0..self.cursor).rfind(is_loop)
        }
    }

    /// The selected rows, or those that the cursor stands for.
    pub fn selection(&self) -> Range<usize> {
        let anchor = self.anchor.unwrap_or(self.cursor);
        anchor.min(self.cursor)..self.covered_by(anchor.max(self.cursor)).end
    }

    pub fn is_searching(&self) -> bool {
        self.search.as_ref().is_some_and(|search| !search.is_finished(&self.listing.buffer))
    }

    /// Searches `rows` more rows, and goes to the hit that was being sought if it is known by then.
    pub fn advance_search(&mut self, rows: usize, height: usize) {
        let Some(search) = &mut self.search else { return };
        search.advance(&self.listing.buffer, rows);
        let (Some(from), hits) = (self.seek_from, search.hits()) else { return };
        let wrapped = hits.first().filter(|_| search.is_finished(&self.listing.buffer));
        if let Some(&hit) =
            hits.get(hits.partition_point(|hit| (hit.row as usize) < from)).or(wrapped)
        {
            self.go_to_hit(hit, height);
        }
    }

    pub fn next_hit(&mut self, is_forward: bool, height: usize) {
        let hits = self.search.as_ref().map_or(&[][..], Search::hits);
        let here = self.current_hit.filter(|hit| hit.row as usize == self.cursor);
        let row_start = Hit { row: self.cursor as u32, column: 0 };
        let before = hits.partition_point(|&hit| hit < here.unwrap_or(row_start));
        let next = if is_forward {
            hits.get(before + usize::from(here.is_some())).or(hits.first())
        } else {
            hits[..before].last().or(hits.last())
        };
        if let Some(&hit) = next {
            self.go_to_hit(hit, height);
        }
    }

    fn go_to_hit(&mut self, hit: Hit, height: usize) {
        (self.current_hit, self.must_show_hit, self.seek_from) = (Some(hit), true, None);
        self.jump_to(hit.row as usize, height);
    }
}
