//! The list of jobs and functions.

use std::collections::HashMap;
use std::ops::Range;

use crate::inspect::analysis::Verdict;
use crate::inspect::binary::FunctionId;
use crate::inspect::catalog::Catalog;

#[derive(Debug)]
pub struct Items {
    /// Every item's name in lower case, so that filtering is one pass.
    names: Vec<String>,
    pub filter: String,
    /// The catalog's indexes of those that pass the filter, ascending.
    pub shown: Vec<usize>,
    /// An index into `shown`.
    pub cursor: usize,
    pub top: usize,
    /// Worked out between keys, for the rows in view.
    pub verdicts: HashMap<FunctionId, Verdict>,
}

impl Items {
    pub fn new(catalog: &Catalog, filter: String) -> Self {
        let names = catalog.items.iter().map(|item| item.name.to_lowercase()).collect();
        let mut items =
            Self { names, filter, shown: Vec::new(), cursor: 0, top: 0, verdicts: HashMap::new() };
        items.refilter();
        items
    }

    pub fn refilter(&mut self) {
        let filter = self.filter.to_lowercase();
        self.shown =
            (0..self.names.len()).filter(|&item| self.names[item].contains(&filter)).collect();
        (self.cursor, self.top) = (0, 0);
    }

    pub fn selected(&self) -> Option<usize> {
        self.shown.get(self.cursor).copied()
    }

    /// Puts the cursor on `item`, if it is in the list.
    pub fn select(&mut self, item: usize) {
        self.cursor = self.shown.binary_search(&item).unwrap_or(self.cursor);
    }

    pub fn step(&mut self, by: isize) {
        self.cursor = self.cursor.saturating_add_signed(by).min(self.shown.len().saturating_sub(1));
    }

    /// The positions in view, scrolled so that the cursor is among them.
    pub fn window(&mut self, height: usize) -> Range<usize> {
        self.top = self.top.clamp((self.cursor + 1).saturating_sub(height.max(1)), self.cursor);
        self.top..self.shown.len().min(self.top + height)
    }
}
