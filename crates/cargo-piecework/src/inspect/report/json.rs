//! The JSON report of `list`, `inspect` and `check`. Within a version, fields are only ever added.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;

use crate::inspect::analysis::{self, Role, Width};
use crate::inspect::binary::{self};
use crate::inspect::catalog::{self, CopyId, Kind, Level};
use crate::inspect::inspector::Inspector;
use crate::inspect::isa::{Arch, Element, Printer, Syntax};
use crate::inspect::listing::Printed;

pub const FORMAT: &str = "piecework-inspection";
pub const VERSION: u32 = 1;

#[derive(Debug, Serialize)]
pub struct Report {
    format: &'static str,
    version: u32,
    program: String,
    architecture: Arch,
    /// Only from `check`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passed: Option<bool>,
    items: Vec<Item>,
}

#[derive(Debug, Serialize)]
struct Item {
    name: String,
    /// Only where it is not the report's own, as a command may go through several.
    #[serde(skip_serializing_if = "Option::is_none")]
    program: Option<String>,
    kind: Kind,
    location: Option<Location>,
    expect_vectorized: bool,
    levels: Vec<Entry>,
}

#[derive(Debug, Serialize)]
struct Entry {
    level: Option<Level>,
    has_lanes: bool,
    symbol: String,
    address: u64,
    size: u64,
    shares_code_with: Vec<String>,
    verdict: Verdict,
    has_scatters: bool,
    scalar_pieces: Vec<Reason>,
    loops: Vec<Loop>,
    /// Only from `inspect`.
    #[serde(skip_serializing_if = "Option::is_none")]
    instructions: Option<Vec<Instruction>>,
}

#[derive(Debug, Serialize)]
struct Verdict {
    kind: &'static str,
    bits: Option<u32>,
    lanes: Option<u8>,
    element: Option<Element>,
    reasons: Vec<Reason>,
}

#[derive(Debug, Serialize)]
struct Reason {
    kind: &'static str,
    message: String,
    fix: &'static str,
    location: Option<Location>,
}

#[derive(Debug, Serialize)]
struct Loop {
    address: u64,
    depth: usize,
    role: &'static str,
    location: Option<Location>,
    verdict: Option<Verdict>,
}

#[derive(Debug, Serialize)]
struct Instruction {
    address: u64,
    mnemonic: String,
    operands: String,
    is_panic_path: bool,
    location: Option<Location>,
}

#[derive(Debug, Serialize)]
struct Location {
    file: String,
    line: u32,
    column: u32,
}

impl Report {
    /// With a `syntax`, the report holds the instructions too. With a `copy`, it holds no other.
    pub fn new(
        inspector: &Inspector,
        items: &[&catalog::Item],
        copy: Option<CopyId>,
        syntax: Option<Syntax>,
    ) -> Self {
        let builder = Builder { inspector, syntax };
        let item = |item: &&catalog::Item| Item {
            name: item.name.clone(),
            program: None,
            kind: item.kind,
            location: builder.location(inspector.location(item.entry(None).function)),
            expect_vectorized: item.expects_vectorized,
            levels: (item.entries.iter())
                .filter(|&&entry| copy.is_none() || entry == item.entry(copy))
                .map(|&entry| builder.entry(item, entry))
                .collect(),
        };
        Self {
            format: FORMAT,
            version: VERSION,
            program: inspector.binary.path.to_string_lossy().into_owned(),
            architecture: inspector.binary.arch,
            passed: None,
            items: items.iter().map(item).collect(),
        }
    }

    /// One report with the items of all. Its program is the first that has any.
    pub fn merged(mut reports: Vec<Self>) -> Option<Self> {
        reports.sort_by_key(|report| report.items.is_empty());
        reports.into_iter().reduce(|mut all, Self { program, items, .. }| {
            let items = items.into_iter();
            all.items.extend(items.map(|item| Item { program: Some(program.clone()), ..item }));
            all
        })
    }
}

pub fn write(mut out: impl Write, document: &impl Serialize) -> Result<()> {
    serde_json::to_writer_pretty(&mut out, document)?;
    writeln!(out)?;
    Ok(out.flush()?)
}

struct Builder<'a> {
    inspector: &'a Inspector,
    syntax: Option<Syntax>,
}

impl Builder<'_> {
    fn entry(&self, item: &catalog::Item, entry: catalog::Entry) -> Entry {
        let Self { inspector, syntax } = *self;
        let (function, analysis) =
            (&inspector.binary.functions[entry.function], inspector.analysis(entry.function));
        let describe = |(index, found): (usize, &analysis::Loop)| Loop {
            address: analysis.graph.instructions[found.first_instruction()].address,
            depth: found.depth,
            role: match found.role {
                Role::Main(_) => "main",
                Role::Remainder(_) => "remainder",
                Role::Leftover => "leftover",
                Role::Bookkeeping => "bookkeeping",
                Role::Outer(_) => "outer",
            },
            location: self.location(found.location.clone()),
            verdict: inspector
                .loop_verdict(entry, &analysis, index)
                .map(|verdict| self.verdict(&verdict, entry)),
        };
        Entry {
            level: entry.level(),
            has_lanes: entry.has_lanes(),
            symbol: function.symbols[0].mangled.to_string(),
            address: function.addresses.start,
            size: function.size(),
            shares_code_with: inspector
                .sharers(item, entry)
                .into_iter()
                .map(String::from)
                .collect(),
            verdict: self.verdict(&inspector.verdict(entry), entry),
            has_scatters: inspector.has_scatters(entry),
            scalar_pieces: self.reasons(&inspector.scalar_pieces(entry), entry),
            loops: analysis.loops.iter().enumerate().map(describe).collect(),
            instructions: syntax.map(|syntax| self.instructions(&analysis.graph, syntax)),
        }
    }

    fn verdict(&self, verdict: &analysis::Verdict, entry: catalog::Entry) -> Verdict {
        let (lanes, element) = match verdict.width() {
            Some(Width::Lanes(lanes, element)) => (Some(lanes), Some(element)),
            _ => (None, None),
        };
        let bits = verdict.width().map(|width| u32::from(width.bytes()) * 8);
        Verdict {
            kind: verdict.code(),
            bits,
            lanes,
            element,
            reasons: self.reasons(verdict.reasons(), entry),
        }
    }

    fn reasons(&self, reasons: &[analysis::Reason], entry: catalog::Entry) -> Vec<Reason> {
        let reason = |reason: &analysis::Reason| Reason {
            kind: reason.cause.code(),
            message: reason.cause.to_string(),
            fix: self.inspector.fix(entry, &reason.cause),
            location: self.location(self.inspector.location_of(reason, entry.function)),
        };
        reasons.iter().map(reason).collect()
    }

    fn instructions(&self, graph: &analysis::Graph, syntax: Syntax) -> Vec<Instruction> {
        let Inspector { binary, lines, .. } = self.inspector;
        let mut printer = Printer::new(binary.arch, syntax);
        let describe = |at: usize| {
            let Printed { mnemonic, operands } = Printed::new(binary, graph, at, &mut printer);
            let (address, is_panic_path) =
                (graph.instructions[at].address, graph.blocks[graph.block_of(at)].is_cold);
            Instruction {
                address,
                mnemonic,
                operands,
                is_panic_path,
                location: self.location(lines.user_location(address)),
            }
        };
        (0..graph.instructions.len()).map(describe).collect()
    }

    fn location(&self, location: Option<binary::Location>) -> Option<Location> {
        location.map(|at| Location {
            file: self.inspector.sources.path(&at).to_owned(),
            line: at.line,
            column: at.column,
        })
    }
}
