//! The report as text for a terminal.
//!
//! Every table has its figures first and the user's text last, so no name can push a column aside.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::io::{self, Write};

use super::analysis::breakdown::MINOR_DIVISOR;
use super::analysis::gaps::Part;
use super::comparison::{Change, Comparison};
use super::explanation::Share;
use super::failures;
use super::report::Report;
use super::trace::{Cause, Kind, Nanos};
use super::units::{count, factor, percent, size, time};
use crate::text::printable;

/// The longest that a table gets. The JSON report and the page have the rest.
const ROW_LIMIT: usize = 30;
/// How many of the slow frames are listed.
const SLOW_FRAME_LIMIT: usize = 10;

pub fn write(report: &Report<'_>, out: impl Write) -> io::Result<()> {
    let mut summary = Summary { report, out };
    summary.overview()?;
    summary.threads()?;
    summary.hierarchy()?;
    summary.jobs()?;
    summary.copies()?;
    summary.frame()?;
    summary.slow_frames()?;
    summary.failures("Failures", Cause::Panic)?;
    summary.failures("Cancellations", Cause::Cancellation)?;
    summary.advice()?;
    report.comparison.as_ref().map_or(Ok(()), |comparison| summary.comparison(comparison))
}

struct Summary<'a, W> {
    report: &'a Report<'a>,
    out: W,
}

impl<W: Write> Summary<'_, W> {
    fn overview(&mut self) -> io::Result<()> {
        let Report { program, cores, frames, jobs, omissions, caveat, .. } = self.report;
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
        let whole = frames.times_ns.iter().sum::<Nanos>().max(1) as f64;
        let parts = in_words(frames.parts.to_array().map(|part| percent(part as f64 / whole)));
        writeln!(self.out, "Of that time: {parts}")?;
        omissions.iter().chain(caveat).try_for_each(|it| writeln!(self.out, "{}", printable(it)))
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

    fn frame(&mut self) -> io::Result<()> {
        let frame = &self.report.frame;
        let mut major: Vec<_> = frame.breakdown.iter().collect();
        major.retain(|share| share.time_ns >= frame.time_ns / MINOR_DIVISOR);
        major.sort_by_key(|share| Reverse(share.time_ns));
        major.truncate(ROW_LIMIT - 1);
        major.sort_by_key(|share| share.start_ns);

        let figures = |start, nanos| {
            [start, time(nanos), percent(nanos as f64 / frame.time_ns.max(1) as f64)]
        };
        let row = |share: &&Share<'_>| (figures(time(share.start_ns), share.time_ns), what(share));
        let mut rows: Vec<_> = major.iter().map(row).collect();
        let minor = (frame.breakdown.len() - major.len()) as u64;
        if minor > 0 {
            let rest = frame.time_ns - major.iter().map(|share| share.time_ns).sum::<Nanos>();
            rows.push((figures(String::new(), rest), format!("({})", count(minor, "shorter row"))));
        }
        let [path, whole, work, span] =
            [frame.critical_path_ns, frame.time_ns, frame.work_ns, frame.span_ns].map(time);
        let parts = in_words(frame.parts.to_array().map(time));
        let title = format!("Frame {} took {whole}: {parts}", frame.index);
        self.table(&title, ["from", "time", "share"], rows.into_iter())?;
        for pulled in self.report.pulled.iter().filter(|pulled| pulled.frame == frame.index) {
            writeln!(self.out, "  {}", printable(&pulled.text))?;
        }
        let speed_up = frame.best_speed_up.map_or(String::new(), |best| {
            format!(": more cores could make it at most {} as fast", factor(Some(best)))
        });
        writeln!(self.out, "  Critical path {path}, work {work}, span {span}{speed_up}.")
    }

    fn slow_frames(&mut self) -> io::Result<()> {
        let Report { slow_frames: all, frame: chosen, pulled, .. } = self.report;
        let shown = &all[..all.len().min(SLOW_FRAME_LIMIT)];
        let rows = shown.iter().map(|frame| {
            let [jobs, queued, waiting, main] = frame.parts.to_array().map(time);
            let [now, usual] = [frame.cause.time_ns, frame.usual_ns].map(time);
            let figures =
                [frame.index.to_string(), time(frame.time_ns), jobs, queued, waiting, main];
            (figures, format!("{now}, usually {usual}: {}", what(&frame.cause)))
        });
        let title = format!(
            "{} took over twice the median{}; --frame N gives one in full",
            count(all.len() as u64, "frame"),
            if shown.len() < all.len() { ", and these are the slowest" } else { "" },
        );
        self.table(&title, ["frame", "time", "jobs", "queued", "waiting", "main"], rows)?;
        // Once for each job, and not again if the chosen frame has told it.
        let pulled_into = |frame| pulled.iter().filter(move |pulled| pulled.frame == frame);
        let mut told: HashSet<_> = pulled_into(chosen.index).map(|pulled| pulled.at).collect();
        let pulled = shown.iter().flat_map(|frame| pulled_into(frame.index));
        let mut untold = pulled.filter(|pulled| told.insert(pulled.at));
        untold.try_for_each(|pulled| writeln!(self.out, "  {}", printable(&pulled.text)))
    }

    fn failures(&mut self, title: &str, cause: Cause) -> io::Result<()> {
        let rows = failures::alike(&self.report.failures, cause).into_iter().map(|alike| {
            let failures::Failure { name, at, outcome, message, frame, .. } = alike.first;
            let others = if alike.has_other_names { " and others" } else { "" };
            let colon = if message.is_empty() { "" } else { ": " };
            let what = format!("`{name}`{others} {outcome}{colon}{message}");
            ([frame.to_string(), alike.times.to_string()], placed(&what, at))
        });
        self.table(&format!("{title}, and the first frame of each"), ["frame", "times"], rows)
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

fn in_words([jobs, queued, waiting, main]: [String; 4]) -> String {
    format!("jobs {jobs}, queueing {queued}, waits {waiting}, the main thread's own code {main}")
}

fn what(Share { part, kind, name, at, behind, .. }: &Share<'_>) -> String {
    let text = match (part, behind) {
        (Part::Queued, Some(behind)) => format!("{name}, queued behind {}", behind.name),
        (Part::Queued, None) => format!("{name}, queued"),
        (Part::Waiting, _) if *kind == Some(Kind::Wait) => format!("wait in {name}"),
        (Part::Waiting, _) => format!("wait for {name}"),
        (Part::Job | Part::Main, _) => (*name).to_owned(),
    };
    placed(&text, at)
}

fn placed(name: &str, at: &str) -> String {
    if at.is_empty() { name.into() } else { format!("{name}  {at}") }
}
