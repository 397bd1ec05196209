//! The kinds of token in a row, which is all that colours depend on.

use std::ops::Range;

use serde::Serialize;

use super::RowKind;
use crate::inspect::analysis::Verdict;
use crate::inspect::isa::{Arch, Register};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    #[default]
    Plain,
    Title,
    Good,
    Bad,
    Faint,
    Source,
    Label,
    /// An instruction on whole vectors.
    Vector,
    /// An instruction on one value in a vector register.
    Scalar,
    /// A jump, a call or a return.
    Flow,
    Register,
    Number,
    Symbol,
}

impl Tone {
    pub fn of(verdict: &Verdict) -> Self {
        match verdict {
            Verdict::NoLoop(_) => Self::Faint,
            _ if verdict.passes() => Self::Good,
            _ => Self::Bad,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Token {
    /// In bytes. A row's tokens cover it without gaps.
    pub range: Range<usize>,
    pub tone: Tone,
    pub register: Option<Register>,
}

pub(super) fn of(text: &str, kind: RowKind, arch: Arch) -> Vec<Token> {
    let token = |range, tone| Token { range, tone, register: None };
    match kind {
        RowKind::Text(tone) | RowKind::Loop(tone) => vec![token(0..text.len(), tone)],
        RowKind::Label => vec![token(0..text.len(), Tone::Label)],
        RowKind::ColdPath => vec![token(0..text.len(), Tone::Faint)],
        RowKind::Ir => {
            let comment = text.find("; ").unwrap_or(text.len());
            let mut tokens = words(text, 0..comment, |word| (ir_tone(word, text), None));
            tokens.push(token(comment..text.len(), Tone::Faint));
            tokens
        }
        RowKind::Instruction { mnemonic, mnemonic_end } => {
            let start = usize::from(mnemonic_end);
            let note = text.find(['<', ';']).unwrap_or(text.len());
            let mut tokens = vec![token(0..start, mnemonic)];
            tokens.extend(words(text, start..note, |word| operand_tone(word, arch)));
            tokens.push(token(
                note..text.len(),
                if text[note..].starts_with('<') { Tone::Symbol } else { Tone::Faint },
            ));
            tokens
        }
    }
}

/// Splits `range` into words, which `classify` colours, and the plain stretches between them.
fn words(
    text: &str,
    range: Range<usize>,
    classify: impl Fn(&str) -> (Tone, Option<Register>),
) -> Vec<Token> {
    let in_word = |character: char| character.is_alphanumeric() || "_.%$#@".contains(character);
    let (mut tokens, mut start) = (Vec::new(), range.start);
    while start < range.end {
        let rest = &text[start..range.end];
        let is_word = rest.starts_with(in_word);
        let length = rest.find(|character| in_word(character) != is_word).unwrap_or(rest.len());
        let (tone, register) =
            if is_word { classify(&rest[..length]) } else { (Tone::Plain, None) };
        tokens.push(Token { range: start..start + length, tone, register });
        start += length;
    }
    tokens
}

fn operand_tone(word: &str, arch: Arch) -> (Tone, Option<Register>) {
    let register = arch.register(word.trim_start_matches('%'));
    let tone = match word.as_bytes() {
        _ if register.is_some() => Tone::Register,
        [b'.', b'L', ..] => Tone::Label,
        [b'0'..=b'9' | b'$' | b'#', ..] => Tone::Number,
        _ => Tone::Faint,
    };
    (tone, register)
}

fn ir_tone(word: &str, line: &str) -> Tone {
    let statement = line.split_once(" = ").map_or(line, |(_, statement)| statement);
    let is_opcode = statement.split_whitespace().next() == Some(word);
    let is_on_vectors = || {
        line.split('<')
            .skip(1)
            .any(|rest| rest.trim_start_matches(char::is_numeric).starts_with(" x "))
    };
    match word.as_bytes() {
        [b'%', ..] => Tone::Register,
        [b'@', ..] => Tone::Symbol,
        [b'0'..=b'9', ..] => Tone::Number,
        _ if is_opcode && matches!(word, "br" | "ret" | "switch" | "invoke" | "unreachable") => {
            Tone::Flow
        }
        _ if is_opcode && is_on_vectors() => Tone::Vector,
        _ if is_opcode && word.starts_with('f') => Tone::Scalar,
        _ if is_opcode => Tone::Plain,
        _ => Tone::Faint,
    }
}
