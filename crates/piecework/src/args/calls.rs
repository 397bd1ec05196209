//! Taking a batch apart into the calls of a `for_each` closure.
#![allow(unsafe_code)]

use super::parameter::{Concurrent, Item};
use crate::identity::keep_apart;

/// Names what one call of a `for_each` closure gets. See `Lend` for the second argument.
pub trait LendOne<'x, Implied = &'x Self> {
    type Element;
    /// The half of an item that holds the elements. It is a parameter of the loop's function, by
    /// itself, which tells LLVM that it overlaps nothing else.
    type Data;
    /// The other half, which says where each call's elements are.
    type Layout;
}

pub type Element<'x, P> = <P as LendOne<'x>>::Element;
pub type Data<'x, P> = <P as LendOne<'x>>::Data;
pub type Layout<'x, P> = <P as LendOne<'x>>::Layout;

/// A parameter whose batches can be taken apart into calls.
pub trait Iterated: Concurrent + for<'x> LendOne<'x> {
    fn unpack<'x>(item: Item<'x, Self>) -> (Data<'x, Self>, Layout<'x, Self>)
    where
        Self: 'x;

    /// # Safety
    ///
    /// The halves are of one item. `index` is within the calls that it was lent for, and is asked
    /// for once.
    unsafe fn element<'x>(
        data: &mut Data<'x, Self>,
        layout: &Layout<'x, Self>,
        index: usize,
    ) -> Element<'x, Self>
    where
        Self: 'x;

    /// Calls `body` for each element of a batch.
    ///
    /// # Safety
    ///
    /// `item` was lent for `count` calls.
    #[inline(always)]
    unsafe fn run_batch<Body>(body: &Body, count: usize, item: Item<'_, Self>)
    where
        Self: Sized,
        Body: Fn(Element<'_, Self>),
    {
        let (data, layout) = Self::unpack(item);
        // SAFETY: the caller's promise.
        unsafe { __piecework_closure_entry::<Body, Self>(body, count, layout, data) }
    }
}

/// The loop of a closure job with one argument. `cargo piecework` finds it by this name.
///
/// # Safety
///
/// As for [`Iterated::run_batch`].
#[inline(never)]
unsafe fn __piecework_closure_entry<'x, Body, P>(
    body: &Body,
    count: usize,
    layout: Layout<'x, P>,
    mut data: Data<'x, P>,
) where
    Body: Fn(Element<'x, P>),
    P: Iterated + 'x,
{
    keep_apart(body);
    for index in 0..count {
        // SAFETY: each index of the batch comes once.
        body(unsafe { P::element(&mut data, &layout, index) });
    }
}

macro_rules! iterated_for_tuple {
    ($($name:ident $index:tt)*) => {
        impl<'x, $($name: LendOne<'x>),*> LendOne<'x> for ($($name,)*) {
            type Element = ($($name::Element,)*);
            type Data = ($($name::Data,)*);
            type Layout = ($($name::Layout,)*);
        }

        impl<$($name: Iterated),*> Iterated for ($($name,)*) {
            #[inline(always)]
            fn unpack<'x>(item: Item<'x, Self>) -> (Data<'x, Self>, Layout<'x, Self>)
            where Self: 'x {
                let halves = ($($name::unpack(item.$index),)*);
                (($(halves.$index.0,)*), ($(halves.$index.1,)*))
            }

            #[inline(always)]
            unsafe fn element<'x>(
                data: &mut Data<'x, Self>,
                layout: &Layout<'x, Self>,
                index: usize,
            ) -> Element<'x, Self> where Self: 'x {
                // SAFETY: the caller's promise.
                unsafe { ($($name::element(&mut data.$index, &layout.$index, index),)*) }
            }

            #[inline(always)]
            unsafe fn run_batch<Body>(body: &Body, count: usize, item: Item<'_, Self>)
            where
                Body: Fn(Element<'_, Self>),
            {
                /// `cargo piecework` finds closure jobs by this name.
                #[inline(never)]
                #[allow(non_snake_case, clippy::too_many_arguments)]
                unsafe fn __piecework_closure_entry<'x, Body, $($name: Iterated + 'x),*>(
                    body: &Body,
                    count: usize,
                    layout: ($(Layout<'x, $name>,)*),
                    $(mut $name: Data<'x, $name>),*
                ) where
                    Body: Fn(($(Element<'x, $name>,)*)),
                {
                    keep_apart(body);
                    for index in 0..count {
                        // SAFETY: each index of the batch comes once.
                        body(unsafe { ($($name::element(&mut $name, &layout.$index, index),)*) });
                    }
                }

                let (data, layout) = Self::unpack(item);
                // SAFETY: the caller's promise.
                unsafe {
                    __piecework_closure_entry::<Body, $($name),*>(body, count, layout, $(data.$index),*)
                }
            }
        }
    };
}
crate::tuples::for_each_tuple!(iterated_for_tuple);
