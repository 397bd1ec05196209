//! Blocks of raw memory, and the intrusive list that holds them without allocating.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::iter;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::ptr::NonNull;

use super::arena::Depth;

/// The alignment of a block's first byte. It keeps two threads' blocks off one cache line.
pub(super) const BLOCK_ALIGN: usize = align_of::<Header>();

/// The bookkeeping that sits in front of a block's bytes.
#[repr(align(128))]
pub(super) struct Header {
    next: Cell<Option<NonNull<Header>>>,
    start: NonNull<u8>,
    pub capacity: usize,
    /// Whether this is one of the pool's fixed-size blocks, rather than one made to measure.
    pub standard: bool,
    /// On a thread: the depth of the scope whose end releases the block.
    pub owner: Cell<Depth>,
    /// On a thread: the bytes taken, unless the arena's cursor is in this block.
    pub used: Cell<usize>,
    /// In the pool: the time at which the block goes back to the system.
    pub expires: Cell<u64>,
}

impl Header {
    /// The address `offset` bytes into the block.
    pub fn at(&self, offset: usize) -> *mut u8 {
        self.start.as_ptr().wrapping_add(offset)
    }

    /// The inverse of [`at`](Self::at).
    pub fn offset_of(&self, address: *mut u8) -> usize {
        address.addr() - self.start.addr().get()
    }
}

/// Owns one allocation: a [`Header`], then `capacity` bytes.
pub(super) struct Block(NonNull<Header>);

impl Block {
    /// Returns `None` if the size overflows or the system refuses it.
    pub fn new(capacity: usize, standard: bool) -> Option<Self> {
        // SAFETY: the layout includes the header, so its size is not zero.
        let header = NonNull::new(unsafe { alloc::alloc(Self::layout(capacity)?) })?.cast();
        // SAFETY: the allocation is fresh, aligned for a header, and at least as large as one.
        unsafe {
            header.write(Header {
                next: Cell::new(None),
                start: header.add(1).cast(),
                capacity,
                standard,
                owner: Cell::new(Depth::NONE),
                used: Cell::new(0),
                expires: Cell::new(0),
            });
        }
        Some(Self(header))
    }

    fn layout(capacity: usize) -> Option<Layout> {
        Layout::from_size_align(capacity.checked_add(size_of::<Header>())?, BLOCK_ALIGN).ok()
    }
}

impl Deref for Block {
    type Target = Header;

    fn deref(&self) -> &Header {
        // SAFETY: `new` wrote the header, and only `drop` frees it.
        unsafe { self.0.as_ref() }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let layout = Self::layout(self.capacity).expect("the block was made with this layout");
        // SAFETY: `new` allocated this pointer with this layout, and `self` is its only owner.
        unsafe { alloc::dealloc(self.0.as_ptr().cast(), layout) }
    }
}

/// A stack of blocks. It has no destructor, so that a thread-local can hold one and stay usable
/// while the thread exits; a list that is dropped with blocks in it leaks them.
#[derive(Default)]
pub(super) struct BlockList {
    head: Cell<Option<NonNull<Header>>>,
}

// SAFETY: the list owns its blocks, which are plain memory from the global allocator.
unsafe impl Send for BlockList {}

impl BlockList {
    pub const fn new() -> Self {
        Self { head: Cell::new(None) }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Header> {
        // SAFETY: every link points to a block that the list owns, and removing one takes `&mut`.
        let follow = |link: &Cell<Option<NonNull<Header>>>| Some(unsafe { link.get()?.as_ref() });
        iter::successors(follow(&self.head), move |header| follow(&header.next))
    }

    pub fn first(&self) -> Option<&Header> {
        self.iter().next()
    }

    pub fn push(&mut self, block: Block) {
        self.insert_before(|_| true, block);
    }

    pub fn pop(&mut self) -> Option<Block> {
        self.remove(|_| true)
    }

    /// Pops the first block if `wanted` accepts it.
    pub fn pop_if(&mut self, wanted: impl FnOnce(&Header) -> bool) -> Option<Block> {
        if wanted(self.first()?) { self.pop() } else { None }
    }

    /// Puts `block` before the first block that `wanted` accepts, or else at the end.
    pub fn insert_before(&mut self, wanted: impl Fn(&Header) -> bool, block: Block) {
        let block = ManuallyDrop::new(block);
        block.next.set(self.link_to(wanted).replace(Some(block.0)));
    }

    /// Takes out the first block that `wanted` accepts.
    pub fn remove(&mut self, wanted: impl Fn(&Header) -> bool) -> Option<Block> {
        let link = self.link_to(wanted);
        let block = Block(link.get()?);
        link.set(block.next.take());
        Some(block)
    }

    fn link_to(&self, wanted: impl Fn(&Header) -> bool) -> &Cell<Option<NonNull<Header>>> {
        let before = self.iter().take_while(|header| !wanted(header)).last();
        before.map_or(&self.head, |header| &header.next)
    }
}
