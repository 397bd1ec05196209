//! Decoding, compared with GNU objdump's.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use cargo_piecework::inspect::binary::Binary;
use cargo_piecework::inspect::isa::{Arch, Flow, Printer, Syntax, Target, Work};

use crate::support::{CORPUS, Outcome};

/// Spellings of one instruction, ours first.
const SYNONYMS: &[(&str, &str)] = &[
    ("mov", "movabs"),
    ("nop", "xchg"),
    ("sal", "shl"),
    ("xlat", "xlatb"),
    ("wait", "fwait"),
    ("b.hs", "b.cs"),
    ("b.lo", "b.cc"),
    ("mov", "dup"),
    ("mov", "movz"),
    ("ushll", "uxtl"),
    ("ushll2", "uxtl2"),
    ("sshll", "sxtl"),
    ("sshll2", "sxtl2"),
];

fn objdump(program: &Path, arch: Arch) -> HashMap<u64, String> {
    let (tool, syntax) = if arch == Arch::X86_64 {
        ("objdump", "-Mintel")
    } else {
        ("aarch64-linux-gnu-objdump", "-Maliases")
    };
    let listing =
        Outcome::of(Command::new(tool).args(["-dz", "--no-show-raw-insn", syntax]).arg(program))
            .success()
            .out;
    let instruction = |line: &str| {
        let (address, text) = line.trim_start().split_once(":\t")?;
        Some((
            u64::from_str_radix(address, 16).ok()?,
            text.split('<').next()?.split("# ").next()?.to_owned(),
        ))
    };
    listing.lines().filter_map(instruction).collect()
}

/// Returns the number of instructions compared.
fn assert_agrees(program: &Path) -> usize {
    let binary = Binary::open(program).unwrap();
    let (theirs, mut printer) =
        (objdump(program, binary.arch), Printer::new(binary.arch, Syntax::Intel));
    let words = |text: &str| {
        text.split(|c: char| !c.is_alphanumeric() && c != '.').map(String::from).collect::<Vec<_>>()
    };
    let registers = |text: &str| {
        let mut registers = words(text);
        registers.retain(|word| binary.arch.register(word).is_some());
        // `imul ecx, 3` is short for `imul ecx, ecx, 3`.
        registers.dedup();
        registers
    };

    let (mut compared, mut differences) = (0, HashMap::new());
    for (id, function) in binary.functions.iter().enumerate() {
        for instruction in binary.arch.decode(binary.code(id), function.addresses.start) {
            let (mnemonic, operands) =
                printer.print(binary.bytes_at(instruction.address), instruction.address);
            let their_text = theirs
                .get(&instruction.address)
                .map_or("(no instruction starts here)", |text| text);
            let (name, their_words) = (mnemonic.rsplit(' ').next().unwrap(), words(their_text));

            // objdump gives the size of a string instruction in operands, and we in the mnemonic.
            let is_string = ["movs", "stos", "cmps", "scas", "lods"]
                .iter()
                .any(|stem| their_words.iter().any(|word| word == stem) && name.starts_with(stem));
            let is_same_name =
                their_words.iter().any(|word| word == name || SYNONYMS.contains(&(name, word)));
            let is_padding = instruction.work == Work::None && name == "nop";
            let is_same_operands = match instruction.flow {
                Flow::Branch(target)
                | Flow::Jump(Target::Address(target))
                | Flow::Call(Target::Address(target)) => {
                    their_words.contains(&format!("{target:x}"))
                }
                _ if name.starts_with("adr") => {
                    their_text.replace('\t', " ").trim_end()
                        == format!("{name} {}", operands.replace("0x", ""))
                }
                // objdump spells out the mask that these always take from xmm0.
                _ if name.contains("blendv") => {
                    registers(their_text).starts_with(&registers(&operands))
                }
                // objdump writes a long list of registers as a range.
                _ if their_text.contains("-v") => {
                    registers(their_text).iter().all(|register| operands.contains(register))
                }
                _ => is_padding || registers(&operands).starts_with(&registers(their_text)),
            };
            compared += 1;
            if !(is_string || (is_same_name && is_same_operands)) {
                differences.insert(
                    mnemonic.clone(),
                    format!("{:x}: {mnemonic} {operands} | {their_text}", instruction.address),
                );
            }
        }
    }
    assert!(differences.is_empty(), "{:#?}", differences.values());
    compared
}

#[test]
#[ignore = "needs GNU objdump"]
fn decoding_agrees_with_objdump() {
    assert!(assert_agrees(&CORPUS) > 50_000);
    // The corpus holds much of the standard library. Millions of instructions need `--release`.
    if let Some(large) = std::env::var_os("LARGE_PROGRAM") {
        println!("{} instructions agree", assert_agrees(large.as_ref()));
    }
}
