//! The default pool's jobs run before the process ends.

use std::sync::mpsc;
use std::{mem, process, thread};

use piecework::prelude::*;
use piecework::{Local, Signal};

use crate::support::child::{Child, in_child};
use crate::support::gates::Gate;
use crate::support::{WORKER_COUNTS, assert_mentions, pool_of};
use crate::{linger, sharing};

struct SaysWhenDropped(&'static str);

impl Drop for SaysWhenDropped {
    fn drop(&mut self) {
        eprintln!("{}", self.0);
    }
}

/// For a child that leaks on purpose.
fn leaky(child: &Child) -> Child {
    child.with("ASAN_OPTIONS", "detect_leaks=0")
}

fn at_every_size(child: &Child) -> impl Iterator<Item = Vec<String>> {
    WORKER_COUNTS.iter().map(|workers| child.with("PIECEWORK_WORKERS", &workers.to_string()).run())
}

#[test]
fn jobs_run_and_their_values_are_dropped() {
    let child = in_child(|| {
        let mut log = Tracked::new(SaysWhenDropped("dropped"));
        job_with(&mut log, |_| linger()).schedule();
        for (line, priority) in (0..100).zip([Priority::Normal, Priority::Background].repeat(50)) {
            let write = move |_: &mut _| job(move || eprintln!("{line}")).schedule().complete();
            job_with(&mut log, write).priority(priority).schedule();
        }
    });
    let expected = Vec::from_iter((0..100).map(|line| line.to_string()).chain(["dropped".into()]));
    at_every_size(&child).for_each(|lines| assert_eq!(lines, expected));
}

#[test]
fn jobs_run_after_those_of_a_pool_that_has_no_workers() {
    let child = in_child(|| {
        let other = pool_of(0);
        let first = other.enter(|| job(|| eprintln!("first")).schedule());
        job(|| eprintln!("second")).after(&first).schedule();
        mem::forget(other);
    });
    at_every_size(&child).for_each(|lines| assert_eq!(lines, ["first", "second"]));
}

#[test]
fn a_forgotten_local_does_not_hold_the_exit_up() {
    let child = in_child(|| {
        let (local, token) = (Local::new(), SaysWhenDropped("dropped"));
        let never = local.job(move || drop(token)).schedule();
        job(|| eprintln!("not skipped")).after(&never).schedule();
        mem::forget(local);
    });
    at_every_size(&leaky(&child)).for_each(|lines| assert_eq!(lines, ["dropped"]));
}

#[test]
fn a_job_that_exits_waits_for_the_others_but_not_for_itself_or_what_needs_it() {
    let child = in_child(|| {
        let gate = Gate::default();
        let exit = job(sharing!(gate => move || {
            gate.pass();
            job(|| (linger(), eprintln!("unrelated")).1).priority(Priority::Background).schedule();
            for_each(0..2, |i| if i == 1 { process::exit(0) }).run();
        }));
        let exit = exit.schedule();
        job(|| eprintln!("dependent")).after(&exit).schedule();
        job(sharing!(exit => move || exit.complete())).schedule();
        gate.open();
        exit.complete();
    });
    at_every_size(&child).for_each(|lines| assert_eq!(lines, ["unrelated"]));
}

#[test]
fn the_exit_gives_up_on_endless_jobs_and_names_them() {
    let child = in_child(|| {
        let (started, has_started) = mpsc::channel();
        let endless = job(move || {
            started.send(()).unwrap();
            loop {
                thread::park();
            }
        });
        let endless = endless.named("endless".to_owned()).schedule();
        job(|| ()).named("dependent").after(&endless).schedule();
        let signal = Signal::new();
        job(|| ()).named("fenced").after(&signal.handle()).schedule();
        mem::forget(signal);
        has_started.recv().unwrap();
    });
    let message = leaky(&child).run().join("\n");
    assert_mentions(&message, &["10 seconds", "3 in all", "`endless`", "`dependent`", "`fenced`"]);
}

#[test]
#[cfg(target_os = "linux")]
fn jobs_do_not_pile_up_where_no_worker_can_be_started() {
    let child = in_child(|| {
        // Whatever the process has mapped by now, it has no room for another large stack.
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let size = status.lines().find_map(|line| line.strip_prefix("VmSize:")).unwrap();
        let kib: usize = size.trim_end_matches("kB").trim().parse().unwrap();
        let (pid, limit) = (process::id().to_string(), format!("--as={}", (kib + 6144) << 10));
        let limited = process::Command::new("prlimit").args(["--pid", &pid, &limit]).status();
        if !limited.is_ok_and(|status| status.success()) || piecework::worker_count() > 0 {
            return eprintln!("no limit can be set here");
        }
        job(|| drop(job(|| eprintln!("nested")).schedule())).schedule();
        eprintln!("scheduled");
    });
    match &child.run()[..] {
        [.., last] if last == "no limit can be set here" => {}
        [warning, rest @ ..] => {
            assert_mentions(warning, &["could not start", "0 workers"]);
            assert_eq!(rest, ["nested", "scheduled"]);
        }
        [] => panic!("the child said nothing"),
    }
}
