//! Each architecture in each file format, from committed libraries; and the reports made of them.

use serde_json::Value;

use crate::support::{assert_has, assert_lacks, names, on_sample};

pub const X86_ELF: &str = "x86_64-unknown-linux-gnu";
pub const TARGETS: [&str; 6] = [
    X86_ELF,
    "x86_64-apple-darwin",
    "x86_64-pc-windows-msvc",
    "aarch64-unknown-linux-gnu",
    "aarch64-apple-darwin",
    "aarch64-pc-windows-msvc",
];

#[test]
fn jobs_verdicts_callees_and_lines_are_read_from_every_format() {
    for target in TARGETS {
        let report = on_sample(target, "list --format json").json();
        assert_eq!(
            names(&report),
            ["interpret", "pick", "scale<f32>", "scale<f64>", "wave"]
                .map(|job| format!("formats::{job}")),
            "{target}"
        );
        let verdict = |job: usize| &report["items"][job]["levels"][0]["verdict"];
        let reason = |job: usize| {
            (
                verdict(job)["reasons"][0]["message"].as_str().unwrap(),
                verdict(job)["reasons"][0]["location"]["line"].as_u64().unwrap(),
            )
        };

        assert!(
            verdict(0)["reasons"]
                .as_array()
                .unwrap()
                .iter()
                .any(|reason| reason["kind"] == "match"),
            "{target}"
        );
        assert_eq!(
            reason(1),
            ("it reads or writes at an index that comes from the data", 33),
            "{target}"
        );
        assert_eq!(
            (&verdict(2)["kind"], &verdict(2)["lanes"]),
            (&"vectorized".into(), &4.into()),
            "{target}"
        );
        assert_eq!(
            (&verdict(3)["kind"], &verdict(3)["element"]),
            (&"vectorized".into(), &"f64".into()),
            "{target}"
        );
        assert_eq!(reason(4), ("it calls `sinf`", 24), "{target}");
    }
}

#[test]
fn every_case_of_a_jump_table_is_in_the_loop() {
    for target in TARGETS {
        let report = on_sample(target, "inspect interpret --format json").json();
        let entry = &report["items"][0]["levels"][0];
        assert_eq!(entry["loops"].as_array().unwrap().len(), 1, "{target}");
        let warm = entry["instructions"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|instruction| instruction["is_panic_path"] == false);
        let lines: Vec<_> =
            warm.filter_map(|instruction| instruction["location"]["line"].as_u64()).collect();
        assert!((43..=56).all(|line| lines.contains(&line)), "{target}: {lines:?}");
    }
}

#[test]
fn a_job_with_one_level_is_checked_at_the_baseline_in_every_format() {
    for target in TARGETS {
        let outcome = on_sample(target, "check");
        assert_eq!(outcome.code, 1, "{target}");
        assert_has(&outcome.err, "error: job `formats::wave` is not vectorised at baseline\n");
        assert_has(
            &outcome.err,
            "error: 1 of 3 jobs marked `expect_vectorized` failed the check\n",
        );
    }
}

#[test]
fn a_failed_check_reads_like_an_error_of_rustc() {
    let expected = "\
error: job `formats::wave` is not vectorised at baseline
  --> src/lib.rs:24:18
   |
24 |             *x = super::sinf(*x);
   |                  ^^^^^ it calls `sinf`
   |
   = help: use `piecework::math`, whose functions are inlined and have no branches
";
    assert_has(&on_sample(X86_ELF, "check").err, expected);
}

#[test]
fn text_has_arrows_labels_source_and_either_syntax_but_no_colour() {
    let intel = on_sample(X86_ELF, "inspect pick").success().out;
    for part in [
        "╭",
        "►.L",
        "lib.rs:33  *i = v[*i as usize];",
        "panic path",
        "<core::panicking::panic_bounds_check>",
        "[rdi+",
    ] {
        assert_has(&intel, part);
    }
    assert_lacks(&intel, "\x1b");

    let att = on_sample(X86_ELF, "inspect pick --syntax att --no-source").success().out;
    assert_has(&att, "(%rdi,");
    assert_lacks(&att, "*i = v");
}

/// Whether `new` has everything that `old` has. Reasons may be weighed anew, and their fixes reworded.
fn extends(new: &Value, old: &Value) -> bool {
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => old.iter().all(|(key, old)| {
            new.get(key).is_some_and(|new| match &**key {
                "fix" => new.is_string(),
                "reasons" => {
                    items(old).iter().all(|old| items(new).iter().any(|it| extends(it, old)))
                }
                _ => extends(new, old),
            })
        }),
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| extends(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn the_json_report_still_has_all_of_version_1() {
    let sample: Value =
        serde_json::from_str(include_str!("../fixtures/formats/report-v1.json")).unwrap();
    assert_eq!(sample["version"], 1);
    let report = on_sample(X86_ELF, "inspect pick --format json").json();
    assert!(extends(&report, &sample), "{report:#}");

    let check = on_sample(X86_ELF, "check --format json");
    assert_eq!(
        (check.code, &serde_json::from_str::<Value>(&check.out).unwrap()["passed"]),
        (1, &false.into())
    );
}
