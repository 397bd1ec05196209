//! Keeping waits within waits from overflowing a stack.
//!
//! A waiter runs what it needs on its own stack, and that may wait in turn. Once such waits have
//! filled their share of the stack, the next goes on in a new thread while this one sleeps.
#![allow(unsafe_code)]

use std::cell::{Cell, OnceCell};
use std::panic::resume_unwind;
use std::thread::{self, Builder};

use crate::pool::Identity;
use crate::route::ThreadKey;
use crate::sync::ThreadBody;
use crate::tuning::{STACK_SHARE_OF_WAITS, STACK_SIZE};

/// Any thread has this to spare. Asking the system can be slow, and few programs nest so deep.
const ALWAYS_FITS: usize = 16 << 10;
/// What the main thread has on Windows and in WebAssembly.
const ASSUMED_SIZE: usize = 1 << 20;

thread_local! {
    /// The stack pointer at the outermost wait, or 0.
    static OUTERMOST: Cell<usize> = const { Cell::new(0) };
    /// The thread with jobs of its own that sleeps until this one ends, if there is one.
    static STANDS_IN_FOR: Cell<Option<ThreadKey>> = const { Cell::new(None) };
    static SIZE: OnceCell<usize> = const { OnceCell::new() };
}

/// One wait, for as long as it lasts.
pub(super) struct Nesting {
    outermost: usize,
}

impl Nesting {
    #[inline]
    pub(super) fn begin() -> Self {
        let outermost = OUTERMOST.get();
        if outermost == 0 {
            OUTERMOST.set(stack_pointer());
        }
        Self { outermost }
    }

    #[inline]
    pub(super) fn is_too_deep(&self) -> bool {
        let used = self.outermost.saturating_sub(stack_pointer());
        let size = || SIZE.with(|size| *size.get_or_init(|| stack_size().unwrap_or(ASSUMED_SIZE)));
        used > ALWAYS_FITS && used > size().min(STACK_SIZE) / STACK_SHARE_OF_WAITS
    }
}

impl Drop for Nesting {
    #[inline]
    fn drop(&mut self) {
        OUTERMOST.set(self.outermost);
    }
}

/// Runs `wait` on a thread that stands in for this one. `None` if none could be started.
#[cold]
pub(super) fn on_new_thread<R: Send>(wait: &(dyn Fn() -> R + Sync)) -> Option<R> {
    let (identity, owner) = (Identity::current(), ThreadKey::current().or(STANDS_IN_FOR.get()));
    let name = thread::current().name().unwrap_or("piecework").to_owned();
    let mut outcome = None;
    let body: ThreadBody<'_> = Box::new(|| {
        identity.into_iter().for_each(Identity::assume);
        STANDS_IN_FOR.set(owner);
        outcome = Some(wait());
    });
    // SAFETY: the thread is joined before what it borrows goes.
    let stand_in =
        unsafe { Builder::new().name(name).stack_size(STACK_SIZE).spawn_unchecked(body) };
    stand_in.ok()?.join().unwrap_or_else(|panic| resume_unwind(panic));
    outcome
}

pub(super) fn stands_in_for(owner: ThreadKey) -> bool {
    STANDS_IN_FOR.get() == Some(owner)
}

/// 0 where a model or an interpreter supplies the stack. A local's address serves only where it
/// must, since AddressSanitizer moves locals to the heap.
#[inline(always)]
fn stack_pointer() -> usize {
    if cfg!(any(piecework_loom, miri)) {
        return 0;
    }
    let pointer: usize;
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it only reads a register.
    unsafe {
        std::arch::asm!("mov {}, rsp", out(reg) pointer, options(nomem, nostack, preserves_flags));
    }
    #[cfg(not(target_arch = "x86_64"))]
    {
        pointer = std::ptr::from_ref(std::hint::black_box(&Cell::new(0_u8))).addr();
    }
    pointer
}

#[cfg(target_os = "linux")]
fn stack_size() -> Option<usize> {
    let (mut attributes, mut size) = (std::mem::MaybeUninit::uninit(), 0);
    // SAFETY: the first call fills the attributes if it returns 0, and the last frees them.
    unsafe {
        (libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0).then(|| {
            libc::pthread_attr_getstacksize(attributes.as_ptr(), &mut size);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
            size
        })
    }
}

#[cfg(target_vendor = "apple")]
fn stack_size() -> Option<usize> {
    // SAFETY: the calling thread is alive.
    Some(unsafe { libc::pthread_get_stacksize_np(libc::pthread_self()) })
}

#[cfg(not(any(target_os = "linux", target_vendor = "apple")))]
fn stack_size() -> Option<usize> {
    None
}
