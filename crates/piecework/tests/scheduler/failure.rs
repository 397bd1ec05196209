//! Failure follows the data.

use std::error::Error;
use std::panic::panic_any;
use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, Ordering::SeqCst};
use std::{mem, thread};

use piecework::prelude::*;
use piecework::{AccessError, Gather, JobError};

use crate::support::gates::{Blocker, Counter, Token};
use crate::support::{assert_mentions, in_every_pool, in_every_threaded_pool, panic_message};
use crate::{failing, linger};

#[test]
fn a_panic_in_one_batch_skips_the_dependents_and_spares_the_rest() {
    #[job]
    fn explode(#[each] i: usize, #[each] _out: &mut u32, #[each] _input: &u32) {
        assert!(i != 777, "element {i} is cursed");
    }

    in_every_pool(|| {
        let (mut out, mut input) = (Tracked::new(vec![0; 5000]), Tracked::new(vec![0; 5000]));
        let (ran, dropped) = (Counter::default(), Counter::default());
        let root = explode(.., &mut out, &input).batch_size(10).schedule();
        let (token, witness) = (dropped.token(), ran.clone());
        let reader = job_with(&out, move |_| drop((token, witness.bump()))).named("reader");
        let reader = reader.schedule();
        let follower = ran.job().named("follower").after(&reader).schedule();
        let sibling = job_with(&input, |input| input.len()).schedule_value();
        for_each(&mut input, |x| *x = 9).schedule();

        for (handle, name) in [(&follower, "follower"), (&reader, "reader"), (&root, "explode")] {
            let error = handle.join().unwrap_err();
            assert!(error.job_name().ends_with(name) && error.is_panic() && !error.is_cancelled());
            assert_eq!(error.panic_message(), Some("element 777 is cursed"));
            assert_eq!(error.root_cause().to_string(), root.join().unwrap_err().to_string());
            assert_mentions(&error.to_string(), &[name, "explode`", "element 777 is cursed"]);
        }
        assert_eq!((ran.get(), dropped.get()), (0, 1));
        assert_eq!((*sibling.get(), input.get()[4999]), (5000, 9));
    });
}

#[test]
fn an_error_says_where_its_job_was_scheduled() {
    fn is_a_good_error<E: Error + Clone + Send + Sync + 'static>() {}
    is_a_good_error::<JobError>();
    is_a_good_error::<AccessError>();

    in_every_pool(|| {
        let (root, root_line) = (failing("root", "no luck").schedule(), line!());
        let (skipped, line) = (job(|| ()).after(&root).schedule(), line!());
        let error = skipped.join().unwrap_err();
        assert_eq!((error.location().file(), error.location().line()), (file!(), line));
        assert_eq!(error.root_cause().location().line(), root_line);
        assert_eq!(panic_message(|| skipped.complete()), error.to_string());
        assert!(skipped.is_completed());
    });
}

#[test]
fn a_job_that_is_scheduled_long_after_a_failure_is_skipped_too() {
    in_every_pool(|| {
        let mut value = Tracked::new(0);
        let root = job_with(&mut value, |_| panic!("no luck")).named("root").schedule();
        root.join().unwrap_err();
        let later = [
            job(|| ()).after(&root).schedule(),
            job_with(&value, |_| ()).schedule(),
            job_with(&mut value, |_| ()).schedule(),
            JobHandle::combine([&root, &root]),
        ];
        for handle in later {
            assert_eq!(handle.join().unwrap_err().root_cause().job_name(), "root");
        }
        let message = panic_message(|| job_with(&value, |_| ()).named("now").run());
        assert_mentions(&message, &["`now`", "skipped", "`root`", "no luck"]);
    });
}

#[test]
fn a_failed_value_is_refused_until_it_is_recovered() {
    in_every_pool(|| {
        let mut value = Tracked::new(1);
        let spoil = |value: &mut i32| {
            *value += 1;
            panic!("half done");
        };
        job_with(&mut value, spoil).named("spoil").schedule();
        assert_mentions(&panic_message(|| *value.get()), &["`spoil`", "half done"]);
        assert_mentions(&panic_message(|| *value.get_mut()), &["`spoil`", "half done"]);
        for error in [value.try_get().unwrap_err(), value.try_get_mut().unwrap_err()] {
            assert_eq!(error.job_name(), "spoil");
            assert_eq!(error.failure().unwrap().panic_message(), Some("half done"));
            assert_mentions(&error.to_string(), &["`spoil`", "half done", "`recover`"]);
        }
        assert_eq!(*value.recover(), 2);
        job_with(&mut value, |value| *value *= 10).schedule();
        assert_eq!(*value.recover(), 20);

        panic_message(|| job_with(&mut value, spoil).named("on the spot").run());
        assert_eq!(value.try_get().unwrap_err().job_name(), "on the spot");
        assert_mentions(&panic_message(|| value.into_inner()), &["`on the spot`", "half done"]);
    });
}

#[test]
fn a_value_that_was_never_produced_cannot_be_recovered() {
    in_every_pool(|| {
        let mut value = job(|| -> u32 { panic!("no luck") }).named("make").schedule_value();
        job_with(&mut value, |value| *value += 1).schedule();
        for _ in 0..2 {
            assert_mentions(
                &panic_message(|| *value.recover()),
                &["no value", "`make`", "no luck"],
            );
        }
        assert!(value.try_get().is_err());
    });
}

#[test]
fn returning_an_error_is_no_failure() {
    in_every_pool(|| {
        let parsed = job(|| "x".parse::<u32>()).schedule_value();
        assert!(job_with(&parsed, |parsed| parsed.is_err()).run());
    });
}

#[test]
fn a_skipped_job_finishes_only_after_all_its_prerequisites() {
    in_every_threaded_pool(|| {
        let (slow, failed) = (Blocker::start(), failing("quick", "no luck").schedule());
        failed.join().unwrap_err();
        let skipped = job(|| ()).after(&failed).after(&slow.handle).schedule();
        let combined = JobHandle::combine([&failed, &slow.handle]);
        linger();
        assert!(!skipped.is_completed() && !combined.is_completed());
        slow.release();
        assert!(skipped.join().is_err() && combined.join().is_err());
    });
}

#[test]
fn several_handles_report_the_first_failure_once_all_have_finished() {
    in_every_pool(|| {
        let (blocker, ran) = (Blocker::start(), Counter::default());
        let mut handles = vec![failing("first", "one").after(&blocker.handle).schedule()];
        for _ in 0..10 {
            handles.push(failing("later", "two").schedule());
            handles.push(ran.job().after(&blocker.handle).schedule());
        }
        let combined = JobHandle::combine(&handles);
        blocker.release();
        assert_mentions(&panic_message(|| JobHandle::complete_all(&handles)), &["`first`", "one"]);
        assert_eq!(ran.get(), 10);
        assert_eq!(combined.join().unwrap_err().job_name(), "first");
    });
}

#[test]
fn a_failure_in_a_nested_job_fails_the_job_that_runs_it() {
    in_every_pool(|| {
        let inner = || for_each(0..1000, |i| assert!(i != 999, "no luck")).named("inner").run();
        let error = job(inner).named("outer").schedule().join().unwrap_err();
        assert_mentions(&error.to_string(), &["`outer`", "`inner`", "no luck"]);
    });
}

#[test]
fn workers_survive_any_number_of_panics() {
    in_every_threaded_pool(|| {
        let (dropped, met) = (Counter::default(), Counter::default());
        for _ in 0..50 {
            let bomb = Bomb(dropped.token());
            job(move || panic_any(bomb)).schedule();
        }
        dropped.wait_for(50);
        let workers = piecework::worker_count();
        for _ in 0..workers {
            let met = met.clone();
            job(move || met.wait_for(workers.max(met.bump()))).schedule();
        }
        met.wait_for(workers);
    });
}

/// Panics when it is dropped.
struct Bomb(#[allow(dead_code, reason = "it counts the drop")] Token);

impl Drop for Bomb {
    fn drop(&mut self) {
        assert!(thread::panicking(), "bomb");
    }
}

#[test]
fn an_argument_that_panics_in_drop_fails_its_job() {
    in_every_pool(|| {
        let dropped = Counter::default();
        let armed = || {
            let bomb = Bomb(dropped.token());
            for_each(0..100, move |_| _ = &bomb)
        };
        assert_eq!(armed().schedule().join().unwrap_err().panic_message(), Some("bomb"));
        assert_mentions(&panic_message(|| armed().run()), &["bomb"]);
        let skipped = armed().after(&failing("root", "no luck").schedule()).schedule();
        assert_eq!(skipped.join().unwrap_err().panic_message(), Some("no luck"));
        assert_eq!(dropped.get(), 3);
    });
}

#[test]
fn a_result_that_panics_in_drop_is_dropped_once() {
    in_every_pool(|| {
        let (blocker, dropped) = (Blocker::start(), Counter::default());
        let token = dropped.token();
        let result = job(move || Bomb(token)).after(&blocker.handle).schedule_value();
        let producer = result.handle();
        drop(result);
        blocker.release();
        assert_eq!(producer.join().unwrap_err().panic_message(), Some("bomb"));
        assert_eq!(dropped.get(), 1);
    });
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Empty,
    Merge,
    Finish,
    Drop,
}

/// Counts its live instances, and panics at one step.
struct Brittle {
    breaks_at: Option<Step>,
    live: Arc<AtomicIsize>,
}

impl Brittle {
    fn take(&self, step: Step) {
        assert!(self.breaks_at != Some(step) || thread::panicking(), "broke at {step:?}");
    }
}

impl Gather for Brittle {
    fn empty(&self) -> Self {
        self.take(Step::Empty);
        self.live.fetch_add(1, SeqCst);
        Self { breaks_at: self.breaks_at, live: Arc::clone(&self.live) }
    }

    fn merge(&mut self, _: &mut Self) {
        self.take(Step::Merge);
    }

    fn finish(&mut self) {
        self.take(Step::Finish);
    }
}

impl Drop for Brittle {
    fn drop(&mut self) {
        self.live.fetch_sub(1, SeqCst);
        self.take(Step::Drop);
    }
}

#[test]
fn a_gather_that_panics_fails_its_job_and_each_part_is_dropped_once() {
    #[job]
    fn fill(#[each] _: usize, #[gather] _out: &mut Brittle) {}

    in_every_pool(|| {
        for step in [Step::Empty, Step::Merge, Step::Finish, Step::Drop] {
            // The longer job also merges within its groups of batches.
            for len in [10, 3000] {
                let live = Arc::new(AtomicIsize::new(1));
                let mut out = Tracked::new(Brittle { breaks_at: Some(step), live: live.clone() });
                let error = fill(0..len, &mut out).batch_size(1).schedule().join().unwrap_err();
                assert_mentions(&error.to_string(), &["fill", &format!("broke at {step:?}")]);
                let dropping = std::panic::catch_unwind(|| drop(out));
                assert_eq!((dropping.is_err(), live.load(SeqCst)), (step == Step::Drop, 0));
            }
        }
    });
}

#[test]
#[cfg_attr(piecework_unpooled, ignore = "it leaks on purpose")]
fn forgetting_a_job_a_handle_or_a_value_only_leaks() {
    in_every_pool(|| {
        let mut value = Tracked::new(1);
        mem::forget(job_with(&mut value, |value| *value = 0));
        mem::forget(job_with(&mut value, |value| *value += 1).schedule());
        let mut local = 5;
        piecework::scope(|scope| mem::forget(job(|| local += 1).schedule_in(scope)));
        let seen = job_with(&value, |value| *value).schedule_value();
        mem::forget(value);
        assert_eq!((*seen.get(), local), (2, 6));
    });
}
