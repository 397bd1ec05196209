//! What an x86-64 instruction does with data, read from the parts of its mnemonic.

use super::{Element, Op, Work};

const SHUFFLES: &[&str] = &[
    "shuf",
    "pshuf",
    "unpck",
    "punpck",
    "perm",
    "insert",
    "pinsr",
    "broadcast",
    "pbroadcast",
    "palignr",
    "align",
    "pack",
    "pmovzx",
    "pmovsx",
    "movhp",
    "movlh",
    "movhl",
    "movddup",
    "movshdup",
    "movsldup",
    "pslldq",
    "psrldq",
    "compress",
    "pcompress",
    "expand",
    "pexpand",
    "extractf",
    "extracti",
    "pmovm2",
    "blendp",
    "pblendw",
    "pblendd",
];
const EXTRACTS: &[&str] = &["movmsk", "pmovmsk", "ptest", "test", "pextr", "extractps"];
const MOVES: &[&str] =
    &["mov", "lddqu", "maskmov", "pmaskmov", "gather", "pgather", "scatter", "pscatter"];
const BITWISE: &[&str] =
    &["and", "or", "xor", "pand", "por", "pxor", "pternlog", "blend", "pblend"];

/// The operation that each start of a mnemonic stands for. The first that fits counts.
const OPS: &[(Op, &[&str])] = &[
    (
        Op::Add,
        &["add", "sub", "adc", "sbb", "inc", "dec", "lea", "padd", "psub", "fmadd", "fmsub", "fnm"],
    ),
    (Op::Multiply, &["mul", "imul", "pmul"]),
    (Op::Divide, &["div", "idiv"]),
    (Op::MinMax, &["min", "max", "pmin", "pmax"]),
    (Op::Logic, &["and", "or", "xor", "not"]),
    (Op::Shift, &["shl", "shr", "sal", "sar", "rol", "ror", "psll", "psrl", "psra"]),
    (Op::Compare, &["cmp", "test", "bt", "ucomi", "comi", "pcmp"]),
    (Op::Select, &["cmov", "set"]),
];

fn starts_with_any(name: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| name.starts_with(start))
}

fn op(name: &str) -> Op {
    OPS.iter().find(|(_, starts)| starts_with_any(name, starts)).map_or(Op::Other, |&(op, _)| op)
}

/// For an instruction with no vector register among its operands.
pub fn of_general(name: &str) -> (Work, Op) {
    if starts_with_any(name, &["nop", "push", "endbr", "vzero", "prefetch", "pause"])
        || name == "pop"
    {
        (Work::None, Op::Other)
    } else if starts_with_any(name, &["mov", "kmov", "xchg", "cdq", "cqo", "cwd"]) {
        (Work::Move, Op::Other)
    } else if name.starts_with('k') {
        (Work::Bitwise, Op::Logic)
    } else {
        (Work::Integer, op(name))
    }
}

/// For an instruction with a vector register among its operands.
pub fn of_vector(name: &str, has_memory: bool) -> (Work, Op) {
    let name = name.strip_prefix('v').unwrap_or(name);
    // Between registers, these replace the lowest lane and keep the rest.
    let merges = !has_memory && matches!(name, "movss" | "movsd");
    if starts_with_any(name, EXTRACTS) {
        (Work::Move, Op::Extract)
    } else if starts_with_any(name, SHUFFLES) {
        (Work::Shuffle, Op::Other)
    } else if merges || starts_with_any(name, BITWISE) {
        (Work::Bitwise, Op::Logic)
    } else if starts_with_any(name, MOVES) {
        (Work::Move, Op::Other)
    } else if name.starts_with("pmov") {
        (Work::Shuffle, Op::Other)
    } else if let Some((from, to)) = name.strip_prefix("cvt").and_then(|rest| rest.split_once('2'))
    {
        match (float(to), float(from)) {
            (Some(work), _) => (work, Op::Convert),
            (None, from) => (from.unwrap_or(Work::Packed(Element::F32)), Op::ToInteger),
        }
    } else if name.starts_with('p') {
        (Work::Packed(integer(name)), op(name))
    } else {
        (float(name).unwrap_or(Work::Packed(Element::I8)), op(name))
    }
}

/// Whether the instruction reads a register only to keep its upper lanes, which scalar code never uses.
pub fn ignores_destination(name: &str) -> bool {
    let name = name.strip_prefix('v').unwrap_or(name);
    starts_with_any(
        name,
        &["cvtsi2", "cvtusi2", "cvtss2sd", "cvtsd2ss", "sqrts", "rounds", "rndscales"],
    )
}

/// Whether the instruction converts half a register into a whole one.
pub fn widens(name: &str) -> bool {
    ["ps2pd", "dq2pd", "ph2ps"].iter().any(|end| name.ends_with(end))
}

fn float(name: &str) -> Option<Work> {
    Some(match name.get(name.len().checked_sub(2)?..)? {
        "ps" => Work::Packed(Element::F32),
        "pd" => Work::Packed(Element::F64),
        "ph" => Work::Packed(Element::F16),
        "ss" => Work::Scalar(Element::F32),
        "sd" => Work::Scalar(Element::F64),
        "sh" => Work::Scalar(Element::F16),
        _ => return None,
    })
}

fn integer(name: &str) -> Element {
    match name.as_bytes().last() {
        Some(b'w') if name != "psadbw" => Element::I16,
        Some(b'd') => Element::I32,
        Some(b'q') => Element::I64,
        _ => Element::I8,
    }
}
