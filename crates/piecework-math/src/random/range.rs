//! Drawing from a range, in one step and with no loop.

use std::fmt::Debug;
use std::ops::Bound::{self, Excluded, Included, Unbounded};

use super::{Random, split_mix};

/// The types that [`Random::range`] draws. Other crates cannot name it.
#[diagnostic::on_unimplemented(
    message = "`Random::range` cannot draw a `{Self}`",
    note = "it draws `f32`, `f64`, and integers of up to 64 bits"
)]
pub trait Uniform: Copy {
    #[track_caller]
    fn draw(random: &mut Random, start: Bound<Self>, end: Bound<Self>) -> Self;
}

macro_rules! integers {
    ($($type:ty: $unsigned:ty),*) => {$(
        impl Uniform for $type {
            #[inline(always)]
            fn draw(random: &mut Random, start: Bound<Self>, end: Bound<Self>) -> Self {
                let first = match start {
                    Included(start) => Some(start),
                    Excluded(start) => start.checked_add(1),
                    Unbounded => Some(Self::MIN),
                };
                let last = match end {
                    Included(end) => Some(end),
                    Excluded(end) => end.checked_sub(1),
                    Unbounded => Some(Self::MAX),
                };
                match (first, last) {
                    (Some(first), Some(last)) if first <= last => {
                        let width = last.wrapping_sub(first) as $unsigned;
                        first.wrapping_add(up_to(width as u64, random.step()) as Self)
                    }
                    _ => refuse(start, end, "is empty"),
                }
            }
        }
    )*};
}

integers!(u8: u8, u16: u16, u32: u32, u64: u64, usize: usize);
integers!(i8: u8, i16: u16, i32: u32, i64: u64, isize: usize);

macro_rules! floats {
    ($($type:ident),*) => {$(
        impl Uniform for $type {
            #[inline(always)]
            fn draw(random: &mut Random, start: Bound<Self>, end: Bound<Self>) -> Self {
                let low = match start {
                    Included(start) => start,
                    Excluded(start) => start.next_up(),
                    Unbounded => Self::NEG_INFINITY,
                };
                let (high, is_closed) = match end {
                    Included(end) => (end, true),
                    Excluded(end) => (end, false),
                    Unbounded => (Self::INFINITY, false),
                };
                let is_inside = |x: Self| if is_closed { x <= high } else { x < high };
                let is_finite = low.is_finite() & high.is_finite();
                if !(is_finite & is_inside(low)) {
                    refuse(start, end, if is_finite { "is empty" } else { "is not finite" });
                }
                // The width of the widest ranges is no float.
                let (shrink, grow) = if (high - low).is_finite() { (1.0, 1.0) } else { (0.5, 2.0) };
                let x = (low * shrink + (high * shrink - low * shrink) * random.$type()) * grow;
                // Rounding leaves each end half a share. An open end's goes to the start.
                if is_inside(x) { x } else { low }
            }
        }
    )*};
}

floats!(f32, f64);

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
fn refuse<T: Debug>(start: Bound<T>, end: Bound<T>, fault: &str) -> ! {
    let start = match start {
        Included(start) => format!("{start:?}"),
        Excluded(start) => format!("{start:?} (excluded)"),
        Unbounded => String::new(),
    };
    let end = match end {
        Included(end) => format!("={end:?}"),
        Excluded(end) => format!("{end:?}"),
        Unbounded => String::new(),
    };
    panic!("`Random::range` cannot draw from {start}..{end}, which {fault}");
}
