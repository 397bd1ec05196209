//! The filter job.

use std::fmt::Debug;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use piecework::gather::filter;
use piecework::prelude::*;

use crate::random_numbers;
use crate::support::in_every_pool;

/// `make` builds an element from its index and from whether to keep it, and `keep` reads that back.
fn check<T>(make: impl Fn(usize, bool) -> T, keep: impl Fn(&T) -> bool + Send + Sync + Copy)
where
    T: Clone + Debug + PartialEq + Send + Sync,
{
    let mut output = Vec::new();
    for len in [0, 1, 63, 64, 65, 8192, 17_001] {
        let draws = random_numbers(len, 100);
        for percent in [0, 1, 4, 50, 100] {
            let input: Vec<T> = (0..len).map(|i| make(i, draws[i] < percent)).collect();
            filter(&input, &mut output, keep).run();
            assert!(output.iter().eq(input.iter().filter(|x| keep(x))), "{len}, {percent}%");
        }
    }
}

#[test]
fn it_keeps_order_on_every_pool() {
    in_every_pool(|| check(|i, keep| 2 * i as u32 + u32::from(keep), |x| x % 2 == 1));
}

#[test]
fn it_handles_elements_of_every_kind() {
    check(|i, keep| (i as u8) << 1 | u8::from(keep), |x| x % 2 == 1);
    check(|i, keep| (i as u16, keep), |x| x.1);
    check(|i, keep| (i as u32, keep), |x| x.1);
    check(|i, keep| (i as u64, keep), |x| x.1);
    check(|i, keep| ([i; 5], keep), |x| x.1);
    check(|i, keep| keep.then(|| Box::new(i)), Option::is_some);
    check(|_, _| (), |()| true);
}

#[test]
fn each_element_is_tested_once() {
    in_every_pool(|| {
        let (calls, mut output) = (AtomicUsize::new(0), Vec::new());
        filter(&[0_u32; 10_000], &mut output, |_| calls.fetch_add(1, Relaxed) % 2 == 0).run();
        assert_eq!((calls.into_inner(), output.len()), (10_000, 5000));
    });
}

#[test]
fn a_later_job_sees_the_filtered_length() {
    in_every_pool(|| {
        let (input, mut output) = (Tracked::new(Vec::from_iter(0..10_000)), Tracked::new(vec![1]));
        filter(&input, &mut output, |x| x % 10 == 0).schedule();
        for_each(&mut output, |x| *x /= 10).schedule();
        assert!(output.get().iter().copied().eq(0..1000));
    });
}

#[test]
fn a_panicking_clone_fails_the_job_and_leaks_nothing() {
    struct Brittle(usize, Arc<()>);
    impl Clone for Brittle {
        fn clone(&self) -> Self {
            assert_ne!(self.0, 6000, "on purpose");
            Self(self.0, self.1.clone())
        }
    }

    in_every_pool(|| {
        let token = Arc::new(());
        let input = Tracked::new(Vec::from_iter((0..10_000).map(|i| Brittle(i, token.clone()))));
        let mut output = Tracked::new(Vec::new());
        let error = filter(&input, &mut output, |_| true).schedule().join().unwrap_err();
        assert!(error.to_string().contains("on purpose"), "{error}");
        assert_eq!((output.recover().len(), Arc::strong_count(&token)), (0, 10_001));
    });
}
