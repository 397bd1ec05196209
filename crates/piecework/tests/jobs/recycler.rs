//! Lists whose memory is used again.

use std::sync::{Arc, mpsc};

use piecework::Recycler;
use piecework::prelude::*;

use crate::support::{in_every_pool, in_every_threaded_pool};

#[test]
fn a_list_comes_back_empty_with_its_memory() {
    in_every_pool(|| {
        let (lists, token) = (Recycler::new(), Arc::new(()));
        let mut list = lists.take();
        list.get_mut().resize(100, token.clone());
        let memory = list.get().as_ptr();
        drop(list);
        assert_eq!(Arc::strong_count(&token), 1);
        let (again, another) = (lists.take(), lists.take());
        assert_eq!((again.get().len(), again.get().as_ptr()), (0, memory));
        assert_eq!(another.get().capacity(), 0);
    });
}

#[test]
fn memory_returns_only_after_the_last_job() {
    in_every_threaded_pool(|| {
        let (lists, (open, gate)) = (Recycler::new(), mpsc::channel::<()>());
        let mut list = lists.take();
        list.get_mut().push(7);
        let read =
            job_with(&list, move |list| gate.recv().map_or(list[0], |()| 0)).schedule_value();
        drop(list);
        let meanwhile = lists.take();
        assert_eq!(meanwhile.get().capacity(), 0);
        drop(open);
        assert_eq!(*read.get(), 7);
        assert!(lists.take().get().capacity() > 0);
    });
}

#[test]
fn a_failure_does_not_come_back_with_the_memory() {
    in_every_pool(|| {
        let lists = Recycler::<u8>::new();
        let failed = job_with(&mut lists.take(), |list| list[0] = 1).schedule();
        assert!(failed.join().is_err());
        assert_eq!(lists.take().into_inner(), []);
        assert_eq!(*lists.take().get(), []);
    });
}

#[test]
fn a_list_may_outlive_its_recycler() {
    let (token, mut list) = (Arc::new(()), Recycler::new().take());
    list.get_mut().push(token.clone());
    drop(list);
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn a_list_that_was_long_once_gives_its_memory_up() {
    let lists = Recycler::<u8>::new();
    lists.take().get_mut().resize(4 << 20, 0);
    assert!(lists.take().get().capacity() >= 4 << 20);
    (0..1000).for_each(|_| lists.take().get_mut().push(1));
    assert!(lists.take().get().capacity() < 1 << 20);
}
