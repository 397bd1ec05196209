//! Telling the threads and tasks that watch a record what has become of it.

mod mailbox;
pub(crate) mod wakers;

pub(crate) use mailbox::{Listener, Missed};

use crate::record::Watchers;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum News {
    /// The record is ready, or its body has started to wait for others.
    OffersWork,
    Finished,
}

/// Passes news of the record at `address` to its watchers. A task's waker is user code.
#[inline]
pub(crate) fn notify(watchers: Watchers, address: usize, news: News) {
    if watchers != Watchers::NONE {
        notify_each(watchers, address, news);
    }
}

fn notify_each(watchers: Watchers, address: usize, news: News) {
    watchers.mailboxes().for_each(|index| mailbox::post(index, address, news));
    match news {
        News::Finished if watchers.contains(Watchers::AWAITING_TASKS) => wakers::wake(address),
        News::OffersWork if watchers.contains(Watchers::HELPING_TASKS) => wakers::wake_all(),
        _ => {}
    }
}
