//! One variable's value for every lane, as a structure of arrays.
//!
//! A value is split into words of its type's alignment, and each word has an array of its own. So the
//! same field of neighbouring lanes is contiguous, whatever the type, with no trait to derive. Words are
//! `MaybeUninit`, which carries padding and pointers' provenance as they are.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use super::block::{BLOCK, Lane};

/// A larger value would be slow to load and store at every turn, and its slot would fill the stack.
const MOST_WORDS: usize = 32;

impl Lane {
    #[inline(always)]
    pub(super) fn of<T>(self, column: &[T; BLOCK]) -> &T {
        // SAFETY: a lane is below `BLOCK`.
        unsafe { &*column.as_ptr().add(self.index()) }
    }

    #[inline(always)]
    pub(super) fn of_mut<T>(self, column: &mut [T; BLOCK]) -> &mut T {
        // SAFETY: a lane is below `BLOCK`.
        unsafe { &mut *column.as_mut_ptr().add(self.index()) }
    }
}

/// It never drops a value: a body that would keep one with a destructor here is not run in lanes.
#[repr(align(64))]
pub struct Slot<T>(MaybeUninit<[T; BLOCK]>);

impl<T> Slot<T> {
    pub(super) const FITS: bool = size_of::<T>() <= MOST_WORDS * word_size::<T>();

    #[inline(always)]
    pub const fn empty() -> Self {
        Self(MaybeUninit::uninit())
    }

    /// Whether a `T` is small enough. If not, nothing is stored.
    #[inline(always)]
    pub fn fits(&self) -> bool {
        Self::FITS
    }

    #[inline(always)]
    pub fn load(&self, lane: Lane) -> Held<T> {
        let mut held = Held::empty();
        // SAFETY: word `w` of this lane is word `w * BLOCK + lane` of the array, which has `BLOCK`
        // times as many words as a `T`.
        unsafe {
            let first = self.0.as_ptr().byte_add(Self::offset(lane));
            copy_words::<T, BLOCK, 1>(first.cast(), held.0.as_mut_ptr());
        }
        held
    }

    #[inline(always)]
    pub fn store(&mut self, lane: Lane, held: &Held<T>) {
        // SAFETY: as in `load`.
        unsafe {
            let first = self.0.as_mut_ptr().byte_add(Self::offset(lane));
            copy_words::<T, 1, BLOCK>(held.0.as_ptr(), first.cast());
        }
    }

    #[inline(always)]
    fn offset(lane: Lane) -> usize {
        if const { size_of::<T>() == 0 } { 0 } else { lane.index() * word_size::<T>() }
    }

    #[inline(always)]
    pub fn swap(&mut self, a: Lane, b: Lane) {
        let (from_a, from_b) = (self.load(a), self.load(b));
        self.store(a, &from_b);
        self.store(b, &from_a);
    }
}

/// One lane's value, or the lack of one, in registers.
///
/// A piece loads and stores these for every lane, also one that is elsewhere in the body. LLVM then
/// needs no masked loads or stores.
pub struct Held<T>(pub(super) MaybeUninit<T>);

impl<T> Held<T> {
    #[inline(always)]
    pub(super) const fn empty() -> Self {
        Self(MaybeUninit::uninit())
    }

    #[inline(always)]
    pub fn set(&mut self, value: T) {
        self.0 = MaybeUninit::new(value);
    }

    /// # Safety
    ///
    /// The lane's value has been set, and has not been moved since unless `T` is `Copy`.
    #[inline(always)]
    pub unsafe fn get(&self) -> T {
        // SAFETY: the caller's promise.
        unsafe { self.0.assume_init_read() }
    }
}

/// The item of an iterator that all lanes share.
pub struct Shared<T>(std::mem::ManuallyDrop<T>);

impl<T> Shared<T> {
    #[inline(always)]
    pub fn new(item: T) -> Self {
        Self(std::mem::ManuallyDrop::new(item))
    }

    /// # Safety
    ///
    /// `T` is `Copy`.
    #[inline(always)]
    pub unsafe fn get(&self) -> T {
        // SAFETY: the caller's promise.
        unsafe { std::ptr::read(&*self.0) }
    }
}

const fn word_size<T>() -> usize {
    if align_of::<T>() < 8 { align_of::<T>() } else { 8 }
}

/// Copies the words of a `T`, which lie `FROM` words apart, to places `TO` words apart. A plain copy
/// would be a call of `memcpy`, and a loop an inner one, and LLVM vectorises neither.
///
/// # Safety
///
/// Those places may be read and written, and are aligned for a word.
#[inline(always)]
pub(super) unsafe fn copy_words<T, const FROM: usize, const TO: usize>(from: *const T, to: *mut T) {
    // SAFETY: the caller's promise.
    unsafe {
        if const { word_size::<T>() == 1 } {
            copy_as::<u8, T, FROM, TO>(from.cast(), to.cast());
        } else if const { word_size::<T>() == 2 } {
            copy_as::<u16, T, FROM, TO>(from.cast(), to.cast());
        } else if const { word_size::<T>() == 4 } {
            copy_as::<u32, T, FROM, TO>(from.cast(), to.cast());
        } else {
            copy_as::<u64, T, FROM, TO>(from.cast(), to.cast());
        }
    }
}

/// # Safety
///
/// As for [`copy_words`], and `W` is the word of a `T`.
#[inline(always)]
unsafe fn copy_as<W: Copy, T, const FROM: usize, const TO: usize>(
    from: *const MaybeUninit<W>,
    to: *mut MaybeUninit<W>,
) {
    macro_rules! copy {
        ($($index:literal)*) => {$(
            if const { Slot::<T>::FITS && size_of::<T>() > $index * size_of::<W>() } {
                // SAFETY: the caller's promise.
                unsafe { *to.add(const { $index * TO }) = *from.add(const { $index * FROM }) }
            }
        )*};
    }
    copy!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);
}
