//! Frames, the critical path, the hierarchy, the threads' time and the graph.

use serde_json::{Value, json};

use crate::built::{Built, MAIN, OTHER_WORKER, WORKER};
use crate::command::{lines, printed, refusal, report_of, run_on};

fn path(report: &Value) -> Vec<String> {
    lines(&report["frame"]["critical_path"], &["name", "time_ns"])
}

fn hierarchy(report: &Value) -> Vec<String> {
    lines(&report["hierarchy"], &["depth", "name", "calls", "total_ns", "self_ns"])
}

/// `load`, `solve` and `draw` in a row take 700. `decoy` is the longest job, but beside them.
fn planted(cores: u32) -> Built {
    let mut trace = Built::on_cores(cores);
    let [load, decoy, solve, draw] =
        ["load", "decoy", "solve", "draw"].map(|name| trace.schedule(name, 10));
    trace.follows(solve, load, "read-after-write", "Mesh");
    trace.follows(draw, solve, "read-after-write", "Pose");
    trace.follows(draw, decoy, "after", "");
    let (helper, delay) = if cores > 1 { (WORKER, 0) } else { (MAIN, 400) };
    trace.runs(decoy, helper, 20..420);
    trace.runs(load, MAIN, delay + 20..delay + 220);
    trace.runs(solve, MAIN, delay + 220..delay + 520);
    trace.runs(draw, helper, delay + 520..delay + 720);
    trace.waits(MAIN, 15..delay + 730, Some(draw));
    trace.span("present", MAIN, delay + 730..delay + 820);
    trace.marks([0, delay + 820]);
    trace
}

#[test]
fn the_planted_path_is_found_however_many_cores_ran_it() {
    for (cores, speed_up) in [(2, 1.025), (1, 1.525)] {
        let report = planted(cores).report();
        assert_eq!(
            path(&report),
            ["(main thread) 10", "load 200", "solve 300", "draw 200", "present 90"]
        );
        let frame = &report["frame"];
        assert_eq!(frame["span_ns"], 800_000);
        assert_eq!(frame["work_ns"], 1_205_000);
        assert_eq!(frame["parallelism"], 1.5063);
        assert_eq!(frame["best_speed_up"], speed_up);
    }
}

#[test]
fn a_parallel_job_is_long_on_the_path_but_short_in_the_span() {
    let mut trace = Built::on_cores(2);
    let wide = trace.schedule("wide", 0);
    trace.runs_batches(wide, MAIN, 0..900, 9);
    trace.runs_batches(wide, WORKER, 200..1000, 8);
    trace.waits(MAIN, 0..1000, Some(wide));
    let report = trace.report();
    assert_eq!(path(&report), ["wide 1000"]);
    assert_eq!(report["frame"]["span_ns"], 100_000);
    assert_eq!(
        lines(&report["jobs"], &["calls", "total_ns", "median_ns", "critical_ns"]),
        ["1 1700 1000 1000"]
    );
}

#[test]
fn the_path_goes_into_nested_jobs_and_through_combined_handles() {
    let mut trace = Built::on_cores(3);
    let outer = trace.schedule("outer", 0);
    let both = trace.schedule("combine", 0);
    let inner = trace.schedule_on(WORKER, "inner", 100);
    trace.follows(both, outer, "after", "");
    trace.set(both, "ready", 600);
    trace.runs(inner, OTHER_WORKER, 110..500);
    trace.waits(WORKER, 150..500, Some(inner));
    trace.runs(outer, WORKER, 0..600);
    trace.waits(MAIN, 0..600, Some(both));
    assert_eq!(path(&trace.report()), ["outer 100", "inner 390", "outer 100"]);
}

#[test]
fn the_end_of_a_scope_follows_all_that_was_scheduled_in_it() {
    let mut trace = Built::on_cores(3);
    let [short, long] = ["short", "long"].map(|name| trace.schedule(name, 0));
    trace.runs(short, WORKER, 0..100);
    trace.runs(long, OTHER_WORKER, 0..300);
    trace.waits(MAIN, 0..300, None);
    assert_eq!(path(&trace.report()), ["long 300"]);
}

#[test]
fn a_job_that_outlasts_its_frame_is_on_the_path_only_where_it_is_waited_for() {
    let mut trace = Built::on_cores(2);
    let slow = trace.schedule("slow", 10);
    trace.runs(slow, WORKER, 10..180);
    trace.waits(MAIN, 120..180, Some(slow));
    trace.marks([0, 100, 200]);
    assert_eq!(path(&report_of(trace.text(), &["--frame", "0"])), ["(main thread) 100"]);
    assert_eq!(path(&report_of(trace.text(), &["--frame", "1"])), ["slow 80", "(main thread) 20"]);
}

#[test]
fn a_job_stands_under_what_scheduled_it_whichever_thread_ran_it() {
    let mut trace = Built::on_cores(2);
    let step = trace.schedule("step", 10);
    trace.span("contacts", WORKER, 100..300);
    trace.runs_batches(step, WORKER, 20..500, 5);
    trace.runs_batches(step, MAIN, 100..400, 3);
    trace.sleeps(MAIN, 450..490);
    trace.waits(MAIN, 100..500, Some(step));
    trace.span("physics", MAIN, 0..600);
    trace.marks([0, 1000]);
    let report = trace.report();
    let rows =
        ["0 physics 1 600 200", "1 step 1 780 580", "2 contacts 1 200 200", "1 get() 1 400 100"];
    assert_eq!(hierarchy(&report), rows);
    assert_eq!(report["hierarchy"][0]["share"], 0.6);
    assert_eq!(
        lines(&report["threads"], &["name", "busy_ns", "waiting_ns", "idle_ns", "asleep_ns"]),
        ["main 900 100 0 40", "worker 1 480 0 520 0"]
    );
}

#[test]
fn recursion_is_one_row_and_is_counted_once() {
    let mut trace = Built::on_cores(1);
    for depth in (0..50).rev() {
        trace.span("descend", MAIN, depth..100 - depth);
    }
    assert_eq!(hierarchy(&trace.report()), ["0 descend 50 100 100"]);
}

#[test]
fn percentiles_are_by_nearest_rank() {
    let mut trace = Built::on_cores(2);
    for length in 1..=200 {
        let job = trace.schedule("step", length * 1000);
        trace.runs(job, WORKER, length * 1000..length * 1001);
    }
    assert_eq!(
        lines(&trace.report()["jobs"], &["median_ns", "p99_ns", "worst_ns"]),
        ["100 198 200"]
    );
}

#[test]
fn marks_at_either_end_of_the_loop_give_the_same_frames() {
    for marks in [&[0, 100, 400][..], &[100, 400, 600], &[0, 100, 400, 600]] {
        let mut trace = Built::on_cores(1);
        [0..100, 100..400, 400..600].into_iter().for_each(|time| trace.span("step", MAIN, time));
        trace.marks(marks.iter().copied());
        let report = trace.report();
        assert_eq!(report["frames"]["times_ns"], json!([100_000, 300_000, 200_000]));
        assert_eq!(report["frame"]["index"], 2, "the median frame");
        assert_eq!(report_of(trace.text(), &["--frame", "worst"])["frame"]["index"], 1);
        assert!(
            refusal(run_on(trace.text(), &["--frame", "3"])).contains("last frame, which is 2")
        );
    }
}

#[test]
fn a_trace_without_events_gives_an_empty_report() {
    let summary = printed(run_on(Built::on_cores(1).text(), &["--html", "page.html"]));
    assert!(summary.starts_with("built: 0 jobs in 1 frame on 1 core"), "{summary}");
}

#[test]
fn the_graph_names_each_cause_and_marks_the_path() {
    let expected = r#"digraph frame_0 {
  rankdir=LR;
  node [shape=box];
  n0 [label="load\n200 µs", tooltip="load.rs:1:1", color=red, penwidth=2];
  n1 [label="decoy\n400 µs", tooltip="decoy.rs:1:1"];
  n2 [label="solve\n300 µs", tooltip="solve.rs:1:1", color=red, penwidth=2];
  n3 [label="draw\n200 µs", tooltip="draw.rs:1:1", color=red, penwidth=2];
  n0 -> n2 [label="Mesh", tooltip="data.rs:1:1"];
  n1 -> n3 [label="after"];
  n2 -> n3 [label="Pose", tooltip="data.rs:1:1"];
}
"#;
    assert_eq!(printed(run_on(planted(2).text(), &["--format=dot"])), expected);
}

#[test]
fn a_crowded_graph_has_one_node_for_all_calls_of_a_job() {
    let mut trace = Built::on_cores(2);
    for time in (0..4000).step_by(20) {
        let [fill, sum] = ["fill", "sum"].map(|name| trace.schedule(name, time));
        trace.follows(sum, fill, "read-after-write", "Cell");
        trace.runs(fill, WORKER, time..time + 10);
        trace.runs(sum, WORKER, time + 10..time + 15);
    }
    let graph = &trace.report()["frame"]["graph"];
    assert_eq!(
        lines(&graph["nodes"], &["name", "calls", "work_ns"]),
        ["fill 200 2000", "sum 200 1000"]
    );
    assert_eq!(lines(&graph["edges"], &["from", "to", "why"]), ["0 1 read-after-write"]);
}

#[test]
fn names_with_quotes_markup_and_escape_codes_stay_text() {
    let name = "a\"b\\ <i>&amp;\x1b[2J\n";
    let mut trace = Built::on_cores(2);
    let job = trace.schedule(name, 0);
    trace.runs(job, WORKER, 0..100);
    trace.overflows(WORKER, 10..20, 1 << 21);
    trace.notes(job, "failure", "panicked", 100, json!({"message": name}));

    let report = trace.report();
    assert_eq!(report["jobs"][0]["name"], name);
    assert_eq!(report["failures"][0]["message"], name);
    let summary = printed(run_on(trace.text(), &[]));
    assert!(summary.contains(r#"a"b\ <i>&amp;\u{1b}[2J\n` panicked"#), "{summary}");
    assert!(!summary.contains('\x1b'));
    let dot = printed(run_on(trace.text(), &["--format=dot"]));
    assert!(dot.contains(r#"label="a\"b\\ <i>&amp;amp;\\u{1b}[2J\\n\n100 µs""#), "{dot}");
}

#[test]
fn a_jobs_work_is_divided_among_the_copies_that_ran() {
    let mut trace = Built::on_cores(1);
    for (copy, time) in
        [("x86-64-v4", 0..10), ("baseline with lanes", 10..30), ("x86-64-v4", 30..35)]
    {
        let job = trace.schedule("steer", time.start);
        trace.set(job, "copy", copy);
        trace.runs(job, MAIN, time);
    }
    assert_eq!(
        lines(&trace.report()["jobs"][0]["copies"], &["name", "total_ns"]),
        ["baseline with lanes 20", "x86-64-v4 15"]
    );
}

#[test]
fn spans_that_cross_keep_their_whole_time() {
    let mut trace = Built::on_cores(1);
    for (name, time) in [("load", 0..20), ("decode", 5..50), ("stream", 10..110), ("late", 40..120)]
    {
        trace.span(name, MAIN, time);
    }
    let mut rows = lines(&trace.report()["hierarchy"], &["name", "calls", "total_ns"]);
    rows.sort();
    assert_eq!(rows, ["decode 1 45", "late 1 80", "load 1 20", "stream 1 100"]);
}

#[test]
fn a_span_and_the_job_that_it_crosses_both_keep_their_time() {
    let mut trace = Built::on_cores(1);
    let job = trace.schedule("opener", 0);
    trace.crossing_span("before", MAIN, 0..20);
    trace.runs(job, MAIN, 10..50);
    trace.crossing_span("after", MAIN, 40..140);
    let report = trace.report();
    let mut rows = lines(&report["hierarchy"], &["name", "calls", "total_ns"]);
    rows.sort();
    assert_eq!(rows, ["after 1 100", "before 1 20", "opener 1 40"]);
    assert_eq!(report["omissions"], json!([]));
}

#[test]
fn more_spans_than_can_cross_are_not_cut_in_silence() {
    let mut trace = Built::on_cores(1);
    (0..40).for_each(|start| trace.crossing_span("ticket", MAIN, start..start + 100));
    assert!(printed(run_on(trace.text(), &[])).contains("Too many spans cross"));
}
