//! Runs a program, and reads its trace as any viewer of Chrome's format would.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

use crate::support::watchdog;

pub const WORKER_COUNTS: [usize; 4] = [0, 1, 2, 8];

/// A program that will write `trace.json` in `folder`.
pub fn program(folder: impl AsRef<Path>, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_traced"));
    command.args(arguments).current_dir(folder).env("PIECEWORK_TRACE", "trace.json");
    // Each thread has its own share of a trace's memory, so their number must not follow the CPUs.
    command.env("PIECEWORK_WORKERS", "1");
    command.env_remove("PIECEWORK_TRACE_MIB").env("RUST_BACKTRACE", "0");
    command
}

/// Runs the command after `adjust` has had its say.
pub fn run(mut command: Command, adjust: impl FnOnce(&mut Command) -> &mut Command) -> Output {
    adjust(&mut command);
    watchdog(move || command.output().unwrap())
}

pub fn record(arguments: &[&str], workers: usize) -> Recorded {
    let folder = tempfile::tempdir().unwrap();
    let output =
        run(program(&folder, arguments), |c| c.env("PIECEWORK_WORKERS", workers.to_string()));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Recorded::open(folder.path().join("trace.json"))
}

pub struct Recorded {
    pub header: Value,
    pub events: Vec<Value>,
}

impl Recorded {
    /// Fails unless the file keeps the format's rules.
    pub fn open(path: impl AsRef<Path>) -> Self {
        Self::parse(&fs::read(path).unwrap())
    }

    /// The same for the trace that is made of a journal.
    #[cfg(unix)]
    pub fn recover(path: impl AsRef<Path>) -> Self {
        let mut text = Vec::new();
        piecework::trace::recovery::finish(fs::File::open(path).unwrap(), &mut text).unwrap();
        Self::parse(&text)
    }

    fn parse(text: &[u8]) -> Self {
        let mut file: Value = serde_json::from_slice(text).unwrap();
        let Value::Array(events) = file["traceEvents"].take() else { panic!("no events") };
        let trace = Self { header: file["otherData"]["piecework"].take(), events };
        assert_eq!(trace.header["version"], 1);
        trace.check_slices_nest_on_named_threads();
        trace.check_flows_join_slices();
        trace
    }

    pub fn of(&self, category: &str) -> impl Iterator<Item = &Value> {
        self.events.iter().filter(move |event| event["cat"] == category)
    }

    /// The one event of a job that says when it was scheduled.
    pub fn job(&self, name: &str) -> &Value {
        let mut stories = self.stories().filter(|event| event["name"] == name);
        let story = stories.next().unwrap_or_else(|| panic!("no job {name}"));
        assert!(stories.next().is_none(), "several jobs {name}");
        story
    }

    /// The names of the jobs, in the order in which they were scheduled.
    pub fn job_names(&self) -> Vec<&str> {
        let by_number = self.stories().map(|job| (job["args"]["job"].as_u64(), text(&job["name"])));
        by_number.collect::<BTreeMap<_, _>>().into_values().collect()
    }

    pub fn name_of(&self, job: &Value) -> &str {
        text(&self.of("job").find(|event| event["args"]["job"] == *job).unwrap()["name"])
    }

    fn stories(&self) -> impl Iterator<Item = &Value> {
        self.of("job").filter(|event| event["args"]["scheduled"].is_number())
    }

    fn slices(&self) -> impl Iterator<Item = &Value> {
        self.events.iter().filter(|event| event["ph"] == "X")
    }

    fn check_slices_nest_on_named_threads(&self) {
        let named = self.events.iter().filter(|event| event["name"] == "thread_name");
        let mut open: HashMap<_, _> = named.map(|event| (&event["tid"], Vec::new())).collect();
        let mut slices: Vec<_> = self.slices().collect();
        slices.sort_by_key(|slice| (start(slice), u64::MAX - end(slice)));
        for slice in slices {
            let ends = open.get_mut(&slice["tid"]).expect("every thread has a name");
            ends.retain(|&end| end > start(slice));
            assert!(ends.last().is_none_or(|&outer| end(slice) <= outer), "{slice} sticks out");
            ends.push(end(slice));
        }
    }

    fn check_flows_join_slices(&self) {
        let flows: Vec<_> = self.of("flow").collect();
        for pair in flows.chunks(2) {
            assert_eq!((text(&pair[0]["ph"]), text(&pair[1]["ph"])), ("s", "f"));
            assert_eq!(pair[0]["id"], pair[1]["id"]);
            assert!(start(pair[0]) <= start(pair[1]), "{} points back in time", pair[0]);
        }
        for flow in flows.iter().take(100) {
            let mut on_thread = self.of("job").filter(|job| job["tid"] == flow["tid"]);
            assert!(on_thread.any(|job| (start(job)..=end(job)).contains(&start(flow))), "{flow}");
        }
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn nanos(micros: &Value) -> u64 {
    (micros.as_f64().unwrap_or_default() * 1e3).round() as u64
}

pub fn start(event: &Value) -> u64 {
    nanos(&event["ts"])
}

pub fn end(event: &Value) -> u64 {
    start(event) + nanos(&event["dur"])
}
