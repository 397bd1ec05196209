//! Sums over slices, in an order that does not depend on the width of the CPU's vectors.

use std::hint::black_box;

use super::Float;

/// Enough running sums to keep a CPU's adders busy, and few enough for SSE2's registers.
/// Changing either number changes results.
const LANES: usize = 128 / size_of::<Float>();
/// What is left after the last full row goes in narrower rows, so short slices are vectorised too.
const TAIL_LANES: usize = LANES / 4;

/// The sum of `values`.
///
/// The compiler may not reorder float additions, so [`Iterator::sum`] makes them one at a time.
/// This keeps 32 running sums of `f32` or 16 of `f64`, on every CPU, and adds those up at the end.
/// Its result may therefore differ from `Iterator::sum`'s, and is usually nearer the exact sum.
#[inline(always)]
#[must_use]
pub fn sum(values: &[Float]) -> Float {
    sum_terms(values, values, |value, _| value)
}

/// The sum of the products `a[i] * b[i]`, added in the same order as by [`sum`].
///
/// # Panics
///
/// If the lengths differ.
#[inline(always)]
#[must_use]
#[track_caller]
pub fn dot(a: &[Float], b: &[Float]) -> Float {
    let (a_len, b_len) = (a.len(), b.len());
    assert!(a_len == b_len, "`dot` needs slices of one length, but got {a_len} and {b_len}");
    sum_terms(a, b, |a, b| a * b)
}

#[inline(always)]
fn sum_terms(a: &[Float], b: &[Float], term: impl Fn(Float, Float) -> Float + Copy) -> Float {
    // Negative zero is the one value that adding changes nothing by.
    let mut lanes = [-0.0; LANES];
    let (a, b) = add_rows(&mut lanes, a, b, term);
    // Seeing the lanes stored side by side is what makes the compiler keep them in full vectors.
    let lanes = black_box(lanes);
    let mut tail_lanes = [-0.0; TAIL_LANES];
    add_rows(&mut tail_lanes, &lanes, &lanes, |lane, _| lane);
    let (a, b) = add_rows(&mut tail_lanes, a, b, term);
    let total: Float = tail_lanes.iter().sum();
    a.iter().zip(b).fold(total, |total, (&a, &b)| total + term(a, b))
}

/// Adds every full row of terms to `lanes`, and returns what is left of the slices.
#[inline(always)]
fn add_rows<'a, const N: usize>(
    lanes: &mut [Float; N],
    a: &'a [Float],
    b: &'a [Float],
    term: impl Fn(Float, Float) -> Float,
) -> (&'a [Float], &'a [Float]) {
    let ((a_rows, a_rest), (b_rows, b_rest)) = (a.as_chunks::<N>(), b.as_chunks::<N>());
    for (a, b) in a_rows.iter().zip(b_rows) {
        for lane in 0..N {
            lanes[lane] += term(a[lane], b[lane]);
        }
    }
    (a_rest, b_rest)
}
