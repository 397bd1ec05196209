//! The uses of a gather that tell a body nothing, and give the same value however its calls are grouped.
//!
//! `#[job]` describes a use by its steps: `out.value_mut(key).0 += 1;` is `value_mut`, `0`, `+=` and `;`.
//! Those are only names, so each method here is an inherent one, for which no trait can stand in.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::marker::PhantomData;
use std::ops::Deref;

use super::{First, Histogram, KeepFirst, KeepLast, Last, Max, MergeValues, Mesh, Min, Sum};

pub trait Exact {
    fn allows(steps: &[&str]) -> bool;
}

macro_rules! exact {
    ($([$($generics:tt)*] $gather:ty: $steps:pat,)*) => {$(
        impl<$($generics)*> Exact for $gather {
            #[inline]
            fn allows(steps: &[&str]) -> bool {
                matches!(steps, $steps)
            }
        }
    )*};
}

// A hash table's order depends on how it was filled, so only one whose order is random is here. Totals
// of floats round, and whether one of signed numbers overflows depends on its grouping.
exact! {
    [T] Vec<T>: ["push" | "extend_from_slice", ..],
    [] String: ["push" | "push_str", ..],
    [T] HashSet<T>: ["insert", ";"],
    [T] BTreeSet<T>: ["insert", ";"],
    [K, V] KeepFirst<HashMap<K, V>>: ["insert", ..],
    [K, V] KeepFirst<BTreeMap<K, V>>: ["insert", ..],
    [K, V] KeepLast<HashMap<K, V>>: ["insert", ..],
    [K, V] KeepLast<BTreeMap<K, V>>: ["insert", ..],
    [V] Mesh<V>: ["add", ..],
    [] Histogram: ["add" | "add_many", ..],
    [] Sum<u32>: ["0", "+=", ..],
    [] Sum<u64>: ["0", "+=", ..],
    [] Sum<usize>: ["0", "+=", ..],
    [T] First<T>: ["offer", ..],
    [T] Last<T>: ["offer", ..],
    [T: Ranked] Min<T>: ["offer", ..],
    [T: Ranked] Max<T>: ["offer", ..],
}

macro_rules! exact_values {
    ($($map:ident)*) => {$(
        impl<K, V: Exact> Exact for MergeValues<$map<K, V>> {
            #[inline]
            fn allows(steps: &[&str]) -> bool {
                matches!(steps, ["value_mut", rest @ ..] if V::allows(rest))
            }
        }
    )*};
}
exact_values!(HashMap BTreeMap);

/// A number, alone or with an index. Another type's order may be partial, and then which value wins
/// depends on which ones meet.
pub trait Ranked {}

macro_rules! ranked {
    ($($number:ty)*) => {$(
        impl Ranked for $number {}
        impl Ranked for ($number, u32) {}
        impl Ranked for ($number, usize) {}
    )*};
}
ranked!(f32 f64 i32 i64 u32 u64 usize);

/// Asks about `G` as the body sees it. Of a type parameter nothing is known, so the call falls through
/// to `Inexact`, just as the body's own would go to a trait.
pub struct Uses<G: ?Sized>(PhantomData<G>);

pub struct Inexact;

impl<G: ?Sized> Uses<G> {
    pub const OF: Self = Self(PhantomData);
}

impl<G: Exact> Uses<G> {
    #[inline]
    pub fn are_exact(&self, uses: &[&[&str]]) -> bool {
        uses.iter().all(|steps| G::allows(steps))
    }
}

impl<G: ?Sized> Deref for Uses<G> {
    type Target = Inexact;

    fn deref(&self) -> &Inexact {
        &Inexact
    }
}

impl Inexact {
    #[inline]
    pub fn are_exact(&self, _: &[&[&str]]) -> bool {
        false
    }
}
