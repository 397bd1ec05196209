//! What the inspector concludes, and how it says so.

use std::fmt;

use super::Author;
use crate::inspect::binary::demangle;
use crate::inspect::isa::Element;

/// The C library's functions that `piecework::math` replaces, less the `f` of their `f32` forms.
const MATH: &[&str] = &[
    "sin",
    "cos",
    "tan",
    "sincos",
    "__sincos_stret",
    "asin",
    "acos",
    "atan",
    "atan2",
    "exp",
    "exp2",
    "log",
    "log2",
    "pow",
];
/// The same, for those that it does not have.
const OTHER_MATH: &[&str] =
    &["sinh", "cosh", "tanh", "expm1", "log10", "log1p", "cbrt", "hypot", "fmod"];
/// The same, for those that are one instruction from x86-64-v3 on.
const MATH_OF_V3: &[&str] = &["floor", "ceil", "trunc", "round", "rint", "roundeven", "fma"];

const REMARK: &str = "scalar_because_of_";

const FIX_FOR_STD_LOOP: &str = "write it as a `for` loop over slices; std's loop was not inlined";

/// How much a vector loop handles per instruction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Width {
    Lanes(u8, Element),
    /// It only moves and masks bits, which shows no type.
    Bytes(u8),
}

impl Width {
    pub fn bytes(self) -> u8 {
        match self {
            Self::Lanes(lanes, element) => lanes * element.bytes(),
            Self::Bytes(bytes) => bytes,
        }
    }
}

impl fmt::Display for Width {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Lanes(lanes, element) => write!(formatter, "{lanes} × {element}"),
            Self::Bytes(bytes) => write!(formatter, "{} bits", u32::from(*bytes) * 8),
        }
    }
}

/// An obstacle to vector code. The order is that of weight: the first is the one to mend first.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Cause {
    /// What kept `lanes` from cutting a piece, in the macro's words: "a destructor".
    ScalarPiece(String),
    Call(String),
    IndirectCall,
    ScalarCallee(String),
    /// The job has no loop, and this function that it calls has one.
    LoopInCallee(String),
    Push,
    Atomic,
    /// The body of an `#[each]` job has a loop, which makes the loop over its calls an outer one.
    OwnLoop,
    EarlyExit,
    FloatReduction,
    CarriedValue,
    BoundsCheck,
    MayPanic,
    Match,
    Division,
    SaturatingCast,
    Lookup,
    Branch,
    WideCast,
    SmallVectors,
    StructCopy,
    OuterWork,
    ShortInnerLoop,
    UnknownInnerLength,
    NoLoop,
    NoLineTables,
    UnknownJump,
    Unexplained,
}

impl Cause {
    /// Laned code calls an inlined function for each piece that stayed scalar, named for the reason.
    pub fn of_remark(mangled: &str) -> Option<Self> {
        let name = mangled.contains(REMARK).then(|| demangle(mangled))?;
        let reason = name.rsplit("::").next()?.strip_prefix(REMARK)?;
        Some(Self::ScalarPiece(reason.replace('_', " ")))
    }

    pub fn is_call(&self) -> bool {
        matches!(self, Self::Call(_) | Self::IndirectCall)
    }

    /// Whether it makes the loop handle elements one by one, however much else is packed.
    pub fn is_serial(&self) -> bool {
        matches!(self, Self::Atomic | Self::FloatReduction | Self::CarriedValue | Self::Division)
    }

    /// Whether it is an obstacle only while the lanes of a vector are turns of the body's own loop.
    pub fn is_lifted_by_lanes(&self) -> bool {
        use Cause::*;
        matches!(
            self,
            EarlyExit
                | FloatReduction
                | CarriedValue
                | BoundsCheck
                | Division
                | SaturatingCast
                | Lookup
                | Branch
                | SmallVectors
                | OuterWork
                | ShortInnerLoop
                | UnknownInnerLength
                | Unexplained
        )
    }

    /// The stable name that JSON reports use.
    pub fn code(&self) -> &'static str {
        match self {
            Self::ScalarPiece(_) => "scalar-piece",
            Self::Call(_) => "call",
            Self::IndirectCall => "indirect-call",
            Self::ScalarCallee(_) => "scalar-callee",
            Self::LoopInCallee(_) => "loop-in-callee",
            Self::Push => "push",
            Self::StructCopy => "struct-copy",
            Self::Atomic => "atomic",
            Self::OwnLoop => "own-loop",
            Self::EarlyExit => "early-exit",
            Self::FloatReduction => "float-reduction",
            Self::CarriedValue => "carried-value",
            Self::BoundsCheck => "bounds-check",
            Self::MayPanic => "may-panic",
            Self::Match => "match",
            Self::Division => "division",
            Self::SaturatingCast => "saturating-cast",
            Self::Lookup => "lookup",
            Self::Branch => "branch",
            Self::WideCast => "wide-cast",
            Self::SmallVectors => "small-vectors",
            Self::OuterWork => "outer-work",
            Self::ShortInnerLoop => "short-inner-loop",
            Self::UnknownInnerLength => "unknown-inner-length",
            Self::NoLoop => "no-loop",
            Self::NoLineTables => "no-line-tables",
            Self::UnknownJump => "unknown-jump",
            Self::Unexplained => "unexplained",
        }
    }

    /// The usual way out.
    pub fn fix(&self) -> &'static str {
        match self {
            Self::ScalarPiece(_) => {
                "move that before the body's first loop or after its last, or into a function of its own"
            }
            Self::Call(name) => fix_for_call(name),
            Self::IndirectCall => {
                "take a generic `impl Fn` instead of `dyn` or a function pointer, or choose outside the loop"
            }
            Self::ScalarCallee(name) if Author::of(name) == Author::StdForUser => FIX_FOR_STD_LOOP,
            Self::ScalarCallee(_) => {
                "inspect that function for the cause, and mark it `#[inline(always)]`"
            }
            Self::LoopInCallee(_) => {
                "mark it `#[inline(always)]` if it is yours, or else write the loop in the job, over slices"
            }
            Self::Push => {
                "in an `#[each]` job, write `#[job(lanes)]`, which tests in vectors and then pushes; or write to a slice"
            }
            Self::StructCopy => "write `#[job(lanes)]`, or `copy_from_slice` on a `#[batch]`",
            Self::Atomic => {
                "add up locally and update the atomic once per batch, or use `#[gather]`"
            }
            Self::OwnLoop => "write `#[job(lanes)]`, which runs its calls side by side",
            Self::EarlyExit => {
                "do a fixed amount of work without `break` or `return`, and test once per chunk"
            }
            Self::FloatReduction => {
                "use `piecework::math::sum` or `dot` on a `#[batch]`, or keep a partial result per lane"
            }
            Self::CarriedValue => {
                "compute each element from its index and its inputs alone, or run several chains side by side"
            }
            Self::BoundsCheck => {
                "use iterators and `zip`, slice to one length before the loop, or mask the index to fit an array"
            }
            Self::MayPanic => {
                "use wrapping or saturating arithmetic, and move `assert!` and `unwrap` out of the loop"
            }
            Self::Match => {
                "sort the elements by case and give each case a loop, or compute all cases and select"
            }
            Self::Division => "divide by a constant, shift, or work in floats",
            Self::SaturatingCast => {
                "use `piecework::math::to_i32`, `to_u32` or `to_u8`, which equal `as` for an `f32`"
            }
            Self::Lookup => {
                "compute the value instead of looking it up, or put the data in the order of the loop"
            }
            Self::Branch => {
                "compute both sides, choose with `if` as an expression, and store the result either way"
            }
            Self::WideCast => "go through 32 bits if the values fit: `i as i32 as f32`",
            Self::SmallVectors => {
                "keep each field in an array of its own, so that lanes hold different elements"
            }
            Self::OuterWork => {
                "move that work to a loop or job of its own, where lanes can hold different elements"
            }
            Self::ShortInnerLoop => "swap the loops, so that the inner one runs over the elements",
            Self::UnknownInnerLength => {
                "if it is long, take it as `#[each] row: &[T]`; if short, swap the loops"
            }
            Self::NoLoop => "mark the function that holds the loop `#[inline(always)]`",
            Self::NoLineTables => {
                "build with `debug = \"line-tables-only\"`, or leave out `--binary`"
            }
            Self::UnknownJump => {
                "call through the pointer outside the job, or read the code with `cargo piecework inspect`"
            }
            Self::Unexplained => {
                "see `cargo piecework inspect --view remarks`; an array per field usually helps"
            }
        }
    }
}

fn is_among(name: &str, names: &[&str]) -> bool {
    names.iter().any(|known| {
        [*known, &format!("{known}f")].contains(&name) || name.replace("f_", "_") == *known
    })
}

pub(super) fn is_math_routine(name: &str) -> bool {
    [MATH, OTHER_MATH, MATH_OF_V3].iter().any(|names| is_among(name, names))
}

fn fix_for_call(name: &str) -> &'static str {
    let is_among = |names| is_among(name, names);
    if MATH.contains(&name) {
        "use `piecework::math::double`, whose functions are inlined and have no branches"
    } else if is_among(MATH) {
        "use `piecework::math`, whose functions are inlined and have no branches"
    } else if is_among(OTHER_MATH) {
        "`piecework::math` lacks this one; write it with those that it has, or with plain arithmetic"
    } else if matches!(name, "__powisf2" | "__powidf2") {
        "give `powi` a constant exponent, or use `piecework::math::powf`"
    } else if is_among(MATH_OF_V3) {
        "this is one instruction from x86-64-v3 on; at the baseline, use plain arithmetic or `piecework::math`"
    } else if ["alloc::raw_vec", "__rust_alloc", "__rust_dealloc", "__rust_realloc"]
        .iter()
        .any(|part| name.contains(part))
    {
        "allocate before the loop, and write to a slice instead of pushing"
    } else if super::is_memory_routine(name) {
        "copy or compare arrays of a fixed size, which needs no call"
    } else {
        match Author::of(name) {
            Author::StdForUser => FIX_FOR_STD_LOOP,
            // A name without a path is the C library's or the compiler's.
            Author::User if name.contains("::") => {
                "mark it `#[inline(always)]`, or move the call out of the loop"
            }
            _ => "move the call out of the loop",
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::ScalarPiece(reason) => {
                return write!(formatter, "a piece stayed scalar because of {reason}");
            }
            Self::Call(name) => return write!(formatter, "it calls `{name}`"),
            Self::IndirectCall => "it calls through a pointer",
            Self::ScalarCallee(name) => {
                return write!(formatter, "it calls `{name}`, which has a scalar loop");
            }
            Self::LoopInCallee(name) => {
                return write!(
                    formatter,
                    "its loop is in `{name}`, which was not inlined and stays at the baseline"
                );
            }
            Self::Push => "it pushes to a list, one element at a time",
            Self::StructCopy => "it copies a whole struct at a time",
            Self::Atomic => "it has an atomic operation",
            Self::OwnLoop => "the body has a loop of its own, so each call runs by itself",
            Self::EarlyExit => "it can end early, depending on the data",
            Self::FloatReduction => "it folds floats into one value, which must be done in order",
            Self::CarriedValue => "each iteration needs a value from the one before",
            Self::BoundsCheck => "it has a bounds check",
            Self::MayPanic => "it has a check that can panic",
            Self::Match => "it has a `match` that jumps through a table",
            Self::Division => "it divides integers, which no vector instruction does",
            Self::SaturatingCast => "it casts floats to integers, and `as` saturates",
            Self::Lookup => "it reads or writes at an index that comes from the data",
            Self::Branch => "it branches on the data",
            Self::WideCast => "it casts 64-bit integers to floats, one at a time",
            Self::SmallVectors => "it packs only two fields of one element",
            Self::OuterWork => "it does much scalar work on each turn of an outer loop",
            Self::ShortInnerLoop => "its vector loop is too short to outweigh that",
            Self::UnknownInnerLength => "its vector loop may be too short to outweigh that",
            Self::NoLoop => "it has no loop of its own",
            Self::NoLineTables => {
                "it may be the remainder of a vector loop, but no line tables say so"
            }
            Self::UnknownJump => "it jumps through a pointer, to code that was not judged",
            Self::Unexplained => {
                "the machine code shows no obstacle, so the compiler probably saw no gain"
            }
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reason {
    pub cause: Cause,
    /// The address of the instruction that shows it.
    pub at: Option<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Vectorized(Width),
    /// The whole loop became a call of `memcpy` or the like.
    Replaced(String),
    /// Packed instructions beside a fair amount of scalar work, or in a sliver of a register.
    Partly(Width, Vec<Reason>),
    Scalar(Vec<Reason>),
    Unsure(Vec<Reason>),
    NoLoop(Vec<Reason>),
}

impl Verdict {
    /// Whether `check` accepts it.
    pub fn passes(&self) -> bool {
        matches!(self, Self::Vectorized(_) | Self::Replaced(_))
    }

    /// The stable name that JSON reports use.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Vectorized(_) => "vectorized",
            Self::Replaced(_) => "replaced",
            Self::Partly(..) => "partly",
            Self::Scalar(_) => "scalar",
            Self::Unsure(_) => "unsure",
            Self::NoLoop(_) => "no-loop",
        }
    }

    pub fn width(&self) -> Option<Width> {
        match self {
            Self::Vectorized(width) | Self::Partly(width, _) => Some(*width),
            _ => None,
        }
    }

    /// Why it does not pass, the weightiest first. Empty only if it passes.
    pub fn reasons(&self) -> &[Reason] {
        static UNEXPLAINED: [Reason; 1] = [Reason { cause: Cause::Unexplained, at: None }];
        match self {
            Self::Vectorized(_) | Self::Replaced(_) => &[],
            Self::Partly(_, reasons)
            | Self::Unsure(reasons)
            | Self::Scalar(reasons)
            | Self::NoLoop(reasons) => {
                if reasons.is_empty() {
                    &UNEXPLAINED
                } else {
                    reasons
                }
            }
        }
    }

    /// The same finding, with these reasons for it.
    pub fn because(&self, mut reasons: Vec<Reason>) -> Self {
        reasons.sort_by(|a, b| a.cause.cmp(&b.cause));
        match self {
            Self::Vectorized(_) | Self::Replaced(_) => self.clone(),
            Self::Partly(width, _) => Self::Partly(*width, reasons),
            Self::Scalar(_) => Self::Scalar(reasons),
            Self::Unsure(_) => Self::Unsure(reasons),
            Self::NoLoop(_) => Self::NoLoop(reasons),
        }
    }

    /// A word or two, for a table.
    pub fn brief(&self) -> String {
        match self {
            Self::Vectorized(width) => width.to_string(),
            Self::Replaced(name) => name.clone(),
            Self::NoLoop(_) => "no loop".to_owned(),
            _ => self.code().to_owned(),
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Vectorized(width) => write!(formatter, "vectorised, {width}"),
            Self::Replaced(name) => write!(formatter, "replaced by `{name}`"),
            Self::Partly(width, _) => write!(formatter, "only partly vectorised, {width}"),
            _ => formatter.write_str(&self.brief()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fix_for_a_call_is_one_that_the_user_can_make() {
        let collect = "<alloc::vec::Vec<f32>>::from_iter::<core::iter::adapters::map::Map<I, F>>";
        for (name, start) in [
            ("sinf", "use `piecework::math`, whose"),
            ("__sincosf_stret", "use `piecework::math`, whose"),
            ("sin", "use `piecework::math::double`"),
            ("fmodf", "`piecework::math` lacks"),
            ("__powisf2", "give `powi` a constant"),
            ("__udivti3", "move the call"),
            ("std::time::Instant::now", "move the call"),
            (collect, "write it as a `for` loop"),
            ("game::falloff", "mark it `#[inline(always)]`"),
        ] {
            let fix = Cause::Call(name.into()).fix();
            assert!(fix.starts_with(start), "{name}: {fix}");
        }
        assert_eq!(Cause::ScalarCallee(collect.into()).fix(), FIX_FOR_STD_LOOP);
    }
}
