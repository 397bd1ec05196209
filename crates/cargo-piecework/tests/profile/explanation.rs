//! Where all of a frame's time went, what was pulled into it, and which jobs did not run.

use serde_json::{Value, json};

use crate::built::{Built, MAIN, OTHER_WORKER, WORKER};
use crate::command::{lines, printed, report_of, run_on};

/// In the chosen frame, in each slow one, and over all of them.
#[track_caller]
pub fn assert_adds_up(report: &Value) {
    let sum = |list: Vec<&Value>| list.into_iter().map(|it| it.as_u64().unwrap()).sum::<u64>();
    let parts = |of: &Value| sum(of["parts"].as_object().unwrap().values().collect());
    let (frame, frames) = (&report["frame"], &report["frames"]);
    let shares = frame["breakdown"].as_array().unwrap().iter().map(|share| &share["time_ns"]);
    assert_eq!(sum(shares.collect()), frame["time_ns"]);
    for frame in report["slow_frames"].as_array().unwrap().iter().chain([frame]) {
        assert_eq!(parts(frame), frame["time_ns"]);
    }
    assert_eq!(parts(frames), sum(frames["times_ns"].as_array().unwrap().iter().collect()));
}

#[track_caller]
fn breakdown(trace: &Built) -> Vec<String> {
    let report = report_of(trace.text(), &["--frame", "worst"]);
    assert_adds_up(&report);
    lines(&report["frame"]["breakdown"], &["part", "name", "time_ns"])
}

#[test]
fn a_frame_is_its_jobs_their_queueing_its_waits_and_its_own_code() {
    let mut trace = Built::on_cores(2);
    let hog = trace.schedule("hog", 0);
    trace.runs(hog, WORKER, 0..700);
    let physics = trace.schedule("physics", 50);
    trace.runs(physics, WORKER, 700..800);
    trace.waits(MAIN, 60..830, Some(physics));
    trace.span("present", MAIN, 900..1000);
    trace.marks([0, 1000]);
    assert_eq!(
        breakdown(&trace),
        [
            "main (main thread) 120",
            "queued physics 650",
            "job physics 100",
            "waiting get() 30",
            "main present 100"
        ]
    );
    let summary = printed(run_on(trace.text(), &[]));
    let parts = "jobs 100 µs, queueing 650 µs, waits 30.0 µs, the main thread's own code 220 µs";
    assert!(summary.contains(&format!("Frame 0 took 1.00 ms: {parts}")), "{summary}");
    assert!(summary.contains("65.0%  physics, queued behind hog"), "{summary}");
}

#[test]
fn a_gap_in_the_longest_chain_is_filled_with_the_jobs_that_ended_last() {
    let mut trace = Built::on_cores(3);
    let [long, late] = ["long", "late"].map(|name| trace.schedule(name, 0));
    let next = trace.schedule_after("next", 0, (late, "read-after-write"), 650);
    trace.runs(long, WORKER, 0..500);
    trace.runs(late, OTHER_WORKER, 600..650);
    trace.runs(next, WORKER, 660..700);
    trace.waits(MAIN, 0..700, None);
    assert_eq!(
        breakdown(&trace),
        ["job long 500", "queued late 100", "job late 50", "queued next 10", "job next 40"]
    );
}

/// However busy the cores are meanwhile, more of them do not make a signal fire sooner.
#[test]
fn a_wait_for_a_signal_is_no_queueing_and_no_core_shortens_it() {
    let mut trace = Built::on_cores(2);
    let [stream, fence] = ["stream", "signal"].map(|name| trace.schedule(name, 10));
    trace.runs_batches(stream, WORKER, 10..2000, 1000);
    trace.runs(fence, OTHER_WORKER, 990..990);
    trace.waits(MAIN, 10..1000, Some(fence));
    trace.marks([0, 1000]);
    assert_eq!(
        breakdown(&trace),
        ["main (main thread) 10", "waiting signal 980", "waiting get() 10"]
    );
    assert_eq!(trace.report()["frame"]["best_speed_up"], 1.0);
}

#[test]
fn no_core_is_said_to_shorten_the_time_in_which_nothing_works() {
    let mut trace = Built::on_cores(2);
    trace.marks([0, 1000]);
    trace.waits(MAIN, 10..1000, None);
    assert_eq!(trace.report()["frame"]["best_speed_up"], 1.0);
}

#[test]
fn no_bound_is_claimed_for_forks_which_a_trace_does_not_show() {
    let mut trace = Built::on_cores(1);
    let fork = trace.schedule("join", 0);
    trace.runs(fork, MAIN, 0..1000);
    assert_eq!(trace.report()["frame"]["best_speed_up"], Value::Null);
    assert!(!printed(run_on(trace.text(), &[])).contains("more cores"));
}

/// Nine frames in which `tick` takes 100. In frame 4 it follows `save`, which is scheduled at
/// `scheduled` and ends 9,000 into the frame.
fn with_a_save(scheduled: u32, is_background: bool, why: &str) -> Built {
    let mut trace = Built::on_cores(2);
    let mut now = 0;
    for frame in 0..9 {
        trace.marks([now]);
        let begun = now;
        let tick = if frame == 4 {
            let save = trace.schedule("save", scheduled);
            trace.set(save, "background", is_background);
            now += 9000;
            trace.runs(save, WORKER, scheduled..now);
            trace.schedule_after("tick", begun, (save, why), now)
        } else {
            trace.schedule("tick", now)
        };
        trace.runs(tick, MAIN, now..now + 100);
        now += 100;
        trace.waits(MAIN, begun..now, Some(tick));
    }
    trace.marks([now]);
    trace
}

#[test]
fn background_work_in_a_frame_is_named_with_what_pulled_it() {
    let trace = with_a_save(350, true, "write-after-read");
    let report = trace.report();
    assert_adds_up(&report);
    assert_eq!(lines(&report["slow_frames"], &["index", "time_ns", "usual_ns"]), ["4 9100 0"]);
    assert_eq!(report["slow_frames"][0]["cause"]["name"], "save");
    let fields = ["frame", "name", "background", "scheduled_in_frame", "time_ns", "why"];
    assert_eq!(lines(&report["pulled"], &fields), ["4 save true 3 9000 write-after-read"]);
    let names = ["by", "container", "wait"].map(|field| &report["pulled"][0][field]["name"]);
    assert_eq!(names, ["tick", "World", "get()"]);
    assert_eq!(lines(&report["advice"], &["rule", "subject", "frame"]), ["pulled-job save 4"]);

    // Without being asked for that frame.
    let summary = printed(run_on(trace.text(), &[]));
    let sentence = "Background job `save`, scheduled in frame 3, took 9.00 ms of frame 4: `tick` \
                    (tick.rs:1:1) writes the `World` that it reads, and `get()` (wait.rs:1:1) waited";
    assert!(
        summary.contains(sentence) && summary.contains("9.00 ms, usually 0 ns: save"),
        "{summary}"
    );
}

#[test]
fn an_ordinary_job_counts_as_pulled_if_it_is_an_earlier_frames_or_its_result_is_not_needed() {
    for (scheduled, is_background, why, is_pulled) in [
        (400, true, "read-after-write", true),
        (350, false, "read-after-write", true),
        (400, false, "write-after-read", true),
        (400, false, "read-after-write", false),
    ] {
        let mut trace = with_a_save(scheduled, is_background, why);
        // A busy machine does not explain a job that holds up a frame whenever it runs.
        trace.cpu_wait = Some(1_000_000);
        let report = trace.report();
        assert_eq!(lines(&report["advice"], &["rule"]) == ["pulled-job"], is_pulled);
        let pulled = lines(&report["pulled"], &["name"]);
        assert_eq!(pulled == ["save"], is_pulled, "{scheduled} {is_background} {why}: {pulled:?}");
        assert_eq!(report["slow_frames"][0]["cause"]["name"], "save");
    }
}

#[test]
fn a_wait_for_several_jobs_blames_background_work_only_if_nothing_else_explains_it() {
    for (end, pulled) in [(1000, 0), (100, 1)] {
        let mut trace = Built::on_cores(3);
        let [save, tick] = ["save", "tick"].map(|name| trace.schedule(name, 0));
        trace.set(save, "background", true);
        trace.runs(save, WORKER, 0..1005);
        trace.runs(tick, OTHER_WORKER, 0..end);
        trace.waits(MAIN, 0..1010, None);
        let report = trace.report();
        assert_eq!(lines(&report["pulled"], &["name"]), vec!["save"; pulled]);
        assert!(pulled == 0 || report["pulled"][0]["by"]["name"] == "get()");
    }
}

#[test]
fn cancellations_are_no_failures_and_share_a_row_for_each_place() {
    let mut trace = Built::on_cores(1);
    let stop = |trace: &mut Built, job, outcome| trace.notes(job, "failure", outcome, 5, json!({}));
    for number in 0..100 {
        let chunk = trace.schedule(&format!("chunk {number}"), 0);
        trace.set(chunk, "at", "world.rs:1:1");
        let mesh = trace.schedule_after("mesh", 0, (chunk, "read-after-write"), 5);
        let handle = trace.schedule_after("combined handle", 0, (mesh, "after"), 5);
        stop(&mut trace, chunk, if number == 99 { "panicked" } else { "cancelled" });
        stop(&mut trace, mesh, "skipped");
        stop(&mut trace, handle, "skipped");
    }
    let summary = printed(run_on(trace.text(), &[]));
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    let rows: Vec<_> =
        summary.lines().skip_while(|it| !it.starts_with("Failures")).map(words).collect();
    let expected = [
        "Failures, and the first frame of each",
        "frame times",
        "0 1 `chunk 99` panicked world.rs:1:1",
        "0 1 `mesh` skipped mesh.rs:1:1",
        "",
        "Cancellations, and the first frame of each",
        "frame times",
        "0 99 `chunk 0` and others cancelled world.rs:1:1",
        "0 99 `mesh` skipped mesh.rs:1:1",
        "",
        "Advice: none",
    ];
    assert_eq!(rows, expected);
}

#[test]
fn a_job_that_had_not_ended_is_named() {
    let mut trace = Built::on_cores(1);
    for name in ["stuck", "combined handle", "signal"] {
        trace.schedule(name, 0);
    }
    let omission = "1 job had not ended when the recording did, and so took no time here: `stuck`.";
    assert_eq!(trace.report()["omissions"], json!([omission]));
    assert!(printed(run_on(trace.text(), &[])).contains(omission));
}
