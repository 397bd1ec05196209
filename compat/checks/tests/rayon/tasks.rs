//! Scopes, spawned closures and broadcasts, and where their panics go.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, panic_any};
use std::sync::{Barrier, Mutex, mpsc};

use piecework::prelude::*;
use rayon::prelude::*;
use rayon::{ThreadPoolBuilder, Yield, current_num_threads, current_thread_index};

use crate::support::gates::{Counter, Gate};
use crate::support::{assert_mentions, panic_message, watchdog};
use crate::{in_every_global_pool, on_all_threads, on_shared_threads, pool_of};

#[test]
fn panics_keep_their_payloads() {
    in_every_global_pool(|| {
        let (pool, ended) = (pool_of(2), Counter::default());
        let fail = || panic_any(7_u8);
        let programs: [&dyn Fn(); 7] = [
            &|| (0..1000).into_par_iter().filter(|&i| i == 900).for_each(|_| fail()),
            &|| pool.install(fail),
            &|| pool.in_place_scope(|scope| scope.spawn(|_| fail())),
            &|| _ = rayon::broadcast(|_| fail()),
            &|| rayon::scope(|scope| scope.spawn_broadcast(|_, _| fail())),
            &|| rayon::scope(|scope| scope.spawn(|s| (s.spawn(|_| _ = ended.bump()), fail()).0)),
            &|| rayon::scope_fifo(|scope| (scope.spawn_fifo(|_| _ = ended.bump()), fail()).0),
        ];
        for program in programs {
            let payload = catch_unwind(AssertUnwindSafe(program)).unwrap_err();
            assert_eq!(payload.downcast_ref(), Some(&7_u8));
        }
        assert_eq!(ended.get(), 2);
    });
}

#[test]
fn a_detached_panic_goes_to_the_handler() {
    on_shared_threads(|| {
        let (sender, payloads) = mpsc::channel();
        let handler = move |payload| sender.send(payload).unwrap();
        ThreadPoolBuilder::new().panic_handler(handler).build_global().unwrap();
        rayon::spawn(|| panic_any(1));
        rayon::spawn_broadcast(|_| panic_any(10));
        let values = payloads.iter().take(5).map(|payload| *payload.downcast::<i32>().unwrap());
        assert_eq!(values.sum::<i32>(), 41);
    });
}

#[test]
fn the_tasks_of_a_scope_can_fill_the_pool() {
    in_every_global_pool(|| {
        let all = Barrier::new(current_num_threads());
        for _ in 0..50 {
            let tasks = 0..current_num_threads();
            rayon::scope(|scope| tasks.for_each(|_| scope.spawn(|_| _ = all.wait())));
        }
    });
}

#[test]
fn the_owner_of_a_scope_stands_in_for_a_blocked_task() {
    fn block_on_descendant(scope: &rayon::Scope<'_>, started: &Gate) {
        let (sender, receiver) = mpsc::channel();
        started.open();
        scope.spawn(move |scope| scope.spawn(move |_| sender.send(()).unwrap()));
        receiver.recv().unwrap();
    }
    in_every_global_pool(|| {
        let program = || {
            let started = Gate::default();
            rayon::scope(|scope| {
                scope.spawn(|scope| block_on_descendant(scope, &started));
                started.pass();
            });
        };
        let pool = pool_of(2);
        (0..50).for_each(|_| (program(), pool.install(program)).0);
    });
}

#[test]
fn a_fifo_scope_starts_its_tasks_in_order() {
    watchdog(|| {
        let order = &Mutex::new(Vec::new());
        pool_of(1).scope_fifo(|scope| {
            (0..10).for_each(|task| scope.spawn_fifo(move |_| order.lock().unwrap().push(task)));
        });
        assert_eq!(*order.lock().unwrap(), Vec::from_iter(0..10));
    });
}

#[test]
fn cancelling_a_group_loses_no_closure() {
    on_shared_threads(|| {
        let (ran, gate) = (Counter::default(), Gate::default());
        let spawn = |_| {
            let (ran, gate) = (ran.clone(), gate.clone());
            rayon::spawn(move || _ = (gate.pass(), ran.bump()));
        };
        piecework::group(|| (0..20).for_each(spawn)).cancel();
        gate.open();
        ran.wait_for(20);
    });
}

#[test]
fn a_broadcast_reaches_each_thread_at_once_under_its_index() {
    thread_local!(static MARK: Cell<Option<usize>> = const { Cell::new(None) });
    in_every_global_pool(|| {
        let (threads, calls) = (current_num_threads(), Counter::default());
        let all = Barrier::new(threads);
        let indexes = rayon::broadcast(|context| {
            all.wait();
            assert_eq!(MARK.replace(Some(context.index())), None);
            current_thread_index().unwrap()
        });
        assert_eq!(indexes, Vec::from_iter(0..threads));
        assert_eq!(rayon::broadcast(|_| MARK.get().unwrap()), indexes);

        let nested = rayon::broadcast(|_| rayon::broadcast(|context| context.index()));
        assert_eq!(nested, vec![indexes; threads]);
        rayon::scope(|scope| scope.spawn_broadcast(|scope, _| scope.spawn(|_| _ = calls.bump())));
        assert_eq!(calls.get(), threads);
        on_all_threads(|| {
            let calls = calls.clone();
            rayon::spawn_broadcast(move |_| _ = calls.bump());
        });
        calls.wait_for(threads + threads * threads);
    });
}

#[test]
fn a_broadcast_that_could_hang_is_refused() {
    in_every_global_pool(|| {
        let broadcast = || _ = rayon::broadcast(|_| ());
        let mut messages = vec![
            panic_message(|| rayon::join(broadcast, || ())),
            panic_message(|| rayon::scope(|scope| scope.spawn(|_| broadcast()))),
            panic_message(|| rayon::scope(|s| s.spawn(|s| s.spawn_broadcast(|_, _| ())))),
        ];
        if current_num_threads() == piecework::worker_count() + 1 {
            messages.push(panic_message(|| job(broadcast).run()));
        }
        for message in messages {
            assert_mentions(&message, &["broadcast within", "`rayon::spawn_broadcast`"]);
        }
    });
}

#[test]
fn yielding_runs_what_is_queued() {
    watchdog(|| {
        let (pool, ran) = (pool_of(1), Counter::default());
        assert_eq!((pool.yield_now(), pool.current_thread_has_pending_tasks()), (None, None));
        pool.scope(|scope| {
            for yield_ in [rayon::yield_now, rayon::yield_local] {
                let before = ran.get();
                scope.spawn(|_| _ = ran.bump());
                assert_eq!(pool.current_thread_has_pending_tasks(), Some(true));
                assert_eq!((yield_(), ran.get()), (Some(Yield::Executed), before + 1));
                assert_eq!(yield_(), Some(Yield::Idle));
            }
        });
    });
}
