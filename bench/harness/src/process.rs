//! Sides that live in another process: C++ peers, and builds with other flags or settings.
//!
//! For each sample the suite writes one line, holding a grain size (0 if the side is not tuned).
//! The program answers with one line of observations, separated by spaces. It checks its own
//! results, exits with a failure if one is wrong, and ends when its input does.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::{Timer, quiet};

/// A running program that takes samples on request.
pub struct Process {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Process {
    /// Starts it. [`Row::peer_process`](crate::Row::peer_process) does so for the usual side.
    pub fn start(command: &mut Command) -> io::Result<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(child.stdout.take().expect("the output is piped"));
        Ok(Self { child, answers })
    }

    /// The observations of one sample. Returns once the program's threads are asleep again.
    pub fn sample(&mut self, grain: usize) -> Vec<f64> {
        let requests = self.child.stdin.as_mut().expect("the input is piped");
        let mut answer = String::new();
        let read = writeln!(requests, "{grain}").and_then(|()| self.answers.read_line(&mut answer));
        assert!(read.is_ok_and(|bytes| bytes > 0), "a side's program ended without answering");
        assert!(quiet::wait_until_asleep(self.child.id()), "a side's program never went idle");
        let values = answer.split_whitespace();
        values.map(|value| value.parse().expect("a side's program answers in numbers")).collect()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Waiting closes its input first, which is its signal to end.
        let _ = self.child.wait();
    }
}

/// The other end of [`Row::peer_process`](crate::Row::peer_process), for a program in Rust: takes
/// a sample, with the given grain size, whenever the suite asks for one.
pub fn serve(mut sample: impl FnMut(&mut Timer, usize)) {
    for request in io::stdin().lines() {
        let grain = request.ok().and_then(|line| line.parse().ok()).expect("a grain size");
        let mut timer = Timer::default();
        sample(&mut timer, grain);
        let values: Vec<String> = timer.observations.iter().map(f64::to_string).collect();
        println!("{}", values.join(" "));
    }
}
