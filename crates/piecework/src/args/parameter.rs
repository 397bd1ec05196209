//! Parameters: how a job's body takes its arguments, call by call.
//!
//! A job drives its parameters in this order: `open`, `survey` if it gathers, `prepare`, then for
//! each batch `begin`, `lend` for each run of its calls, and `end`, and at last `close`. A job that
//! runs once has one batch. The safety of each step rests on that order, called *the protocol* below,
//! and on this: calls that overlap in time have disjoint ranges and different segments.
//!
//! If the survey finds that parts are optional, a job's first segments may be *direct*: their batches
//! come one after another, in order, and need no `prepare`. It must still precede any other batch.
#![allow(unsafe_code)]

use std::ops::Range;

use piecework_core::misuse;

/// Names what a parameter lends for `'x`. The second argument implies `Self: 'x`, which a generic
/// associated type cannot do under `for<'x>`.
pub trait Lend<'x, Implied = &'x Self> {
    type Item;
}

pub type Item<'x, P> = <P as Lend<'x>>::Item;

/// A batch's place among those of a job that gathers.
#[derive(Clone, Copy, Default)]
pub struct Batch {
    /// The batches of a *segment* run one after another, and are merged as they go.
    pub(crate) segment: usize,
    /// Whether an earlier batch of the segment has run.
    pub(crate) follows: bool,
    pub(crate) is_direct: bool,
}

/// How a job's batches fall into segments.
#[derive(Clone, Copy)]
pub struct Segmentation {
    pub(crate) segments: usize,
    /// Whether any batch follows another.
    pub(crate) merges_within_segments: bool,
}

impl Segmentation {
    /// That of a job that runs once.
    pub(crate) const ONCE: Self = Self { segments: 1, merges_within_segments: false };
}

/// The bytes that it takes to make and to merge a job's parts.
#[derive(Clone, Copy, Default)]
pub struct PartCosts {
    /// `None` if no gather has a part for each batch.
    pub(crate) per_batch: Option<usize>,
    pub(crate) per_thread: usize,
    /// Whether any gather needs a part for every batch, so that none can be direct.
    pub(crate) are_required: bool,
}

impl PartCosts {
    #[inline]
    fn and(self, other: Self) -> Self {
        let per_batch = [self.per_batch, other.per_batch].into_iter().flatten();
        Self {
            per_batch: per_batch.reduce(usize::saturating_add),
            per_thread: self.per_thread.saturating_add(other.per_thread),
            are_required: self.are_required || other.are_required,
        }
    }
}

pub trait Parameter: for<'x> Lend<'x> + Send {
    type View;

    /// Whether some calls are known to be larger than others. See [`Self::weight_before`].
    const UNEVEN: bool = false;
    /// Whether the body can see where batches begin and end.
    const GATHERS: bool = false;

    /// # Safety
    ///
    /// The job is running, and this is called once. `self` is not touched while the view is used.
    unsafe fn open(&mut self, lengths: &mut Lengths) -> Self::View;

    /// `is_implicit` says that the user has neither asked to see the batches nor said how long they are.
    ///
    /// # Safety
    ///
    /// The protocol.
    #[inline(always)]
    unsafe fn survey(_view: &mut Self::View, _calls: usize, _is_implicit: bool) -> PartCosts {
        PartCosts::default()
    }

    /// How many elements the calls before `call` have in their uneven rows. It never falls.
    ///
    /// # Safety
    ///
    /// The view is open, and `call` is at most the length that `open` gave.
    #[inline(always)]
    unsafe fn weight_before(_view: &Self::View, _call: usize) -> usize {
        0
    }

    /// The end of the longest *run* at the front of `calls`: those that can be lent at once. It is
    /// past the start, unless `calls` is empty.
    #[inline(always)]
    fn run_end(_view: &Self::View, calls: Range<usize>) -> usize {
        calls.end
    }

    /// # Safety
    ///
    /// The protocol. No batch is under way, and the first `done` segments were direct.
    unsafe fn prepare(_view: &mut Self::View, _segmentation: Segmentation, _done: usize) {}

    /// # Safety
    ///
    /// The protocol. The batch is direct, or its segment is one that `prepare` was told of.
    #[inline(always)]
    unsafe fn begin(_view: &Self::View, _batch: Batch) {}

    /// # Safety
    ///
    /// The protocol. `range` is within the length that `open` gave, and is a run or a part
    /// of one. It is empty only in a job that runs once, which has no rows. The item is gone before the next step of its batch.
    unsafe fn lend<'x>(view: &'x Self::View, range: Range<usize>, batch: Batch) -> Item<'x, Self>
    where
        Self: 'x;

    /// # Safety
    ///
    /// The protocol.
    #[inline(always)]
    unsafe fn end(_view: &Self::View, _batch: Batch) {}

    /// # Safety
    ///
    /// The protocol: every batch has ended. The first `direct` segments were direct.
    unsafe fn close(_view: &mut Self::View, _direct: usize) {}
}

/// A parameter that a parallel job may have.
///
/// # Safety
///
/// Other threads may call `begin`, `lend` and `end` on its view, at the same time.
pub unsafe trait Concurrent: Parameter {}

/// Arguments that have been split. The access covers every source in the parameters.
pub struct Bound<A, P> {
    access: A,
    parameters: P,
}

impl<A, P> Bound<A, P> {
    /// # Safety
    ///
    /// `access` covers every source in `parameters`, in the mode that it is opened in.
    #[inline]
    pub(super) unsafe fn new(access: A, parameters: P) -> Self {
        Self { access, parameters }
    }

    #[inline]
    pub(crate) fn into_parts(self) -> (A, P) {
        (self.access, self.parameters)
    }
}

/// The end of a list of parameters.
#[inline]
pub fn none() -> Bound<(), ()> {
    Bound { access: (), parameters: () }
}

/// Puts a parameter in front of a list.
#[inline]
pub fn pair<A, P, B, Q>(first: Bound<A, P>, rest: Bound<B, Q>) -> Bound<(A, B), (P, Q)> {
    Bound { access: (first.access, rest.access), parameters: (first.parameters, rest.parameters) }
}

/// `Option<&T>` or `Option<&mut T>`.
#[inline]
pub fn optional<A, P>(argument: Option<Bound<A, P>>) -> Bound<Option<A>, Option<P>> {
    let (access, parameters) = argument.map(|bound| (bound.access, bound.parameters)).unzip();
    Bound { access, parameters }
}

/// Checks that a job's iterated parameters agree on its length.
pub struct Lengths {
    /// Of the iterated parameters, in order. A closure's have none.
    names: &'static [&'static str],
    seen: usize,
    /// The first length, and whose it is.
    first: Option<(usize, usize)>,
}

impl Lengths {
    #[inline]
    pub(crate) fn new(names: &'static [&'static str]) -> Self {
        Self { names, seen: 0, first: None }
    }

    /// Notes the next iterated parameter. `None` follows the others.
    #[inline]
    pub(super) fn note(&mut self, len: Option<usize>) {
        match (len, self.first) {
            (Some(len), Some(first)) if len != first.0 => self.mismatch(first, len),
            (Some(len), None) => self.first = Some((len, self.seen)),
            _ => {}
        }
        self.seen += 1;
    }

    #[inline]
    pub(crate) fn agreed(&self) -> usize {
        self.first.map_or_else(|| self.unbounded(), |(len, _)| len)
    }

    fn name(&self, position: usize) -> String {
        let unnamed = || format!("argument {}", position + 1);
        self.names.get(position).map_or_else(unnamed, |name| format!("`{name}`"))
    }

    #[cold]
    fn mismatch(&self, (first_len, first): (usize, usize), len: usize) -> ! {
        let (first, name) = (self.name(first), self.name(self.seen));
        misuse(format_args!(
            "{first} has length {first_len} but {name} has length {len}; a parallel job takes \
             them in step, so pass equal lengths, or a `slice` of the longer"
        ))
    }

    #[cold]
    fn unbounded(&self) -> ! {
        let name = self.name(0);
        misuse(format_args!("{name} is `..` but nothing else has a length to follow; pass `0..n`"))
    }
}

impl<'x, P: Lend<'x>> Lend<'x> for Option<P> {
    type Item = Option<P::Item>;
}

/// Lends what is there, and nothing more: no gather or row is ever optional.
impl<P: Parameter> Parameter for Option<P> {
    type View = Option<P::View>;

    unsafe fn open(&mut self, lengths: &mut Lengths) -> Self::View {
        const { assert!(!P::GATHERS && !P::UNEVEN) };
        // SAFETY: the caller's promise.
        self.as_mut().map(|parameter| unsafe { parameter.open(lengths) })
    }

    #[inline(always)]
    unsafe fn lend<'x>(view: &'x Self::View, range: Range<usize>, batch: Batch) -> Item<'x, Self>
    where
        Self: 'x,
    {
        // SAFETY: the caller's promise.
        view.as_ref().map(|view| unsafe { P::lend(view, range, batch) })
    }
}

// SAFETY: it only forwards.
unsafe impl<P: Concurrent> Concurrent for Option<P> {}

macro_rules! parameter_for_tuple {
    ($($name:ident $index:tt)*) => {
        impl<'x, $($name: Lend<'x>),*> Lend<'x> for ($($name,)*) {
            type Item = ($($name::Item,)*);
        }

        #[allow(unused_variables, unused_unsafe, clippy::unused_unit, reason = "the empty tuple")]
        impl<$($name: Parameter),*> Parameter for ($($name,)*) {
            type View = ($($name::View,)*);

            const UNEVEN: bool = false $(|| $name::UNEVEN)*;
            const GATHERS: bool = false $(|| $name::GATHERS)*;

            #[inline]
            unsafe fn open(&mut self, lengths: &mut Lengths) -> Self::View {
                // SAFETY: the caller's promise.
                unsafe { ($(self.$index.open(lengths),)*) }
            }

            #[inline(always)]
            unsafe fn survey(view: &mut Self::View, calls: usize, is_implicit: bool) -> PartCosts {
                // SAFETY: the caller's promise.
                unsafe { PartCosts::default()$(.and($name::survey(&mut view.$index, calls, is_implicit)))* }
            }

            #[inline(always)]
            unsafe fn weight_before(view: &Self::View, call: usize) -> usize {
                // SAFETY: the caller's promise.
                unsafe { 0_usize$(.saturating_add($name::weight_before(&view.$index, call)))* }
            }

            #[inline(always)]
            fn run_end(view: &Self::View, calls: Range<usize>) -> usize {
                calls.end$(.min($name::run_end(&view.$index, calls.clone())))*
            }

            #[inline]
            unsafe fn prepare(view: &mut Self::View, segmentation: Segmentation, done: usize) {
                // SAFETY: the caller's promise.
                unsafe { $($name::prepare(&mut view.$index, segmentation, done);)* }
            }

            #[inline(always)]
            unsafe fn begin(view: &Self::View, batch: Batch) {
                // SAFETY: the caller's promise.
                unsafe { $($name::begin(&view.$index, batch);)* }
            }

            #[inline(always)]
            unsafe fn lend<'x>(
                view: &'x Self::View,
                range: Range<usize>,
                batch: Batch,
            ) -> Item<'x, Self> where Self: 'x {
                // SAFETY: the caller's promise.
                unsafe { ($($name::lend(&view.$index, range.clone(), batch),)*) }
            }

            #[inline(always)]
            unsafe fn end(view: &Self::View, batch: Batch) {
                // SAFETY: the caller's promise.
                unsafe { $($name::end(&view.$index, batch);)* }
            }

            #[inline]
            unsafe fn close(view: &mut Self::View, direct: usize) {
                // SAFETY: the caller's promise.
                unsafe { $($name::close(&mut view.$index, direct);)* }
            }
        }

        // SAFETY: it only forwards.
        unsafe impl<$($name: Concurrent),*> Concurrent for ($($name,)*) {}
    };
}
parameter_for_tuple!();
crate::tuples::for_each_tuple!(parameter_for_tuple);
