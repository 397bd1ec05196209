//! Where the ready jobs that are bound to one thread wait for it.

use std::sync::Arc;

use crate::memory::PooledVec;
use crate::record::JobRef;
use crate::route::ThreadKey;
use crate::sync::{Mutex, global};

global! {
    static INBOXES: Mutex<Vec<Arc<Inbox>>> = Mutex::default();
}

pub(crate) struct Inbox {
    owner: ThreadKey,
    /// As in a queue, an entry is only an offer.
    ready: Mutex<PooledVec<JobRef>>,
    /// What the thread waits for, while it has nothing to run.
    pub(crate) blocked_on: Mutex<PooledVec<JobRef>>,
}

impl Inbox {
    pub(crate) fn open(owner: ThreadKey) -> Arc<Self> {
        let inbox = Arc::new(Self { owner, ready: Mutex::default(), blocked_on: Mutex::default() });
        INBOXES.lock().push(Arc::clone(&inbox));
        inbox
    }

    pub(crate) fn close(&self) {
        INBOXES.lock().retain(|inbox| inbox.owner != self.owner);
    }

    pub(crate) fn of(owner: ThreadKey) -> Option<Arc<Self>> {
        INBOXES.lock().iter().find(|inbox| inbox.owner == owner).cloned()
    }

    /// `None` unless the thread has a `Local`.
    pub(crate) fn of_this_thread() -> Option<Arc<Self>> {
        ThreadKey::current().and_then(Self::of)
    }

    pub(crate) fn has_ready(&self) -> bool {
        self.ready.lock().iter().any(JobRef::offers_work)
    }

    pub(crate) fn push(&self, job: JobRef) {
        let mut ready = self.ready.lock();
        if ready.len() == ready.capacity() {
            // A thread that only ever waits for its jobs takes no entry out.
            ready.retain(JobRef::offers_work);
            let kept = ready.len();
            ready.reserve(kept);
        }
        ready.push(job);
    }

    /// Takes the entries that are `wanted`, the oldest first.
    pub(crate) fn take(&self, wanted: impl Fn(&JobRef) -> bool) -> PooledVec<JobRef> {
        let mut taken = PooledVec::new();
        self.ready.lock().retain(|job| {
            taken.extend(wanted(job).then(|| job.clone()));
            taken.last() != Some(job) && job.offers_work()
        });
        taken
    }
}
