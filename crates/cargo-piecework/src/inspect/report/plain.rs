//! Listings and tables as text.

use std::io::{self, Write};

use crate::inspect::catalog::{Item, Level};
use crate::inspect::inspector::Inspector;
use crate::inspect::listing::{Listing, RowKind, Tone};
use crate::inspect::style::Palette;
use crate::text;

/// The address to show beside a row, padded to `digits`.
pub fn address(listing: &Listing, row: usize, digits: usize) -> String {
    match listing.rows[row].kind {
        RowKind::Instruction { .. } => format!("{:digits$x}", listing.rows[row].address),
        _ => " ".repeat(digits),
    }
}

/// How many digits the listing's addresses take.
pub fn address_digits(listing: &Listing) -> usize {
    listing
        .rows
        .last()
        .and_then(|row| row.address.checked_ilog(16))
        .map_or(0, |digits| digits as usize + 1)
}

pub fn write_listing(out: &mut impl Write, listing: &Listing, palette: Palette) -> io::Result<()> {
    let digits = address_digits(listing);
    for row in 0..listing.rows.len() {
        let mut line = String::new();
        if listing.rows[row].address != 0 {
            let margin: String = listing
                .margin_of(row..row + 1, None)
                .into_iter()
                .map(|(character, _)| character)
                .collect();
            palette.paint(
                &mut line,
                Tone::Faint,
                &format!("{} {margin}", address(listing, row, digits)),
            );
        }
        for token in listing.tokens(row) {
            palette.paint(&mut line, token.tone, &listing.text(row)[token.range]);
        }
        writeln!(out, "{line}")?;
    }
    Ok(())
}

/// One row per item and another for its lanes, with a column for each level that any of them has.
pub fn table(inspector: &Inspector, items: &[&Item]) -> Vec<String> {
    let mut levels: Vec<_> =
        items.iter().flat_map(|item| &item.entries).map(|entry| entry.level()).collect();
    levels.sort();
    levels.dedup();

    let subject = if items.iter().all(|item| item.is_job()) { "job" } else { "function" };
    let mut header = vec![subject.to_owned(), "source".to_owned()];
    header.extend(
        levels.iter().map(|level| level.map_or("verdict".to_owned(), |level| level.to_string())),
    );
    let mut rows = vec![header];
    for item in items {
        let usual = item.entry(None);
        let place =
            inspector.location(usual.function).map(|location| inspector.sources.place(&location));
        let mut row = vec![item.name.clone(), place.unwrap_or_else(|| "-".to_owned())];
        row.extend(cells(inspector, item, &levels, false));
        let sharers = inspector.sharers(item, usual);
        let mark = item.expects_vectorized.then(|| "expect_vectorized".to_owned());
        let sharing =
            (!sharers.is_empty()).then(|| format!("shares its code with {}", sharers.join(", ")));
        row.push(mark.into_iter().chain(sharing).collect::<Vec<_>>().join("; "));
        rows.push(row);
        if item.has_lanes() {
            let start = ["  with lanes".to_owned(), String::new()].into_iter();
            let pieces = inspector.scalar_pieces(usual).into_iter();
            let notes: Vec<_> = pieces.map(|piece| piece.cause.to_string()).collect();
            rows.push(
                start
                    .chain(cells(inspector, item, &levels, true))
                    .chain([notes.join("; ")])
                    .collect(),
            );
        }
    }
    text::table(&rows)
}

/// The verdict and the size of the item's entry at each level.
fn cells(
    inspector: &Inspector,
    item: &Item,
    levels: &[Option<Level>],
    has_lanes: bool,
) -> Vec<String> {
    let cell = |&level| {
        let entry =
            *item.entries.iter().find(|it| (it.level(), it.has_lanes()) == (level, has_lanes))?;
        let size = inspector.binary.functions[entry.function].size();
        let scatters = if inspector.has_scatters(entry) { " with scatters" } else { "" };
        Some(format!("{}{scatters}, {size} B", inspector.verdict(entry).brief()))
    };
    levels.iter().map(|level| cell(level).unwrap_or_else(|| "-".to_owned())).collect()
}
