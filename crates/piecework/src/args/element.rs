//! Taking a batch apart into the calls of a `for_each` closure.
#![allow(unsafe_code)]

use super::iterated::{Counter, Elements, Rows};
use super::parameter::{Concurrent, Item};
use super::source::{Mode, Ref, RowSource, Shared, Source, Unique};

/// Names what one call of a `for_each` closure gets. See `Lend` for the second argument.
pub trait LendOne<'x, Implied = &'x Self> {
    type Element;
}

pub type Element<'x, P> = <P as LendOne<'x>>::Element;

/// A parameter whose batches can be taken apart into calls.
pub trait Iterated: Concurrent + for<'x> LendOne<'x> {
    /// # Safety
    ///
    /// `index` is within the batch that `item` was lent for, and is asked for once.
    unsafe fn element<'x>(item: &mut Item<'x, Self>, index: usize) -> Element<'x, Self>;

    /// Calls `body` for each element of a batch.
    ///
    /// # Safety
    ///
    /// `item` was lent for a batch of `count` calls.
    #[inline(always)]
    unsafe fn run_batch<Body>(body: &Body, count: usize, item: Item<'_, Self>)
    where
        Self: Sized,
        Body: Fn(Element<'_, Self>),
    {
        // SAFETY: the caller's promise.
        unsafe { __piecework_closure_entry::<Body, Self>(body, count, item) }
    }
}

/// The loop of a closure job with one argument. `cargo piecework` finds it by this name.
///
/// # Safety
///
/// As for [`Iterated::run_batch`].
#[inline(never)]
unsafe fn __piecework_closure_entry<'x, Body, P>(body: &Body, count: usize, mut item: Item<'x, P>)
where
    Body: Fn(Element<'x, P>),
    P: Iterated + 'x,
{
    crate::jobs::keep_apart(body);
    for index in 0..count {
        // SAFETY: each index of the batch comes once.
        body(unsafe { P::element(&mut item, index) });
    }
}

impl<'x, S, T, M: Mode<T>> LendOne<'x> for Elements<S, T, M> {
    type Element = Ref<'x, T, M>;
}

impl<'x, S, T, M: Mode<[T]>> LendOne<'x> for Rows<S, T, M> {
    type Element = Ref<'x, [T], M>;
}

impl<S: Source<[T], Shared>, T: Sync> Iterated for Elements<S, T, Shared> {
    #[inline(always)]
    unsafe fn element<'x>(item: &mut Item<'x, Self>, index: usize) -> Element<'x, Self> {
        // SAFETY: the index is in bounds.
        unsafe { &*item.as_ptr().add(index) }
    }
}

impl<S: Source<[T], Unique>, T: Send> Iterated for Elements<S, T, Unique> {
    #[inline(always)]
    unsafe fn element<'x>(item: &mut Item<'x, Self>, index: usize) -> Element<'x, Self> {
        // SAFETY: the index is in bounds, and comes once.
        unsafe { &mut *(&raw mut **item).cast::<T>().add(index) }
    }
}

impl<S: RowSource<T, Shared>, T: Sync> Iterated for Rows<S, T, Shared> {
    #[inline(always)]
    unsafe fn element<'x>(row: &mut Item<'x, Self>, _: usize) -> Element<'x, Self> {
        row
    }
}

impl<S: RowSource<T, Unique>, T: Send> Iterated for Rows<S, T, Unique> {
    #[inline(always)]
    unsafe fn element<'x>(row: &mut Item<'x, Self>, _: usize) -> Element<'x, Self> {
        std::mem::take(row)
    }
}

impl LendOne<'_> for Counter {
    type Element = usize;
}

impl Iterated for Counter {
    #[inline(always)]
    unsafe fn element<'x>(item: &mut Item<'x, Self>, index: usize) -> Element<'x, Self> {
        item.start + index
    }
}

macro_rules! iterated_for_tuple {
    ($($name:ident $index:tt)*) => {
        impl<'x, $($name: LendOne<'x>),*> LendOne<'x> for ($($name,)*) {
            type Element = ($($name::Element,)*);
        }

        impl<$($name: Iterated),*> Iterated for ($($name,)*) {
            #[inline(always)]
            unsafe fn element<'x>(item: &mut Item<'x, Self>, index: usize) -> Element<'x, Self> {
                // SAFETY: the caller's promise.
                unsafe { ($($name::element(&mut item.$index, index),)*) }
            }

            #[inline(always)]
            unsafe fn run_batch<Body>(body: &Body, count: usize, item: Item<'_, Self>)
            where
                Body: Fn(Element<'_, Self>),
            {
                /// Each slice is a parameter of its own, which tells LLVM that they do not overlap.
                /// `cargo piecework` finds closure jobs by this name.
                #[inline(never)]
                #[allow(non_snake_case, clippy::too_many_arguments)]
                unsafe fn __piecework_closure_entry<'x, Body, $($name: Iterated + 'x),*>(
                    body: &Body,
                    count: usize,
                    $(mut $name: Item<'x, $name>),*
                ) where
                    Body: Fn(($(Element<'x, $name>,)*)),
                {
                    crate::jobs::keep_apart(body);
                    for index in 0..count {
                        // SAFETY: each index of the batch comes once.
                        body(unsafe { ($($name::element(&mut $name, index),)*) });
                    }
                }

                // SAFETY: the caller's promise.
                unsafe { __piecework_closure_entry::<Body, $($name),*>(body, count, $(item.$index),*) }
            }
        }
    };
}
crate::tuples::for_each_tuple!(iterated_for_tuple);
