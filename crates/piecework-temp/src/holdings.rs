//! The blocks that one thread holds: the slow paths of `arena.rs`, under the rules stated there.
#![allow(unsafe_code)]

use std::alloc::Layout;
use std::mem;
use std::ptr::NonNull;

use super::arena::{Depth, fill_released, padding, rounded};
use super::block::{BLOCK_ALIGN, Block, BlockList, Header};
use super::pool::{self, Request};
use crate::tuning::{FIRST_SIDE_BLOCK, SIDE_BLOCKS_SEARCHED, SPARE_BLOCKS};

pub(super) struct Holdings {
    /// The cursor's block, then the blocks that it has filled, down to the thread's first.
    main: BlockList,
    /// Side blocks, those of the deepest owner first.
    side: BlockList,
    spare: BlockList,
    /// The bytes in use in all blocks but the cursor's.
    bytes_elsewhere: usize,
    overflows: u64,
}

impl Holdings {
    pub const fn new() -> Self {
        Self {
            main: BlockList::new(),
            side: BlockList::new(),
            spare: BlockList::new(),
            bytes_elsewhere: 0,
            overflows: 0,
        }
    }

    pub fn overflows(&self) -> u64 {
        self.overflows
    }

    pub fn bytes_elsewhere(&self) -> usize {
        self.bytes_elsewhere
    }

    /// The cursor's block.
    pub fn current(&self) -> Option<&Header> {
        self.main.first()
    }

    pub fn deepest_owner(&self) -> Depth {
        let owner = |list: &BlockList| list.first().map_or(Depth::NONE, |block| block.owner.get());
        owner(&self.main).max(owner(&self.side))
    }

    pub fn allocate(
        &mut self,
        cursor: &mut usize,
        depth: Depth,
        innermost: bool,
        layout: Layout,
    ) -> Option<NonNull<u8>> {
        if self.main.first().is_none() {
            self.move_to_new_block(cursor, Depth::NONE)?;
        }
        let current = self.main.first()?;
        let block_size = current.capacity;
        if innermost && let Some(start) = bump(current, cursor, layout) {
            return Some(start);
        }
        let needed = rounded(layout.size()) + layout.align().saturating_sub(BLOCK_ALIGN);
        if innermost && needed <= block_size / 4 {
            self.move_to_new_block(cursor, depth)?;
            self.count_overflow();
            // This fails only if the block size has just been lowered.
            if let Some(start) = bump(self.main.first()?, cursor, layout) {
                return Some(start);
            }
        }
        self.allocate_aside(depth, layout).or_else(|| {
            let last = self.side_blocks(depth).next().map_or(0, |block| block.capacity);
            let grown = last.saturating_mul(2).min(block_size).max(FIRST_SIDE_BLOCK);
            let block = self.take(Request::AtLeast(needed.max(grown)), depth)?;
            self.side.insert_before(|other| other.owner.get() <= depth, block);
            if innermost || needed > block_size {
                self.count_overflow();
            }
            self.allocate_aside(depth, layout)
        })
    }

    /// Resizes the allocation at `start` if it is the last in a side block and there is room.
    pub fn resize_aside(&mut self, depth: Depth, start: usize, old: usize, new: usize) -> bool {
        let ends_there = |block: &&Header| block.at(block.used.get()).addr() == start + old;
        let Some(block) = self.side_blocks(depth).find(ends_there) else { return false };
        let before = block.used.get() - old;
        if new > block.capacity - before {
            return false;
        }
        // SAFETY: these bytes are the tail that the caller of `Arena::resize` has given up.
        unsafe { fill_released(block.at(before + new), old.saturating_sub(new)) };
        block.used.set(before + new);
        self.bytes_elsewhere = self.bytes_elsewhere - old + new;
        true
    }

    /// Releases what the innermost scope took. It is at `depth`, and opened at `mark`.
    pub fn release(&mut self, cursor: &mut usize, depth: Depth, mark: *mut u8) {
        let Some(current) = self.main.first() else { return };
        let block_size = current.capacity;
        current.used.set(*cursor);
        self.bytes_elsewhere += *cursor;

        let mut unwanted = BlockList::new();
        let owned = |block: &Header| block.owner.get() == depth;
        while let Some(block) = self.main.pop_if(owned).or_else(|| self.side.pop_if(owned)) {
            self.bytes_elsewhere -= block.used.get();
            // SAFETY: by rules 1 and 2 only the block's owner has used it, and that has ended.
            unsafe { fill_released(block.at(0), block.used.get()) };
            let keep = block.capacity <= block_size && self.spare.iter().count() < SPARE_BLOCKS;
            if keep { &mut self.spare } else { &mut unwanted }.push(block);
        }
        if unwanted.first().is_some() {
            pool::give_back(unwanted, 0);
        }

        let current = self.main.first().expect("no scope owns the thread's first block");
        self.bytes_elsewhere -= current.used.get();
        let mark = if mark.is_null() { 0 } else { current.offset_of(mark) };
        *cursor = mark;
        // SAFETY: the scope opened in this block, or before the thread had one, so by rule 1 the
        // bytes past the mark were the scope's.
        unsafe { fill_released(current.at(mark), current.used.get() - mark) };
    }

    /// Returns every block to the pool. No scope is open.
    pub fn give_back_all(&mut self, calls: u32) {
        // The pool reverses the list, which leaves the thread's first block on top.
        let mut blocks = mem::take(&mut self.main);
        while let Some(block) = self.spare.pop() {
            blocks.push(block);
        }
        pool::give_back(blocks, calls);
    }

    fn side_blocks(&self, depth: Depth) -> impl Iterator<Item = &Header> {
        self.side
            .iter()
            .skip_while(move |block| block.owner.get() > depth)
            .take_while(move |block| block.owner.get() == depth)
            .take(SIDE_BLOCKS_SEARCHED)
    }

    fn allocate_aside(&mut self, depth: Depth, layout: Layout) -> Option<NonNull<u8>> {
        let (start, taken) = self.side_blocks(depth).find_map(|block| {
            let mut used = block.used.get();
            let start = bump(block, &mut used, layout)?;
            Some((start, used - block.used.replace(used)))
        })?;
        self.bytes_elsewhere += taken;
        Some(start)
    }

    fn move_to_new_block(&mut self, cursor: &mut usize, owner: Depth) -> Option<()> {
        let block = self.take(Request::Standard, owner)?;
        if let Some(filled) = self.main.first() {
            filled.used.set(*cursor);
            self.bytes_elsewhere += *cursor;
        }
        *cursor = 0;
        self.main.push(block);
        Some(())
    }

    fn take(&mut self, request: Request, owner: Depth) -> Option<Block> {
        let spare = self.spare.remove(|block| request.is_met_by(block));
        let block = spare.or_else(|| pool::lock().take(request))?;
        block.owner.set(owner);
        block.used.set(0);
        Some(block)
    }

    fn count_overflow(&mut self) {
        self.overflows += 1;
        pool::record_overflow();
    }
}

/// Takes `layout` at the offset `cursor` in `block`, if there is room.
fn bump(block: &Header, cursor: &mut usize, layout: Layout) -> Option<NonNull<u8>> {
    let (padding, size) = (padding(block.at(*cursor), layout), rounded(layout.size()));
    if padding + size > block.capacity - *cursor {
        return None;
    }
    let start = block.at(*cursor + padding);
    *cursor += padding + size;
    NonNull::new(start)
}
