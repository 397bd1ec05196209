//! What a process decides once: its default pool, its CPU level and its panic hook.

use std::num::NonZero;
use std::{io, panic, thread};

use piecework::cpu::Level;
use piecework::gather::Sum;
use piecework::prelude::*;
use piecework::{Pool, worker_count};

use crate::support::child::in_child;
use crate::support::gates::Counter;
use crate::support::{WORKER_COUNTS, assert_mentions, pool_of, scaled};
use crate::{failing, sharing};

fn report_workers() {
    assert_eq!(job(|| 7).schedule_value().into_inner(), 7);
    assert_eq!(Pool::builder().build().unwrap().enter(worker_count), worker_count());
    eprintln!("{}", worker_count());
}

#[test]
fn the_worker_variable_is_read_as_meant_or_refused_once() {
    let child = in_child(report_workers);
    let cpus = thread::available_parallelism().map_or(1, NonZero::get);
    let usual = (cpus - 1).max(1).to_string();
    assert_eq!(child.run(), [&*usual]);
    for (value, workers) in [("0", "0"), ("3", "3"), (" 5\t\n", "5"), ("", &usual), ("  ", &usual)]
    {
        assert_eq!(child.with("PIECEWORK_WORKERS", value).run(), [workers]);
    }
    for nonsense in ["many", "-1", "2.5", "99999999999999999999", "4097", "1\n\u{1b}[2J"] {
        let [message, workers] = &child.with("PIECEWORK_WORKERS", nonsense).run()[..] else {
            panic!("{nonsense:?} should get one line");
        };
        assert_mentions(message, &["PIECEWORK_WORKERS", &format!("{nonsense:?}"), "0 to 4096"]);
        assert_eq!(*workers, usual);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_default_pool_follows_cpu_affinity_and_keeps_one_worker() {
    let child = in_child(|| {
        assert_eq!(thread::available_parallelism().unwrap().get(), 1);
        report_workers();
    });
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let allowed = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:")).unwrap();
    let first = allowed.trim().split([',', '-']).next().unwrap();
    assert_eq!(child.under(&["taskset", "--cpu-list", first]).run(), ["1"]);
}

#[test]
fn the_cpu_variable_is_read_as_meant_or_refused_once() {
    let child = in_child(|| {
        assert_eq!(Level::current(), Level::current());
        eprintln!("{}", Level::current());
    });
    let best = child.run().remove(0);
    let v3 = if best == "baseline" { "baseline" } else { "x86-64-v3" };
    let cases = [("", &*best), (" BASELINE ", "baseline"), ("X86_64_V3", v3), ("x86-64-v4", &best)];
    for (value, level) in cases {
        assert_eq!(child.with("PIECEWORK_CPU", value).run(), [level]);
    }
    let [message, level] = &child.with("PIECEWORK_CPU", "avx9").run()[..] else {
        panic!("nonsense should get one line");
    };
    assert_mentions(message, &["PIECEWORK_CPU", "avx9", "baseline", "x86-64-v3", "x86-64-v4"]);
    assert_eq!(*level, best);
}

#[test]
fn a_float_sum_has_the_same_bits_at_every_worker_count_and_cpu_level() {
    #[job]
    fn add_up(#[each] x: &f32, #[gather] total: &mut Sum<f32>) {
        total.0 += x * 1.1 + 0.3;
    }

    let child = in_child(|| {
        let mut random = fastrand::Rng::with_seed(7);
        let mut mixed = || (random.f32() - 0.5) * (1_u64 << random.u32(0..40)) as f32;
        let values = Tracked::new((0..scaled(1_000_000)).map(|_| mixed()).collect::<Vec<_>>());
        let plain_sum = |sum, x: &f32| sum + (x * 1.1 + 0.3);
        let (forwards, backwards) = (values.get().iter(), values.get().iter().rev());
        assert_ne!(
            forwards.fold(0.0, plain_sum),
            backwards.fold(0.0, plain_sum),
            "order must matter"
        );
        let mut total = Tracked::new(Sum(0.0));
        for pool in WORKER_COUNTS.map(pool_of) {
            pool.enter(|| add_up(&values, &mut total).schedule());
            eprintln!("{:x}", total.get().0.to_bits());
            pool.enter(|| add_up(&values, &mut total).max_threads(2).run());
            eprintln!("{:x}", total.get().0.to_bits());
        }
    });
    let levels = ["baseline", "x86-64-v3", "x86-64-v4"];
    let sums = levels.map(|level| child.with("PIECEWORK_CPU", level).run()).concat();
    assert_eq!(sums, vec![sums[0].clone(); 2 * WORKER_COUNTS.len() * levels.len()]);
}

#[test]
fn the_default_pool_can_be_configured_before_its_first_use() {
    let child = in_child(|| {
        let hook = |_| assert_eq!(worker_count(), 3);
        Pool::builder().workers(3).on_thread_start(hook).build_default().unwrap();
        assert_eq!(thread::spawn(worker_count).join().unwrap(), 3);
        let again = Pool::builder().workers(2).build_default().unwrap_err();
        assert_eq!((again.kind(), worker_count()), (io::ErrorKind::AlreadyExists, 3));
    });
    assert_eq!(child.with("PIECEWORK_WORKERS", "5").run(), [""; 0]);
}

#[test]
fn the_default_pool_cannot_be_configured_after_its_first_use() {
    let child = in_child(|| {
        job(|| ()).schedule().complete();
        let error = Pool::builder().build_default().unwrap_err();
        assert_mentions(&error.to_string(), &["`build_default`", "before the first job"]);
    });
    assert_eq!(child.run(), [""; 0]);
}

#[test]
fn the_panic_hook_hears_of_a_failure_once_whether_or_not_anyone_looks() {
    let child = in_child(|| {
        let reports = Counter::default();
        panic::set_hook(Box::new(sharing!(reports => move |_| _ = reports.bump())));
        for workers in WORKER_COUNTS {
            pool_of(workers).enter(|| {
                let unseen = for_each(0..1000, |i| assert!(i != 500)).schedule();
                job(|| ()).after(&unseen).schedule();
                let seen = failing("seen", "no luck").schedule();
                assert!(seen.join().is_err() && job(|| ()).after(&seen).schedule().join().is_err());
                job(|| ()).schedule().cancel();
            });
            eprintln!("{}", reports.get());
        }
    });
    assert_eq!(child.run(), ["2", "4", "6", "8"]);
}
