//! What a trace says about a program.

use serde_json::Value;

use crate::recorded::{Recorded, WORKER_COUNTS, end, nanos, record, start, text};

/// The line of the traced program that `at` points to.
fn source_line(at: &Value) -> &'static str {
    let (file, line) = text(at).rsplit_once(':').unwrap().0.rsplit_once(':').unwrap();
    assert!(file.ends_with("main.rs"), "{at} is not in the program");
    include_str!("../../src/bin/traced/main.rs")
        .lines()
        .nth(line.parse::<usize>().unwrap() - 1)
        .unwrap()
}

fn edges(trace: &Recorded, job: &str) -> Vec<String> {
    let describe = |edge: &Value| {
        let container = text(&edge["container"]);
        assert!(container.is_empty() || source_line(&edge["at"]).contains("Tracked::new"));
        format!("{} {} {container}", trace.name_of(&edge["job"]), text(&edge["why"]))
    };
    let after = trace.job(job)["args"]["after"].as_array().unwrap();
    let mut edges: Vec<_> = after.iter().map(describe).collect();
    edges.sort();
    edges
}

fn contains(outer: &Value, inner: &Value) -> bool {
    outer["tid"] == inner["tid"] && start(outer) <= start(inner) && end(inner) <= end(outer)
}

#[test]
fn each_dependency_has_its_cause_even_if_it_had_ended_already() {
    for workers in WORKER_COUNTS {
        for program in ["queued", "one-by-one"] {
            let trace = record(&[program], workers);
            assert_eq!(trace.job_names(), ["gate", "fill", "total", "clear", "add one"]);
            assert_eq!(edges(&trace, "fill"), ["gate after "]);
            assert_eq!(edges(&trace, "total"), ["fill read-after-write Vec<u64>"]);
            assert!(edges(&trace, "clear").contains(&"total write-after-read Vec<u64>".into()));
            assert_eq!(edges(&trace, "add one"), ["total write-after-write u64"]);
            assert!(trace.of("flow").count() >= 8);
        }
    }
}

#[test]
fn a_dependency_outlives_run_and_get_mut_and_any_number_of_readers() {
    for workers in WORKER_COUNTS {
        let trace = record(&["forgotten"], workers);
        assert_eq!(edges(&trace, "look"), ["run read-after-write i32"]);
        assert_eq!(edges(&trace, "reader 0"), ["run read-after-write i32"]);
        let readers = (0..20).map(|reader| format!("reader {reader}")).chain(["look".into()]);
        let mut expected: Vec<_> = readers.map(|job| job + " write-after-read i32").collect();
        expected.push("run write-after-write i32".into());
        expected.sort();
        assert_eq!(edges(&trace, "last"), expected);
        assert_eq!(trace.job("stranger")["args"].get("after"), None);
    }
}

#[test]
fn a_job_is_scheduled_then_ready_then_run() {
    for workers in WORKER_COUNTS {
        let trace = record(&["queued"], workers);
        let total = trace.job("total");
        assert!(source_line(&total["args"]["at"]).contains("total(&values"));
        let fill = || trace.of("job").filter(|event| event["name"] == "fill");
        let ready = nanos(&total["args"]["ready"]);
        assert_eq!(Some(ready), fill().map(end).max());
        assert!(nanos(&total["args"]["scheduled"]) < ready && ready <= start(total));
        // The leader has none if its helpers took them all.
        assert_eq!(fill().filter_map(|event| event["args"]["batches"].as_u64()).sum::<u64>(), 10);
    }
}

#[test]
fn a_wait_names_its_call_and_its_job() {
    let trace = record(&["queued"], 0);
    let describe = |wait: &Value| {
        assert!(source_line(&wait["args"]["at"]).contains(text(&wait["name"])));
        format!("{} {}", text(&wait["name"]), trace.name_of(&wait["args"]["job"]))
    };
    assert_eq!(
        trace.of("wait").map(describe).collect::<Vec<_>>(),
        ["get() add one", "get_mut() clear"]
    );
    assert!(contains(trace.of("wait").next().unwrap(), trace.job("total")));
}

#[test]
fn a_parallel_job_has_a_stretch_on_each_thread() {
    let trace = record(&["two-threads"], 0);
    let stretches: Vec<_> = trace.of("job").collect();
    assert_eq!(stretches.len(), 2);
    assert_ne!(stretches[0]["tid"], stretches[1]["tid"]);
    assert_eq!(stretches[0]["args"]["job"], stretches[1]["args"]["job"]);
}

/// A waiter that was kept off its core may find the job done, so this tries until one has parked.
#[test]
fn a_wait_with_nothing_to_run_has_a_sleep_in_it() {
    let has_slept = |trace: Recorded| {
        trace.of("wait").any(|wait| trace.of("sleep").any(|sleep| contains(wait, sleep)))
    };
    assert!((0..100).any(|_| has_slept(record(&["nap"], 1))));
}

#[test]
fn spans_and_jobs_that_run_in_place_nest() {
    for workers in WORKER_COUNTS {
        let trace = record(&["nesting"], workers);
        let span = |name| trace.of("span").find(|span| span["name"] == name).unwrap();
        assert_eq!(trace.job_names(), ["outer", "fill", "scoped"]);
        assert!(source_line(&trace.job("fill")["args"]["at"]).contains("fill(.., &mut vec!"));
        assert!(contains(span("first"), trace.job("outer")));
        assert!(contains(trace.job("outer"), span("inside")));
        assert_eq!(trace.job("fill")["args"]["by"], span("inside")["tid"]);
        // Unless the thread lost its core between the two, one hands over to the other.
        assert!(end(span("first")) == start(span("second")) || span("first")["ph"] == "b");
    }
}

#[test]
fn a_span_that_crosses_a_span_or_a_job_keeps_its_whole_time() {
    let trace = record(&["crossing"], 0);
    let span = |name| trace.of("span").find(|span| span["name"] == name).unwrap();
    let [load, stream, kept] = ["load", "stream", "kept"].map(span);
    assert_eq!([load, stream, kept].map(|span| text(&span["ph"])), ["b", "X", "b"]);
    assert!(start(stream) + 900_000 < end(load) && end(load) + 900_000 < end(stream));
    assert!(start(kept) < end(trace.job("opener")) && end(trace.job("opener")) < end(kept));
    let ends = trace.of("span").filter(|event| event["ph"] == "e");
    assert!(ends.map(|it| (&it["id"], start(it))).eq([load, kept].map(|it| (&it["id"], end(it)))));
}

#[test]
fn only_the_first_of_a_chain_from_one_place_is_the_cancelled_one() {
    let trace = record(&["cancelled-chain"], 0);
    let describe = |it: &Value| format!("{} {}", text(&it["name"]), text(&it["args"]["cause"]));
    assert_eq!(
        trace.of("failure").map(describe).collect::<Vec<_>>(),
        ["cancelled cancellation", "skipped cancellation", "skipped cancellation"]
    );
}

#[test]
fn failures_are_told_apart() {
    for workers in WORKER_COUNTS {
        let trace = record(&["failures"], workers);
        let describe = |failure: &Value| {
            let job = trace.name_of(&failure["args"]["job"]);
            let [message, cause] = ["message", "cause"].map(|key| text(&failure["args"][key]));
            format!("{job} {} by {cause} {message}", text(&failure["name"]))
        };
        let mut failures: Vec<_> = trace.of("failure").map(describe).collect();
        failures.sort();
        assert_eq!(
            failures,
            [
                "dependent skipped by panic ",
                "faulty panicked by panic no \"luck\"",
                "unwanted cancelled by cancellation "
            ]
        );
    }
}

#[test]
fn temp_use_is_given_for_each_job_and_an_overflow_lies_in_its_job() {
    let trace = record(&["temp"], 0);
    let describe = |event: &Value| format!("{} {}", text(&event["name"]), event["args"]["bytes"]);
    let events: Vec<_> = trace.of("temp").collect();
    let described: Vec<_> = events.iter().copied().map(describe).collect();
    assert_eq!(described, ["Temp used 1000", "Temp overflow 3145728", "Temp used 3145728"]);
    assert!(contains(trace.of("job").last().unwrap(), events[1]));
}

#[test]
fn the_wait_for_a_cpu_is_given_where_the_system_tells_it() {
    let is_told = std::path::Path::new("/proc/self/schedstat").exists();
    assert_eq!(record(&["return"], 1).header["cpu_wait"].is_number(), is_told);
}

#[test]
fn any_name_stays_text_and_a_long_one_is_cut() {
    let hostile = "\"},\\ </script>\x1b[2J\u{9b}\n粒";
    assert_eq!(record(&["named", hostile], 0).job_names(), [hostile]);
    assert_eq!(record(&["named", &"é".repeat(500)], 0).job_names(), ["é".repeat(127)]);
}

#[test]
fn signals_local_jobs_groups_and_the_jobs_that_the_exit_waits_for_are_shown() {
    for workers in WORKER_COUNTS {
        let trace = record(&["engine"], workers);
        assert_eq!(edges(&trace, "upload"), ["signal after "]);
        assert_eq!(edges(&trace, "combined handle"), ["audio after ", "upload after "]);
        assert_eq!(trace.job("upload")["tid"], trace.job("signal")["tid"]);
        assert!(end(trace.job("signal")) <= start(trace.job("upload")));
        let is_background = |job| trace.job(job)["args"]["background"] == true;
        assert_eq!(["audio", "upload", "save"].map(is_background), [false, false, true]);
        assert!(nanos(&trace.job("save")["dur"]) >= 20_000_000);
    }
}
