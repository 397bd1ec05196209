//! Copies of a block's `#[each]` elements.
//!
//! In an array of structs, LLVM can reach one field of some lanes only with a gather or a scatter. So
//! elements are copied into a slot before the first piece, and back after the last. Those that cannot
//! be copied are used where they lie.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::block::{Block, Lane, Origins};
use super::checks::{Check, Verdict};
use super::slot::{Held, Slot, copy_words};

/// `V` tells whether `T` is `Copy`.
pub struct Stage<T, V>(Slot<T>, PhantomData<V>);

impl<T, V: Verdict> Stage<T, V> {
    const COPIES: bool = V::PASSED && Slot::<T>::FITS;

    /// # Safety
    ///
    /// `is_copy` passes only if `T` is `Copy`.
    #[inline(always)]
    pub unsafe fn new(_elements: &[T], _is_copy: Check<T, V>) -> Self {
        Self(Slot::empty(), PhantomData)
    }

    #[inline(always)]
    pub fn fill(&mut self, elements: &[T], block: Block) {
        for (lane, element) in block.lanes().zip(elements) {
            let held = self.read(element);
            self.store(lane, &held);
        }
    }

    /// `origins` is given if packing has moved any lane.
    ///
    /// # Safety
    ///
    /// The stage was filled for this block, and has since been stored only what it loaded.
    #[inline(always)]
    pub unsafe fn write_back(&self, elements: &mut [T], block: Block, origins: Option<&Origins>) {
        // SAFETY: the caller's promise.
        unsafe {
            match origins {
                _ if const { !Self::COPIES } => {}
                None => {
                    for (lane, element) in block.lanes().zip(elements) {
                        self.write(element, &self.load(lane));
                    }
                }
                Some(origins) => {
                    for lane in block.lanes() {
                        self.write(&mut elements[origins.get(lane).index()], &self.load(lane));
                    }
                }
            }
        }
    }

    /// A copy that bypasses the slot, for an element that only the first piece uses.
    #[inline(always)]
    pub fn read(&self, element: &T) -> Held<T> {
        let mut held = Held::empty();
        if const { Self::COPIES } {
            // SAFETY: both are a whole `T`, and no other thread can be writing to one that is `Copy`.
            unsafe { copy_words::<T, 1, 1>(element, held.0.as_mut_ptr()) }
        }
        held
    }

    /// # Safety
    ///
    /// `held` came from `read`, directly or through the slot.
    #[inline(always)]
    pub unsafe fn write(&self, element: &mut T, held: &Held<T>) {
        if const { Self::COPIES } {
            // SAFETY: both are a whole `T`, and `held` is a valid one.
            unsafe { copy_words::<T, 1, 1>(held.0.as_ptr(), element) }
        }
    }

    #[inline(always)]
    pub fn load(&self, lane: Lane) -> Held<T> {
        if const { Self::COPIES } { self.0.load(lane) } else { Held::empty() }
    }

    #[inline(always)]
    pub fn store(&mut self, lane: Lane, held: &Held<T>) {
        if const { Self::COPIES } {
            self.0.store(lane, held);
        }
    }

    #[inline(always)]
    pub fn swap(&mut self, a: Lane, b: Lane) {
        if const { Self::COPIES } {
            self.0.swap(a, b);
        }
    }

    /// The reference that the body gets.
    ///
    /// # Safety
    ///
    /// `held` came from `read`, directly or through the slot, and `origin` is within `elements`.
    #[inline(always)]
    pub unsafe fn lend<'a>(&self, held: &'a Held<T>, elements: &'a [T], origin: Lane) -> &'a T {
        // SAFETY: the caller's promise.
        unsafe {
            if const { Self::COPIES } { held.0.assume_init_ref() } else { origin.within(elements) }
        }
    }

    /// # Safety
    ///
    /// As for [`lend`](Self::lend).
    #[inline(always)]
    pub unsafe fn lend_mut<'a>(
        &self,
        held: &'a mut Held<T>,
        elements: &'a mut [T],
        origin: Lane,
    ) -> &'a mut T {
        // SAFETY: the caller's promise.
        unsafe {
            if const { Self::COPIES } {
                held.0.assume_init_mut()
            } else {
                origin.within_mut(elements)
            }
        }
    }
}

impl Lane {
    /// # Safety
    ///
    /// The lane is within `elements`.
    #[inline(always)]
    pub unsafe fn within<T>(self, elements: &[T]) -> &T {
        // SAFETY: the caller's promise.
        unsafe { &*elements.as_ptr().add(self.index()) }
    }

    /// # Safety
    ///
    /// The lane is within `elements`.
    #[inline(always)]
    pub unsafe fn within_mut<T>(self, elements: &mut [T]) -> &mut T {
        // SAFETY: the caller's promise.
        unsafe { &mut *elements.as_mut_ptr().add(self.index()) }
    }
}
