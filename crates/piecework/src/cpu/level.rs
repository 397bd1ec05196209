//! The CPU levels, and the one list of their features.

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
    pub(super) const ALL: [Self; 3] = [Self::Baseline, Self::X86_64V3, Self::X86_64V4];

    /// The highest level that this process runs: the CPU's own, unless `PIECEWORK_CPU` is lower.
    ///
    /// ```
    /// println!("jobs run at up to {}", piecework::cpu::Level::current());
    /// ```
    #[inline]
    #[must_use]
    pub fn current() -> Self {
        static CURRENT: LazyLock<Level> = LazyLock::new(|| {
            let parse = |text: &str| {
                let dashed = || text.bytes().map(|byte| if byte == b'_' { b'-' } else { byte });
                Level::ALL.into_iter().find(|level| dashed().eq(level.name().bytes()))
            };
            let cap = environment::read("PIECEWORK_CPU", "baseline, x86-64-v3 or x86-64-v4", parse);
            Level::detect().min(cap.unwrap_or(Level::X86_64V4))
        });
        *CURRENT
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Baseline => "baseline",
            Self::X86_64V3 => "x86-64-v3",
            Self::X86_64V4 => "x86-64-v4",
        }
    }

    fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        if crate::__at_level!(X86_64V3 is_detected) {
            let has_v4 = crate::__at_level!(X86_64V4 is_detected);
            return if has_v4 { Self::X86_64V4 } else { Self::X86_64V3 };
        }
        Self::Baseline
    }
}

/// Compiles a function for a level, or asks whether the CPU has that level. Generated code is sound
/// because both read the same list.
#[doc(hidden)]
#[macro_export]
macro_rules! __at_level {
    (X86_64V4 $($rest:tt)*) => {
        $crate::__at_level! {
            X86_64V3 ["avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl"] $($rest)*
        }
    };
    (X86_64V3 [$($more:tt)*] $($rest:tt)*) => {
        $crate::__at_level! {
            ["avx" "avx2" "bmi1" "bmi2" "f16c" "fma" "lzcnt" "movbe" "popcnt" $($more)*] $($rest)*
        }
    };
    (X86_64V3 $($rest:tt)*) => { $crate::__at_level! { X86_64V3 [] $($rest)* } };
    ([$($feature:tt)*] is_detected) => { $(::std::is_x86_feature_detected!($feature))&&* };
    ([$($feature:tt)*] $($function:tt)*) => { $(#[target_feature(enable = $feature)])* $($function)* };
}

/// Writes the name that `PIECEWORK_CPU` takes, such as `x86-64-v3`.
impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
