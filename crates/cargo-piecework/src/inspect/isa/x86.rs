//! x86-64, through iced.

use std::collections::HashMap;
use std::sync::LazyLock;

use iced_x86::{
    Decoder, DecoderOptions, FlowControl, Formatter, GasFormatter, InstructionInfo,
    InstructionInfoFactory, IntelFormatter, MemorySizeOptions, Mnemonic, OpAccess, OpKind,
};

use super::{Effect, Flow, Instruction, Memory, Op, Register, Syntax, Target, Work, x86_work};

type Decoded = iced_x86::Instruction;

pub const MAX_LENGTH: usize = 15;
pub const STACK_POINTER: Register = Register::general(4);

/// Where calls return their results: rax, rdx and xmm0.
const RESULTS: [Register; 3] = [Register::general(0), Register::general(2), Register::vector(0)];

static MNEMONICS: LazyLock<Vec<String>> = LazyLock::new(|| {
    Mnemonic::values().map(|mnemonic| format!("{mnemonic:?}").to_lowercase()).collect()
});

static REGISTERS: LazyLock<HashMap<String, Register>> = LazyLock::new(|| {
    let mut formatter = formatter(Syntax::Intel);
    iced_x86::Register::values()
        .filter_map(|register| {
            Some((formatter.format_register(register).to_owned(), whole(register)?))
        })
        .collect()
});

pub fn decode(code: &[u8], address: u64) -> Vec<Instruction> {
    let mut factory = InstructionInfoFactory::new();
    decoder(code, address)
        .into_iter()
        .map(|decoded| translate(&decoded, factory.info(&decoded)))
        .collect()
}

pub fn mnemonic(code: &[u8]) -> &'static str {
    &MNEMONICS[decoder(code, 0).decode().mnemonic() as usize]
}

pub fn register_named(name: &str) -> Option<Register> {
    REGISTERS.get(name).copied()
}

pub fn formatter(syntax: Syntax) -> Box<dyn Formatter> {
    let mut formatter: Box<dyn Formatter> = match syntax {
        Syntax::Intel => Box::new(IntelFormatter::new()),
        Syntax::Att => Box::new(GasFormatter::new()),
    };
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_branch_leading_zeros(false);
    options.set_show_branch_size(false);
    options.set_rip_relative_addresses(true);
    options.set_space_after_operand_separator(true);
    options.set_memory_size_options(MemorySizeOptions::Default);
    formatter
}

pub fn text(formatter: &mut dyn Formatter, code: &[u8], address: u64) -> (String, String) {
    let decoded = decoder(code, address).decode();
    let (mut mnemonic, mut operands) = (String::new(), String::new());
    formatter.format_mnemonic(&decoded, &mut mnemonic);
    formatter.format_all_operands(&decoded, &mut operands);
    (mnemonic, operands)
}

fn decoder(code: &[u8], address: u64) -> Decoder<'_> {
    Decoder::with_ip(64, code, address, DecoderOptions::NONE)
}

fn translate(decoded: &Decoded, info: &InstructionInfo) -> Instruction {
    let name = &MNEMONICS[decoded.mnemonic() as usize];
    let mut instruction = Instruction {
        address: decoded.ip(),
        length: decoded.len() as u8,
        flow: flow(decoded),
        memory: memory(decoded, info),
        effect: effect(decoded),
        immediate: decoded.try_immediate(1).ok().map(|immediate| immediate as i64),
        ..Instruction::default()
    };
    note_registers(decoded, info, &mut instruction);

    let operands = || (0..decoded.op_count()).map(|operand| decoded.op_register(operand));
    let vector_bytes = operands().filter(|r| r.is_vector_register()).map(|r| r.size() as u8).max();
    (instruction.work, instruction.op) = match vector_bytes {
        Some(_) => x86_work::of_vector(name, instruction.memory.is_some()),
        None if instruction.flow == Flow::Next => x86_work::of_general(name),
        None => (Work::None, Op::Other),
    };
    if decoded.has_lock_prefix() || (name == "xchg" && instruction.memory.is_some()) {
        (instruction.work, instruction.op) = (Work::Integer, Op::Atomic);
    }
    let general_bytes = operands().filter(|r| r.is_gpr()).map(|r| r.size() as u8).max();
    let source_bytes = instruction.memory.map(|memory| memory.bytes).or(general_bytes);
    if name.contains("cvtsi2") && source_bytes == Some(8) {
        instruction.op = Op::FromLong;
    }
    instruction.bytes = match (instruction.work, instruction.memory) {
        (Work::Scalar(element), _) => element.bytes(),
        (Work::Move, Some(memory)) if !memory.index.is_some_and(Register::is_vector) => {
            memory.bytes
        }
        (Work::Move, None) if name.ends_with("movq") => 8,
        (Work::Move, None) => general_bytes.or(vector_bytes).unwrap_or(0),
        _ => vector_bytes.or(general_bytes).unwrap_or(0),
    };
    if x86_work::widens(name) {
        instruction.spreads = instruction.reads;
    }
    if x86_work::ignores_destination(name) {
        let kept = decoded.op_register(decoded.op_count().saturating_sub(2));
        let source = decoded.op_register(decoded.op_count().saturating_sub(1));
        whole(kept)
            .filter(|_| kept != source)
            .into_iter()
            .for_each(|kept| instruction.reads.remove(kept));
    }
    instruction
}

fn note_registers(decoded: &Decoded, info: &InstructionInfo, instruction: &mut Instruction) {
    let is_operand = |register| {
        (0..decoded.op_count()).any(|at| whole(decoded.op_register(at)) == Some(register))
    };
    for used in info.used_registers() {
        let Some(register) = whole(used.register()) else { continue };
        let in_address =
            instruction.memory.is_some_and(|memory| memory.registers().any(|r| r == register));
        let is_overwritten =
            whole(decoded.op0_register()) == Some(register) && info.op0_access() == OpAccess::Write;
        let only_addresses = in_address && (!is_operand(register) || is_overwritten);
        instruction
            .reads
            .extend(Some(register).filter(|_| reads(used.access()) && !only_addresses));
        instruction.writes.extend(Some(register).filter(|_| writes(used.access())));
    }
    instruction.reads.extend(Some(Register::FLAGS).filter(|_| decoded.rflags_read() != 0));
    instruction.writes.extend(Some(Register::FLAGS).filter(|_| decoded.rflags_modified() != 0));
    if let Flow::Call(_) = instruction.flow {
        instruction.writes.remove(STACK_POINTER);
        instruction.writes.extend(RESULTS);
    }
}

fn reads(access: OpAccess) -> bool {
    !matches!(access, OpAccess::None | OpAccess::Write | OpAccess::NoMemAccess)
}

fn writes(access: OpAccess) -> bool {
    use OpAccess::{CondWrite, ReadCondWrite, ReadWrite, Write};
    matches!(access, Write | CondWrite | ReadWrite | ReadCondWrite)
}

fn whole(register: iced_x86::Register) -> Option<Register> {
    let number = register.full_register().number() as u8;
    match () {
        () if register.is_gpr() => Some(Register::general(number)),
        () if register.is_vector_register() => Some(Register::vector(number)),
        () if register.is_k() => Some(Register::mask(number)),
        () => None,
    }
}

fn flow(decoded: &Decoded) -> Flow {
    let target = match decoded.op0_kind() {
        OpKind::NearBranch64 => Target::Address(decoded.near_branch_target()),
        _ => whole(decoded.op0_register()).map_or(Target::Memory, Target::Register),
    };
    match decoded.flow_control() {
        _ if decoded.op_count() == 0 && decoded.mnemonic() == Mnemonic::Syscall => Flow::Next,
        FlowControl::ConditionalBranch => Flow::Branch(decoded.near_branch_target()),
        FlowControl::UnconditionalBranch | FlowControl::IndirectBranch => Flow::Jump(target),
        FlowControl::Call | FlowControl::IndirectCall => Flow::Call(target),
        FlowControl::Return => Flow::Return,
        FlowControl::Interrupt | FlowControl::Exception => Flow::Trap,
        _ => Flow::Next,
    }
}

fn memory(decoded: &Decoded, info: &InstructionInfo) -> Option<Memory> {
    let operand =
        (0..decoded.op_count()).find(|&operand| decoded.op_kind(operand) == OpKind::Memory)?;
    let access = Some(info.op_access(operand)).filter(|&access| reads(access) || writes(access))?;
    Some(Memory {
        base: whole(decoded.memory_base()),
        index: whole(decoded.memory_index()),
        scale: decoded.memory_index_scale() as u8,
        offset: decoded.memory_displacement64() as i64,
        bytes: decoded.memory_size().size().min(64) as u8,
        loads: access != OpAccess::CondWrite && reads(access),
        stores: writes(access),
        steps: false,
    })
}

fn effect(decoded: &Decoded) -> Effect {
    use Mnemonic::{Add, And, Dec, Inc, Lea, Mov, Movsx, Movsxd, Movzx, Neg, Shl, Shr, Sub, Xor};
    let general = |register| whole(register).filter(|register| register.is_general());
    let Some(destination) = general(decoded.op0_register()) else { return Effect::Unknown };
    let source = general(decoded.op1_register());
    let immediate = decoded.try_immediate(1).ok().map(|immediate| immediate as i64);
    match (decoded.mnemonic(), source, immediate) {
        (Mov, _, Some(value)) => Effect::Constant(value),
        (Mov | Movzx | Movsx | Movsxd, Some(source), _) => Effect::offset(source, 0),
        (Mov | Movzx | Movsx | Movsxd, ..) if decoded.op1_kind() == OpKind::Memory => Effect::Load,
        (Xor, Some(source), _) if source == destination => Effect::Constant(0),
        (Lea, ..) => Effect::Sum {
            base: whole(decoded.memory_base()),
            index: whole(decoded.memory_index()),
            scale: decoded.memory_index_scale().into(),
            offset: decoded.memory_displacement64() as i64,
        },
        (Add, _, Some(value)) => Effect::offset(destination, value),
        (Sub, _, Some(value)) => Effect::offset(destination, value.wrapping_neg()),
        (Inc, ..) => Effect::offset(destination, 1),
        (Dec, ..) => Effect::offset(destination, -1),
        (Add, Some(source), _) => Effect::scaled(Some(destination), source, 1),
        (Sub, Some(source), _) => Effect::scaled(Some(destination), source, -1),
        (Neg, ..) => Effect::scaled(None, destination, -1),
        (Shl, _, Some(count @ 0..63)) => Effect::scaled(None, destination, 1 << count),
        (Shr, _, Some(count @ 0..64)) => Effect::ShiftRight(destination, count as u8),
        (And, _, Some(mask)) => Effect::Masked(Some(destination), mask as u64),
        _ => Effect::Unknown,
    }
}
