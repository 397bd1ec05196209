//! Builds traces as the recorder would write them. Times are microseconds.

use std::ops::Range;

use serde_json::{Value, json};

use crate::command::report_of;

pub const MAIN: u32 = 1;
pub const WORKER: u32 = 2;
pub const OTHER_WORKER: u32 = 3;

#[derive(Clone, Copy)]
pub struct Job(usize);

pub struct Built {
    cpus: u32,
    /// How long the system kept the threads from a CPU.
    pub cpu_wait: Option<u32>,
    events: Vec<Value>,
    /// Each job's name and arguments, and whether it has a stretch yet.
    jobs: Vec<(String, Value, bool)>,
}

impl Built {
    /// A main thread, and a worker for each further core.
    pub fn on_cores(cpus: u32) -> Self {
        let thread = |tid| {
            let name = if tid == MAIN { "main".into() } else { format!("worker {}", tid - 1) };
            json!({"ph": "M", "name": "thread_name", "tid": tid, "args": {"name": name}})
        };
        Self { cpus, cpu_wait: None, events: (MAIN..=cpus).map(thread).collect(), jobs: Vec::new() }
    }

    pub fn marks(&mut self, times: impl IntoIterator<Item = u32>) {
        let mark =
            |time| json!({"ph": "i", "cat": "frame", "name": "frame", "tid": MAIN, "ts": time});
        self.events.extend(times.into_iter().map(mark));
    }

    pub fn schedule(&mut self, name: &str, time: impl Into<f64>) -> Job {
        self.schedule_on(MAIN, name, time)
    }

    pub fn schedule_on(&mut self, tid: u32, name: &str, time: impl Into<f64>) -> Job {
        let (id, time) = (self.jobs.len(), time.into());
        let args = json!({"job": id, "at": format!("{name}.rs:1:1"), "scheduled": time, "by": tid, "after": []});
        self.jobs.push((name.into(), args, false));
        Job(id)
    }

    /// Sets one of the job's arguments. Like `follows`, it must come before the job runs.
    pub fn set(&mut self, job: Job, key: &str, value: impl Into<Value>) {
        self.jobs[job.0].1[key] = value.into();
    }

    /// Schedules a job that follows `earlier`, which ends at `ready`.
    pub fn schedule_after(
        &mut self,
        name: &str,
        time: u32,
        earlier: (Job, &str),
        ready: u32,
    ) -> Job {
        let job = self.schedule(name, time);
        self.follows(job, earlier.0, earlier.1, "World");
        self.set(job, "ready", ready);
        job
    }

    pub fn follows(&mut self, job: Job, earlier: Job, why: &str, container: &str) {
        let edge =
            json!({"job": earlier.0, "why": why, "container": container, "at": "data.rs:1:1"});
        self.jobs[job.0].1["after"].as_array_mut().unwrap().push(edge);
    }

    pub fn runs(&mut self, job: Job, tid: u32, time: Range<impl Into<f64>>) {
        self.runs_batches(job, tid, time, 0);
    }

    pub fn runs_batches(&mut self, job: Job, tid: u32, time: Range<impl Into<f64>>, batches: u32) {
        let (name, story, has_run) = &mut self.jobs[job.0];
        let is_first = !std::mem::replace(has_run, true);
        let mut args =
            if is_first { story.clone() } else { json!({"job": job.0, "at": story["at"]}) };
        let time = time.start.into()..time.end.into();
        if batches > 0 {
            args["batches"] = batches.into();
            args["parallel"] = ((time.end - time.start) * (1.0 - 1.0 / f64::from(batches))).into();
        }
        let name = name.clone();
        self.slice("job", &name, tid, time, args);
    }

    pub fn waits(&mut self, tid: u32, time: Range<u32>, job: Option<Job>) {
        self.slice(
            "wait",
            "get()",
            tid,
            time,
            json!({"at": "wait.rs:1:1", "job": job.map(|job| job.0)}),
        );
    }

    pub fn span(&mut self, name: &str, tid: u32, time: Range<u32>) {
        self.slice("span", name, tid, time, json!({}));
    }

    /// One that the recorder found not to nest.
    pub fn crossing_span(&mut self, name: &str, tid: u32, time: Range<u32>) {
        self.span(name, tid, time);
        self.events.last_mut().unwrap()["ph"] = "b".into();
    }

    pub fn sleeps(&mut self, tid: u32, time: Range<u32>) {
        self.slice("sleep", "asleep", tid, time, json!({}));
    }

    pub fn overflows(&mut self, tid: u32, time: Range<u32>, bytes: u64) {
        self.slice("temp", "Temp overflow", tid, time, json!({"bytes": bytes}));
    }

    /// An event of the `temp` or `failure` category.
    pub fn notes(&mut self, job: Job, category: &str, name: &str, time: u32, mut args: Value) {
        args["job"] = job.0.into();
        self.events.push(json!({"ph": "i", "cat": category, "name": name, "tid": MAIN, "ts": time, "args": args}));
    }

    fn slice(
        &mut self,
        category: &str,
        name: &str,
        tid: u32,
        time: Range<impl Into<f64>>,
        args: Value,
    ) {
        let (start, end) = (time.start.into(), time.end.into());
        self.events.push(json!({
            "ph": "X", "cat": category, "name": name, "tid": tid, "ts": start, "dur": end - start, "args": args,
        }));
    }

    pub fn text(&self) -> String {
        let never_ran = self.jobs.iter().filter(|(_, _, has_run)| !has_run).map(|(name, args, _)| {
            json!({"ph": "i", "cat": "job", "name": name, "tid": args["by"], "ts": args["scheduled"], "args": args})
        });
        let events: Vec<_> = self.events.iter().cloned().chain(never_ran).collect();
        let header = json!({"version": 1, "program": "built", "cpus": self.cpus, "cpu_wait": self.cpu_wait, "jobs": self.jobs.len()});
        json!({"otherData": {"piecework": header}, "traceEvents": events}).to_string()
    }

    #[track_caller]
    pub fn report(&self) -> Value {
        report_of(self.text(), &[])
    }
}
