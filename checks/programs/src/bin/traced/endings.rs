//! Programs that run one job, and then end or go on in some way that a recorder must cope with.

use std::{env, fs, io, panic, process, thread};

use piecework::prelude::*;

pub fn run(name: &str) {
    job(|| ()).named("only").schedule().complete();
    match name {
        "return" => {}
        "panic" => panic!("as planned"),
        "exit" => {
            env::set_current_dir(env::temp_dir()).unwrap();
            process::exit(3);
        }
        // As a panic ends with `panic = "abort"`.
        "abort" => {
            panic::set_hook(Box::new(|_| process::abort()));
            panic!("as planned");
        }
        "abort-late" => {
            crate::frames(2000);
            process::abort();
        }
        "stderr-locked" => {
            let _locked = io::stderr().lock();
            thread::spawn(|| crate::frames(2000)).join().unwrap();
            println!("done");
            process::abort();
        }
        "forever" => {
            println!("ready");
            loop {
                thread::park();
            }
        }
        "parent" => {
            let mut child = process::Command::new(env::current_exe().unwrap());
            assert!(child.args(["frames", "3"]).status().unwrap().success());
        }
        #[cfg(unix)]
        "fork" => fork(),
        "signals" => {
            let status = fs::read_to_string("/proc/thread-self/status").unwrap();
            let sets = ["SigIgn", "SigCgt"];
            let lines = status.lines().filter(|line| sets.iter().any(|set| line.starts_with(set)));
            lines.for_each(|line| println!("{line}"));
        }
        other => panic!("there is no program {other:?}"),
    }
}

/// The child marks frames, in the time between its `fork` and its `exec`.
#[cfg(unix)]
#[allow(unsafe_code)]
fn fork() {
    use std::os::unix::process::CommandExt;

    let mut child = process::Command::new("true");
    let mark = || {
        piecework::trace::frame();
        Ok(())
    };
    // SAFETY: the mark goes to a chunk that this thread has, or nowhere, so it takes no lock.
    assert!(unsafe { child.pre_exec(mark) }.status().unwrap().success());
}
