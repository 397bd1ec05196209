//! A tracked container's elements, taken as arrays. They go wherever a slice of arrays does.
#![allow(unsafe_code)]

use std::borrow::{Borrow, BorrowMut};
use std::ptr::NonNull;

use piecework_core::misuse;

use super::closure::{Container, IteratedArguments, WholeArguments, closure_arguments};
use super::elements::{Elements, elements, elements_mut};
use super::input::{Input, InputMut, Sliced};
use super::parameter::Bound;
use super::source::{Shared, Source, Unique, Windowed};
use super::whole::{Whole, read_slice, write_slice};
use crate::tracked::{Arrays, ArraysMut, CellPtr, Order, Writing};

pub struct InArrays<S>(S);

// SAFETY: the arrays are exactly the elements that the other source gave.
unsafe impl<T, M, S: Source<[T], M>, const N: usize> Source<[[T; N]], M> for InArrays<S> {
    #[inline]
    unsafe fn open(&mut self) -> NonNull<[[T; N]]> {
        // SAFETY: the caller's promise.
        let elements = unsafe { self.0.open() };
        let len = elements.len();
        if len % N != 0 {
            let whole = len - len % N;
            misuse(format_args!(
                "{len} elements do not divide into arrays of {N}; to leave out the rest, take a \
                 `slice` of {whole} first"
            ));
        }
        NonNull::slice_from_raw_parts(elements.cast(), len / N)
    }
}

// SAFETY: `Input` promises it of the part.
unsafe impl<'a, 'env, T, C, const N: usize> Input<'env, [[T; N]], Sliced> for Arrays<'a, C, N>
where
    C: Borrow<[T]> + 'env,
{
    type Access = &'a Order;
    type Source = InArrays<Windowed<CellPtr<C>>>;

    fn split(self) -> (Self::Access, Self::Source) {
        let (access, source) = Input::<'env, [T], Sliced>::split(self.0);
        (access, InArrays(source))
    }
}

// SAFETY: as above.
unsafe impl<'a, 'env, T, C, const N: usize> Input<'env, [[T; N]], Sliced>
    for &'a mut ArraysMut<C, N>
where
    C: Borrow<[T]> + 'env,
{
    type Access = Writing<'a>;
    type Source = InArrays<Windowed<CellPtr<C>>>;

    fn split(self) -> (Self::Access, Self::Source) {
        let (access, source) = Input::<'env, [T], Sliced>::split(&mut self.0);
        (access, InArrays(source))
    }
}

// SAFETY: `InputMut` promises it of the part.
unsafe impl<'a, 'env, T, C, const N: usize> InputMut<'a, 'env, [[T; N]], Sliced> for ArraysMut<C, N>
where
    C: BorrowMut<[T]> + 'env,
{
    type Access = Writing<'a>;
    type Source = InArrays<Windowed<CellPtr<C>>>;

    fn split(&'a mut self) -> (Self::Access, Self::Source) {
        let (access, source) = InputMut::<'a, 'env, [T], Sliced>::split(&mut self.0);
        (access, InArrays(source))
    }
}

closure_arguments! { IteratedArguments:
    Arrays<'a, C, N>: ['a, C, const N: usize], elements, Self,
        Input<'env, [[C::Element; N]], Sliced>
        => Elements<[C::Element; N], Shared>, where [C: Container<Element: Sync> + 'env];
    &'a mut ArraysMut<C, N>: ['a, C, const N: usize], elements_mut, ArraysMut<C, N>,
        InputMut<'a, 'env, [[C::Element; N]], Sliced>
        => Elements<[C::Element; N], Unique>, where [C: Container<Element: Send> + 'env];
}

closure_arguments! { WholeArguments:
    Arrays<'a, C, N>: ['a, C, const N: usize], read_slice, Self,
        Input<'env, [[C::Element; N]], Sliced>
        => Whole<[[C::Element; N]], Shared>, where [C: Container + 'env];
    &'a mut ArraysMut<C, N>: ['a, C, const N: usize], write_slice, ArraysMut<C, N>,
        InputMut<'a, 'env, [[C::Element; N]], Sliced>
        => Whole<[[C::Element; N]], Unique>, where [C: Container + 'env];
}
