//! Drawing from a range, in one step and with no loop.

use std::fmt::Debug;
use std::ops::{Range, RangeInclusive};

use super::{split_mix, unit_f32, unit_f64};

/// The ranges that `Random::range` takes. Other crates cannot name it.
///
/// `RangeBounds` would leave the range in memory for too long: its test for being empty would stay
/// inside the caller's loop, which could then not be vectorised.
#[diagnostic::on_unimplemented(
    message = "`Random::range` cannot draw a `{T}` from a `{Self}`",
    note = "it takes `a..b` or `a..=b`"
)]
pub trait Interval<T> {
    /// Whether the end belongs to it.
    const IS_CLOSED: bool;

    fn ends(self) -> (T, T);
}

impl<T> Interval<T> for Range<T> {
    const IS_CLOSED: bool = false;

    #[inline(always)]
    fn ends(self) -> (T, T) {
        (self.start, self.end)
    }
}

impl<T> Interval<T> for RangeInclusive<T> {
    const IS_CLOSED: bool = true;

    #[inline(always)]
    fn ends(self) -> (T, T) {
        self.into_inner()
    }
}

/// The types that `Random::range` draws. Other crates cannot name it.
#[diagnostic::on_unimplemented(
    message = "`Random::range` cannot draw a `{Self}`",
    note = "it draws `f32`, `f64`, and integers of up to 64 bits"
)]
pub trait Uniform: Sized {
    #[track_caller]
    fn draw(bits: u64, ends: (Self, Self), is_closed: bool) -> Self;
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Uniform for $type {
            #[inline(always)]
            fn draw(bits: u64, (start, end): (Self, Self), is_closed: bool) -> Self {
                if !is_before(start, end, is_closed) {
                    refuse(start, end, is_closed, "is empty");
                }
                let last = end.abs_diff(start) - if is_closed { 0 } else { 1 };
                start.wrapping_add(up_to(last as u64, bits) as Self)
            }
        }
    )*};
}

integers!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);

macro_rules! floats {
    ($($type:ty: $unit:ident),*) => {$(
        impl Uniform for $type {
            #[inline(always)]
            fn draw(bits: u64, (start, end): (Self, Self), is_closed: bool) -> Self {
                let is_finite = start.is_finite() & end.is_finite();
                if !(is_finite & is_before(start, end, is_closed)) {
                    let fault = if is_finite { "is empty" } else { "is not finite" };
                    refuse(start, end, is_closed, fault);
                }
                // The width of the widest ranges is no float.
                let fits = (end - start).is_finite();
                let (shrink, grow) = if fits { (1.0, 1.0) } else { (0.5, 2.0) };
                let x = (start * shrink + (end * shrink - start * shrink) * $unit(bits)) * grow;
                // Rounding leaves each end half a share. An open end's goes to the start.
                if is_before(x, end, is_closed) { x } else { start }
            }
        }
    )*};
}

floats!(f32: unit_f32, f64: unit_f64);

#[inline(always)]
fn is_before<T: PartialOrd>(x: T, end: T, is_closed: bool) -> bool {
    if is_closed { x <= end } else { x < end }
}

/// Maps `bits` evenly to the numbers from 0 to `last`.
///
/// That is the high word of `bits * (last + 1)`, in products of halves, which vectors have.
#[inline(always)]
fn up_to(last: u64, bits: u64) -> u64 {
    let halves = |word: u64| (word >> 32, word & u64::from(u32::MAX));
    let count = last.wrapping_add(1);
    let ((bits_high, bits_low), (count_high, count_low)) = (halves(bits), halves(count));
    // Past 2^32 numbers, 64 bits would favour some measurably, so 32 more go below them.
    let (below_high, below_low) = halves((split_mix(!bits, 0) >> 32) * count_high);
    let low = bits_low * count_low + below_low;
    let middle = bits_high * count_low + (low >> 32);
    let other_middle = bits_low * count_high + halves(middle).1 + below_high;
    let high = bits_high * count_high + (middle >> 32) + (other_middle >> 32);
    if count == 0 { bits } else { high }
}

#[cold]
#[track_caller]
fn refuse<T: Debug>(start: T, end: T, is_closed: bool, fault: &str) -> ! {
    let dots = if is_closed { "..=" } else { ".." };
    panic!("`Random::range` cannot draw from {start:?}{dots}{end:?}, which {fault}");
}
