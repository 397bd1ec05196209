//! What the analysis needs to know of an instruction, whatever the architecture.

use std::fmt;

use serde::Serialize;

/// A whole register: `eax` and `rax` are one, as are `xmm0` and `ymm0`.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Register(u8);

impl Register {
    pub const FLAGS: Self = Self(72);

    pub const fn general(number: u8) -> Self {
        Self(number % 32)
    }

    pub const fn vector(number: u8) -> Self {
        Self(32 + number % 32)
    }

    pub const fn mask(number: u8) -> Self {
        Self(64 + number % 8)
    }

    pub fn is_general(self) -> bool {
        self.0 < 32
    }

    pub fn is_vector(self) -> bool {
        (32..64).contains(&self.0)
    }

    pub fn is_mask(self) -> bool {
        (64..72).contains(&self.0)
    }

    pub fn index(self) -> u8 {
        self.0
    }
}

/// A set of registers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Registers(u128);

impl Registers {
    pub fn insert(&mut self, register: Register) {
        self.0 |= 1 << register.0;
    }

    pub fn remove(&mut self, register: Register) {
        self.0 &= !(1 << register.0);
    }

    pub fn contains(self, register: Register) -> bool {
        self.0 >> register.0 & 1 == 1
    }

    pub fn iter(self) -> impl Iterator<Item = Register> {
        let without_lowest = |&bits: &u128| Some(bits & bits.wrapping_sub(1));
        std::iter::successors(Some(self.0), without_lowest)
            .take_while(|&bits| bits != 0)
            .map(|bits| Register(bits.trailing_zeros() as u8))
    }
}

impl Extend<Register> for Registers {
    fn extend<I: IntoIterator<Item = Register>>(&mut self, registers: I) {
        registers.into_iter().for_each(|register| self.insert(register));
    }
}

/// Where control goes next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Flow {
    #[default]
    Next,
    /// To the address or to the next instruction.
    Branch(u64),
    Jump(Target),
    Call(Target),
    Return,
    Trap,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Address(u64),
    Register(Register),
    /// The pointer in the instruction's memory operand.
    Memory,
}

/// The type of one lane. Machine code does not tell signed integers from unsigned.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Element {
    I8,
    I16,
    I32,
    I64,
    F16,
    F32,
    F64,
}

impl Element {
    pub fn bytes(self) -> u8 {
        match self {
            Self::I8 => 1,
            Self::I16 | Self::F16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
        }
    }

    pub fn is_float(self) -> bool {
        self >= Self::F16
    }
}

impl fmt::Display for Element {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// What an instruction does with data.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Work {
    /// Control flow, padding and bookkeeping.
    #[default]
    None,
    /// A load, a store or a copy.
    Move,
    /// Arithmetic in general registers.
    Integer,
    /// Arithmetic on one value in a vector register, or that ends in one value.
    Scalar(Element),
    /// Arithmetic on every lane.
    Packed(Element),
    /// Logic on a whole vector register, which scalar code uses too.
    Bitwise,
    /// Moves lanes about: also inserts, broadcasts and widens them.
    Shuffle,
}

/// The operations that explain why a loop is scalar.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub enum Op {
    Add,
    Multiply,
    Divide,
    MinMax,
    Logic,
    Shift,
    Compare,
    Select,
    /// A conversion to another type than integer.
    Convert,
    ToInteger,
    /// One 64-bit integer becomes a float, in a way that vectors lack without AVX-512.
    FromLong,
    Atomic,
    /// Only some lanes' bits are read: a mask or one lane leaves the vector registers.
    Extract,
    #[default]
    Other,
}

/// A memory operand: `base + index * scale + offset`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Memory {
    pub base: Option<Register>,
    pub index: Option<Register>,
    pub scale: u8,
    pub offset: i64,
    /// How much is moved to or from each register.
    pub bytes: u8,
    pub loads: bool,
    pub stores: bool,
    /// The instruction also advances the base register.
    pub steps: bool,
}

impl Memory {
    pub fn registers(&self) -> impl Iterator<Item = Register> + use<> {
        self.base.into_iter().chain(self.index)
    }

    /// The address, if no register has a part in it.
    pub fn constant_address(&self) -> Option<u64> {
        self.registers().next().is_none().then_some(self.offset as u64)
    }
}

/// The value left in a general register, as far as calls, jump tables and trip counts need it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Effect {
    Constant(i64),
    /// `base + index * scale + offset`. A subtraction has a negative scale.
    Sum {
        base: Option<Register>,
        index: Option<Register>,
        scale: i64,
        offset: i64,
    },
    /// No larger than the mask, nor than the register's value if one is named.
    Masked(Option<Register>, u64),
    ShiftRight(Register, u8),
    /// The memory operand.
    Load,
    #[default]
    Unknown,
}

impl Effect {
    pub fn offset(register: Register, offset: i64) -> Self {
        Self::Sum { base: Some(register), index: None, scale: 0, offset }
    }

    pub fn scaled(base: Option<Register>, index: Register, scale: i64) -> Self {
        Self::Sum { base, index: Some(index), scale, offset: 0 }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Instruction {
    pub address: u64,
    pub length: u8,
    pub flow: Flow,
    pub work: Work,
    pub op: Op,
    /// The width of the vector registers that it uses, or of the one value it moves or makes.
    pub bytes: u8,
    /// Not those that only form an address.
    pub reads: Registers,
    /// Those of `reads` of which a small part is spread over the whole result.
    pub spreads: Registers,
    pub writes: Registers,
    pub memory: Option<Memory>,
    pub effect: Effect,
    /// The constant that a comparison is made against.
    pub immediate: Option<i64>,
}

impl Instruction {
    pub fn end(&self) -> u64 {
        self.address + u64::from(self.length)
    }

    /// The registers that hold another value afterwards.
    pub fn changed(&self) -> impl Iterator<Item = Register> + use<> {
        self.writes
            .iter()
            .chain(self.memory.filter(|memory| memory.steps).and_then(|memory| memory.base))
    }

    pub fn uses_vector_registers(&self) -> bool {
        self.reads.iter().chain(self.writes.iter()).any(Register::is_vector)
    }
}
