//! AArch64 as text, and the operands in that text.
//!
//! The decoder resolves aliases (`mov`, `cmp`, `lsl`) only when it prints, so the analysis reads what
//! it prints.

use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::InstDecoder;

use super::Register;

pub const LENGTH: usize = 4;
pub const STACK_POINTER: Register = Register::general(31);
pub const UNDECODED: &str = ".inst";

/// The mnemonic and the operands, with offsets from the program counter turned into addresses.
pub fn text(code: &[u8], address: u64) -> (String, String) {
    let word = &code[..code.len().min(LENGTH)];
    let Ok(decoded) = InstDecoder::default().decode(&mut U8Reader::new(word)) else {
        let word = word.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        return (UNDECODED.to_owned(), format!("{word:#010x}"));
    };
    let text = decoded.to_string();
    let (mnemonic, operands) = text.split_once(' ').unwrap_or((&text, ""));
    let relative =
        operands.split_once('$').and_then(|(before, offset)| Some((before, number(offset)?)));
    let operands = match relative {
        Some((before, offset)) => {
            let origin = if mnemonic == "adrp" { address & !0xfff } else { address };
            format!("{before}{:#x}", origin.wrapping_add_signed(offset))
        }
        None => operands.to_owned(),
    };
    (mnemonic.to_owned(), operands)
}

/// A number such as `#-0x10`, `+0x8` or `#3`.
pub fn number(text: &str) -> Option<i64> {
    let text = text.trim_start_matches(['#', '+']);
    let digits = text.trim_start_matches('-');
    let magnitude = match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok()?,
        None => digits.parse().ok()?,
    } as i64;
    Some(if text.starts_with('-') { magnitude.wrapping_neg() } else { magnitude })
}

pub fn register_named(name: &str) -> Option<Register> {
    if matches!(name, "sp" | "wsp") {
        return Some(STACK_POINTER);
    }
    let (bank, number) = name.split('.').next()?.split_at_checked(1)?;
    let number = number.parse().ok().filter(|&number| number < 32)?;
    match bank {
        "x" | "w" => Some(Register::general(number)),
        "v" | "q" | "d" | "s" | "h" | "b" => Some(Register::vector(number)),
        _ => None,
    }
}

/// A register as an operand uses it.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    /// None for the zero register.
    pub register: Option<Register>,
    pub element_bytes: u8,
    pub lanes: u8,
    /// One lane of a vector, as in `v1.s[2]`.
    pub is_lane: bool,
}

impl Operand {
    pub fn bytes(self) -> u8 {
        self.element_bytes * self.lanes
    }

    fn parse(text: &str, in_lane_list: bool) -> Option<Self> {
        let register = register_named(text);
        if register.is_none() && !matches!(text, "xzr" | "wzr") {
            return None;
        }
        let is_lane = in_lane_list || text.contains('[');
        let (lanes, size) = match text.split_once('.') {
            Some((_, arrangement)) => arrangement.split_at(arrangement.find(char::is_alphabetic)?),
            None if text == "sp" => ("", "x"),
            None => ("", text),
        };
        let element_bytes = match size.as_bytes()[0] {
            b'b' => 1,
            b'h' => 2,
            b's' | b'w' => 4,
            b'q' => 16,
            _ => 8,
        };
        Some(Self { register, element_bytes, lanes: lanes.parse().unwrap_or(1), is_lane })
    }
}

/// The operands of one instruction, sorted by kind.
#[derive(Debug, Default)]
pub struct Operands {
    pub registers: Vec<Operand>,
    /// The first number that is not a shift.
    pub immediate: Option<i64>,
    /// The last number, which is the target of a branch.
    pub last_number: Option<i64>,
    /// The amount of a left shift or an extension that is applied to the last operand.
    pub shift: u32,
    /// The last operand is shifted in another way.
    pub is_shifted_right: bool,
}

impl Operands {
    pub fn parse(text: &str) -> Self {
        let mut operands = Self::default();
        let in_lane_list = text.contains("}[");
        for part in text.split(',').map(|part| part.trim_matches([' ', '{', '}'])) {
            if let Some(operand) = Operand::parse(part, in_lane_list) {
                operands.registers.push(operand);
            } else if let Some(number) = number(part) {
                operands.immediate.get_or_insert(number);
                operands.last_number = Some(number);
            } else if let Some((kind, amount)) = part.split_once(' ') {
                operands.shift = number(amount).unwrap_or(0).clamp(0, 62) as u32;
                operands.is_shifted_right = matches!(kind, "lsr" | "asr" | "ror");
            }
        }
        operands
    }

    pub fn register(&self, position: usize) -> Option<Register> {
        self.registers.get(position)?.register
    }
}

/// Splits off a memory operand: what comes before its brackets, inside them, and after them.
pub fn split_at_memory(operands: &str) -> (&str, Option<(&str, &str)>) {
    let found = operands.split_once(" [").or_else(|| Some(("", operands.strip_prefix('[')?)));
    found.map_or((operands, None), |(before, rest)| (before, rest.split_once(']')))
}
