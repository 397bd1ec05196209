//! What a call calls, and whether it comes back.

use std::cell::RefCell;
use std::collections::HashMap;

use crate::inspect::binary::{Binary, FunctionId, Slot};
use crate::inspect::isa::{Effect, Flow, Target};

/// A linker's stub loads its target and jumps there within this many bytes.
const STUB_BYTES: usize = 20;

const IMPORTS_THAT_NEVER_RETURN: &[&str] = &[
    "abort",
    "exit",
    "_exit",
    "_Unwind_Resume",
    "__stack_chk_fail",
    "_CxxThrowException",
    "ExitProcess",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Callee {
    Function(FunctionId),
    /// In another library.
    Import(String),
    /// Known only at run time.
    Pointer,
}

impl Callee {
    pub fn name<'a>(&'a self, binary: &'a Binary) -> Option<&'a str> {
        match self {
            Self::Function(function) => Some(binary.functions[*function].name()),
            Self::Import(name) => Some(name),
            Self::Pointer => None,
        }
    }

    /// The code at `address`, looking through a linker's stub.
    pub fn at(binary: &Binary, address: u64) -> Self {
        match binary.function_at(address) {
            Some(function) => Self::Function(function),
            None => {
                stub_slot(binary, address).map_or(Self::Pointer, |slot| Self::in_slot(binary, slot))
            }
        }
    }

    /// The code that the pointer at `address` leads to.
    pub fn in_slot(binary: &Binary, address: u64) -> Self {
        let target = match binary.slot(address) {
            Some(Slot::Import(name)) => return Self::Import(name.clone()),
            Some(Slot::Address(target)) => Some(*target),
            None => binary.integer_at(address, 8),
        };
        target.and_then(|target| binary.function_at(target)).map_or(Self::Pointer, Self::Function)
    }
}

fn stub_slot(binary: &Binary, address: u64) -> Option<u64> {
    let code = binary.bytes_at(address);
    let mut page = 0;
    for instruction in binary.arch.decode(&code[..code.len().min(STUB_BYTES)], address) {
        match (instruction.effect, instruction.memory, instruction.flow) {
            (Effect::Constant(value), ..) => page = value,
            (Effect::Load, Some(memory), _) => return Some(page.wrapping_add(memory.offset) as u64),
            (_, Some(memory), Flow::Jump(_)) => return memory.constant_address(),
            (.., Flow::Next) => {}
            _ => return None,
        }
    }
    None
}

/// Remembers which functions return. Without this a panic would seem to fall through into other code.
#[derive(Debug, Default)]
pub struct Returns(RefCell<HashMap<FunctionId, bool>>);

impl Returns {
    pub fn may_return(&self, binary: &Binary, callee: &Callee) -> bool {
        if callee.name(binary).is_some_and(|name| IMPORTS_THAT_NEVER_RETURN.contains(&name)) {
            return false;
        }
        let &Callee::Function(function) = callee else { return true };
        *self.0.borrow_mut().entry(function).or_insert_with(|| has_way_out(binary, function))
    }
}

fn has_way_out(binary: &Binary, function: FunctionId) -> bool {
    let addresses = &binary.functions[function].addresses;
    let instructions = binary.arch.decode(binary.code(function), addresses.start);
    instructions.iter().any(|instruction| match instruction.flow {
        Flow::Branch(target) | Flow::Jump(Target::Address(target)) => !addresses.contains(&target),
        Flow::Return | Flow::Jump(_) => true,
        Flow::Next | Flow::Call(_) | Flow::Trap => false,
    })
}
