//! The parallel jobs that `#[job]` declares.

use super::declared::{Declared, parallel};
use super::parallel::BatchBody;
use super::work::Parallel;
use crate::args::{Bound, Concurrent, Item};
use crate::cpu::copies::{Choices, Copies, CopyId};
use crate::tracked::Access;

/// Generated code, which is given a copy to run, a batch's length and its slices, and checks the
/// length against the slices.
pub struct Generated<F, const HIGHEST: u8, const LANES: bool>(F);

#[allow(unsafe_code)]
impl<P, F, const HIGHEST: u8, const LANES: bool> BatchBody<P> for Generated<F, HIGHEST, LANES>
where
    P: Concurrent,
    F: Fn(CopyId, usize, Item<'_, P>) + Send + Sync,
{
    const CHOICES: Option<Choices> = Some(Copies::<HIGHEST, LANES>::CHOICES);

    #[inline(always)]
    unsafe fn call(&self, copy: CopyId, count: usize, item: Item<'_, P>) {
        self.0(copy, count, item);
    }
}

macro_rules! constructor {
    ($(#[$doc:meta])* $constructor:ident, $batched:literal) => {
        $(#[$doc])*
        #[inline]
        pub fn $constructor<'env, A, P, F, const HIGHEST: u8, const LANES: bool>(
            name: &'static str,
            iterated_names: &'static [&'static str],
            arguments: Bound<A, P>,
            _: Copies<HIGHEST, LANES>,
            body: F,
        ) -> Declared<'env, A, Parallel<P, Generated<F, HIGHEST, LANES>, $batched>>
        where
            A: Access,
            P: Concurrent + 'env,
            F: Fn(CopyId, usize, Item<'_, P>) + Send + Sync + 'env,
        {
            parallel(name, iterated_names, arguments, Generated(body))
        }
    };
}

constructor!(
    /// A job with `#[each]` parameters.
    each,
    false
);
constructor!(
    /// A job with `#[batch]` parameters.
    batched,
    true
);
