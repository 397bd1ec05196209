//! What AArch64 instructions do.

use super::aarch64_text::{LENGTH, Operand, Operands, UNDECODED, split_at_memory, text};
use super::{Effect, Element, Flow, Instruction, Memory, Op, Register, Target, Work};

/// Where calls return their results.
const RESULTS: [Register; 3] = [Register::general(0), Register::general(1), Register::vector(0)];

const COMPARISONS: &[&str] =
    &["cmp", "cmn", "tst", "ccmp", "ccmn", "fcmp", "fcmpe", "fccmp", "fccmpe"];
const SET_FLAGS: &[&str] = &["adds", "subs", "ands", "bics", "adcs", "sbcs", "negs"];
const READ_FLAGS: &[&str] =
    &["b.", "cs", "cinc", "cinv", "cneg", "fcsel", "ccm", "fccm", "adc", "sbc"];
const ACCUMULATE: &[&str] = &[
    "fmla", "fmls", "mla", "mls", "umlal", "smlal", "umlsl", "smlsl", "usra", "ssra", "udot",
    "sdot", "uadalp", "sadalp", "uaba", "saba", "bsl", "bit", "bif", "tbx", "sli", "sri", "movk",
    "bfi", "bfxil",
];
const ATOMICS: &[&str] =
    &["ldadd", "ldclr", "ldset", "ldeor", "swp", "cas", "ldxr", "ldaxr", "stxr", "stlxr"];
const SHUFFLES: &[&str] = &[
    "dup", "ins", "ext", "zip", "uzp", "trn", "tbl", "tbx", "rev", "xtn", "uxtl", "sxtl", "ushll",
    "sshll",
];
const BITWISE: &[&str] =
    &["and", "orr", "orn", "eor", "bic", "bit", "bif", "bsl", "mvn", "not", "bcax"];

/// The operation that each start of a mnemonic stands for. The first that fits counts.
const OPS: &[(Op, &[&str])] = &[
    (Op::Add, &["add", "sub", "adc", "sbc", "fadd", "fsub", "fmadd", "fmsub", "fmla"]),
    (Op::Multiply, &["mul", "madd", "msub", "umul", "smul", "fmul", "fnmul"]),
    (Op::Divide, &["udiv", "sdiv", "fdiv"]),
    (Op::MinMax, &["fmin", "fmax", "smin", "smax", "umin", "umax"]),
    (Op::Logic, BITWISE),
    (Op::Shift, &["lsl", "lsr", "asr", "ror", "shl", "ushr", "sshr"]),
    (Op::Compare, &["cm", "tst", "ccm", "fcm", "fccm"]),
    (Op::Select, &["cs", "cinc", "cinv", "cneg", "fcsel"]),
    (Op::Convert, &["scvtf", "ucvtf", "fcvtl", "fcvtn"]),
];

pub fn decode(code: &[u8], address: u64) -> Vec<Instruction> {
    let addresses = (address..).step_by(LENGTH);
    code.chunks(LENGTH).zip(addresses).map(|(word, address)| translate(word, address)).collect()
}

fn starts_with_any(name: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| name.starts_with(start))
}

fn translate(word: &[u8], address: u64) -> Instruction {
    let (name, operands) = text(word, address);
    let (operands, memory) = split_at_memory(&operands);
    let operands = Operands::parse(operands);
    let mut instruction = Instruction {
        address,
        length: word.len() as u8,
        flow: flow(&name, &operands),
        memory: memory.map(|(inside, after)| memory_operand(&name, &operands, inside, after)),
        bytes: operands.registers.iter().map(|operand| operand.bytes()).max().unwrap_or(0),
        immediate: operands.immediate,
        ..Instruction::default()
    };
    note_registers(&name, &operands, &mut instruction);
    if instruction.flow == Flow::Next {
        (instruction.work, instruction.op) = work(&name, &operands, instruction.memory.is_some());
        instruction.effect = match instruction.memory {
            Some(memory) if memory.loads && operands.registers.len() == 1 => Effect::Load,
            Some(_) => Effect::Unknown,
            None => effect(&name, &operands),
        };
    }
    if instruction.work == Work::Scalar(Element::F32)
        && name.ends_with("cvtf")
        && instruction.bytes == 8
    {
        instruction.op = Op::FromLong;
    }
    match (instruction.work, instruction.memory) {
        (Work::Move, Some(memory)) => instruction.bytes = memory.bytes,
        (Work::Scalar(element), _) => instruction.bytes = element.bytes(),
        _ => {}
    }
    instruction
}

fn flow(name: &str, operands: &Operands) -> Flow {
    let address = operands.last_number.unwrap_or(0) as u64;
    let register = || operands.register(0).map_or(Target::Memory, Target::Register);
    match name {
        "b" => Flow::Jump(Target::Address(address)),
        "bl" => Flow::Call(Target::Address(address)),
        "cbz" | "cbnz" | "tbz" | "tbnz" => Flow::Branch(address),
        "brk" | "udf" | "hlt" | UNDECODED => Flow::Trap,
        _ if name.starts_with("b.") => Flow::Branch(address),
        _ if name.starts_with("blr") => Flow::Call(register()),
        _ if name.starts_with("br") => Flow::Jump(register()),
        _ if name.starts_with("ret") => Flow::Return,
        _ => Flow::Next,
    }
}

fn memory_operand(name: &str, data: &Operands, inside: &str, after: &str) -> Memory {
    let address = Operands::parse(inside);
    let first = data.registers.first();
    let broadcasts =
        name.starts_with("ld") && name.ends_with('r') && name.contains(char::is_numeric);
    let bytes = match name.as_bytes() {
        [.., b'b'] => 1,
        [.., b'h'] => 2,
        [.., b's', b'w'] => 4,
        _ => first.map_or(0, |first| if broadcasts { first.element_bytes } else { first.bytes() }),
    };
    let is_atomic = starts_with_any(name, ATOMICS);
    Memory {
        base: address.register(0),
        index: address.register(1),
        scale: 1 << address.shift.min(4),
        offset: address.immediate.unwrap_or(0),
        bytes,
        loads: is_atomic || name.starts_with("ld"),
        stores: is_atomic || name.starts_with("st"),
        steps: !after.is_empty(),
    }
}

fn note_registers(name: &str, operands: &Operands, instruction: &mut Instruction) {
    let is_comparison = COMPARISONS.contains(&name);
    let written = match instruction.memory {
        Some(memory) if memory.loads => operands.registers.len(),
        Some(_) => 0,
        None if is_comparison || instruction.flow != Flow::Next => 0,
        None => 1,
    };
    let keeps_destination = starts_with_any(name, ACCUMULATE) || name.ends_with("n2");
    for (position, operand) in operands.registers.iter().enumerate() {
        let is_written = position < written;
        instruction.writes.extend(operand.register.filter(|_| is_written));
        instruction.reads.extend(
            operand.register.filter(|_| !is_written || keeps_destination || operand.is_lane),
        );
        let is_widened =
            operand.lanes > 1 && operand.element_bytes < operands.registers[0].element_bytes;
        instruction
            .spreads
            .extend(operand.register.filter(|_| !is_written && (operand.is_lane || is_widened)));
    }
    instruction.reads.extend(Some(Register::FLAGS).filter(|_| starts_with_any(name, READ_FLAGS)));
    instruction
        .writes
        .extend(Some(Register::FLAGS).filter(|_| is_comparison || SET_FLAGS.contains(&name)));
    if let Flow::Call(_) = instruction.flow {
        instruction.writes.extend(RESULTS);
    }
}

fn work(name: &str, operands: &Operands, has_memory: bool) -> (Work, Op) {
    let op = OPS
        .iter()
        .find(|(_, starts)| starts_with_any(name, starts))
        .map_or(Op::Other, |&(op, _)| op);
    let Some(&first) = operands.registers.first() else { return (Work::None, Op::Other) };
    let is_vector = |operand: &&Operand| operand.register.is_some_and(Register::is_vector);
    let is_copy = name.starts_with("mov")
        || matches!(name, "fmov" | "umov" | "smov" | "mvni" | "adr" | "adrp");
    if has_memory {
        return match () {
            () if starts_with_any(name, ATOMICS) => (Work::Integer, Op::Atomic),
            () if name.starts_with("ld") && (first.is_lane || name == "ld1r") => {
                (Work::Shuffle, Op::Other)
            }
            () => (Work::Move, Op::Other),
        };
    }
    let Some(&vector) = operands.registers.iter().find(is_vector) else {
        return if is_copy { (Work::Move, Op::Other) } else { (Work::Integer, op) };
    };
    let element = element(name, vector.element_bytes);
    match () {
        () if is_copy && first.is_lane => (Work::Shuffle, Op::Other),
        () if is_copy && operands.registers.iter().any(|operand| operand.is_lane) => {
            (Work::Move, Op::Extract)
        }
        () if is_copy => (Work::Move, Op::Other),
        () if starts_with_any(name, SHUFFLES) => (Work::Shuffle, Op::Other),
        () if vector.lanes == 1 => (Work::Scalar(element), op),
        () if starts_with_any(name, BITWISE) => (Work::Bitwise, Op::Logic),
        () => (Work::Packed(element), op),
    }
}

fn element(name: &str, bytes: u8) -> Element {
    match (name.starts_with('f') || name.ends_with("cvtf"), bytes) {
        (true, ..=2) => Element::F16,
        (true, 4) => Element::F32,
        (true, _) => Element::F64,
        (false, 1) => Element::I8,
        (false, 2) => Element::I16,
        (false, 4) => Element::I32,
        (false, _) => Element::I64,
    }
}

fn effect(name: &str, operands: &Operands) -> Effect {
    if !operands.register(0).is_some_and(Register::is_general) || operands.is_shifted_right {
        return Effect::Unknown;
    }
    let sign = if matches!(name, "sub" | "subs" | "neg") { -1 } else { 1 };
    let scale: i64 = sign << operands.shift;
    match (name, operands.register(1), operands.register(2), operands.immediate) {
        ("mov" | "adr" | "adrp", None, _, value) => {
            Effect::Constant(value.unwrap_or(0).wrapping_mul(scale))
        }
        ("mov", Some(source), ..) if source.is_general() => Effect::offset(source, 0),
        ("neg", Some(source), ..) => Effect::scaled(None, source, scale),
        ("add" | "adds" | "sub" | "subs", base, Some(index), _) => {
            Effect::scaled(base, index, scale)
        }
        ("add" | "adds" | "sub" | "subs", Some(base), _, Some(value)) => {
            Effect::offset(base, value.wrapping_mul(scale))
        }
        ("lsl", Some(source), _, Some(count @ 0..63)) => Effect::scaled(None, source, 1 << count),
        ("lsr", Some(source), _, Some(count @ 0..64)) => Effect::ShiftRight(source, count as u8),
        ("and" | "ands", source, _, Some(mask)) => Effect::Masked(source, mask as u64),
        ("ubfiz", _, _, Some(lowest)) => {
            let bits = lowest + operands.last_number.unwrap_or(64);
            Effect::Masked(None, 1u64.checked_shl(bits as u32).map_or(u64::MAX, |limit| limit - 1))
        }
        _ => Effect::Unknown,
    }
}
