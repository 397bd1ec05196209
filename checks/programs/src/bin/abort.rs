//! With `panic = "abort"`, cancellation works as ever, and a panic ends the process with its message.

use std::process::{self, Command};
use std::{env, fs};

use piecework::prelude::*;

#[job]
fn add(#[each] sum: &mut u32, #[each] term: &u32) {
    *sum += term;
}

fn cancellation_follows_the_data() {
    let (open, gate) = std::sync::mpsc::channel();
    let gate = job(move || gate.recv().unwrap()).schedule();
    let (mut sums, terms) = (Tracked::new(vec![1; 1000]), Tracked::new(vec![2; 1000]));
    add(&mut sums, &terms).schedule();
    let cancelled = add(&mut sums, &terms).after(&gate).schedule();
    let skipped = add(&mut sums, &terms).schedule();
    cancelled.cancel();
    open.send(()).unwrap();
    assert!(skipped.join().unwrap_err().is_cancelled());
    assert_eq!(*sums.recover(), [3; 1000]);
}

/// Each fault, with a part of the message that the process must end with.
const FAULTS: [(fn(), &str); 3] = [
    (|| drop(job(|| panic!("no such level")).schedule().join()), "no such level"),
    (|| add(&mut [0], &[1, 2]).run(), "in job `add`, `sum` has length 1 but `term` has length 2"),
    (|| for_each(0..1000, |i| assert!(i != 999, "the last call")).run(), "the last call"),
];

fn main() {
    if let Some(index) = env::args().nth(1) {
        return FAULTS[index.parse::<usize>().unwrap()].0();
    }
    if !cfg!(panic = "abort") {
        panic!("this is built to unwind; run `scripts/verify abort`");
    }
    cancellation_follows_the_data();
    for (index, (_, expected)) in FAULTS.iter().enumerate() {
        let trace = env::temp_dir().join(format!("piecework-abort-{}.json", process::id()));
        let mut child = Command::new(env::current_exe().unwrap());
        let child = child.arg(index.to_string()).env("PIECEWORK_TRACE", &trace).output();
        assert!(fs::read(&trace).unwrap().starts_with(b"{"), "the panic hook saves the trace");
        fs::remove_file(trace).unwrap();
        let (status, errors) = child.map(|child| (child.status, child.stderr)).unwrap();
        let errors = String::from_utf8_lossy(&errors);
        assert!(status.code().is_none() && errors.contains(expected), "{status}: {errors}");
    }
}
