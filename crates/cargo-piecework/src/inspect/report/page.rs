//! The inspector as one HTML file.

use std::collections::{BTreeSet, HashMap};
use std::io::Write;

use anyhow::Result;
use serde::Serialize;

use crate::html::Page;
use crate::inspect::analysis::Callee;
use crate::inspect::binary::FunctionId;
use crate::inspect::catalog::{CopyId, Entry, Item};
use crate::inspect::inspector::Inspector;
use crate::inspect::listing::{Arrow, Link, Listing, Options, RowKind, Tone};
use crate::text::printable;

#[derive(Serialize)]
struct Data {
    items: Vec<PageItem>,
    /// The names of all copies, from the narrowest, and that of the one to show first.
    copies: Vec<String>,
    copy: String,
    /// Rows name their instruction's description by its index here.
    descriptions: Vec<String>,
}

#[derive(Serialize)]
struct PageItem {
    name: String,
    listings: Vec<PageListing>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PageListing {
    copy: Option<String>,
    function: FunctionId,
    verdict: String,
    tone: Tone,
    /// The weightiest reason, if it does not pass.
    why: Option<String>,
    fix: Option<&'static str>,
    hot_row: usize,
    arrows: Vec<Arrow>,
    rows: Vec<PageRow>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct PageRow {
    /// Each token's text and tone, and the register that it names.
    tokens: Vec<(String, Tone, Option<u8>)>,
    head: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    address: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    to_row: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    to_function: Option<u32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_cold: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_loop: bool,
}

/// Writes a page with `items` in every copy, and the functions that they call outside panic paths.
pub fn write(
    out: impl Write,
    inspector: &Inspector,
    items: &[&Item],
    copy: Option<CopyId>,
    options: Options,
) -> Result<()> {
    let mut builder = Builder { inspector, options, descriptions: HashMap::new() };
    let items = items
        .iter()
        .copied()
        .chain(callees(inspector, items))
        .map(|item| builder.item(item))
        .collect();
    let mut descriptions: Vec<_> = builder.descriptions.into_iter().collect();
    descriptions.sort_by_key(|&(_, index)| index);
    let descriptions = descriptions.into_iter().map(|(text, _)| text).collect();

    let program = inspector.binary.path.file_name().unwrap_or_default().to_string_lossy();
    let page = Page {
        title: &format!("{program}: Piecework inspector"),
        style: include_str!("page/style.css"),
        body: include_str!("page/body.html"),
        scripts: &[
            include_str!("page/finder.js"),
            include_str!("page/code.js"),
            include_str!("page/place.js"),
            include_str!("page/search.js"),
            include_str!("page/main.js"),
        ],
    };
    let copies = CopyId::all().map(|copy| copy.to_string()).collect();
    page.write(
        &Data { items, copies, copy: copy.unwrap_or(CopyId::USUAL).to_string(), descriptions },
        out,
    )
}

fn callees<'a>(inspector: &'a Inspector, items: &[&Item]) -> Vec<&'a Item> {
    let shown: BTreeSet<_> =
        items.iter().flat_map(|item| &item.entries).map(|entry| entry.function).collect();
    let mut called = BTreeSet::new();
    for &function in &shown {
        called.extend(inspector.analysis(function).warm_calls().filter_map(|(_, callee)| {
            match callee {
                Callee::Function(function) => Some(*function),
                _ => None,
            }
        }));
    }
    let mut missing = &called - &shown;
    let is_missing = |item: &&Item| {
        item.entries.iter().filter(|entry| missing.remove(&entry.function)).count() > 0
    };
    inspector.catalog.items.iter().filter(is_missing).collect()
}

struct Builder<'a> {
    inspector: &'a Inspector,
    options: Options,
    descriptions: HashMap<String, usize>,
}

impl Builder<'_> {
    fn item(&mut self, item: &Item) -> PageItem {
        let listings = item.entries.iter().map(|&entry| self.listing(item, entry)).collect();
        PageItem { name: printable(&item.name).into_owned(), listings }
    }

    fn listing(&mut self, item: &Item, entry: Entry) -> PageListing {
        let listing = Listing::of_entry(self.inspector, item, entry, self.options);
        let verdict = self.inspector.verdict(entry);
        let reason = verdict.reasons().first().filter(|_| {
            entry.copy.is_some() || self.inspector.analysis(entry.function).hot_loop.is_some()
        });
        let why = reason.map(|reason| match self.inspector.location_of(reason, entry.function) {
            Some(at) => format!("{} ({})", reason.cause, self.inspector.sources.place(&at)),
            None => reason.cause.to_string(),
        });
        PageListing {
            why: why.map(|why| printable(&why).into_owned()),
            fix: reason.map(|reason| self.inspector.fix(entry, &reason.cause)),
            copy: entry.copy.map(|copy| copy.to_string()),
            function: entry.function,
            verdict: verdict.brief(),
            tone: Tone::of(&verdict),
            hot_row: listing.hot_row(),
            arrows: listing.sections.iter().flat_map(|section| section.arrows.clone()).collect(),
            rows: (0..listing.rows.len()).map(|row| self.row(&listing, row)).collect(),
        }
    }

    fn row(&mut self, listing: &Listing, index: usize) -> PageRow {
        let (row, text) = (listing.rows[index], listing.text(index));
        let tokens = listing.tokens(index).into_iter().filter(|token| !token.range.is_empty());
        let mut page_row = PageRow {
            tokens: tokens
                .map(|token| {
                    (text[token.range].to_owned(), token.tone, token.register.map(|r| r.index()))
                })
                .collect(),
            head: row.head,
            is_cold: row.kind == RowKind::ColdPath,
            is_loop: matches!(row.kind, RowKind::Loop(_)),
            ..PageRow::default()
        };
        match row.link {
            Some(Link::Row(row)) => page_row.to_row = Some(row),
            Some(Link::Function(function)) => page_row.to_function = Some(function),
            None => {}
        }
        if let RowKind::Instruction { .. } = row.kind {
            let (description, next) = (
                listing.arch.describe(self.inspector.binary.bytes_at(row.address)),
                self.descriptions.len(),
            );
            page_row.description =
                description.map(|text| *self.descriptions.entry(text).or_insert(next));
            page_row.address = Some(format!("{:x}", row.address));
        }
        page_row
    }
}
