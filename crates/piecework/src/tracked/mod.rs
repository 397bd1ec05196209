//! Values whose readers and writers are ordered for them.
#![allow(unsafe_code)]

mod cell;
mod order;
mod part;
mod recycler;

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::panic::{Location, RefUnwindSafe, UnwindSafe};
use std::slice;

pub(crate) use cell::CellPtr;
pub(crate) use order::{Access, Order, Writing};
pub(crate) use part::Window;
pub use part::{Arrays, ArraysMut, Chunks, ChunksMut, Slice, SliceMut};
pub use recycler::Recycler;

use piecework_core::{JobRef, wait};

use self::cell::{Cell, Owned};
use crate::{AccessError, JobError, JobHandle};

/// A value that jobs can share without a lock.
///
/// Pass `&tracked` to a job that reads it, and `&mut tracked` to one that writes it. A reader runs
/// after the last writer, and a writer after that writer and the readers since. The result is the
/// same as if each job had run on the spot.
///
/// Dropping it never waits. The value is dropped after the last job that uses it, on any thread.
///
/// ```
/// use piecework::prelude::*;
///
/// let mut scores = Tracked::new(vec![3, 1, 2]);
/// for_each(&mut scores, |score| *score *= 10).schedule();
/// let total = job_with(&scores, |scores| scores.iter().sum::<i32>()).schedule_value();
/// scores.get_mut().clear(); // waits for both jobs
/// assert_eq!(*total.get(), 60);
/// ```
pub struct Tracked<T> {
    order: Order,
    /// What [`SliceMut`] stands for while this is borrowed as one.
    window: Window,
    /// Invariant, because jobs write through pointers that outlive any borrow of this.
    _value: PhantomData<fn(T) -> T>,
}

impl<T: Send + Sync + 'static> Tracked<T> {
    /// Wraps a value.
    #[track_caller]
    pub fn new(value: T) -> Self {
        Self::with(Box::new(Cell::new(Some(value))))
    }

    /// For `schedule_value`, whose job must be registered as the writer before anyone else looks.
    #[track_caller]
    pub(crate) fn unproduced() -> Self {
        Self::with(Box::new(Cell::new(None)))
    }

    #[track_caller]
    fn with(cell: Box<impl Owned<Value = T>>) -> Self {
        Self { order: Order::new(cell), window: Window::default(), _value: PhantomData }
    }
}

impl<T> Tracked<T> {
    /// Waits for the last writer, and gives the value.
    ///
    /// # Panics
    ///
    /// If that writer failed, or needs the job that is calling.
    #[inline]
    #[track_caller]
    pub fn get(&self) -> &T {
        if let Some(writer) = self.order.writer() {
            let _span = wait::span("get()", slice::from_ref(writer), Location::caller());
            if let Err(failure) = wait::wait_for(writer) {
                JobError::report(writer, failure).raise();
            }
        }
        // SAFETY: the writer has finished, and no other can be scheduled while we are borrowed.
        unsafe { self.cell().read() }
    }

    /// Waits for the last writer and for the readers since, and gives the value.
    ///
    /// # Panics
    ///
    /// If that writer failed, or if one of those jobs needs the job that is calling.
    #[track_caller]
    pub fn get_mut(&mut self) -> &mut T {
        self.order.wait_for_users("get_mut()");
        self.get();
        self.order.forget_writer();
        // SAFETY: every user has finished, and no other can be scheduled while we are borrowed.
        unsafe { self.cell().write() }
    }

    /// Gives the value if [`get`](Self::get) would not have to wait.
    ///
    /// In a pool with no workers, this first runs the writer, as any poll does.
    ///
    /// # Errors
    ///
    /// If the last writer has not finished, or has failed.
    #[track_caller]
    pub fn try_get(&self) -> Result<&T, AccessError> {
        self.order.writer().map_or(Ok(()), poll_writer)?;
        Ok(self.get())
    }

    /// Gives the value if [`get_mut`](Self::get_mut) would not have to wait for any job.
    ///
    /// # Errors
    ///
    /// As for [`try_get`](Self::try_get), and if a reader has not finished.
    #[track_caller]
    pub fn try_get_mut(&mut self) -> Result<&mut T, AccessError> {
        self.try_get()?;
        match self.order.unfinished_reader() {
            Some(reader) => Err(AccessError::being_read(&reader)),
            None => Ok(self.get_mut()),
        }
    }

    /// Waits as [`get_mut`](Self::get_mut) does, forgets any failure, and gives the value as it
    /// was left.
    ///
    /// # Panics
    ///
    /// If the value was to come from a job that failed before it returned one.
    #[track_caller]
    pub fn recover(&mut self) -> &mut T {
        self.order.wait_for_users("recover()");
        let outcome = self.handle().join();
        // SAFETY: every user has finished, and no other can be scheduled while we are borrowed.
        let value = unsafe { self.cell().slot() };
        if let (None, Err(error)) = (&value, outcome) {
            panic!("there is no value to recover, because {error}");
        }
        self.order.forget_writer();
        self.get_mut()
    }

    /// Waits as [`get_mut`](Self::get_mut) does, and unwraps the value.
    ///
    /// # Panics
    ///
    /// Where `get_mut` would.
    #[track_caller]
    pub fn into_inner(mut self) -> T {
        self.order.wait_for_users("into_inner()");
        self.get_mut();
        // SAFETY: every user has finished, and we are the owner.
        unsafe { self.cell().slot() }.take().expect("`get_mut` has just given the value")
    }

    /// The last job that was scheduled to write the value.
    #[must_use]
    pub fn handle(&self) -> JobHandle {
        JobHandle::of(self.order.writer().cloned())
    }

    /// Passes a part of a container to a job that reads it.
    ///
    /// Order is kept for the whole container. A range that does not fit fails the job.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Slice<'_, T> {
        Slice { container: self, window: Window::new(&range) }
    }

    /// Passes a part of a container to a job that writes it.
    ///
    /// Order is kept for the whole container. A range that does not fit fails the job.
    #[must_use = "pass this to a job"]
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> &mut SliceMut<T> {
        SliceMut::new(self, Window::new(&range))
    }

    /// Passes a container to `#[each] row: &[T]`, in rows of `row_len`. The last may be short.
    pub fn chunks(&self, row_len: usize) -> Chunks<'_, T> {
        self.slice(..).chunks(row_len)
    }

    /// Passes a container to `#[each] row: &mut [T]`, in rows of `row_len`. The last may be short.
    pub fn chunks_mut(&mut self, row_len: usize) -> ChunksMut<'_, T> {
        self.slice_mut(..).chunks_mut(row_len)
    }

    /// Passes a container of `T` as one of `[T; N]`, to read: the pixels of an image, say.
    ///
    /// The body then knows their length, which [`chunks`](Self::chunks) cannot tell it. If elements
    /// are left over, the job fails.
    pub fn as_chunks<const N: usize>(&self) -> Arrays<'_, T, N> {
        self.slice(..).as_chunks()
    }

    /// Passes a container of `T` as one of `[T; N]`, to write. If elements are left over, the job
    /// fails.
    ///
    /// ```
    /// use piecework::prelude::*;
    ///
    /// let mut rgba = Tracked::new(vec![0_u8; 8]);
    /// for_each(rgba.as_chunks_mut::<4>(), |[_, _, _, alpha]| *alpha = 255).schedule();
    /// assert_eq!(*rgba.get(), [0, 0, 0, 255, 0, 0, 0, 255]);
    /// ```
    #[must_use = "pass this to a job"]
    pub fn as_chunks_mut<const N: usize>(&mut self) -> &mut ArraysMut<T, N> {
        self.slice_mut(..).as_chunks_mut()
    }

    #[inline]
    fn cell(&self) -> CellPtr<T> {
        // SAFETY: `with` made the order for a `T`, and `T` is invariant.
        unsafe { CellPtr::new(self.order.cell()) }
    }

    /// What a reading job borrows until it is scheduled, and what it keeps.
    #[inline]
    pub(crate) fn for_reader(&self) -> (&Order, CellPtr<T>) {
        (&self.order, self.cell())
    }

    /// What a writing job borrows until it is scheduled, and what it keeps.
    #[inline]
    pub(crate) fn for_writer(&mut self) -> (Writing<'_>, CellPtr<T>) {
        let cell = self.cell();
        (Writing::new(&mut self.order), cell)
    }
}

fn poll_writer(writer: &JobRef) -> Result<(), AccessError> {
    if !wait::poll(writer) {
        return Err(AccessError::being_written(writer));
    }
    wait::wait_for(writer).map_err(|failure| AccessError::failed(JobError::report(writer, failure)))
}

impl<T: Default + Send + Sync + 'static> Default for Tracked<T> {
    #[track_caller]
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: Send + Sync + 'static> From<T> for Tracked<T> {
    #[track_caller]
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

/// Never waits, and never runs a job.
impl<T: fmt::Debug> fmt::Debug for Tracked<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut debug = f.debug_tuple("Tracked");
        match self.order.writer().map(|writer| (writer.outcome(), &writer.label().name)) {
            Some((None, name)) => debug.field(&format_args!("<waiting for {name}>")),
            Some((Some(Err(_)), name)) => debug.field(&format_args!("<{name} failed>")),
            None | Some((Some(Ok(())), _)) => debug.field(self.get()),
        };
        debug.finish()
    }
}

// As with a mutex, a job's panic marks the value, and `recover` is the way past the mark.
impl<T> UnwindSafe for Tracked<T> {}
impl<T> RefUnwindSafe for Tracked<T> {}
