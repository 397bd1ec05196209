//! The branch arrows in the margin.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;

use super::Listing;

/// More lanes would crowd out the code. Arrows that find none show only their ends.
const MAX_LANES: usize = 7;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Arrow {
    pub from: usize,
    pub to: usize,
    /// 0 is nearest the code.
    pub lane: Option<usize>,
}

/// Arrows for `jumps` between rows. Those to one row share a lane, and the shortest lie innermost.
pub(super) fn lay_out(jumps: &[(usize, usize)]) -> Vec<Arrow> {
    let mut spans = BTreeMap::new();
    for &(from, to) in jumps {
        let (first, last) = spans.entry(to).or_insert((to, to));
        (*first, *last) = (from.min(*first), from.max(*last));
    }
    let mut spans: Vec<_> = spans.into_iter().collect();
    spans.sort_by_key(|&(_, (first, last))| last - first);

    let mut taken: [BTreeMap<usize, usize>; MAX_LANES] = Default::default();
    let mut lanes = BTreeMap::new();
    for (to, (first, last)) in spans {
        let is_free = |lane: &BTreeMap<_, _>| {
            lane.range(..=last).next_back().is_none_or(|(_, &end)| end < first)
        };
        if let Some(lane) = taken.iter().position(is_free) {
            taken[lane].insert(first, last);
            lanes.insert(to, lane);
        }
    }
    jumps.iter().map(|&(from, to)| Arrow { from, to, lane: lanes.get(&to).copied() }).collect()
}

/// The columns that `arrows` need: their lanes, and one for the tips.
pub(super) fn width(arrows: &[Arrow]) -> usize {
    arrows.iter().map(|arrow| arrow.lane.map_or(1, |lane| lane + 2)).max().unwrap_or(0)
}

#[derive(Clone, Copy, Default)]
struct Cell {
    up: bool,
    down: bool,
    left: bool,
    right: bool,
    is_tip: bool,
    is_lit: bool,
}

impl Cell {
    fn character(self) -> char {
        match (self.up, self.down, self.left, self.right) {
            _ if self.is_tip => '►',
            (true, true, true, _) => '┼',
            (true, true, false, true) => '├',
            (true, true, false, false) => '│',
            (true, false, true, _) => '┴',
            (true, false, false, _) => '╰',
            (false, true, true, _) => '┬',
            (false, true, false, _) => '╭',
            (false, false, _, true) => '─',
            (false, false, _, false) => ' ',
        }
    }
}

impl Listing {
    /// The margin of one line, which stands for several `rows` where they are folded. Each character
    /// says whether it is part of an arrow that starts or ends at `cursor`.
    pub fn margin_of(&self, rows: Range<usize>, cursor: Option<usize>) -> Vec<(char, bool)> {
        let mut cells = vec![Cell::default(); self.margin];
        for arrow in self.section_of(rows.start).map_or(&[][..], |section| &section.arrows) {
            let (first, last) = (arrow.from.min(arrow.to), arrow.from.max(arrow.to));
            let (up, down) = (first < rows.start, last >= rows.end);
            if last < rows.start || first >= rows.end || !(up || down) {
                continue;
            }
            let is_lit = cursor.is_some_and(|cursor| cursor == arrow.from || cursor == arrow.to);
            let tip = self.margin - 1;
            let column = arrow.lane.map_or(tip, |lane| tip - 1 - lane);
            if arrow.lane.is_some() {
                let cell = &mut cells[column];
                (cell.up, cell.down, cell.is_lit) =
                    (cell.up || up, cell.down || down, cell.is_lit || is_lit);
            }
            if !(up && down) {
                for (offset, cell) in cells[column..].iter_mut().enumerate() {
                    (cell.left, cell.right, cell.is_lit) =
                        (cell.left || offset > 0, true, cell.is_lit || is_lit);
                }
                cells[tip].is_tip |= rows.contains(&arrow.to);
            }
        }
        cells.into_iter().map(|cell| (cell.character(), cell.is_lit)).collect()
    }
}
