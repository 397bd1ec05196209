//! Jobs that need no macro. They are compiled once, for the baseline CPU level.

use std::any::type_name;

use super::Job;
use super::declared::{once, parallel};
use super::parallel::BatchBody;
use crate::args::{Arguments, EachArguments, Element, Item, Iterated, bind};
use crate::cpu::copies::CopyId;

/// A job that calls a closure once.
///
/// ```
/// use piecework::prelude::*;
///
/// let answer = job(|| 6 * 7).schedule_value();
/// assert_eq!(*answer.get(), 42);
/// ```
#[inline]
pub fn job<'env, F, R>(body: F) -> impl Job<'env, Output = R>
where
    F: FnOnce() -> R + Send + 'env,
{
    once(type_name::<F>(), bind::none(), move |()| __piecework_closure_entry(body, |body| body()))
}

/// A job that calls a closure once, with references to tracked values. See [`Arguments`].
///
/// ```
/// use piecework::prelude::*;
///
/// let hits = Tracked::new(vec![3, 4]);
/// let mut health = Tracked::new(10);
/// job_with((&hits, &mut health), |(hits, health)| *health -= hits.iter().sum::<i32>()).schedule();
/// assert_eq!(*health.get(), 3);
/// ```
#[inline]
pub fn job_with<'env, A, F, R>(arguments: A, body: F) -> impl Job<'env, Output = R>
where
    A: Arguments<'env>,
    F: FnOnce(Item<'_, A::Parameters>) -> R + Send + 'env,
{
    let body =
        move |item: Item<'_, A::Parameters>| __piecework_closure_entry(body, |body| body(item));
    once(type_name::<F>(), arguments.bind(), body)
}

/// A parallel job that calls a closure for each element, row or index. See [`EachArguments`].
///
/// ```
/// use piecework::prelude::*;
///
/// let mut position = Tracked::new(vec![0.0; 1000]);
/// let velocity = Tracked::new(vec![2.0; 1000]);
/// for_each((&mut position, &velocity), |(p, v)| *p += v * 0.5).schedule();
/// assert_eq!(position.get()[999], 1.0);
/// ```
#[inline]
pub fn for_each<'env, A, F>(arguments: A, body: F) -> impl Job<'env, Output = ()>
where
    A: EachArguments<'env>,
    F: Fn(Element<'_, A::Parameters>) + Send + Sync + 'env,
{
    parallel::<_, _, _, false>(type_name::<F>(), &[], arguments.bind(), EachCall(body))
}

/// Gives a closure's code a symbol of its own. `cargo piecework` finds closure jobs by this name.
#[inline(never)]
fn __piecework_closure_entry<F, R>(body: F, call: impl FnOnce(F) -> R) -> R {
    crate::identity::keep_apart(&body);
    call(body)
}

struct EachCall<F>(F);

#[allow(unsafe_code)]
impl<P: Iterated, F: Fn(Element<'_, P>) + Send + Sync> BatchBody<P> for EachCall<F> {
    #[inline(always)]
    unsafe fn call(&self, _: CopyId, count: usize, item: Item<'_, P>) {
        // SAFETY: the caller's promise.
        unsafe { P::run_batch(&self.0, count, item) }
    }
}
