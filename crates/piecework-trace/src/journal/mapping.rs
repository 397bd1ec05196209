//! A part of a file as memory. What is stored there reaches the file however the process ends.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, Write};

pub(crate) use platform::{IS_SUPPORTED, in_forked_child};

use crate::chunk::{CHUNK_BYTES, CHUNK_SLOTS, SharedSlot};

/// How much is mapped at a time: a whole number of pages and of chunks, and few mappings in all.
const EXTENT_BYTES: usize = 4 << 20;

/// A file that grows by blocks, each the size of a chunk.
pub(super) struct Blocks {
    /// Locked, which keeps other recorders from cutting it short. Its cursor is at its end.
    file: File,
    length: u64,
    /// What is mapped beyond the file's end.
    ahead: &'static [SharedSlot],
}

impl Blocks {
    /// `file` is locked, and has not been read or written.
    pub(super) fn new(file: File) -> Self {
        Self { file, length: 0, ahead: &[] }
    }

    /// Adds a block of zeros. After an error there must be no further call.
    pub(super) fn grow(&mut self) -> io::Result<&'static [SharedSlot]> {
        if self.length + CHUNK_BYTES as u64 > platform::longest_file() {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        if self.ahead.is_empty() {
            // SAFETY: a block is handed out only once the file holds it. No recorder shortens a file
            // that is locked. Nothing can stop other code from doing so, and the system then ends
            // the process at its next event.
            self.ahead = unsafe { platform::map(&self.file, self.length, EXTENT_BYTES)? };
        }
        if self.length == 0 {
            self.file.set_len(0)?;
        }
        // Written, not just reserved: a full disk is then an error here, and no signal later.
        self.file.write_all(&[0; CHUNK_BYTES])?;
        self.length += CHUNK_BYTES as u64;
        let block;
        (block, self.ahead) = self.ahead.split_at(CHUNK_SLOTS);
        Ok(block)
    }
}

#[cfg(all(unix, not(miri), not(piecework_loom)))]
mod platform {
    use std::fs::File;
    use std::os::fd::AsRawFd;
    use std::{io, ptr, slice};

    use libc::{MAP_FAILED, MAP_SHARED, PROT_READ, PROT_WRITE};

    use crate::chunk::SharedSlot;

    pub(crate) const IS_SUPPORTED: bool = true;

    /// Maps whole pages for the rest of the process's life.
    ///
    /// # Safety
    ///
    /// A slot may be touched only while the file is long enough to hold it.
    pub(crate) unsafe fn map(
        file: &File,
        offset: u64,
        bytes: usize,
    ) -> io::Result<&'static [SharedSlot]> {
        let offset = offset.try_into().or(Err(io::ErrorKind::FileTooLarge))?;
        let (access, file) = (PROT_READ | PROT_WRITE, file.as_raw_fd());
        // SAFETY: the system chooses the address, so no memory that is in use changes.
        let start = unsafe { libc::mmap(ptr::null_mut(), bytes, access, MAP_SHARED, file, offset) };
        if start == MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the pages are aligned and never unmapped. Atomics may hold any bits, and may
        // change under a shared reference.
        Ok(unsafe { slice::from_raw_parts(start.cast(), bytes / size_of::<SharedSlot>()) })
    }

    /// To write beyond this raises a signal.
    #[allow(clippy::useless_conversion, reason = "the limit's type varies")]
    pub(crate) fn longest_file() -> u64 {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
        // SAFETY: it writes only to `limit`.
        unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &raw mut limit) };
        limit.rlim_cur.try_into().unwrap_or(u64::MAX)
    }

    /// Has every forked child call `function`, which must not lock or allocate.
    pub(crate) fn in_forked_child(function: extern "C" fn()) {
        // SAFETY: the function is safe to call, and cannot unwind.
        unsafe { libc::pthread_atfork(None, None, Some(function)) };
    }
}

#[cfg(not(all(unix, not(miri), not(piecework_loom))))]
mod platform {
    use std::fs::File;
    use std::io;

    use crate::chunk::SharedSlot;

    pub(crate) const IS_SUPPORTED: bool = false;

    pub(crate) unsafe fn map(_: &File, _: u64, _: usize) -> io::Result<&'static [SharedSlot]> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(crate) fn longest_file() -> u64 {
        u64::MAX
    }

    pub(crate) fn in_forked_child(_: extern "C" fn()) {}
}
