//! The wakers of async tasks that await a record.
//!
//! They are kept here, by the record's address, so that records need no room for them. A task
//! registers first and watches second; the finisher closes the record first and takes the wakers
//! second. So a task that was in time to watch is always found.
//!
//! A waker's clone and drop are user code, so they happen outside the lock.

use std::collections::BTreeMap;
use std::mem;
use std::ops::RangeInclusive;
use std::task::Waker;

use crate::clock::Time;
use crate::failure::contain;
use crate::record::JobRef;
use crate::sync::{Mutex, global};
use crate::tuning::{FEW_WAKERS, WAKER_CHECK_INTERVAL, WAKER_CHECK_INTERVAL_EACH};

/// The address of the record, the number of the subscription or 0, and the waker's two addresses.
type Key = [u64; 4];

#[derive(Default)]
struct Table {
    wakers: BTreeMap<Key, Waker>,
    last_subscription: u64,
    next_check: Time,
}

global! {
    static TABLE: Mutex<Table> = Mutex::default();
}

/// The claim of a future that owns its handle on the waker that it registered last.
#[derive(Default)]
pub struct Subscription(u64);

impl Subscription {
    /// Lets go of the waker. `record` is the one that it was registered with.
    #[inline]
    pub fn cancel(&mut self, record: &JobRef) {
        #[cold]
        fn unsubscribe(address: usize, number: u64) {
            drop(take(address, number..=number));
        }

        if self.0 != 0 {
            unsubscribe(record.address(), self.0);
        }
    }
}

pub(crate) fn register(
    record: &JobRef,
    mut subscription: Option<&mut Subscription>,
    waker: &Waker,
) {
    subscription.iter_mut().for_each(|earlier| earlier.cancel(record));
    let (data, vtable) = (waker.data().addr(), std::ptr::from_ref(waker.vtable()).addr());
    let waker = waker.clone();
    let mut table = TABLE.lock();
    let (number, unchecked) = match subscription {
        Some(subscription) => {
            table.last_subscription += 1;
            subscription.0 = table.last_subscription;
            (subscription.0, BTreeMap::new())
        }
        None => (0, table.take_if_due()),
    };
    let replaced =
        table.wakers.insert([record.address() as u64, number, data as u64, vtable as u64], waker);
    drop(table);
    drop(replaced);
    wake_each(unchecked.into_values());
}

impl Table {
    /// A future that only borrows its handle has no subscription, and goes without a word. So now and then every task is
    /// woken, and those that are still there register again.
    fn take_if_due(&mut self) -> BTreeMap<Key, Waker> {
        let (now, count) = (Time::now(), self.wakers.len());
        if count < FEW_WAKERS || now <= self.next_check {
            return BTreeMap::new();
        }
        self.next_check =
            now + WAKER_CHECK_INTERVAL + WAKER_CHECK_INTERVAL_EACH.times(count as u64);
        mem::take(&mut self.wakers)
    }
}

fn take(address: usize, subscriptions: RangeInclusive<u64>) -> Vec<Waker> {
    let first = [address as u64, *subscriptions.start(), 0, 0];
    let last = [address as u64, *subscriptions.end(), u64::MAX, u64::MAX];
    TABLE.lock().wakers.extract_if(first..=last, |_, _| true).map(|(_, waker)| waker).collect()
}

fn wake_each(wakers: impl IntoIterator<Item = Waker>) {
    wakers.into_iter().for_each(|waker| contain(|| waker.wake()));
}

pub(crate) fn wake(address: usize) {
    wake_each(take(address, 0..=u64::MAX));
}

/// Each task registers again when it is next polled.
pub(super) fn wake_all() {
    let wakers = mem::take(&mut TABLE.lock().wakers);
    wake_each(wakers.into_values());
}
