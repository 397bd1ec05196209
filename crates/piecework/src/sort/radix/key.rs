//! Keys as unsigned integers that sort the same way.

use crate::sort::vector;

/// What [`radix_sort`](crate::sort::radix_sort) can order: any primitive integer, `f32` or `f64`,
/// or a tuple of keys, which is ordered by its first member, then by its second, and so on.
///
/// The trait is sealed. To sort by anything else, return a key from the key function of
/// [`radix_sort_by_key`](crate::sort::radix_sort_by_key).
#[diagnostic::on_unimplemented(
    message = "a radix sort cannot order `{Self}`",
    label = "not an integer, a float or a tuple of them",
    note = "give `radix_sort_by_key` a function that returns numbers, or use a comparison sort"
)]
pub trait RadixKey: Copy + Send + Sync + Sealed {}

pub trait Sealed: Sized {
    /// How many bits the key has.
    const WIDTH: u32;

    /// Its ordered bits, shifted up by `place`, or down if that is negative.
    fn placed(self, place: i32) -> u128;

    /// Has `sorter` sort by numbers that come to the same as `key`.
    fn sort_by<T>(sorter: &mut impl Sorter<T>, key: impl Fn(&T) -> Self + Sync);

    /// Sorts bare keys if this CPU has a vector quicksort for them, and says whether it did.
    #[inline]
    fn sort_by_vectors(_: &mut [Self]) -> bool {
        false
    }
}

/// A stable sort of some elements.
pub trait Sorter<T> {
    fn sort_by_number<N: Number>(&mut self, key: impl Fn(&T) -> N + Sync);
}

pub trait Number {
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
    (|$key:ident| $ordered:expr, $linear_bits:expr, for $($type:ty => $bits:ty $(: $by_vectors:path)?),*) => {$(
        impl RadixKey for $type {}

        impl Sealed for $type {
            const WIDTH: u32 = <$bits>::BITS;

            #[inline(always)]
            fn placed(self, place: i32) -> u128 {
                let (bits, by) = (self.ordered_bits() as u128, place.unsigned_abs());
                if place < 0 { bits.unbounded_shr(by) } else { bits.unbounded_shl(by) }
            }

            fn sort_by<T>(sorter: &mut impl Sorter<T>, key: impl Fn(&T) -> Self + Sync) {
                sorter.sort_by_number(key);
            }

            $(
                #[inline]
                fn sort_by_vectors(keys: &mut [Self]) -> bool {
                    $by_vectors(keys)
                }
            )?
        }

        impl Number for $type {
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
    for u8 => u8, u16 => u16, u128 => u128,
    u32 => u32: vector::sort, u64 => u64: vector::sort, usize => usize: vector::sort
);

keys!(
    |key| (key ^ Self::MIN).cast_unsigned(),
    Self::BITS,
    for i8 => u8, i16 => u16, i128 => u128,
    i32 => u32: vector::sort, i64 => u64: vector::sort, isize => usize: vector::sort
);

// A negative float has all its bits flipped, and a positive one just the sign.
keys!(
    |key| {
        let (bits, sign) = (key.to_bits(), Self::to_bits(-0.0));
        bits ^ (sign | (bits.cast_signed() >> sign.ilog2()).cast_unsigned())
    },
    Self::MANTISSA_DIGITS,
    for f32 => u32: vector::sort, f64 => u64: vector::sort
);

macro_rules! key_for_tuple {
    ($($name:ident $index:tt)*) => {
        #[diagnostic::do_not_recommend]
        impl<$($name: RadixKey),*> RadixKey for ($($name,)*) {}

        impl<$($name: RadixKey),*> Sealed for ($($name,)*) {
            const WIDTH: u32 = 0 $(+ $name::WIDTH)*;

            #[inline(always)]
            fn placed(self, place: i32) -> u128 {
                let mut place = place + Self::WIDTH.cast_signed();
                0 $(| {
                    place -= $name::WIDTH.cast_signed();
                    self.$index.placed(place)
                })*
            }

            fn sort_by<T>(sorter: &mut impl Sorter<T>, key: impl Fn(&T) -> Self + Sync) {
                sort_by_joined(sorter, key);
            }
        }
    };
}
crate::tuples::for_each_tuple!(key_for_tuple);

/// Sorts by the narrowest integer that holds all of a tuple's bits. If none does, it sorts by the
/// lowest bits first, whose order the later sorts keep among their ties.
fn sort_by_joined<T, K: Sealed>(sorter: &mut impl Sorter<T>, key: impl Fn(&T) -> K + Sync) {
    if const { K::WIDTH <= u32::BITS } {
        sorter.sort_by_number(|element| key(element).placed(0) as u32);
    } else if const { K::WIDTH <= u64::BITS } {
        sorter.sort_by_number(|element| key(element).placed(0) as u64);
    } else if const { K::WIDTH <= u128::BITS } {
        sorter.sort_by_number(|element| key(element).placed(0));
    } else {
        for lowest in (0..K::WIDTH.cast_signed()).step_by(u128::BITS as usize) {
            sorter.sort_by_number(|element| key(element).placed(-lowest));
        }
    }
}
