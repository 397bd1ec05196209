//! A small program for each thing that a trace must tell. The first argument names one.

mod endings;

use std::cell::Cell;
use std::sync::{Arc, Barrier, mpsc};
use std::time::Duration;
use std::{env, thread};

use piecework::prelude::*;
use piecework::trace::{self, Capture};
use piecework::{Local, Pool, Signal};

#[job]
fn fill(#[each] index: usize, #[each] value: &mut u64) {
    *value = index as u64;
}

#[job]
fn total(values: &[u64], sum: &mut u64) {
    *sum = values.iter().sum();
}

#[job]
fn clear(values: &mut Vec<u64>) {
    values.clear();
}

#[job]
fn scratch(bytes: usize, #[temp] temp: &Temp) {
    std::hint::black_box(temp.alloc_slice_fill(bytes, 1_u8));
}

/// Each job has ended before the next is scheduled, or none starts until all are.
fn dependencies(one_by_one: bool) {
    let (open, gate) = mpsc::channel::<()>();
    let held = (!one_by_one).then_some(gate);
    let gate = job(move || _ = held.map(|gate| gate.recv())).named("gate").schedule();
    let pause = |handle: JobHandle| _ = one_by_one.then(|| handle.complete());

    let mut values = Tracked::new(vec![0; 1000]);
    let mut sum = Tracked::new(0);
    pause(fill(.., &mut values).batch_size(100).after(&gate).schedule());
    pause(total(&values, &mut sum).schedule());
    pause(clear(&mut values).schedule());
    pause(job_with(&mut sum, |sum| *sum += 1).named("add one").schedule());
    drop(open);
    assert_eq!(*sum.get(), 499_501);
    values.get_mut().push(1);
}

/// Jobs that have ended, and that the scheduler has forgotten, before their successors come.
fn forgotten() {
    let mut value = Tracked::new(0);
    job_with(&mut value, |value| *value += 1).named("first").schedule();
    job_with(&mut value, |value| *value += 1).named("run").run();
    job_with(&value, |_| ()).named("look").run();
    *value.get_mut() += 1;
    for reader in 0..20 {
        job_with(&value, |_| ()).named(format!("reader {reader}")).schedule().complete();
    }
    job_with(&mut value, |value| *value += 1).named("last").schedule().complete();

    // Most likely at the same address.
    drop(value);
    job_with(&Tracked::new(0), |_| ()).named("stranger").run();
}

fn failures() {
    let mut value = Tracked::new(0);
    job_with(&mut value, |value| assert!(*value > 0, "no \"luck\"")).named("faulty").schedule();
    assert!(job_with(&value, |_| ()).named("dependent").schedule().join().is_err());

    let (open, gate) = mpsc::channel::<()>();
    let gate = job(move || _ = gate.recv()).named("gate").schedule();
    let unwanted = job(|| ()).named("unwanted").after(&gate).schedule();
    unwanted.cancel();
    drop(open);
    assert!(unwanted.join().is_err());
}

fn nesting() {
    let mut stage = trace::span("first");
    job(|| {
        let _span = trace::span("inside");
        fill(.., &mut vec![0; 10]).run();
    })
    .named("outer")
    .run();
    drop(std::mem::replace(&mut stage, trace::span("second")));
    piecework::scope(|scope| _ = job(|| ()).named("scoped").schedule_in(scope));
}

/// `load` ends inside `stream`, and `kept` begins inside a job that it outlasts.
fn crossing() {
    let pause = || thread::sleep(Duration::from_millis(1));
    let load = trace::span("load");
    pause();
    let stream = trace::span("stream");
    pause();
    drop(load);
    pause();
    drop(stream);

    thread_local!(static KEPT: Cell<Option<trace::Span>> = const { Cell::new(None) });
    job(|| KEPT.set(Some(trace::span("kept")))).named("opener").run();
    pause();
    KEPT.take();
}

/// Three jobs from one place, of which the first is cancelled.
fn cancelled_chain() {
    let (gate, mut value) = (Signal::new(), Tracked::new(0));
    let mut step = || job_with(&mut value, |_| ()).named("step").after(&gate.handle()).schedule();
    let [first, _, last] = [step(), step(), step()];
    first.cancel();
    gate.fire();
    assert!(last.join().is_err());
}

/// One job whose two batches must run at once. Without the limit, a spare worker might join too.
fn two_threads() {
    let pool = Pool::builder().workers(1).build().unwrap();
    let both = Arc::new(Barrier::new(2));
    let meet = for_each(0..2, move |_| _ = both.wait());
    pool.enter(|| meet.named("meet").batch_size(1).max_threads(2).schedule().complete());
}

/// The main thread waits for a worker that sleeps.
fn nap() {
    let (started, start) = mpsc::channel();
    let nap = job(move || {
        started.send(()).unwrap();
        thread::sleep(Duration::from_millis(20));
    });
    let nap = nap.named("nap").schedule();
    start.recv().unwrap();
    nap.complete();
}

/// Nothing waits for the last job but the exit.
fn engine() {
    let (local, fence, mut value) = (Local::new(), Signal::new(), Tracked::new(0));
    let frame = piecework::group(|| {
        job(|| ()).named("audio").priority(Priority::High).schedule();
        local.job_with(&mut value, |_| ()).named("upload").after(&fence.handle()).schedule();
    });
    fence.fire();
    frame.complete();
    job(|| thread::sleep(Duration::from_millis(20)))
        .named("save")
        .priority(Priority::Background)
        .after(&frame)
        .schedule();
}

fn frames(count: usize) {
    for frame in 0..count {
        let mut value = Tracked::new(0);
        for _ in 0..10 {
            job_with(&mut value, |value| *value += 1).named(format!("step {frame}")).schedule();
        }
        assert_eq!(*value.get(), 10);
        trace::frame();
    }
}

fn captures() {
    let run = |name| job(|| ()).named(name).schedule().complete();
    run("before");
    let outer = Capture::start();
    run("outer only");
    let (inner, discarded) = (Capture::start(), Capture::start());
    drop(discarded);
    run("both");
    inner.save("inner.json").unwrap();
    outer.save("outer.json").unwrap();
    run("between");
    let again = Capture::start();
    run("again");
    again.save("again.json").unwrap();
    assert!(Capture::start().save("absent/trace.json").is_err());
}

/// Saves captures while other threads record so fast that their chunks are being reused.
fn saving_under_load() {
    let _whole = Capture::start();
    thread::scope(|threads| {
        let (_running, stop) =
            (0..3).map(|_| mpsc::channel::<()>()).unzip::<_, _, Vec<_>, Vec<_>>();
        for stop in stop {
            threads.spawn(move || {
                while stop.try_recv() == Err(mpsc::TryRecvError::Empty) {
                    drop(trace::span("é".repeat(50)));
                }
            });
        }
        for round in 0..3 {
            let capture = Capture::start();
            frames(20);
            capture.save(format!("{round}.json")).unwrap();
        }
    });
}

/// Has every kind of event. It made the profiler's sample trace.
fn sample() {
    for part in
        [|| dependencies(false), nesting, two_threads, nap, failures, || scratch(3 << 20).run()]
    {
        part();
        trace::frame();
    }
}

fn main() {
    match env::args().nth(1).as_deref().unwrap_or_default() {
        "queued" => dependencies(false),
        "one-by-one" => dependencies(true),
        "forgotten" => forgotten(),
        "failures" => failures(),
        "nesting" => nesting(),
        "two-threads" => two_threads(),
        "nap" => nap(),
        "engine" => engine(),
        "temp" => [1000, 3 << 20].into_iter().for_each(|bytes| scratch(bytes).run()),
        "frames" => frames(env::args().nth(2).unwrap().parse().unwrap()),
        "captures" => captures(),
        "saving-under-load" => saving_under_load(),
        "named" => job(|| ()).named(env::args().nth(2).unwrap()).run(),
        "sample" => sample(),
        "crossing" => crossing(),
        "cancelled-chain" => cancelled_chain(),
        other => endings::run(other),
    }
}
