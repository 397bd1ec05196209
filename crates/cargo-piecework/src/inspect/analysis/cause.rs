//! The obstacles to vector code, and their names.

use std::fmt;

use crate::inspect::binary::demangle;
use crate::inspect::catalog::brackets;

const REMARK: &str = "scalar_because_of_";
/// A function's name is given without its generic arguments if it is longer than this.
const LONG_NAME: usize = 80;

/// An obstacle to vector code. The order is that of weight: the first is the one to mend first.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Cause {
    /// The job's copy without lanes is vectorised, and this one is not.
    LanesLose,
    /// What kept `lanes` from cutting a piece, in the macro's words: "a destructor".
    ScalarPiece(String),
    /// A loop that the macro could not see, being in a function or an iterator's method.
    HiddenLoop,
    /// It uses a container that hashes or counts.
    Table,
    /// A push that only some calls make.
    Push,
    PushForEach,
    Call(String),
    IndirectCall,
    ScalarCallee(String),
    /// The job has no loop, and this function that it calls has one.
    LoopInCallee(String),
    /// The loop over a job's rows has none inside it.
    ShortRows,
    /// All of a laned body's work comes after its first use of a gather.
    InOrder,
    Atomic,
    /// It offers values to a `Min` or a `Max`.
    Extreme,
    EarlyExit,
    FloatReduction,
    CarriedValue,
    Lookup,
    Stride,
    /// The body of an `#[each]` job has a loop, which makes the loop over its calls an outer one.
    OwnLoop,
    BoundsCheck,
    MayPanic,
    Match,
    Division,
    SaturatingCast,
    Branch,
    WideCast,
    StructCopy,
    SmallVectors,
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
                | Stride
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
            Self::LanesLose => "lanes-lose",
            Self::HiddenLoop => "hidden-loop",
            Self::Table => "table",
            Self::Push | Self::PushForEach => "push",
            Self::ShortRows => "short-rows",
            Self::InOrder => "in-order",
            Self::Extreme => "extreme",
            Self::Stride => "stride",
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
}

impl fmt::Display for Cause {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::ScalarPiece(reason) => {
                return write!(formatter, "a piece stayed scalar because of {reason}");
            }
            Self::Call(name) => return write!(formatter, "it calls `{}`", brief(name)),
            Self::IndirectCall => "it calls through a pointer",
            Self::ScalarCallee(name) => {
                return write!(formatter, "it calls `{}`, which has a scalar loop", brief(name));
            }
            Self::LoopInCallee(name) => {
                return write!(
                    formatter,
                    "its loop is in `{}`, which was not inlined and stays at the baseline",
                    brief(name)
                );
            }
            Self::LanesLose => "the job is vectorised without lanes, but not with them",
            Self::HiddenLoop => "it has a loop inside a call, which `lanes` cannot cut",
            Self::Table => "it uses a map, a set or a histogram, one key at a time",
            Self::Push | Self::PushForEach => "it pushes to a list, one element at a time",
            Self::ShortRows => {
                "it takes short rows as slices, whose length the compiler cannot know"
            }
            Self::InOrder => {
                "its work comes after its first use of a gather, where calls take turns"
            }
            Self::Extreme => "it keeps the best value so far, which takes a branch",
            Self::Stride => "it steps through memory by a distance that is known only at run time",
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

/// `<a::B<..>>::c::<..>` for a long `<a::B<X, Y>>::c::<Z>`.
fn brief(name: &str) -> String {
    if name.len() <= LONG_NAME {
        return name.to_owned();
    }
    // The brackets around a method's type are not those of arguments.
    let (mut kept, mut depth, mut shown) = (String::new(), 0, i32::from(name.starts_with('<')));
    for (character, (_, change)) in name.chars().zip(brackets(name)) {
        let outside = depth.min(depth + change);
        depth += change;
        if outside <= shown {
            kept.push(character);
            kept.push_str(if change > 0 && outside == shown { ".." } else { "" });
        }
        shown = shown.min(depth);
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_loses_its_arguments() {
        let long = "a::Long<(u8, fn() -> u8)>, ".repeat(4);
        assert_eq!(
            brief(&format!("<a::Zip<{long}>>::inner::<{long}>")),
            "<a::Zip<..>>::inner::<..>"
        );
        assert_eq!(brief(&format!("a::f::<{long}>")), "a::f::<..>");
        assert_eq!(brief("a::f::<u8>"), "a::f::<u8>");
    }
}
