//! Jobs that are bound to the thread that scheduled them.
//!
//! Only that thread can claim such a job, whether to run it or to skip it. It may also evict one,
//! which drops its arguments and leaves an empty record that any thread may finish.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use crate::pool::Inbox;
use crate::record::{JobRef, RecordSet};
use crate::route::{Priority, ThreadKey};
use crate::sync::local;
use crate::{execute, wait};

local! {
    static OWNER: RefCell<Option<Owner>> = RefCell::new(None);
}

/// Cancels the jobs that their thread leaves behind, as it does when it forgets a [`LocalJobs`].
struct Owner {
    inbox: Arc<Inbox>,
    sets: Vec<Rc<Set>>,
}

struct Set {
    /// It forgets them some time after they finish.
    jobs: RefCell<RecordSet>,
    is_closed: Cell<bool>,
}

/// Some of this thread's jobs. Dropping it cancels those that have not started.
pub struct LocalJobs(Rc<Set>);

impl Default for LocalJobs {
    fn default() -> Self {
        let set =
            Rc::new(Set { jobs: RefCell::new(RecordSet::new()), is_closed: Cell::new(false) });
        let registered = OWNER.try_with(|owner| {
            let open = || Owner { inbox: Inbox::open(ThreadKey::assign()), sets: Vec::new() };
            owner.borrow_mut().get_or_insert_with(open).sets.push(Rc::clone(&set));
        });
        set.is_closed.set(registered.is_err());
        Self(set)
    }
}

impl LocalJobs {
    /// Takes on a job that this thread has just scheduled, and bound to itself.
    pub fn adopt(&self, job: &JobRef) {
        if self.0.is_closed.get() {
            abandon(job);
        } else {
            self.0.jobs.borrow_mut().insert(job);
        }
    }

    /// Runs the jobs that are ready, and those that become so meanwhile.
    pub fn run_ready(&self) {
        let Some(inbox) = Inbox::of_this_thread() else { return };
        // The bound ends the call even if a job keeps scheduling itself anew.
        let mut most = self.0.jobs.borrow().len();
        while most > 0 {
            let ready = inbox.take(|job| self.0.jobs.borrow().contains(job));
            if ready.is_empty() {
                break;
            }
            for least in [Priority::High, Priority::Normal, Priority::Background] {
                for job in
                    ready.iter().filter(|job| job.offers_work() && job.route().priority >= least)
                {
                    // As a wait, so that a job which calls this is shown as needing what it runs.
                    wait::wait_unconditionally(std::slice::from_ref(job));
                    self.0.jobs.borrow_mut().remove(job);
                    most = most.saturating_sub(1);
                }
            }
        }
        let needs_poller = |job: &&JobRef| !job.offers_work() && job.route().needs_poller;
        wait::poll_own(&|| self.0.jobs.borrow().iter().filter(needs_poller).cloned().collect());
    }
}

impl Drop for LocalJobs {
    fn drop(&mut self) {
        self.0.close();
        let _ = OWNER.try_with(|owner| {
            owner.borrow_mut().take_if(|owner| {
                owner.sets.retain(|set| !set.is_closed.get());
                owner.sets.is_empty()
            })
        });
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.sets.iter().for_each(|set| set.close());
        self.inbox.close();
    }
}

impl Set {
    fn close(&self) {
        self.is_closed.set(true);
        let jobs = self.jobs.replace(RecordSet::new());
        // All first, since dropping one's arguments may wait for another.
        jobs.iter().filter(|job| !job.is_finished()).for_each(JobRef::mark_abandoned);
        jobs.iter().for_each(abandon);
    }
}

fn abandon(job: &JobRef) {
    job.mark_abandoned();
    if let Some(hold) = job.hold() {
        hold.evict();
        execute::start(hold.release());
    } else if let Some(claim) = job.claim() {
        execute::execute(claim, &|_, _| false);
    }
}
