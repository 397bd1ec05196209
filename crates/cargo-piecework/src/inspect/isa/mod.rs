//! Instruction sets: decoding into one neutral form, and printing.

mod aarch64;
mod aarch64_text;
mod glossary;
mod instruction;
mod x86;
mod x86_work;

pub use instruction::{
    Effect, Element, Flow, Instruction, Memory, Op, Register, Registers, Target, Work,
};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Arch {
    #[serde(rename = "x86-64")]
    X86_64,
    #[serde(rename = "aarch64")]
    AArch64,
}

/// How x86-64 is written. AArch64 has one syntax.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq, clap::ValueEnum)]
pub enum Syntax {
    #[default]
    Intel,
    Att,
}

impl Arch {
    /// Decodes all of `code`, which starts at `address`. Bytes that are no instruction become traps.
    pub fn decode(self, code: &[u8], address: u64) -> Vec<Instruction> {
        match self {
            Self::X86_64 => x86::decode(code, address),
            Self::AArch64 => aarch64::decode(code, address),
        }
    }

    /// The register that `name` is the whole or a part of.
    pub fn register(self, name: &str) -> Option<Register> {
        match self {
            Self::X86_64 => x86::register_named(name),
            Self::AArch64 => aarch64_text::register_named(name),
        }
    }

    pub fn stack_pointer(self) -> Register {
        match self {
            Self::X86_64 => x86::STACK_POINTER,
            Self::AArch64 => aarch64_text::STACK_POINTER,
        }
    }

    /// What the instruction at the start of `code` does, in a line.
    pub fn describe(self, code: &[u8]) -> Option<String> {
        let code = &code[..code.len().min(x86::MAX_LENGTH)];
        let instruction = self.decode(code, 0).into_iter().next()?;
        match self {
            Self::X86_64 => glossary::describe_x86(x86::mnemonic(code), &instruction),
            Self::AArch64 => {
                glossary::describe_aarch64(&aarch64_text::text(code, 0).0, &instruction)
            }
        }
    }
}

/// Turns instructions into text.
pub struct Printer {
    x86: Option<Box<dyn iced_x86::Formatter>>,
}

impl Printer {
    pub fn new(arch: Arch, syntax: Syntax) -> Self {
        Self { x86: (arch == Arch::X86_64).then(|| x86::formatter(syntax)) }
    }

    /// The mnemonic, with any prefix, and the operands of the instruction at the start of `code`.
    /// A direct jump's or call's target is the last operand.
    pub fn print(&mut self, code: &[u8], address: u64) -> (String, String) {
        match &mut self.x86 {
            Some(formatter) => x86::text(formatter.as_mut(), code, address),
            None => aarch64_text::text(code, address),
        }
    }
}

impl std::fmt::Debug for Printer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Printer").finish_non_exhaustive()
    }
}
