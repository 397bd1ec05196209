//! Trace files as other programs leave them, and files that are no traces.

use std::fs;
use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::built::{Built, WORKER};
use crate::command::{lines, printed, profile, refusal, report_of, run_on};

/// Written by the first version of the recorder. Never edit it.
const SAMPLE: &str = include_str!("../samples/trace-v1.json");
/// Version 1 of the report on it. Fields may be added; none may change.
const SAMPLE_REPORT: &str = include_str!("../samples/report-v1.json");

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[track_caller]
fn assert_includes(found: &Value, wanted: &Value, path: &str) {
    match (found, wanted) {
        (Value::Object(_), Value::Object(fields)) => fields
            .iter()
            .for_each(|(key, field)| assert_includes(&found[key], field, &format!("{path}.{key}"))),
        (Value::Array(found), Value::Array(wanted)) if found.len() == wanted.len() => {
            found
                .iter()
                .zip(wanted)
                .for_each(|(found, wanted)| assert_includes(found, wanted, path));
        }
        _ => assert_eq!(found, wanted, "at {path}"),
    }
}

#[test]
fn the_sample_of_version_1_still_gives_its_report() {
    let mut wanted: Value = serde_json::from_str(SAMPLE_REPORT).unwrap();
    for advice in wanted["advice"].as_array_mut().unwrap() {
        let wording = ["finding", "evidence", "fix"];
        advice.as_object_mut().unwrap().retain(|key, _| !wording.contains(&&**key));
    }
    let report = report_of(SAMPLE, &[]);
    assert_includes(&report, &wanted, "report");
    crate::explanation::assert_adds_up(&report);
    assert_eq!(lines(&report["failures"], &["cause"]), ["panic", "panic", "cancellation"]);
}

#[test]
fn a_journal_of_version_1_is_read_and_made_a_trace_unless_its_program_still_runs() {
    let mut journal = Vec::new();
    GzDecoder::new(&include_bytes!("../samples/journal-v1.gz")[..])
        .read_to_end(&mut journal)
        .unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("trace.json");
    fs::write(&path, &journal).unwrap();
    let report = || -> Value {
        serde_json::from_str(&printed(profile().arg(&path).arg("--format=json").output().unwrap()))
            .unwrap()
    };

    let recorder = fs::File::open(&path).unwrap();
    if cfg!(unix) {
        recorder.lock().unwrap();
        assert_eq!(report()["cut_short"], false);
        assert!(fs::read(&path).unwrap() == journal);
        recorder.unlock().unwrap();
    }
    drop(recorder);

    let first = report();
    assert_eq!(lines(&first["jobs"], &["name", "calls"]), ["one 2"]);
    assert!(first["cut_short"] == true && first["omissions"][1].to_string().contains("`bad`"));
    assert!(serde_json::from_slice::<Value>(&fs::read(&path).unwrap()).is_ok());
    assert_eq!(report(), first);
}

#[test]
fn a_trace_that_was_saved_again_gives_the_same_report() {
    let parsed: Value = serde_json::from_str(SAMPLE).unwrap();
    let indented = serde_json::to_string_pretty(&parsed).unwrap();
    let header_last = format!(
        r#"{{"traceEvents":{},"otherData":{}}}"#,
        parsed["traceEvents"], parsed["otherData"]
    );
    let utf16 = "\u{feff}".encode_utf16().chain(SAMPLE.encode_utf16()).flat_map(u16::to_le_bytes);
    let variants = [
        ("byte-order mark", format!("\u{feff}{SAMPLE}").into_bytes()),
        ("CRLF", indented.replace('\n', "\r\n").into_bytes()),
        ("CRLF, an event a line", SAMPLE.replace('\n', "\r\n").into_bytes()),
        ("two events a line", SAMPLE.replace("},\n{\"ph\":\"f\"", "},{\"ph\":\"f\"").into_bytes()),
        ("indented", indented.into_bytes()),
        ("header last", header_last.into_bytes()),
        ("UTF-16", utf16.collect()),
        ("gzip", gzipped(SAMPLE.as_bytes())),
        ("gzip and a mark", gzipped(format!("\u{feff}{SAMPLE}").as_bytes())),
    ];
    let expected = report_of(SAMPLE, &[]);
    for (variant, bytes) in variants {
        assert_eq!(report_of(bytes, &[]), expected, "{variant}");
    }
}

#[test]
fn events_are_read_whole_wherever_the_buffer_ends() {
    let mut trace = Built::on_cores(2);
    let long = "é".repeat(1 << 20);
    for (time, name) in (0..8000).zip(["naïve", "ünï"].into_iter().cycle()) {
        let job = trace.schedule(if time == 4000 { &long } else { name }, time);
        trace.runs(job, WORKER, f64::from(time)..f64::from(time) + 0.125);
    }
    let report = trace.report();
    assert_eq!(report_of(trace.text().replace("},{\"args", "},\n{\"args"), &[]), report);
    let sum = |field| {
        report["jobs"]
            .as_array()
            .unwrap()
            .iter()
            .map(|job| job[field].as_u64().unwrap())
            .sum::<u64>()
    };
    assert_eq!((sum("calls"), sum("total_ns")), (8000, 1_000_000));
}

#[test]
fn a_file_that_is_no_trace_of_ours_is_refused_with_the_cause() {
    let header = |header: Value, events: Value| {
        json!({"otherData": {"piecework": header}, "traceEvents": events}).to_string()
    };
    let event = |event: Value| header(json!({"version": 1}), json!([event]));
    let cases = [
        (String::new(), "the file is empty"),
        ("\u{feff} \r\n".into(), "the file is empty"),
        ("name,time\n".into(), "not JSON"),
        (r#"[{"ph":"B"}]"#.into(), "other tools"),
        (
            r#"{"traceEvents":[{"ph":"X","tid":"GPU"}],"otherData":{}}"#.into(),
            "another tool's trace",
        ),
        (SAMPLE_REPORT.into(), "no `traceEvents`"),
        (header(json!({"version": 2, "jobs": "many"}), json!([])), "version 2 of the format"),
        (r#"{"traceEvents":[7],"otherData":{"piecework":{"version":2}}}"#.into(), "version 2"),
        (header(json!({}), json!([])), "not a version number"),
        (
            header(json!({"version": 1, "jobs": 20_000_001}), json!([])),
            "the limit is 20000000 jobs",
        ),
        (
            event(json!({"ph": "X", "cat": "span", "ts": -1, "dur": 1})),
            "the time -1 is out of range",
        ),
        (event(json!({"ph": "X", "cat": "span", "ts": 1})), "no `dur`"),
        (event(json!({"ph": "i", "cat": "job", "args": {"job": u32::MAX}})), "past the limit"),
        (
            SAMPLE.replacen("\"ph\":\"M\",\"name\":\"thread", "\"ph\"=", 1),
            "line 3 is not valid JSON",
        ),
        ("Piecework journal 1.".into(), "cut off"),
        (format!("{:16384}", "Piecework journal 99."), "another version of Piecework"),
        (SAMPLE.repeat(2), "text after the trace's end"),
    ];
    for (text, cause) in cases {
        let message = refusal(run_on(&text, &[]));
        assert!(message.contains("trace.json") && message.contains(cause), "{cause}: {message}");
    }
    assert!(refusal(profile().arg("absent.json").output().unwrap()).contains("absent.json"));
}

#[test]
fn a_file_that_is_cut_off_anywhere_says_so() {
    for whole in [SAMPLE.trim_end().as_bytes(), &gzipped(SAMPLE.as_bytes())] {
        for length in (2..whole.len()).step_by(whole.len() / 40).chain([whole.len() - 1]) {
            let message = refusal(run_on(&whole[..length], &[]));
            assert!(message.contains("cut off"), "at {length}: {message}");
        }
    }
}

/// Whatever times, threads and jobs a file claims, the analysis must not crash on them.
#[test]
fn a_trace_with_impossible_numbers_is_still_reported() {
    let mut state = 1_u64;
    let mut below = |limit: u64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) % limit
    };
    for _ in 0..60 {
        let mut event = |_| {
            let kinds = [
                ("X", "job"),
                ("X", "job"),
                ("i", "job"),
                ("X", "wait"),
                ("X", "span"),
                ("X", "sleep"),
                ("X", "temp"),
                ("i", "frame"),
                ("i", "failure"),
            ];
            let (phase, category) = kinds[below(9) as usize];
            let after = json!([{"job": below(14), "why": "write-after-write", "container": "C"}]);
            let args = json!({"job": below(12), "scheduled": below(40), "ready": below(40), "by": below(4), "batches": below(3), "after": after});
            json!({"ph": phase, "cat": category, "name": below(3).to_string(), "tid": below(3), "ts": below(30), "dur": below(12), "args": args})
        };
        let events: Vec<_> = (0..40).map(&mut event).collect();
        let trace =
            json!({"otherData": {"piecework": {"version": 1, "cpus": 2}}, "traceEvents": events});
        let report = report_of(trace.to_string(), &["--html", "page.html", "--frame", "worst"]);
        crate::explanation::assert_adds_up(&report);
    }
}

#[test]
fn events_of_an_unknown_kind_are_left_out_with_a_warning() {
    assert!(run_on(SAMPLE, &[]).stderr.is_empty());
    let output = run_on(SAMPLE.replace(r#""cat":"span""#, r#""cat":"zone""#), &[]);
    let warning = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(warning.contains("ignored 3 events") && warning.contains("zone"), "{warning}");
    assert!(!printed(output).contains("inside"));
}

#[test]
fn the_page_is_not_written_over_the_trace() {
    assert!(refusal(run_on(SAMPLE, &["--html", "./trace.json"])).contains("would overwrite"));
}
