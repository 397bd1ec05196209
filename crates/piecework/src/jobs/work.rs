//! Calling a job's body with its parameters: once, or batch by batch on many threads.
#![allow(unsafe_code)]

use piecework_core::Cancelled;

use super::batching::Tuning;
use super::parallel::{BatchBody, run_calls};
use crate::args::{Batch, Concurrent, Item, Lengths, Parameter, Segmentation};

/// A job's parameters and its body.
pub trait Work: Send {
    type Output;

    /// `None` for a job that has no batches to tune.
    fn tuning(&mut self) -> Option<&mut Tuning>;

    /// # Safety
    ///
    /// Called at most once, while the containers of the parameters' `Access` are alive, after the
    /// jobs that it named have finished, and before any that follow this one have started.
    unsafe fn run(&mut self) -> Result<Self::Output, Cancelled>;
}

pub struct Once<P, F> {
    pub(super) parameters: P,
    pub(super) body: Option<F>,
}

impl<P: Parameter, F: FnOnce(Item<'_, P>) -> R + Send, R> Work for Once<P, F> {
    type Output = R;

    fn tuning(&mut self) -> Option<&mut Tuning> {
        None
    }

    #[inline]
    unsafe fn run(&mut self) -> Result<R, Cancelled> {
        let body = self.body.take().expect("a job runs once");
        let batch = Batch::default();
        // SAFETY: the caller's promise, and these are the protocol's steps for one batch. Its range
        // is empty, which is within any length.
        unsafe {
            let mut view = self.parameters.open(&mut Lengths::new(&[]));
            P::survey(&mut view, 1, false);
            P::prepare(&mut view, Segmentation::ONCE, 0);
            P::begin(&view, batch);
            let output = body(P::lend(&view, 0..0, batch));
            P::end(&view, batch);
            P::close(&mut view, 0);
            Ok(output)
        }
    }
}

/// `BATCHED` says whether the body sees where batches end.
pub struct Parallel<P, B, const BATCHED: bool> {
    pub(super) parameters: P,
    pub(super) body: B,
    pub(super) iterated_names: &'static [&'static str],
    pub(super) tuning: Tuning,
}

impl<P: Concurrent, B: BatchBody<P>, const BATCHED: bool> Work for Parallel<P, B, BATCHED> {
    type Output = ();

    fn tuning(&mut self) -> Option<&mut Tuning> {
        Some(&mut self.tuning)
    }

    unsafe fn run(&mut self) -> Result<(), Cancelled> {
        let mut lengths = Lengths::new(self.iterated_names);
        // SAFETY: the caller's promise.
        unsafe {
            let view = &mut self.parameters.open(&mut lengths);
            run_calls::<P, B, BATCHED>(view, lengths.agreed(), &self.body, self.tuning)
        }
    }
}
