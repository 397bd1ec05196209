//! Handles as futures under tokio.

use std::sync::Arc;
use std::time::Duration;

use piecework::prelude::*;
use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinSet;

use crate::support::gates::{Blocker, Counter};
use crate::support::{WORKER_COUNTS, in_every_threaded_pool, pool_of, watchdog};

fn one_thread() -> Runtime {
    Builder::new_current_thread().enable_time().build().unwrap()
}

fn two_threads() -> Runtime {
    Builder::new_multi_thread().worker_threads(2).build().unwrap()
}

#[test]
fn many_tasks_await_their_jobs_and_see_their_failures() {
    for (workers, runtime) in
        WORKER_COUNTS.into_iter().flat_map(|n| [(n, one_thread()), (n, two_threads())])
    {
        watchdog(move || {
            let pool = Arc::new(pool_of(workers));
            let mut tasks = JoinSet::new();
            for id in 0..20 {
                let pool = Arc::clone(&pool);
                let task = async move {
                    let mut list = Tracked::new(vec![0; 100]);
                    for _ in 0..20 {
                        pool.enter(|| for_each(&mut list, move |x| *x += id).schedule()).await?;
                    }
                    pool.enter(|| job(move || assert_ne!(id, 7)).named("picky").schedule()).await?;
                    Ok::<_, piecework::JobError>(list.try_get().unwrap()[99])
                };
                tasks.spawn_on(task, runtime.handle());
            }
            let results = runtime.block_on(tasks.join_all());
            let errors: Vec<_> =
                results.iter().filter_map(|result| result.as_ref().err()).collect();
            assert!(matches!(errors[..], [error] if error.job_name() == "picky"));
            assert_eq!(results.iter().flatten().sum::<i32>(), 20 * (190 - 7));
        });
    }
}

#[test]
fn awaiting_leaves_the_runtimes_thread_to_its_other_tasks() {
    in_every_threaded_pool(|| {
        one_thread().block_on(async {
            let blocker = Blocker::start();
            let handle = blocker.handle.clone();
            tokio::spawn(async move { blocker.release() });
            handle.await.unwrap();
        });
    });
}

#[test]
fn a_timeout_or_an_aborted_task_loses_no_job() {
    in_every_threaded_pool(|| {
        one_thread().block_on(async {
            let (blocker, ran) = (Blocker::start(), Counter::default());
            let handle = ran.job().after(&blocker.handle).schedule();
            let task = tokio::spawn(handle.clone());
            tokio::time::timeout(Duration::from_millis(1), &handle).await.unwrap_err();
            task.abort();
            assert!(task.await.unwrap_err().is_cancelled());
            blocker.release();
            handle.await.unwrap();
            assert_eq!(ran.get(), 1);
        });
    });
}

#[test]
fn a_job_may_finish_after_the_runtime_that_awaited_it_has_gone() {
    in_every_threaded_pool(|| {
        let (blocker, runtime) = (Blocker::start(), one_thread());
        runtime.spawn(blocker.handle.clone());
        runtime.block_on(tokio::task::yield_now());
        drop(runtime);
        blocker.release();
        assert!(blocker.handle.join().is_ok());
    });
}
