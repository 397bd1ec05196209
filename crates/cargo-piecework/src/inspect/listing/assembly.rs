//! A function's machine code as rows.

use std::collections::{BTreeMap, HashMap};

use super::{Link, Listing, Row, RowKind, Section, Tone, arrows};
use crate::inspect::analysis::{Analysis, Callee, Graph, Loop, Role, Verdict};
use crate::inspect::binary::{Binary, Location};
use crate::inspect::catalog::{Entry, Item};
use crate::inspect::inspector::{Inspector, SCATTERS};
use crate::inspect::isa::{Effect, Element, Flow, Instruction, Printer, Syntax, Target, Work};
use crate::text::counted;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    pub syntax: Syntax,
    pub with_source: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { syntax: Syntax::default(), with_source: true }
    }
}

impl Listing {
    pub fn of_entry(inspector: &Inspector, item: &Item, entry: Entry, options: Options) -> Self {
        let mut listing = Self::new(inspector.binary.arch);
        listing.push_title(inspector, item, entry);
        let verdict = inspector.verdict(entry);
        listing.push_text(Tone::of(&verdict), &summary(&verdict));
        if let Some(reason) = verdict.reasons().first() {
            listing
                .push_text(Tone::Faint, &format!("  fix: {}", inspector.fix(entry, &reason.cause)));
        }
        if inspector.has_scatters(entry) {
            listing.push_text(Tone::Scalar, SCATTERS);
        }
        for piece in inspector.scalar_pieces(entry) {
            let location = inspector.location_of(&piece, entry.function);
            let place = location.map_or_else(String::new, |it| inspector.sources.place(&it) + ": ");
            listing.push_text(Tone::Scalar, &format!("{place}{}", piece.cause));
        }
        let sharers = inspector.sharers(item, entry);
        if !sharers.is_empty() {
            listing.push_text(Tone::Faint, &format!("shares its code with {}", sharers.join(", ")));
        }
        listing.push_code(inspector, entry, 0, &inspector.analysis(entry.function), options);
        listing
    }

    /// Every function, in address order.
    pub fn of_program(inspector: &Inspector, options: Options) -> Self {
        let mut listing = Self::new(inspector.binary.arch);
        listing.push_program(inspector, options, usize::MAX);
        listing
    }

    /// Adds functions in address order, until there are at least `rows` rows.
    pub fn push_program(&mut self, inspector: &Inspector, options: Options, rows: usize) {
        let entries = inspector
            .catalog
            .items
            .iter()
            .flat_map(|item| item.entries.iter().map(move |&entry| (item, entry)));
        let by_function: BTreeMap<_, _> =
            entries.rev().map(|(item, entry)| (entry.function, (item, entry))).collect();
        for (item, entry) in by_function.into_values() {
            if self.buffer.is_full() {
                return self
                    .push_text(Tone::Bad, "the rest of the program does not fit in one listing");
            } else if self.rows.len() >= rows {
                return;
            }
            let first_row = self.rows.len();
            self.push_text(Tone::Title, &title(item, entry));
            self.push_code(
                inspector,
                entry,
                first_row,
                &inspector.analyse(entry.function),
                options,
            );
        }
    }

    pub(super) fn push_title(&mut self, inspector: &Inspector, item: &Item, entry: Entry) {
        self.push_text(Tone::Title, &title(item, entry));
        let size = counted(inspector.binary.functions[entry.function].size() as usize, "byte");
        let place =
            inspector.location(entry.function).map(|location| inspector.sources.place(&location));
        self.push_text(
            Tone::Faint,
            &format!("{}, {size}", place.as_deref().unwrap_or("no line tables")),
        );
    }

    fn push_code(
        &mut self,
        inspector: &Inspector,
        entry: Entry,
        first_row: usize,
        analysis: &Analysis,
        options: Options,
    ) {
        let printer = Printer::new(self.arch, options.syntax);
        let mut writer = Writer {
            listing: self,
            inspector,
            entry,
            analysis,
            options,
            printer,
            head: None,
            shown: None,
        };
        let (jumps, hot_row) = writer.write();

        for &(from, to) in jumps.iter().rev() {
            self.rows[from].link = Some(Link::Row(to as u32));
        }
        let arrows = arrows::lay_out(&jumps);
        self.margin = self.margin.max(arrows::width(&arrows));
        let (rows, hot_row) = (first_row..self.rows.len(), hot_row.unwrap_or(first_row));
        self.sections.push(Section { function: entry.function, rows, arrows, hot_row });
    }
}

fn title(item: &Item, entry: Entry) -> String {
    entry.copy.map_or_else(|| item.name.clone(), |copy| format!("{} at {copy}", item.name))
}

fn summary(verdict: &Verdict) -> String {
    match (verdict, verdict.reasons().first()) {
        (Verdict::NoLoop(reasons), _) if reasons.len() == 1 => verdict.to_string(),
        (_, Some(reason)) => format!("{verdict}: {}", reason.cause),
        (_, None) => verdict.to_string(),
    }
}

struct Writer<'a> {
    listing: &'a mut Listing,
    inspector: &'a Inspector,
    entry: Entry,
    analysis: &'a Analysis,
    options: Options,
    printer: Printer,
    /// The row that folds the rows being written.
    head: Option<u32>,
    /// The source line last shown.
    shown: Option<Location>,
}

impl Writer<'_> {
    /// Returns the rows that each jump is from and to, and the hot loop's row.
    fn write(&mut self) -> (Vec<(usize, usize)>, Option<usize>) {
        let Analysis { graph, loops, hot_loop, .. } = self.analysis;
        let mut arrivals: HashMap<_, _> = (0..graph.instructions.len())
            .flat_map(|at| graph.targets(at))
            .map(|at| (at, 0))
            .collect();
        let (mut jumps, mut hot_row) = (Vec::new(), None);
        let mut loops = loops.iter().enumerate().peekable();
        let mut was_cold = false;

        for (number, block) in graph.blocks.iter().enumerate() {
            let first = block.instructions.start;
            let address = graph.instructions[first].address;
            if block.is_cold != was_cold {
                self.head = None;
                was_cold = block.is_cold;
                if block.is_cold {
                    self.push_cold_path(number, address);
                }
            }
            while let Some((index, found)) =
                loops.next_if(|(_, found)| found.first_instruction() == first)
            {
                hot_row = hot_row.or((*hot_loop == Some(index)).then_some(self.listing.rows.len()));
                self.push_loop(index, found, address);
            }
            if let Some(row) = arrivals.get_mut(&first) {
                *row = self.listing.rows.len();
                self.head = if block.is_cold { self.head } else { Some(self.listing.next_row()) };
                self.shown = None;
                self.push(RowKind::Label, address, None, &format!(".L{number}:"));
            }
            for at in block.instructions.clone() {
                self.push_source(graph.instructions[at].address);
                jumps.extend(
                    graph.targets(at).into_iter().map(|target| (self.listing.rows.len(), target)),
                );
                self.push_instruction(at);
            }
        }
        (jumps.into_iter().map(|(row, target)| (row, arrivals[&target])).collect(), hot_row)
    }

    fn push(&mut self, kind: RowKind, address: u64, link: Option<Link>, text: &str) {
        let head = self.head.unwrap_or(self.listing.next_row());
        self.listing.push(Row { kind, address, link, head }, text);
    }

    fn push_cold_path(&mut self, block: usize, address: u64) {
        let graph = &self.analysis.graph;
        let blocks = graph.blocks[block..].iter().take_while(|block| block.is_cold).count();
        let run = graph.blocks[block].instructions.start
            ..graph.blocks[block + blocks - 1].instructions.end;
        let is_filler = graph.instructions[run.clone()].iter().all(|instruction| {
            instruction.work == Work::None && matches!(instruction.flow, Flow::Next | Flow::Trap)
        });
        let text = format!(
            "{} ({})",
            if is_filler { "padding" } else { "panic path" },
            counted(run.len(), "instruction")
        );
        self.head = Some(self.listing.next_row());
        self.push(RowKind::ColdPath, address, None, &text);
    }

    fn push_loop(&mut self, index: usize, found: &Loop, address: u64) {
        let (tone, role) = match &found.role {
            Role::Main(verdict) => (Tone::of(verdict), verdict.to_string()),
            Role::Remainder(main) => (Tone::Faint, format!("the remainder of loop {}", main + 1)),
            Role::Leftover => {
                (Tone::Faint, "a few turns, or std's own, beside a vector loop".to_owned())
            }
            Role::Bookkeeping => (Tone::Faint, "bookkeeping for the lanes".to_owned()),
            Role::Outer(Some(verdict)) => (Tone::of(verdict), format!("an outer loop, {verdict}")),
            Role::Outer(None) => (Tone::Faint, "an outer loop".to_owned()),
        };
        let place = |location: Option<Location>| {
            location.map_or_else(String::new, |location| {
                format!(" ({})", self.inspector.sources.place(&location))
            })
        };
        let mut rows = vec![(
            RowKind::Loop(tone),
            format!("loop {}: {role}{}", index + 1, place(found.location.clone())),
        )];
        let verdict = self.inspector.loop_verdict(self.entry, self.analysis, index);
        for reason in verdict.as_ref().map_or(&[][..], Verdict::reasons) {
            let location =
                reason.at.and_then(|address| self.inspector.lines.user_location(address));
            rows.push((RowKind::Text(tone), format!("  why: {}{}", reason.cause, place(location))));
            rows.push((
                RowKind::Text(Tone::Faint),
                format!("  fix: {}", self.inspector.fix(self.entry, &reason.cause)),
            ));
        }
        self.head = None;
        rows.into_iter().for_each(|(kind, text)| self.push(kind, address, None, &text));
    }

    fn push_source(&mut self, address: u64) {
        let Inspector { lines, sources, .. } = self.inspector;
        let Some(location) =
            self.options.with_source.then(|| lines.user_location(address)).flatten()
        else {
            return;
        };
        if self
            .shown
            .as_ref()
            .is_none_or(|shown| (&shown.file, shown.line) != (&location.file, location.line))
        {
            let file = location.file.rsplit(['/', '\\']).next().unwrap_or_default();
            let text = format!(
                "  {file}:{}  {}",
                location.line,
                sources.line(&location).unwrap_or_default().trim()
            );
            self.push(RowKind::Text(Tone::Source), address, None, text.trim_end());
            self.shown = Some(location);
        }
    }

    fn push_instruction(&mut self, at: usize) {
        let graph = &self.analysis.graph;
        let instruction = &graph.instructions[at];
        let Printed { mnemonic, operands } =
            Printed::new(&self.inspector.binary, graph, at, &mut self.printer);
        let link = match graph.callees.get(&at) {
            Some(&Callee::Function(function)) => Some(Link::Function(function as u32)),
            _ => None,
        };
        let kind = RowKind::Instruction {
            mnemonic: mnemonic_tone(instruction),
            mnemonic_end: 4 + mnemonic.len() as u8,
        };
        self.push(
            kind,
            instruction.address,
            link,
            format!("    {mnemonic:<11} {operands}").trim_end(),
        );
    }
}

fn mnemonic_tone(instruction: &Instruction) -> Tone {
    match instruction.work {
        _ if instruction.flow != Flow::Next => Tone::Flow,
        Work::None => Tone::Plain,
        Work::Packed(_) | Work::Shuffle | Work::Bitwise => Tone::Vector,
        Work::Move if instruction.bytes >= 16 => Tone::Vector,
        _ if instruction.uses_vector_registers() => Tone::Scalar,
        _ => Tone::Plain,
    }
}

/// An instruction with labels for its targets, names for its callees and values for its constants.
#[derive(Debug)]
pub struct Printed {
    pub mnemonic: String,
    pub operands: String,
}

impl Printed {
    pub fn new(binary: &Binary, graph: &Graph, at: usize, printer: &mut Printer) -> Self {
        let instruction = &graph.instructions[at];
        let (mnemonic, mut operands) =
            printer.print(binary.bytes_at(instruction.address), instruction.address);
        let name = graph
            .callees
            .get(&at)
            .and_then(|callee| callee.name(binary))
            .map(|name| format!("<{name}>"));
        match instruction.flow {
            Flow::Branch(target)
            | Flow::Jump(Target::Address(target))
            | Flow::Call(Target::Address(target)) => {
                let label = || {
                    graph.targets(at).first().map(|&target| format!(".L{}", graph.block_of(target)))
                };
                let address = operands.rfind(' ').map_or(0, |space| space + 1);
                operands.replace_range(
                    address..,
                    &name.or_else(label).unwrap_or_else(|| format!("{target:#x}")),
                );
            }
            _ => operands.extend(
                name.or_else(|| constant(binary, instruction)).map(|note| format!("  {note}")),
            ),
        }
        Self { mnemonic, operands }
    }
}

/// The float that an instruction reads from the program's data, or the function whose address it takes.
fn constant(binary: &Binary, instruction: &Instruction) -> Option<String> {
    if let Effect::Sum { base: None, index: None, offset, .. } = instruction.effect {
        return Some(format!("<{}>", binary.functions[binary.function_at(offset as u64)?].name()));
    }
    let memory =
        instruction.memory.filter(|memory| memory.loads && instruction.uses_vector_registers())?;
    let element = match (instruction.work, memory.bytes) {
        (Work::Packed(element) | Work::Scalar(element), _) => element,
        (_, 4) => Element::F32,
        _ => return None,
    };
    let (address, size) = (memory.constant_address()?, usize::from(element.bytes()));
    let lane = |offset: usize| binary.integer_at(address.wrapping_add(offset as u64), size);
    let bits = lane(0).filter(|&first| {
        (0..memory.bytes.into()).step_by(size).all(|offset| lane(offset) == Some(first))
    })?;
    // A mask or a small integer is no sensible float.
    Some(match (element, f32::from_bits(bits as u32), f64::from_bits(bits)) {
        (Element::F32, value, _) if value.is_normal() => format!("; {value:?}"),
        (Element::F64, _, value) if value.is_normal() => format!("; {value:?}"),
        _ => format!("; {bits:#x}"),
    })
}
