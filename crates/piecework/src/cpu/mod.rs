//! Which copy of each job's loop this process runs.
//!
//! In a release build for x86-64, [`#[job]`](macro@crate::job) compiles a loop once per [`Level`].
//! The highest level that the CPU has is chosen on first use, and `PIECEWORK_CPU` can cap it.
//! Results are the same at every level, because Rust never fuses or reorders float operations.
//!
//! A job over structs of more than a few fields has no copy for x86-64-v4, and runs the one for
//! x86-64-v3 there: the compiler's AVX-512 code for those is often far slower. `cargo piecework
//! list` shows which copies a job has.

#[allow(missing_debug_implementations, reason = "users cannot name the type")]
pub(crate) mod stride;

use std::fmt;
use std::sync::LazyLock;

use crate::environment;

/// A set of CPU features that jobs are compiled for. The set of levels may change between releases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Level {
    /// What the program itself is built for: SSE2 on x86-64 and NEON on AArch64, by default.
    Baseline,
    /// AVX2, FMA and BMI2: vectors of 256 bits.
    X86_64V3,
    /// AVX-512 F, BW, CD, DQ and VL: vectors of 512 bits.
    X86_64V4,
}

impl Level {
    const ALL: [Self; 3] = [Self::Baseline, Self::X86_64V3, Self::X86_64V4];

    /// The level that this process has chosen.
    ///
    /// ```
    /// println!("jobs run at {}", piecework::cpu::Level::current());
    /// ```
    #[inline]
    #[must_use]
    pub fn current() -> Self {
        static CURRENT: LazyLock<Level> = LazyLock::new(|| {
            let parse = |text: &str| {
                Level::ALL.into_iter().find(|level| level.name() == text.replace('_', "-"))
            };
            let cap = environment::read("PIECEWORK_CPU", "baseline, x86-64-v3 or x86-64-v4", parse);
            Level::detect().min(cap.unwrap_or(Level::X86_64V4))
        });
        *CURRENT
    }

    fn name(self) -> &'static str {
        match self {
            Self::Baseline => "baseline",
            Self::X86_64V3 => "x86-64-v3",
            Self::X86_64V4 => "x86-64-v4",
        }
    }

    /// Generated code relies on this for soundness: it checks every feature that the macro enables.
    fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        {
            macro_rules! has {
                ($($feature:tt)*) => { $(std::is_x86_feature_detected!($feature))&&* };
            }
            if has!("avx" "avx2" "bmi1" "bmi2" "f16c" "fma" "lzcnt" "movbe" "popcnt") {
                let v4 = has!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl");
                return if v4 { Self::X86_64V4 } else { Self::X86_64V3 };
            }
        }
        Self::Baseline
    }
}

/// Writes the name that `PIECEWORK_CPU` takes, such as `x86-64-v3`.
impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
