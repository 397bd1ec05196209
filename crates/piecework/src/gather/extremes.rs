//! Gathers that keep one of the values offered.

use super::Gather;

/// Defines a gather that holds an `Option<T>`. `$wins` says whether a later value replaces it.
macro_rules! keeps_one {
    ($(#[$doc:meta])* $name:ident<T $(: $bound:path)?>, |$later:ident, $held:ident| $wins:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name<T>(
            /// The value kept, or `None` if none was offered.
            pub Option<T>,
        );

        impl<T $(: $bound)?> $name<T> {
            /// Keeps `value` in place of the one held, if the rule of this type says so.
            #[inline]
            pub fn offer(&mut self, value: T) {
                let replaces = |$later: &T, $held: &T| $wins;
                if self.0.as_ref().is_none_or(|held| replaces(&value, held)) {
                    self.0 = Some(value);
                }
            }
        }

        impl<T> Default for $name<T> {
            fn default() -> Self {
                Self(None)
            }
        }

        impl<T: Send $(+ $bound)?> Gather for $name<T> {
            fn empty(&self) -> Self {
                Self(None)
            }

            fn merge(&mut self, later: &mut Self) {
                if let Some(value) = later.0.take() {
                    self.offer(value);
                }
            }

            fn __part_bytes(&self) -> usize {
                size_of::<Self>()
            }
        }
    };
}

keeps_one! {
    /// Keeps the value offered at the lowest index.
    First<T>, |_later, _held| false
}

keeps_one! {
    /// Keeps the value offered at the highest index.
    Last<T>, |_later, _held| true
}

keeps_one! {
    /// Keeps the least value offered, and the first of equals.
    ///
    /// Floats work: as in [`f32::min`], NaN loses to any number, and so does a value with a NaN
    /// in it. To learn where the least value is, offer `(value, index)`.
    ///
    /// Tuples and arrays are compared as wholes, from their first member on. This does not give the
    /// corner of a bounding box, which takes a `Min` for each axis.
    Min<T: PartialOrd>, |later, held| wins(later, held, later < held)
}

keeps_one! {
    /// Keeps the greatest value offered, and the first of equals.
    ///
    /// Floats work: as in [`f32::max`], NaN loses to any number, and so does a value with a NaN
    /// in it.
    Max<T: PartialOrd>, |later, held| wins(later, held, later > held)
}

/// A value with a NaN in it may compare with some values and not with others. If it could win
/// against one without, a worse one could then take its place.
#[inline]
fn wins<T: PartialOrd>(later: &T, held: &T, is_beyond: bool) -> bool {
    if is_beyond {
        !is_unordered(later) || is_unordered(held)
    } else {
        is_unordered(held) && !is_unordered(later)
    }
}

/// Whether `value` is or holds a NaN.
#[inline]
fn is_unordered<T: PartialOrd>(value: &T) -> bool {
    value.partial_cmp(value).is_none()
}
