//! How soon long work heeds a cancellation or a panic, counted in calls.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use piecework::gather::Sum;
use piecework::prelude::*;
use piecework::{is_cancelled, worker_count};

use crate::support::gates::{Counter, Gate};
use crate::support::{assert_mentions, in_every_pool, in_every_threaded_pool};
use crate::{LateHandle, failing, sharing};

const ENDLESS: usize = usize::MAX / 2;
const CALLS_BEFORE: usize = 20_000;

/// Cancels its job at some call, and counts the calls that begin after that has returned.
#[derive(Default)]
struct Fuse {
    job: LateHandle,
    calls: AtomicUsize,
    blown: Gate,
    late_calls: Counter,
}

impl Fuse {
    fn call(&self) {
        if self.blown.is_open() {
            self.late_calls.bump();
        } else if self.calls.fetch_add(1, Relaxed) == CALLS_BEFORE {
            self.job.wait().cancel();
            self.blown.open();
        }
    }
}

#[job]
fn each(#[each] _i: usize, fuse: &Fuse) {
    fuse.call();
}

#[job]
fn gathering(#[each] _i: usize, fuse: &Fuse, #[gather] count: &mut Sum<u64>) {
    fuse.call();
    count.0 += 1;
}

#[job]
fn staged(fuse: &Fuse) {
    let error = each(0..ENDLESS, fuse).named("stage").try_run().unwrap_err();
    assert!(error.is_cancelled() && error.job_name() == "stage");
    assert!(job(|| unreachable!()).try_run().is_err());
}

#[test]
fn an_endless_loop_stops_within_a_slice_on_each_thread() {
    let starts: [fn(Arc<Fuse>) -> JobHandle; 6] = [
        |fuse| each(0..ENDLESS, fuse).schedule(),
        |fuse| each(0..ENDLESS, fuse).max_threads(1).schedule(),
        |fuse| each(0..ENDLESS, fuse).batch_size(1 << 40).schedule(),
        |fuse| gathering(0..ENDLESS, fuse, &mut Tracked::default()).schedule(),
        |fuse| for_each(0..ENDLESS, move |_| fuse.call()).priority(Priority::Background).schedule(),
        |fuse| staged(fuse).schedule(),
    ];
    in_every_pool(move || {
        for start in starts {
            let fuse = Arc::new(Fuse::default());
            fuse.job.set(start(Arc::clone(&fuse))).unwrap();
            assert!(fuse.job.wait().join().unwrap_err().is_cancelled());
            let late = fuse.late_calls.get();
            assert!(late <= 1024 * (worker_count() + 2), "{late} calls");
        }
    });
}

#[test]
fn a_panic_stops_the_other_threads_of_an_endless_loop() {
    in_every_pool(|| {
        let calls = AtomicUsize::new(0);
        let search =
            for_each(0..ENDLESS, |_| assert_ne!(calls.fetch_add(1, Relaxed), CALLS_BEFORE));
        assert!(search.try_run().unwrap_err().is_panic());
    });
}

#[test]
fn a_job_that_was_told_ends_as_cancelled_and_one_that_never_asked_does_not() {
    in_every_pool(|| {
        assert!(!is_cancelled());
        for asks in [false, true] {
            let (own, mut value) = (LateHandle::default(), Tracked::new(0));
            let body = sharing!(own => move |value: &mut i32| {
                assert!(!is_cancelled());
                own.wait().cancel();
                let child = job(is_cancelled).schedule_value();
                assert!(!child.get(), "a scheduled job is not run by its parent");
                for_each(0..100, |_| assert!(!asks || is_cancelled())).run();
                *value = 1;
            });
            own.set(job_with(&mut value, body).schedule()).unwrap();
            assert_eq!(own.wait().join().is_err_and(|error| error.is_cancelled()), asks);
            assert_eq!(value.try_get().is_err(), asks);
            assert_eq!(*value.recover(), 1);
        }
    });
}

#[test]
fn try_run_returns_a_value_or_a_failure_and_marks_what_it_wrote() {
    in_every_pool(|| {
        let mut value = Tracked::new(1);
        assert_eq!(job_with(&value, |value| value + 1).try_run().unwrap(), 2);
        let error = job_with(&mut value, |_| panic!("no luck")).try_run().unwrap_err();
        assert_eq!(error.panic_message(), Some("no luck"));
        let skipped = job_with(&value, |_| ()).named("reader").try_run().unwrap_err();
        assert_eq!((skipped.job_name(), skipped.is_panic()), ("reader", true));
    });
}

#[test]
fn recovering_as_a_job_follows_the_failed_writer_and_lets_later_jobs_run() {
    in_every_threaded_pool(|| {
        let (gate, mut list) = (Gate::default(), Tracked::new(vec![1]));
        let write = sharing!(gate => move |list: &mut Vec<i32>| {
            gate.pass();
            list.push(2);
            panic!("no luck");
        });
        job_with(&mut list, write).schedule();
        let recovery = list.recover_with(|list| list.push(3));
        let sum = job_with(&list, |list| list.iter().sum::<i32>()).schedule_value();
        assert!(!recovery.is_completed());
        gate.open();
        assert_eq!(*sum.get(), 6);
    });
}

#[test]
fn a_value_that_was_never_produced_cannot_be_recovered_by_a_job() {
    in_every_pool(|| {
        let mut value = job(|| 1).after(&failing("root", "no luck").schedule()).schedule_value();
        let error = value.recover_with(|_| unreachable!()).join().unwrap_err();
        assert_mentions(&error.to_string(), &["no value to recover", "`root`", "no luck"]);
        assert!(value.try_get().is_err());
    });
}

#[test]
fn what_a_job_left_half_done_on_being_told_counts_as_failed_though_it_was_run() {
    in_every_pool(|| {
        let own = LateHandle::default();
        let body = sharing!(own => move || {
            let (mut half_done, mut cleaned_up) = (Tracked::new(0), Tracked::new(0));
            own.wait().cancel();
            assert!(job_with(&mut half_done, |_| is_cancelled()).run());
            job_with(&mut cleaned_up, |value| *value = 1).run();
            (half_done, cleaned_up)
        });
        let (report, reported) = std::sync::mpsc::channel();
        own.set(job(move || panic!("{:?}", report.send(body()))).schedule()).unwrap();
        assert!(own.wait().join().unwrap_err().is_cancelled());
        let (half_done, cleaned_up) = reported.recv().unwrap();
        assert!(half_done.handle().join().unwrap_err().is_cancelled());
        assert_eq!(*cleaned_up.get(), 1);
    });
}
