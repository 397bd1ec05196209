//! The report as text for a terminal.
//!
//! Every table has its figures first and the user's text last, so no name can push a column aside.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use super::comparison::{Change, Comparison};
use super::report::{Failure, PathStep, Report};
use super::trace::{Kind, Nanos};
use super::units::{count, factor, percent, size, time};
use crate::text::printable;

/// The longest that a table gets. The JSON report and the page have the rest.
const ROW_LIMIT: usize = 30;
/// Steps under this part of the critical path are summed up in one line.
const MINOR_STEP_DIVISOR: Nanos = 200;

pub fn write(report: &Report<'_>, out: impl Write) -> io::Result<()> {
    let mut summary = Summary { report, out };
    summary.overview()?;
    summary.threads()?;
    summary.hierarchy()?;
    summary.jobs()?;
    summary.copies()?;
    summary.critical_path()?;
    summary.failures()?;
    summary.advice()?;
    report.comparison.as_ref().map_or(Ok(()), |comparison| summary.comparison(comparison))
}

struct Summary<'a, W> {
    report: &'a Report<'a>,
    out: W,
}

impl<W: Write> Summary<'_, W> {
    fn overview(&mut self) -> io::Result<()> {
        let Report { program, cores, frames, jobs, dropped, .. } = self.report;
        let jobs = count(jobs.iter().map(|job| job.calls as u64).sum(), "job");
        let (length, cores) = (count(frames.count as u64, "frame"), count((*cores).into(), "core"));
        writeln!(self.out, "{}: {jobs} in {length} on {cores}", printable(program))?;
        let spread = frames.spread;
        let [median, p99, worst] = [spread.median_ns, spread.p99_ns, spread.worst_ns].map(time);
        if frames.count == 1 {
            writeln!(
                self.out,
                "Time: {median}. To mark frames, call `piecework::trace::frame()`."
            )?;
        } else {
            writeln!(self.out, "Frame time: median {median}, p99 {p99}, worst {worst}")?;
        }
        if let Some(dropped) = dropped {
            writeln!(
                self.out,
                "The first {} ({}) were dropped to save memory; PIECEWORK_TRACE_MIB keeps more.",
                time(dropped.time_ns),
                count(dropped.events, "event"),
            )?;
        }
        self.report.caveat.iter().try_for_each(|caveat| writeln!(self.out, "{caveat}"))
    }

    fn threads(&mut self) -> io::Result<()> {
        let rows = self.report.threads.iter().map(|thread| {
            let parts = [thread.time.busy_ns, thread.time.waiting_ns, thread.time.idle_ns];
            let whole = parts.iter().sum::<Nanos>().max(1) as f64;
            (parts.map(|part| percent(part as f64 / whole)), thread.name.to_owned())
        });
        self.table("Threads", ["busy", "waiting", "idle"], rows)
    }

    fn hierarchy(&mut self) -> io::Result<()> {
        let rows = self.report.hierarchy.iter().map(|row| {
            let [total, own] =
                [row.total_ns, row.self_ns].map(|total| self.report.per_frame(total));
            let calls = row.calls as f64 / self.report.frames.count as f64;
            let calls = format!("{calls:.*}", if calls.fract() == 0.0 { 0 } else { 2 });
            let waits = if row.label.kind == Kind::Wait { "wait in " } else { "" };
            let name = format!("{:1$}{waits}{2}", "", 2 * row.depth, row.label.name);
            ([calls, total, own, percent(row.share)], placed(&name, &row.label.at))
        });
        self.table("Hierarchy, per frame", ["calls", "total", "self", "share"], rows)
    }

    fn jobs(&mut self) -> io::Result<()> {
        let rows = self.report.jobs.iter().map(|job| {
            let spread = job.spread;
            let [median, p99, worst] = [spread.median_ns, spread.p99_ns, spread.worst_ns].map(time);
            let temp = if job.temp_bytes == 0 { "-".into() } else { size(job.temp_bytes) };
            let critical = self.report.per_frame(job.critical_ns);
            ([job.calls.to_string(), median, p99, worst, critical, temp], placed(job.name, job.at))
        });
        let columns = ["calls", "median", "p99", "worst", "critical", "Temp"];
        self.table("Jobs: time per call, and time per frame on the critical path", columns, rows)
    }

    fn copies(&mut self) -> io::Result<()> {
        let rows = self.report.jobs.iter().flat_map(|job| {
            job.copies.iter().map(|copy| {
                let share = percent(copy.total_ns as f64 / job.total_ns.max(1) as f64);
                ([share], format!("{:20}  {}", copy.name, placed(job.name, job.at)))
            })
        });
        let rows: Vec<_> = rows.collect();
        self.table("Copies that ran, by their share of the job's work", ["share"], rows.into_iter())
    }

    fn critical_path(&mut self) -> io::Result<()> {
        let frame = &self.report.frame;
        let mut major: Vec<_> = frame.critical_path.iter().collect();
        major.retain(|step| step.time_ns >= frame.critical_path_ns / MINOR_STEP_DIVISOR);
        major.sort_by_key(|step| Reverse(step.time_ns));
        major.truncate(ROW_LIMIT - 1);
        major.sort_by_key(|step| step.start_ns);

        let row = |step: &&PathStep<'_>| {
            ([time(step.start_ns), time(step.time_ns)], placed(step.name, step.at))
        };
        let mut rows: Vec<_> = major.iter().map(row).collect();
        let minor = (frame.critical_path.len() - major.len()) as u64;
        if minor > 0 {
            let rest =
                frame.critical_path_ns - major.iter().map(|step| step.time_ns).sum::<Nanos>();
            rows.push(([String::new(), time(rest)], format!("({})", count(minor, "shorter step"))));
        }
        let off_path = frame.time_ns.saturating_sub(frame.critical_path_ns);
        if off_path > frame.time_ns / MINOR_STEP_DIVISOR {
            let what = "(queued, waking, or waiting for what this frame did not start)";
            rows.push(([String::new(), time(off_path)], what.to_owned()));
        }
        let [path, whole, work, span] =
            [frame.critical_path_ns, frame.time_ns, frame.work_ns, frame.span_ns].map(time);
        let title = format!("Critical path of frame {}: {path} of {whole}", frame.index);
        self.table(&title, ["start", "time"], rows.into_iter())?;
        writeln!(
            self.out,
            "  Work {work}, span {span}: more cores could make it at most {} as fast as this run.",
            factor(frame.best_speed_up),
        )
    }

    /// Failures that are alike share a row, and panics come first: a program may cancel by the thousand.
    fn failures(&mut self) -> io::Result<()> {
        let mut alike = BTreeMap::new();
        for Failure { name, at, outcome, message, frame, .. } in &self.report.failures {
            alike.entry((name, at, outcome, message)).or_insert((*frame, 0_u64)).1 += 1;
        }
        let mut alike: Vec<_> = alike.into_iter().collect();
        alike.sort_by_key(|&((.., outcome, _), (frame, _))| (*outcome != "panicked", frame));
        let rows = alike.into_iter().map(|((name, at, outcome, message), (frame, times))| {
            let colon = if message.is_empty() { "" } else { ": " };
            let what = format!("`{name}` {outcome}{colon}{message}");
            ([frame.to_string(), times.to_string()], placed(&what, at))
        });
        self.table("Failures, and the first frame of each", ["frame", "times"], rows)
    }

    fn advice(&mut self) -> io::Result<()> {
        let Self { report, out } = self;
        writeln!(out, "\nAdvice{}", if report.advice.is_empty() { ": none" } else { "" })?;
        for (number, advice) in (1..=ROW_LIMIT).zip(&report.advice) {
            let (stake, share) = (time(advice.at_stake_ns), percent(advice.share));
            writeln!(out, "  {number}. {}", printable(&placed(&advice.finding, &advice.at)))?;
            writeln!(out, "     At stake: {stake} a frame ({share}); see frame {}.", advice.frame)?;
            for line in [&advice.evidence, &advice.fix] {
                writeln!(out, "     {}", printable(line))?;
            }
        }
        self.rest(self.report.advice.len())
    }

    fn comparison(&mut self, comparison: &Comparison) -> io::Result<()> {
        let figures = |change: &Change, median| {
            let [old, new] = [change.old_ns, change.new_ns].map(|ns| ns.map_or("-".into(), time));
            [old, new, factor(change.old_over_new), factor(median)]
        };
        let mut rows = vec![(figures(&comparison.frame, None), "(median frame)".to_owned())];
        let jobs = comparison.jobs.iter();
        rows.extend(
            jobs.map(|job| {
                (figures(&job.work, job.median_old_over_new), placed(&job.name, &job.at))
            }),
        );
        let title = "Comparison of work per frame: above 1x is faster now";
        self.table(title, ["old", "new", "old/new", "per call"], rows.into_iter())
    }

    /// Writes nothing if there are no rows.
    fn table<const N: usize>(
        &mut self,
        title: &str,
        columns: [&str; N],
        rows: impl ExactSizeIterator<Item = ([String; N], String)>,
    ) -> io::Result<()> {
        let length = rows.len();
        if length == 0 {
            return Ok(());
        }
        writeln!(self.out, "\n{title}")?;
        let head = (columns.map(String::from), String::new());
        for (figures, text) in [head].into_iter().chain(rows.take(ROW_LIMIT)) {
            let figures = figures.map(|figure| format!("{figure:>10}")).concat();
            writeln!(self.out, "{}", format!("{figures}  {}", printable(&text)).trim_end())?;
        }
        self.rest(length)
    }

    fn rest(&mut self, length: usize) -> io::Result<()> {
        match length.saturating_sub(ROW_LIMIT) {
            0 => Ok(()),
            more => writeln!(self.out, "  ... and {more} more, shown by --format json and --html"),
        }
    }
}

impl Report<'_> {
    fn per_frame(&self, total: Nanos) -> String {
        time(total / self.frames.count as Nanos)
    }
}

fn placed(name: &str, at: &str) -> String {
    if at.is_empty() { name.into() } else { format!("{name}  {at}") }
}
