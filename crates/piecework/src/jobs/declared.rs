//! The one implementation of [`Job`], which hands work to the scheduler.
#![allow(unsafe_code)]

use std::borrow::Cow;
use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop, needs_drop};
use std::num::NonZero;
use std::panic::Location;

use piecework_core::submit::{self, OnCancel, Ran, Step};
use piecework_core::{
    AbortOnUnwind, Cancelled, Failure, JobRef, Label, Name, Payload, Prerequisites, Priority,
    Unpublished, WeightedRef,
};
use piecework_trace::order as trace;

use super::Job;
use super::batching::Tuning;
use super::options::Options;
use super::parallel::BatchBody;
use super::sealed::Sealed;
use super::work::{Once, Parallel, Work};
use crate::args::{Bound, Concurrent, Item, Parameter};
use crate::tracked::{Access, CellPtr};
use crate::{JobError, JobHandle, Scope, Tracked};

/// `access` covers the tracked sources in `work`, and the plain borrows there last for `'env`.
pub struct Declared<'env, A, W> {
    access: A,
    work: W,
    options: Options,
    _env: PhantomData<&'env ()>,
}

impl<'env, A: Access, W: Work + 'env> Declared<'env, A, W> {
    #[inline]
    pub(super) fn new(name: &'static str, access: A, work: W) -> Self {
        Self { access, work, options: Options::new(name), _env: PhantomData }
    }

    /// Schedules the job, with `extra` access for what `adapt` adds to its work.
    ///
    /// # Safety
    ///
    /// `'env` never ends, or outlasts `scope`.
    #[inline]
    #[track_caller]
    unsafe fn submit<V: Work>(
        self,
        scope: Option<&Scope<'_, '_>>,
        extra: impl Access,
        adapt: impl FnOnce(W) -> V,
    ) -> WeightedRef {
        let Self { access, work, options, .. } = self;
        // As in `after`.
        let (priority, work) = (options.priority, ManuallyDrop::new(work));
        let mut access = (access, extra);
        let mut prerequisites = Prerequisites::default();
        let name = ManuallyDrop::new(options.move_into(&mut prerequisites));
        access.follow(&mut prerequisites);
        let (name, work) = (ManuallyDrop::into_inner(name), ManuallyDrop::into_inner(work));
        let label = Label { name, location: Location::caller(), trace: prerequisites.trace };
        // Unwinding from here on would end borrows that the job relies on.
        let guard = AbortOnUnwind;
        // SAFETY: `register` comes next. The payload's tracked borrows are kept alive by the uses,
        // and its plain ones by the caller's promise: a scope outlasts the jobs that it adopts.
        let job = unsafe {
            let payload = Scheduled { work: adapt(work), _uses: access.uses() };
            Unpublished::job(label, &mut prerequisites, payload)
        };
        let mut record = ManuallyDrop::new(job.weighted(|job| schedule(job, priority)));
        // SAFETY: the job follows what the access named, and has its uses. It may be running already,
        // but its containers are still borrowed, so nobody can have looked at their order.
        unsafe { access.register(&mut record) };
        scope.inspect(|scope| scope.adopt(record.split_one()));
        mem::forget(guard);
        ManuallyDrop::into_inner(record)
    }

    /// # Safety
    ///
    /// As for [`Self::submit`].
    #[track_caller]
    unsafe fn submit_for_value(self, scope: Option<&Scope<'_, '_>>) -> Tracked<W::Output>
    where
        W::Output: Send + Sync + 'static,
    {
        let mut value = Tracked::unproduced();
        let (access, result) = value.for_writer();
        // SAFETY: the caller's promise.
        unsafe { self.submit(scope, access, |work| Producing { work, result }) };
        value
    }

    #[inline(always)]
    #[track_caller]
    fn run_here(self, on_cancel: OnCancel) -> Result<W::Output, JobError> {
        let Self { mut access, work, options, .. } = self;
        let priority = options.priority;
        let mut prerequisites = Prerequisites::default();
        let name = options.move_into(&mut prerequisites);
        access.follow(&mut prerequisites);
        let mut label = Label { name, location: Location::caller(), trace: prerequisites.trace };
        trace::scheduled(&mut label);
        let (mut work, mut output) = (Some(work), None);
        let mut step = |step| {
            match &mut work {
                // SAFETY: `submit::run` asks once, after the prerequisites. `access` borrows the
                // containers all the while, so they are alive and no later job is scheduled.
                Some(work) if step == Step::Run => output = Some(unsafe { work.run() }?),
                _ => drop(work.take()),
            }
            Ok(())
        };
        let outcome = submit::run(
            &label,
            priority,
            on_cancel,
            needs_drop::<W>(),
            &mut prerequisites,
            &mut step,
        );
        // SAFETY: a job ends after its prerequisites, even if it fails.
        let poison = |failure| unsafe { access.poison(&JobRef::failed(label.clone(), failure)) };
        match outcome {
            Ok(Ran::ToEnd) => {}
            Ok(Ran::CutShort) => poison(Failure::cancellation(&label)),
            Err(failure) => {
                piecework_core::contain(|| drop(output));
                poison(failure.clone());
                return Err(JobError::report_for(Some(&label), &failure));
            }
        }
        Ok(output.expect("the job has run"))
    }

    #[inline]
    #[track_caller]
    fn nonzero(&mut self, option: &str, value: usize) -> NonZero<usize> {
        match NonZero::new(value) {
            Some(value) => value,
            None => zero_option(self.options.take_name(), option),
        }
    }
}

#[inline]
fn schedule(mut job: Unpublished<'_>, priority: Option<Priority>) -> JobRef {
    trace::scheduled(job.label_mut());
    submit::schedule(job, priority)
}

#[cold]
#[track_caller]
fn zero_option(name: Name, option: &str) -> ! {
    panic!("job {name} was given a {option} of 0; it must be at least 1")
}

/// The uses come last, so that a tracked value outlives all that may point into it.
struct Scheduled<W, U> {
    work: W,
    _uses: U,
}

impl<W: Work, U: Send> Payload for Scheduled<W, U> {
    #[inline]
    unsafe fn run(&mut self) -> Result<(), Cancelled> {
        // SAFETY: the record follows what the access named, and is registered as its user.
        unsafe { self.work.run() }.map(drop)
    }
}

/// Work whose result goes into a new tracked value.
struct Producing<W: Work> {
    work: W,
    result: CellPtr<W::Output>,
}

impl<W: Work> Work for Producing<W> {
    type Output = ();

    fn tuning(&mut self) -> Option<&mut Tuning> {
        self.work.tuning()
    }

    unsafe fn run(&mut self) -> Result<(), Cancelled> {
        // SAFETY: the caller's promise, which covers the result: this job is its writer.
        unsafe {
            let output = self.work.run()?;
            *self.result.slot() = Some(output);
        }
        Ok(())
    }
}

impl<A, W> Sealed for Declared<'_, A, W> {}

impl<'env, A: Access, W: Work> Job<'env> for Declared<'env, A, W>
where
    W: 'env,
{
    type Output = W::Output;

    #[inline(always)]
    fn after(self, prerequisite: &JobHandle) -> Self {
        // Nothing here panics, but a path that could drop the job would force it into memory.
        let mut job = ManuallyDrop::new(self);
        if let Some(record) = prerequisite.record() {
            job.options.follow(record);
        }
        ManuallyDrop::into_inner(job)
    }

    #[inline]
    fn batch_size(mut self, calls: usize) -> Self {
        let calls = self.nonzero("batch size", calls);
        if let Some(tuning) = self.work.tuning() {
            tuning.batch_size = Some(calls);
        }
        self
    }

    #[inline]
    fn max_threads(mut self, threads: usize) -> Self {
        let threads = self.nonzero("thread limit", threads);
        if let Some(tuning) = self.work.tuning() {
            tuning.max_threads = Some(threads);
        }
        self
    }

    #[inline]
    fn named(mut self, name: impl Into<Cow<'static, str>>) -> Self {
        self.options.rename(name.into());
        self
    }

    #[inline]
    fn priority(mut self, priority: Priority) -> Self {
        self.options.priority = Some(priority);
        self
    }

    #[inline]
    fn schedule(self) -> JobHandle
    where
        'env: 'static,
    {
        // SAFETY: `'env` never ends.
        JobHandle::of_new_job(unsafe { self.submit(None, (), |work| work) })
    }

    fn schedule_value(self) -> Tracked<W::Output>
    where
        'env: 'static,
        W::Output: Send + Sync + 'static,
    {
        // SAFETY: `'env` never ends.
        unsafe { self.submit_for_value(None) }
    }

    #[inline]
    fn schedule_in<'scope>(self, scope: &'scope Scope<'scope, '_>) -> JobHandle
    where
        'env: 'scope,
    {
        // SAFETY: `'env` outlasts the scope.
        JobHandle::of_new_job(unsafe { self.submit(Some(scope), (), |work| work) })
    }

    fn schedule_value_in<'scope>(self, scope: &'scope Scope<'scope, '_>) -> Tracked<W::Output>
    where
        'env: 'scope,
        W::Output: Send + Sync + 'static,
    {
        // SAFETY: `'env` outlasts the scope.
        unsafe { self.submit_for_value(Some(scope)) }
    }

    #[inline]
    fn run(self) -> W::Output {
        match self.run_here(OnCancel::RunToEnd) {
            Ok(output) => output,
            Err(error) => error.raise(),
        }
    }

    #[inline]
    fn try_run(self) -> Result<W::Output, JobError> {
        self.run_here(OnCancel::Stop)
    }
}

/// A job that runs once.
#[inline]
pub fn once<'env, A, P, F, R>(
    name: &'static str,
    arguments: Bound<A, P>,
    body: F,
) -> Declared<'env, A, Once<P, F>>
where
    A: Access,
    P: Parameter + 'env,
    F: FnOnce(Item<'_, P>) -> R + Send + 'env,
{
    let (access, parameters) = arguments.into_parts();
    Declared::new(name, access, Once { parameters, body: Some(body) })
}

#[inline]
pub(super) fn parallel<'env, A, P, B, const BATCHED: bool>(
    name: &'static str,
    iterated_names: &'static [&'static str],
    arguments: Bound<A, P>,
    body: B,
) -> Declared<'env, A, Parallel<P, B, BATCHED>>
where
    A: Access,
    P: Concurrent + 'env,
    B: BatchBody<P> + 'env,
{
    let (access, parameters) = arguments.into_parts();
    let work = Parallel { parameters, body, iterated_names, tuning: Tuning::default() };
    Declared::new(name, access, work)
}
