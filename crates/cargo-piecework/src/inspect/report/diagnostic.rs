//! A failed check, laid out as rustc lays out an error.

use crate::inspect::analysis::{Reason, Verdict};
use crate::inspect::binary::Location;
use crate::inspect::catalog::{Entry, Item};
use crate::inspect::inspector::Inspector;
use crate::inspect::listing::Tone;
use crate::inspect::style::Palette;
use crate::text::{printable, width};

/// The error for `entries` of `item`, which all have a verdict like `verdict`. `program` is the
/// flags that choose their program, or empty.
pub fn render(
    inspector: &Inspector,
    item: &Item,
    entries: &[Entry],
    verdict: &Verdict,
    program: &str,
    palette: Palette,
) -> String {
    let levels: Vec<_> = entries.iter().filter_map(|entry| Some(entry.copy?.to_string())).collect();
    let finding = match verdict {
        Verdict::Partly(..) => "is only partly vectorised",
        Verdict::Unsure(_) => "cannot be shown to be vectorised",
        Verdict::NoLoop(_) => "has no vector loop",
        _ => "is not vectorised",
    };
    let mut out = String::new();
    palette.paint(&mut out, Tone::Bad, "error");
    palette.paint(
        &mut out,
        Tone::Title,
        &format!(": job `{}` {finding} at {}", printable(&item.name), levels.join(" and ")),
    );
    out.push('\n');

    let located = |reason: &Reason| inspector.location_of(reason, entries[0].function);
    let locations: Vec<_> = verdict.reasons().iter().map(located).collect();
    let digits = locations
        .iter()
        .flatten()
        .map(|location| location.line.to_string().len())
        .max()
        .unwrap_or(1);
    let mut snippet = Snippet { out, inspector, palette, digits };
    for (reason, location) in verdict.reasons().iter().zip(&locations) {
        snippet.point_at(location.as_ref(), &printable(&reason.cause.to_string()));
        snippet.line(
            "",
            " = ",
            Tone::Plain,
            &format!("help: {}", inspector.fix(entries[0], &reason.cause)),
        );
    }
    if !program.is_empty() {
        snippet.line("", " = ", Tone::Plain, &format!("note: found in `{}`", printable(program)));
    }
    snippet.out
}

struct Snippet<'a> {
    out: String,
    inspector: &'a Inspector,
    palette: Palette,
    digits: usize,
}

impl Snippet<'_> {
    fn line(&mut self, number: &str, rule: &str, tone: Tone, text: &str) {
        self.palette.paint(
            &mut self.out,
            Tone::Source,
            &format!("{number:>digits$}{rule}", digits = self.digits),
        );
        self.palette.paint(&mut self.out, tone, text);
        self.out.push('\n');
    }

    fn point_at(&mut self, location: Option<&Location>, label: &str) {
        let sources = &self.inspector.sources;
        if let Some(location) = location {
            self.line(
                "",
                "--> ",
                Tone::Plain,
                &format!("{}:{}", printable(&sources.place(location)), location.column.max(1)),
            );
        }
        let Some((location, source)) =
            location.and_then(|location| Some((location, sources.line(location)?)))
        else {
            return self.line("", " = ", Tone::Plain, &format!("note: {label}"));
        };
        let indent = source.chars().take_while(|character| character.is_whitespace()).count();
        let before: String = source
            .chars()
            .take(location.column.checked_sub(1).map_or(indent, |column| column as usize))
            .collect();
        let word: String = source[before.len()..]
            .chars()
            .take_while(|&c| c.is_alphanumeric() || c == '_')
            .collect();
        let carets = format!(
            "{}{} {label}",
            " ".repeat(width(&printable(&before))),
            "^".repeat(width(&word).max(1))
        );
        self.line("", " |", Tone::Plain, "");
        self.line(&location.line.to_string(), " | ", Tone::Plain, &printable(&source));
        self.line("", " | ", Tone::Bad, &carets);
        self.line("", " |", Tone::Plain, "");
    }
}
