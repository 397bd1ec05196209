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

/// The tasks that are to hear some news. Their wakers are user code, which may block.
#[must_use]
pub(crate) enum Tasks {
    /// Those that await the record at this address.
    Awaiting(usize),
    Helping,
}

impl Tasks {
    pub(crate) fn wake(&self) {
        match *self {
            Self::Awaiting(address) => wakers::wake(address),
            Self::Helping => wakers::wake_all(),
        }
    }
}

/// Passes news of the record at `address` to its watchers.
#[inline]
pub(crate) fn notify(watchers: Watchers, address: usize, news: News) {
    if let Some(tasks) = notify_threads(watchers, address, news) {
        tasks.wake();
    }
}

/// As [`notify`], but leaves it to the caller to wake the tasks.
#[inline]
pub(crate) fn notify_threads(watchers: Watchers, address: usize, news: News) -> Option<Tasks> {
    if watchers == Watchers::NONE { None } else { notify_each(watchers, address, news) }
}

fn notify_each(watchers: Watchers, address: usize, news: News) -> Option<Tasks> {
    watchers.mailboxes().for_each(|index| mailbox::post(index, address, news));
    match news {
        News::Finished => {
            watchers.contains(Watchers::AWAITING_TASKS).then_some(Tasks::Awaiting(address))
        }
        News::OffersWork => watchers.contains(Watchers::HELPING_TASKS).then_some(Tasks::Helping),
    }
}
