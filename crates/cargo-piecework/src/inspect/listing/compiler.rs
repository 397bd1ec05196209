//! LLVM's IR and remarks as rows.

use super::{Listing, Row, RowKind, Tone, View};
use crate::inspect::binary::{Location, demangle};
use crate::inspect::catalog::{Entry, Item};
use crate::inspect::inspector::Inspector;
use crate::inspect::llvm::{Dump, Remark};

impl Listing {
    /// `view` is the IR or the remarks.
    pub fn of_dump(
        inspector: &Inspector,
        item: &Item,
        entry: Entry,
        dump: &Dump,
        view: View,
    ) -> Self {
        let mut listing = Self::new(inspector.binary.arch);
        listing.push_title(inspector, item, entry);
        match view {
            View::Remarks => listing.push_remarks(inspector, entry, dump),
            _ => listing.push_ir(&dump.ir),
        }
        listing
    }

    fn push_ir(&mut self, ir: &[String]) {
        let mut head = None;
        for line in ir.iter().filter(|line| !line.is_empty()) {
            let is_inside = line.starts_with(' ');
            let is_label =
                !is_inside && line.split(' ').next().is_some_and(|word| word.ends_with(':'));
            if !is_inside {
                head = is_label.then(|| self.next_row());
            }
            let kind = if is_label { RowKind::Label } else { RowKind::Ir };
            self.push(
                Row { kind, address: 0, link: None, head: head.unwrap_or(self.next_row()) },
                &with_plain_names(line),
            );
        }
    }

    fn push_remarks(&mut self, inspector: &Inspector, entry: Entry, dump: &Dump) {
        let analysis = inspector.analysis(entry.function);
        // A location in the standard library is shared by many loops, so those in a loop go first.
        let in_loops =
            analysis.loops.iter().flat_map(|found| found.instructions.iter().cloned().flatten());
        let addresses = in_loops
            .chain(0..analysis.graph.instructions.len())
            .map(|at| analysis.graph.instructions[at].address);
        let stacks: Vec<_> = addresses.map(|address| inspector.lines.stack(address)).collect();
        let user_line = |remark: &Remark| {
            let is_there = |location: &Location| {
                location.line == remark.line
                    && [0, remark.column].contains(&location.column)
                    && location.file.ends_with(&remark.file)
            };
            let callers =
                stacks.iter().find_map(|stack| Some(&stack[stack.iter().position(is_there)?..]))?;
            callers.iter().min_by_key(|location| location.origin)
        };

        let mut remarks: Vec<_> = dump.remarks.iter().collect();
        for loose in dump.loose_remarks.iter().filter(|remark| user_line(remark).is_some()) {
            remarks.extend(Some(loose).filter(|loose| !remarks.contains(loose)));
        }
        self.push_text(Tone::Faint, match () {
            () if remarks.is_empty() => "LLVM's loop vectoriser had nothing to say about this function",
            () if dump.remarks.is_empty() => "matched by location only: a remark may be about another loop on the same library line",
            () => "these are LLVM's intentions; the verdict comes from the machine code",
        });
        for remark in remarks {
            match user_line(remark) {
                Some(location) => {
                    let source = inspector.sources.line(location).unwrap_or_default();
                    self.push_text(
                        Tone::Source,
                        &format!("{}  {}", inspector.sources.place(location), source.trim()),
                    );
                }
                None => self.push_text(Tone::Source, &format!("{}:{}", remark.file, remark.line)),
            }
            let tone =
                if remark.message.starts_with("vectorized") { Tone::Good } else { Tone::Bad };
            self.push_text(tone, &format!("    {}", remark.message));
        }
    }
}

fn with_plain_names(line: &str) -> String {
    let mut parts = line.split("@_R");
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (symbol, rest) = part.split_at(
            part.find(|c: char| !c.is_alphanumeric() && !"_.".contains(c)).unwrap_or(part.len()),
        );
        plain += &format!("@\"{}\"{rest}", demangle(&format!("_R{symbol}")));
    }
    plain
}
