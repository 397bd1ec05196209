//! Turns events, in any order, into a [`Trace`].

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, ensure};

use super::file::{Arguments, Event, Header, JOB_LIMIT};
use super::nesting::nest;
use super::{
    Cause, Edge, Failure, Interval, Job, JobId, Kind, Label, LabelId, Nanos, Scheduled, Slice,
    SliceId, ThreadId, Trace, Why,
};

/// Until [`finish`](Self::finish), the threads in `trace` are the file's `tid`s.
#[derive(Default)]
pub struct Assembler {
    trace: Trace,
    names: BTreeMap<u32, String>,
    marks: Vec<(u32, Nanos)>,
    labels: HashMap<Vec<u8>, LabelId>,
    /// Reused, so that finding a known label allocates nothing.
    key: Vec<u8>,
    /// Whether the recorder has marked a span as one that does not nest.
    has_crossing_span: bool,
}

impl Assembler {
    /// How many things it holds, jobs aside.
    pub fn items(&self) -> usize {
        let Trace { slices, edges, failures, .. } = &self.trace;
        slices.len() + edges.len() + failures.len() + self.marks.len()
    }

    pub fn add(&mut self, event: &Event<'_>) -> Result<()> {
        let time = || event.ts.map(|time| time.0).context("an event has no `ts`");
        let job = || event.args.job.context("an event has no `args.job`");
        if let Some(id) = event.args.job {
            self.job(id)?;
        }
        match (&*event.ph, &*event.cat) {
            ("X", "job") => {
                let label = self.add_slice(Kind::Job, event, time()?)?;
                self.add_job(job()?, label, &event.args)?;
            }
            ("i", "job") => {
                let label = self.label(Kind::Job, &event.name, &event.args.at);
                self.add_job(job()?, label, &event.args)?;
            }
            ("X", "span") => _ = self.add_slice(Kind::Span, event, time()?)?,
            ("b", "span") => {
                self.add_slice(Kind::Span, event, time()?)?;
                self.has_crossing_span = true;
            }
            ("X", "wait") => _ = self.add_slice(Kind::Wait, event, time()?)?,
            ("X", "sleep") => _ = self.add_slice(Kind::Sleep, event, time()?)?,
            ("X", "temp") => _ = self.add_slice(Kind::TempOverflow, event, time()?)?,
            ("i", "temp") => {
                if let Some(id) = event.args.job {
                    let job = self.job(id)?;
                    job.temp_bytes = job.temp_bytes.max(event.args.bytes);
                }
            }
            ("i", "frame") => self.marks.push((event.tid, time()?)),
            ("i", "failure") => self.trace.failures.push(Failure {
                job: job()?,
                time: time()?,
                outcome: event.name.to_string(),
                message: event.args.message.to_string(),
                cause: event.args.cause,
            }),
            ("M", _) if event.name == "thread_name" => {
                self.names.insert(event.tid, event.args.name.to_string());
            }
            ("M", _) | ("e", "span") | ("s" | "f", "flow") => {}
            (phase, category) => {
                self.trace.ignored.get_or_insert_with(|| (0, phase.into(), category.into())).0 += 1;
            }
        }
        Ok(())
    }

    fn add_slice(&mut self, kind: Kind, event: &Event<'_>, start: Nanos) -> Result<LabelId> {
        let length = event.dur.context("an event has no `dur`")?.0;
        let label = self.label(kind, &event.name, &event.args.at);
        let copy =
            (!event.args.copy.is_empty()).then(|| self.label(Kind::Copy, &event.args.copy, ""));
        self.trace.slices.push(Slice {
            copy,
            kind,
            label,
            thread: event.tid,
            time: Interval { start, end: start + length },
            own: length,
            parent: None,
            is_continued: false,
            job: event.args.job,
            amount: event.args.batches.max(event.args.bytes),
            parallel: event.args.parallel.0,
        });
        Ok(label)
    }

    fn add_job(&mut self, id: JobId, label: LabelId, args: &Arguments<'_>) -> Result<()> {
        let first_edge = self.trace.edges.len() as u32;
        for after in &args.after {
            self.job(after.job)?;
            let container = (!after.container.is_empty())
                .then(|| self.label(Kind::Container, &after.container, &after.at));
            self.trace.edges.push(Edge { prerequisite: after.job, why: after.why, container });
        }
        let edges = first_edge..self.trace.edges.len() as u32;

        let job = self.job(id)?;
        job.label = Some(label);
        job.is_background |= args.background;
        if !edges.is_empty() {
            job.edges = edges;
        }
        if let Some(time) = args.scheduled {
            let ready = args.ready.unwrap_or(time).0.max(time.0);
            job.scheduled = Some(Scheduled { time: time.0, ready, thread: args.by, within: None });
        }
        Ok(())
    }

    fn job(&mut self, id: JobId) -> Result<&mut Job> {
        let jobs = &mut self.trace.jobs;
        if id as usize >= jobs.len() {
            ensure!(u64::from(id) < JOB_LIMIT, "job {id} is past the limit of {JOB_LIMIT} jobs");
            jobs.resize_with(id as usize + 1, Job::default);
        }
        Ok(&mut jobs[id as usize])
    }

    fn label(&mut self, kind: Kind, name: &str, at: &str) -> LabelId {
        /// Occurs in no UTF-8.
        const SEPARATOR: u8 = 0xff;
        self.key.clear();
        for part in [&[kind as u8], name.as_bytes(), &[SEPARATOR], at.as_bytes()] {
            self.key.extend_from_slice(part);
        }
        if let Some(&id) = self.labels.get(&self.key) {
            return id;
        }
        let id = self.trace.labels.len() as LabelId;
        self.trace.labels.push(Label { kind, name: name.into(), at: at.into() });
        self.labels.insert(self.key.clone(), id);
        id
    }

    pub fn finish(mut self, header: Header) -> Trace {
        self.number_threads();
        let mut trace = self.trace;
        trace.dropped = header.dropped();
        trace.cpu_wait = header.cpu_wait.map(|time| time.0);
        trace.is_cut_short = header.cut_short;
        trace.program = header.program;
        trace.cpus = header.cpus.max(1);
        trace.marks = self.marks.into_iter().map(|(_, time)| time).collect();
        trace.marks.sort_unstable();
        trace.marks.dedup();
        trace.cut_from_spans = nest(&mut trace.slices, self.has_crossing_span);
        list_stretches(&mut trace);
        settle_failures(&mut trace);
        for id in 0..trace.jobs.len() {
            let scheduled = trace.jobs[id].scheduled;
            trace.jobs[id].scheduled = scheduled.map(|scheduled| Scheduled {
                within: open_at(&trace, scheduled.thread, scheduled.time),
                ..scheduled
            });
        }
        trace
    }

    /// Replaces `tid`s by positions in the list of threads, with the main thread first.
    fn number_threads(&mut self) {
        let main = self.main_thread();
        let Self { trace, names, .. } = self;
        let schedulers = trace.jobs.iter_mut().filter_map(|job| job.scheduled.as_mut());
        let mut uses: Vec<&mut ThreadId> = schedulers.map(|s| &mut s.thread).collect();
        uses.extend(trace.slices.iter_mut().map(|slice| &mut slice.thread));
        for tid in uses.iter().map(|tid| **tid).chain([main]) {
            names.entry(tid).or_insert_with(|| format!("thread {tid}"));
        }

        // Shorter names first puts "worker 2" before "worker 10".
        let mut order: Vec<_> = names.iter().collect();
        order.sort_by_key(|&(&tid, name)| (tid != main, name.len(), name));
        let numbers: BTreeMap<u32, ThreadId> =
            order.iter().map(|(tid, _)| **tid).zip(0..).collect();
        uses.into_iter().for_each(|tid| *tid = numbers[tid]);
        trace.threads = order.into_iter().map(|(_, name)| name.clone()).collect();
    }

    /// The thread that marks most frames; failing that, the one that first schedules a job.
    fn main_thread(&self) -> u32 {
        let mut marks = BTreeMap::<u32, usize>::new();
        self.marks.iter().for_each(|&(tid, _)| *marks.entry(tid).or_default() += 1);
        let marker = marks.into_iter().max_by_key(|&(_, count)| count).map(|(tid, _)| tid);
        let named = || self.names.iter().find(|(_, name)| *name == "main").map(|(&tid, _)| tid);
        let scheduler = || self.trace.jobs.iter().find_map(|job| Some(job.scheduled?.thread));
        let any = || self.trace.slices.first().map(|slice| slice.thread);
        marker.or_else(scheduler).or_else(named).or_else(any).unwrap_or(1)
    }
}

fn list_stretches(trace: &mut Trace) {
    let ran = trace.slices.iter().zip(0..).filter(|(slice, _)| slice.kind == Kind::Job);
    let mut pairs: Vec<(JobId, SliceId)> =
        ran.filter_map(|(slice, id)| Some((slice.job?, id))).collect();
    pairs.sort();
    for stretches in pairs.chunk_by(|a, b| a.0 == b.0) {
        let job = &mut trace.jobs[stretches[0].0 as usize];
        let first = trace.stretches.len() as u32;
        trace.stretches.extend(stretches.iter().map(|&(_, id)| id));
        job.stretches = first..trace.stretches.len() as u32;
        job.run =
            stretches.iter().map(|&(_, id)| trace.slices[id as usize].time).reduce(Interval::hull);
    }
}

/// Gives each failure its cause, which the first recorders left out, and drops those of handles: they
/// only repeat their jobs'.
fn settle_failures(trace: &mut Trace) {
    let mut failures = std::mem::take(&mut trace.failures);
    failures.sort_by_key(|failure| (failure.time, failure.job));
    let mut causes = HashMap::new();
    for failure in &mut failures {
        let edges = trace.edges(trace.job(failure.job)).iter();
        let mut edges = edges.filter(|edge| edge.why != Why::WriteAfterRead);
        failure.cause = failure.cause.or_else(|| match &*failure.outcome {
            "skipped" => edges.find_map(|edge| *causes.get(&edge.prerequisite)?),
            "cancelled" => Some(Cause::Cancellation),
            _ => Some(Cause::Panic),
        });
        causes.insert(failure.job, failure.cause);
    }
    failures.retain(|failure| !trace.is_handle(trace.job(failure.job)));
    trace.failures = failures;
}

/// The innermost job or span that began before `time` on `thread` and ended after it.
fn open_at(trace: &Trace, thread: ThreadId, time: Nanos) -> Option<SliceId> {
    let (innermost, _) = trace.open_before(thread, time);
    std::iter::successors(innermost, |&id| trace.slice(id).parent).find(|&id| {
        let slice = trace.slice(id);
        time < slice.time.end && matches!(slice.kind, Kind::Job | Kind::Span)
    })
}
