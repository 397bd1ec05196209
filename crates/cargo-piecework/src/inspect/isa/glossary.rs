//! One line on what an instruction does.
//!
//! Each line of a glossary is the starts of some mnemonics, a colon and a description. The longest
//! start that fits counts, and the decoded instruction supplies the lanes.

use super::{Instruction, Work};

const X86: &str = include_str!("glossary/x86.txt");
const AARCH64: &str = include_str!("glossary/aarch64.txt");

pub fn describe_x86(mnemonic: &str, instruction: &Instruction) -> Option<String> {
    let without_vex = mnemonic.strip_prefix('v').filter(|_| instruction.uses_vector_registers());
    let name = without_vex.unwrap_or(mnemonic);
    let condition =
        ["j", "cmov", "set"].iter().find_map(|start| x86_condition(name.strip_prefix(start)?));
    describe(X86, name, condition, instruction)
}

pub fn describe_aarch64(mnemonic: &str, instruction: &Instruction) -> Option<String> {
    describe(
        AARCH64,
        mnemonic,
        mnemonic.strip_prefix("b.").and_then(aarch64_condition),
        instruction,
    )
}

fn describe(
    glossary: &str,
    name: &str,
    condition: Option<&str>,
    instruction: &Instruction,
) -> Option<String> {
    let entries = glossary.lines().filter_map(|line| line.split_once(": "));
    let starts =
        entries.flat_map(|(starts, meaning)| starts.split(' ').map(move |start| (start, meaning)));
    let fits = |start: &str| {
        start.strip_suffix('$').map_or(name.starts_with(start), |whole| whole == name)
    };
    let (_, meaning) =
        starts.filter(|(start, _)| fits(start)).max_by_key(|(start, _)| start.len())?;
    Some(match (condition, instruction.work) {
        (Some(condition), _) => format!("{meaning} if {condition}"),
        (_, Work::Packed(element)) => {
            format!("{meaning} ({} × {element} at once)", instruction.bytes / element.bytes())
        }
        (_, Work::Scalar(element)) => format!("{meaning} (one {element})"),
        (_, Work::Move | Work::Bitwise | Work::Shuffle) if instruction.uses_vector_registers() => {
            format!("{meaning} ({} bits)", u32::from(instruction.bytes) * 8)
        }
        _ => meaning.to_owned(),
    })
}

fn x86_condition(suffix: &str) -> Option<&'static str> {
    match suffix {
        "p" => Some("the comparison met a NaN"),
        "np" => Some("the comparison met no NaN"),
        _ => {
            let x86 = ["e", "ne", "b", "be", "a", "ae", "l", "le", "g", "ge", "s", "ns", "o", "no"];
            let arm = [
                "eq", "ne", "lo", "ls", "hi", "hs", "lt", "le", "gt", "ge", "mi", "pl", "vs", "vc",
            ];
            aarch64_condition(arm[x86.iter().position(|&known| known == suffix)?])
        }
    }
}

fn aarch64_condition(suffix: &str) -> Option<&'static str> {
    Some(match suffix {
        "eq" => "equal, or zero",
        "ne" => "unequal, or not zero",
        "lo" => "less (unsigned)",
        "ls" => "less or equal (unsigned)",
        "hi" => "greater (unsigned)",
        "hs" => "greater or equal (unsigned)",
        "lt" => "less (signed)",
        "le" => "less or equal (signed)",
        "gt" => "greater (signed)",
        "ge" => "greater or equal (signed)",
        "mi" => "negative",
        "pl" => "not negative",
        "vs" => "it overflowed",
        "vc" => "it did not overflow",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use crate::inspect::isa::Arch;

    #[test]
    fn a_description_has_the_operation_and_the_lanes() {
        let x86 = |code: &[u8]| Arch::X86_64.describe(code).unwrap();
        assert_eq!(x86(&[0xc5, 0xfc, 0x58, 0xc1]), "Add (8 × f32 at once)");
        assert_eq!(x86(&[0xf2, 0x0f, 0x59, 0xc1]), "Multiply (one f64)");
        assert_eq!(x86(&[0x76, 0x00]), "Jump if less or equal (unsigned)");
        let arm = |word: u32| Arch::AArch64.describe(&word.to_le_bytes()).unwrap();
        assert_eq!(arm(0x4e21_d400), "Add (4 × f32 at once)");
        assert_eq!(arm(0x5400_0041), "Jump if unequal, or not zero");
    }
}
