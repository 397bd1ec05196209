//! What generated code needs so that one mistake gives one error. No soundness rests on it.
//!
//! A job's constructor checks its parameters' types too, but its errors are about private types. So
//! each parameter first goes through a check of its own, which gives it back by way of a *verdict*
//! that rustc has to infer. If the check fails, rustc does not know what it gave, and says no more.

use crate::gathering::Gather;

/// That a check has passed, once rustc has inferred which one it is.
pub trait Verdict {
    /// `B` itself.
    type Of<B>;

    /// Gives `bound` back.
    fn of<B>(bound: B) -> Self::Of<B>;
}

/// Two verdicts, because rustc would settle for a sole candidate without looking at its bounds.
pub struct Passed<const IS_DECOY: bool>;

impl<const IS_DECOY: bool> Verdict for Passed<IS_DECOY> {
    type Of<B> = B;

    #[inline(always)]
    fn of<B>(bound: B) -> B {
        bound
    }
}

pub trait Unimplemented {}

/// `J`, if rustc can infer the verdict.
pub type Checked<V, J> = <V as Verdict>::Of<J>;

/// Declares the public name of a sealed trait of arguments. Its last parameter is a verdict.
macro_rules! argument_trait {
    ($(#[$attribute:meta])* $name:ident[$($declared:tt)*] as [$($used:tt)*]: $sealed:path) => {
        $(#[$attribute])*
        pub trait $name<$($declared)* V = $crate::args::checks::Passed<false>>: $sealed {}

        #[diagnostic::do_not_recommend]
        impl<$($declared)* A: ?Sized + $sealed> $name<$($used)*> for A {}

        #[diagnostic::do_not_recommend]
        impl<$($declared)* A: ?Sized + $sealed + $crate::args::checks::Unimplemented>
            $name<$($used)* $crate::args::checks::Passed<true>> for A {}
    };
}
pub(super) use argument_trait;

macro_rules! checks {
    ($($(#[$message:meta])* $name:ident: [$($bounds:tt)*];)*) => {$(
        $(#[$message])*
        /// A parameter's check.
        pub trait $name<V>: $($bounds)* {}

        #[diagnostic::do_not_recommend]
        #[allow(clippy::needless_maybe_sized, reason = "some of the bounds imply `Sized`")]
        impl<T: ?Sized + $($bounds)*> $name<Passed<false>> for T {}
        #[diagnostic::do_not_recommend]
        #[allow(clippy::needless_maybe_sized, reason = "as above")]
        impl<T: ?Sized + $($bounds)* + Unimplemented> $name<Passed<true>> for T {}
    )*};
}

checks! {
    #[diagnostic::on_unimplemented(
        message = "a job cannot share `{Self}` between threads, because it is not `Sync`",
        label = "other threads would read this",
        note = "use an atomic or a `Mutex` for a `Cell` or `RefCell`, and an `Arc` for an `Rc`"
    )]
    IsSync: [Sync];

    #[diagnostic::on_unimplemented(
        message = "a job cannot take `{Self}` to another thread, because it is not `Send`",
        label = "the job may run on any thread",
        note = "use an `Arc` for an `Rc`, or make the value inside the job"
    )]
    IsSend: [Send];

    #[diagnostic::on_unimplemented(
        message = "a parallel job cannot take `{Self}` by value, unless it is `Copy` and `Send`",
        label = "every call of the body would need its own",
        note = "take it as `&{Self}`, and pass a `Tracked`, an `Arc` or a plain borrow"
    )]
    IsCopy: [Copy + Send];

    #[diagnostic::on_unimplemented(
        message = "`{Self}` cannot be gathered",
        label = "a `#[gather]` parameter's type must implement `Gather`",
        note = "`piecework::gather` has wrappers that say how to merge, such as `Sum` and `Max`"
    )]
    IsGather: [Gather];
}

/// Passes on a parameter whose type is `Sync`.
#[inline(always)]
pub fn if_sync<T: ?Sized + IsSync<V>, V: Verdict, B>(bound: B) -> V::Of<B> {
    V::of(bound)
}

/// Passes on a parameter whose type is `Send`.
#[inline(always)]
pub fn if_send<T: ?Sized + IsSend<V>, V: Verdict, B>(bound: B) -> V::Of<B> {
    V::of(bound)
}

/// Passes on a parameter whose type is `Copy` and `Send`.
#[inline(always)]
pub fn if_copy<T: IsCopy<V>, V: Verdict, B>(bound: B) -> V::Of<B> {
    V::of(bound)
}

/// Passes on a parameter whose type is `Gather`.
#[inline(always)]
pub fn if_gather<T: IsGather<V>, V: Verdict, B>(bound: B) -> V::Of<B> {
    V::of(bound)
}

/// Mentions a borrow in a job's return type. Without it, rustc follows a conflict between two
/// borrows with advice on how to edit the macro's output.
pub trait Borrows<'a> {}

impl<T> Borrows<'_> for T {}

/// The `T` of a `&'a T`. A trait object gets the same default lifetime here as it does there.
#[allow(type_alias_bounds, reason = "the bound sets that default")]
pub type Behind<'a, T: ?Sized + 'a> = T;
