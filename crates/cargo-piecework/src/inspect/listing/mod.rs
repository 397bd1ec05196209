//! Code as rows of text: what the terminal, a pipe and the HTML page all show.
//!
//! The text is one uncoloured buffer, so colours cannot affect a search. They are worked out for
//! the rows that are drawn.

mod arrows;
mod assembly;
mod buffer;
mod compiler;
mod search;
mod tokens;

use std::ops::Range;

pub use arrows::Arrow;
pub use assembly::{Options, Printed};
pub use buffer::Buffer;
pub use search::{Hit, Query, Search};
pub use tokens::{Token, Tone};

use crate::inspect::binary::FunctionId;
use crate::inspect::isa::Arch;
use crate::text::printable;

/// What there is to see of a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum View {
    /// The machine code
    #[default]
    Asm,
    /// LLVM's optimised IR
    Ir,
    /// What LLVM's loop vectoriser said
    Remarks,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RowKind {
    /// Text in one tone.
    Text(Tone),
    /// The first row of what is said about a loop.
    Loop(Tone),
    /// Heads a block, which can be folded.
    Label,
    /// Heads a panic path, which is folded at first.
    ColdPath,
    Instruction {
        mnemonic: Tone,
        mnemonic_end: u8,
    },
    Ir,
}

/// Where following a row leads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Link {
    Row(u32),
    Function(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub kind: RowKind,
    /// That of the instruction which the row is, or is the next to follow.
    pub address: u64,
    pub link: Option<Link>,
    /// The row that folds this one away; itself if there is none.
    pub head: u32,
}

/// The rows of one function.
#[derive(Debug)]
pub struct Section {
    pub function: FunctionId,
    pub rows: Range<usize>,
    pub arrows: Vec<Arrow>,
    /// The row to open at.
    pub hot_row: usize,
}

#[derive(Debug)]
pub struct Listing {
    pub arch: Arch,
    pub buffer: Buffer,
    pub rows: Vec<Row>,
    pub sections: Vec<Section>,
    /// How many columns the arrows take.
    pub margin: usize,
}

impl Listing {
    pub fn new(arch: Arch) -> Self {
        Self { arch, buffer: Buffer::default(), rows: Vec::new(), sections: Vec::new(), margin: 0 }
    }

    /// A listing that only says something.
    pub fn message(arch: Arch, tone: Tone, message: &str) -> Self {
        let mut listing = Self::new(arch);
        message.lines().for_each(|line| listing.push_text(tone, line));
        listing
    }

    pub fn text(&self, row: usize) -> &str {
        self.buffer.row(row)
    }

    pub fn tokens(&self, row: usize) -> Vec<Token> {
        tokens::of(self.text(row), self.rows[row].kind, self.arch)
    }

    pub fn section_of(&self, row: usize) -> Option<&Section> {
        self.sections.get(self.sections.partition_point(|section| section.rows.end <= row))
    }

    /// The row to open at.
    pub fn hot_row(&self) -> usize {
        self.sections.first().map_or(0, |section| section.hot_row)
    }

    /// The rows that `head` folds away.
    pub fn folded_by(&self, head: usize) -> Range<usize> {
        head + 1
            ..head
                + 1
                + self.rows[head + 1..].iter().take_while(|row| row.head as usize == head).count()
    }

    fn push(&mut self, row: Row, text: &str) {
        self.rows.push(row);
        self.buffer.push(&printable(text));
    }

    fn push_text(&mut self, tone: Tone, text: &str) {
        self.push(
            Row { kind: RowKind::Text(tone), address: 0, link: None, head: self.next_row() },
            text,
        );
    }

    fn next_row(&self) -> u32 {
        self.rows.len() as u32
    }
}
