//! Numbers as unsigned integers that sort the same way.

/// A number that [`radix_sort`](crate::sort::radix_sort) can order: any primitive integer, `f32` or
/// `f64`.
///
/// The trait is sealed. To sort by anything else, return a number from the key function of
/// [`radix_sort_by_key`](crate::sort::radix_sort_by_key).
#[diagnostic::on_unimplemented(
    message = "a radix sort cannot order `{Self}`",
    label = "not an integer or a float",
    note = "give `radix_sort_by_key` a function that returns a number, or use a comparison sort"
)]
pub trait RadixKey: Copy + Send + Sync + Sealed {}

pub trait Sealed {
    type Bits: Bits;

    /// How many of the lowest bits count in even steps: all but a float's sign and exponent.
    const LINEAR_BITS: u32;

    fn ordered_bits(self) -> Self::Bits;
}

pub trait Bits: Copy + Ord + Send + Sync {
    const ZERO: Self;
    const BITS: u32;

    /// How many bits it takes to write `self - least`.
    fn width_above(self, least: Self) -> u32;

    /// The low bits of `(self - least) >> shift`.
    fn digits_above(self, least: Self, shift: u32) -> usize;
}

macro_rules! bits {
    ($($type:ty),*) => {$(
        impl Bits for $type {
            const ZERO: Self = 0;
            const BITS: u32 = Self::BITS;

            #[inline(always)]
            fn width_above(self, least: Self) -> u32 {
                Self::BITS - self.wrapping_sub(least).leading_zeros()
            }

            #[inline(always)]
            fn digits_above(self, least: Self, shift: u32) -> usize {
                (self.wrapping_sub(least) >> shift) as usize
            }
        }
    )*};
}

bits!(u8, u16, u32, u64, u128, usize);

macro_rules! keys {
    (|$key:ident| $ordered:expr, $linear_bits:expr, for $($type:ty => $bits:ty),*) => {$(
        impl RadixKey for $type {}

        impl Sealed for $type {
            type Bits = $bits;

            const LINEAR_BITS: u32 = $linear_bits;

            #[inline(always)]
            fn ordered_bits(self) -> $bits {
                let $key = self;
                $ordered
            }
        }
    )*};
}

keys!(
    |key| key,
    Self::BITS,
    for u8 => u8, u16 => u16, u32 => u32, u64 => u64, u128 => u128, usize => usize
);

keys!(
    |key| (key ^ Self::MIN).cast_unsigned(),
    Self::BITS,
    for i8 => u8, i16 => u16, i32 => u32, i64 => u64, i128 => u128, isize => usize
);

// A negative float has all its bits flipped, and a positive one just the sign.
keys!(
    |key| {
        let (bits, sign) = (key.to_bits(), Self::to_bits(-0.0));
        bits ^ (sign | (bits.cast_signed() >> sign.ilog2()).cast_unsigned())
    },
    Self::MANTISSA_DIGITS,
    for f32 => u32, f64 => u64
);
