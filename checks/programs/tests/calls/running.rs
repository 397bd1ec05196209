//! Starting jobs, waiting for them, and pools.

use std::error::Error;
use std::fmt::Debug;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use piecework::prelude::*;
use piecework::{JobError, Pool};

#[test]
fn options_and_handles() {
    fn is_shareable<T: Clone + Send + Sync + Debug + 'static>(_: &T) {}

    let (first, second) = (job(|| ()).schedule(), JobHandle::default());
    assert!(second.is_completed());
    let handle: JobHandle = for_each(0..10, |_| ())
        .after(&first)
        .after(&second)
        .batch_size(2)
        .max_threads(2)
        .named("literal")
        .named(format!("chunk {}", 7))
        .priority(Priority::Background)
        .schedule();
    is_shareable(&handle);
    handle.complete();
    handle.cancel();

    let handles = vec![first, second];
    JobHandle::complete_all(&handles);
    JobHandle::complete_all([&handle, &JobHandle::combine(&handles)]);
    JobHandle::complete_all(handles.clone());
    let outcome: Result<(), JobError> = JobHandle::combine(handles).join();
    assert!(outcome.is_ok());
}

#[test]
fn tracked_values_and_failure() -> Result<(), Box<dyn Error + Send + Sync>> {
    let mut value: Tracked<u32> = job(|| 1).schedule_value();
    *value.get_mut() += 1;
    *value.try_get_mut()? += 1;
    assert_eq!(*value.try_get()?, *value.get());

    job_with(&mut value, |_| panic!("no level")).named("load").schedule();
    let error = value.handle().join().unwrap_err().clone();
    assert!(error.is_panic() && !error.is_cancelled());
    assert!(error.to_string().contains("load") && error.to_string().contains("no level"));
    assert!(value.try_get().unwrap_err().to_string().contains("load"));
    *value.recover() += 1;
    assert_eq!(value.into_inner(), 4);
    Ok(())
}

#[test]
fn pools_and_await() -> Result<(), Box<dyn Error>> {
    let pool = Pool::builder().workers(0).build()?;
    let index = pool.enter(|| job(piecework::thread_index).schedule_value());
    let task = pin!(async { index.handle().await });
    assert!(matches!(task.poll(&mut Context::from_waker(Waker::noop())), Poll::Ready(Ok(()))));
    assert_eq!(*index.get(), 0);
    Ok(())
}
