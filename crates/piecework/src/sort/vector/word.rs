//! The numbers that fill a vector's lane.
#![allow(unsafe_code)]

/// How a number's bits differ from a signed integer that sorts the same way.
#[derive(Clone, Copy)]
pub(in crate::sort) enum Encoding {
    Signed,
    /// The top bit is flipped.
    Unsigned,
    /// The other bits are flipped if the top one is set.
    Float,
}

/// A number whose *rank* is the signed integer of its size that sorts as it does. Ranks of either
/// size are passed as `i64`.
///
/// # Safety
///
/// It is four or eight bytes without padding, and any bits are a value.
pub(in crate::sort) unsafe trait Word: Copy + Send + Sync {
    const ENCODING: Encoding;
    const GREATEST: Self;

    const IS_WIDE: bool = size_of::<Self>() == 8;
    const MIN_RANK: i64 = if Self::IS_WIDE { i64::MIN } else { i32::MIN as i64 };
    const MAX_RANK: i64 = !Self::MIN_RANK;

    /// Its bits, as a signed integer.
    fn bits(self) -> i64;

    /// The bits in which a rank and its number differ, given either.
    #[inline(always)]
    fn flipped_bits(bits: i64) -> i64 {
        match Self::ENCODING {
            Encoding::Signed => 0,
            Encoding::Unsigned => Self::MIN_RANK,
            Encoding::Float => (bits >> 63) & Self::MAX_RANK,
        }
    }

    #[inline(always)]
    fn rank(self) -> i64 {
        self.bits() ^ Self::flipped_bits(self.bits())
    }
}

macro_rules! words {
    ($($type:ty as $signed:ty: $encoding:ident, $greatest:expr;)*) => {$(
        // SAFETY: it is a primitive number of one of those sizes.
        unsafe impl Word for $type {
            const ENCODING: Encoding = Encoding::$encoding;
            const GREATEST: Self = $greatest;

            #[inline(always)]
            fn bits(self) -> i64 {
                <$signed>::from_ne_bytes(self.to_ne_bytes()) as i64
            }
        }
    )*};
}

words! {
    i32 as i32: Signed, Self::MAX;
    i64 as i64: Signed, Self::MAX;
    isize as isize: Signed, Self::MAX;
    u32 as i32: Unsigned, Self::MAX;
    u64 as i64: Unsigned, Self::MAX;
    usize as isize: Unsigned, Self::MAX;
    f32 as i32: Float, Self::from_bits(u32::MAX >> 1);
    f64 as i64: Float, Self::from_bits(u64::MAX >> 1);
}
