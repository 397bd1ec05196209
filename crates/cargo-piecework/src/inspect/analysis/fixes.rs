//! The way out of each obstacle. A fix must vectorise the loop, or begin by saying that none is known.

use super::{Author, Cause};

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

const FIX_FOR_STD_LOOP: &str = "write it as a `for` loop over slices; std's loop was not inlined";

impl Cause {
    /// `could_have_lanes` says that the loop is that of an `#[each]` job, which lacks the option.
    pub fn fix(&self, could_have_lanes: bool) -> &'static str {
        could_have_lanes
            .then(|| self.fix_with_lanes())
            .flatten()
            .unwrap_or_else(|| self.usual_fix())
    }

    fn fix_with_lanes(&self) -> Option<&'static str> {
        Some(match self {
            Self::Push => {
                "write `#[job(lanes)]`, which tests in vectors and then pushes; work out the value inside the push's brackets"
            }
            Self::Division => {
                "write `#[job(lanes)]`, which divides in vectors where the `/` or `%` is in the body itself"
            }
            Self::SaturatingCast => {
                "write `#[job(lanes)]`; for a cast in a closure or a function, also use `piecework::math::to_i32`, `to_u32` or `to_u8`"
            }
            Self::Branch | Self::StructCopy | Self::SmallVectors => {
                "write `#[job(lanes)]`; if a level is still scalar, keep each field in an array of its own"
            }
            Self::Unexplained => {
                "no fix is known; `#[job(lanes)]` or an array per field often helps"
            }
            _ => return None,
        })
    }

    fn usual_fix(&self) -> &'static str {
        match self {
            Self::LanesLose => "leave out `lanes`",
            Self::ScalarPiece(reason) => fix_for_piece(reason),
            Self::HiddenLoop => "write that loop as a `for`, `while` or `loop` in the body itself",
            Self::Table => {
                "no fix is known; work out the keys in a job of their own, which can be vectorised"
            }
            Self::Push => {
                "no fix is known for the push itself; `#[job(lanes)]` on an `#[each]` job vectorises the test before it"
            }
            Self::PushForEach => {
                "size the output first, and write each element of it instead of pushing"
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
            Self::ShortRows => {
                "take arrays, such as `&mut [u8; 4]` from `as_chunks_mut`, and each input with `#[each]`; to change part of a `[u8; 4]`, make it a `u32`"
            }
            Self::InOrder => {
                "work out what the gather needs in a `let` before it is used, or leave out `lanes`"
            }
            Self::Atomic => {
                "add up locally and update the atomic once per batch, or use `#[gather]`"
            }
            Self::Extreme => {
                "no fix is known; a fold with `min` or `max` finds the value alone in vectors"
            }
            Self::EarlyExit => {
                "do a fixed amount of work without `break` or `return`, and test once per chunk"
            }
            Self::FloatReduction => {
                "put the terms in a slice for `piecework::math::sum` or `dot` on a `#[batch]`, or keep an array of partial results"
            }
            Self::CarriedValue => {
                "no fix is known, unless each element can be worked out from its index, or several chains can run side by side"
            }
            Self::Lookup => {
                "no fix is known below x86-64-v4, where `#[job(lanes)]` looks up 32- and 64-bit entries in vectors; compute the value if you can"
            }
            Self::Stride => {
                "no fix is known, unless the data can be stored in the order of the loop"
            }
            Self::OwnLoop => {
                "write `#[job(lanes)]`, with that loop as a `for`, `while` or `loop` in the body itself"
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
            Self::Branch => {
                "compute both sides and store the result either way; for structs, keep each field in an array of its own"
            }
            Self::WideCast => "go through 32 bits if the values fit: `i as i32 as f32`",
            Self::StructCopy | Self::SmallVectors => {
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
                "no fix is known; an array per field often helps, and `inspect --view remarks` shows LLVM's view"
            }
        }
    }
}

fn fix_for_piece(reason: &str) -> &'static str {
    match reason {
        "a destructor" => "put that value in a block that has no loop",
        "a borrow of a local" => "copy the value, or loop over indexes",
        "a gather" => "keep the result in a variable, and use the gather after the last loop",
        "a type that is not copy" => "derive `Copy` for it",
        "a large variable" => "keep less across the loop",
        "a variable with no value yet" => {
            "give it its value in its `let`, as in `let x = loop { .. }`"
        }
        "a value that needs its type written" => "write `let x: T = ..`",
        "a custom type in a loop header" => "loop over a slice inside that type",
        "a name with two meanings" => "write the constant with its path, or rename the variable",
        _ => "move that out of the body, into a function of its own",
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
        "this is one instruction from x86-64-v3 on, so put the loop in a `#[job]`; no fix is known at the baseline"
    } else if ["alloc::raw_vec", "__rust_alloc", "__rust_dealloc", "__rust_realloc"]
        .iter()
        .any(|part| name.contains(part))
    {
        "allocate before the loop, or use an array"
    } else if super::is_memory_routine(name) {
        "copy or compare arrays of a fixed size, which needs no call"
    } else {
        match Author::of(name) {
            Author::StdForUser => FIX_FOR_STD_LOOP,
            // A name without a path is the C library's or the compiler's.
            Author::User if name.contains("::") => {
                "mark it `#[inline(always)]`, or move the call out of the loop"
            }
            _ => "no fix is known, unless the call can move out of the loop",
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
            ("__udivti3", "no fix is known"),
            ("std::time::Instant::now", "no fix is known"),
            (collect, "write it as a `for` loop"),
            ("game::falloff", "mark it `#[inline(always)]`"),
        ] {
            let fix = Cause::Call(name.into()).fix(false);
            assert!(fix.starts_with(start), "{name}: {fix}");
        }
        assert_eq!(Cause::ScalarCallee(collect.into()).fix(false), FIX_FOR_STD_LOOP);
    }
}
