//! The verdicts on loops whose machine code has been read.

use serde_json::Value;

use crate::support::{names, on_corpus};

const TRUTH: &str = include_str!("../fixtures/corpus/truth.txt");

fn cell(verdict: &Value) -> String {
    match (verdict["kind"].as_str().unwrap(), verdict["element"].as_str()) {
        ("vectorized", Some(element)) => format!("{}x{element}", verdict["lanes"]),
        ("vectorized", None) => verdict["bits"].to_string(),
        (kind, _) => kind.to_owned(),
    }
}

fn assert_true_to_the_code(report: &Value) {
    let columns = if report["architecture"] == "aarch64" { 4..5 } else { 1..4 };
    let truths: Vec<Vec<_>> = TRUTH
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| line.split_whitespace().collect())
        .collect();
    let names = names(report);
    assert_eq!(names.len(), truths.len());

    let mut wrong = Vec::new();
    for truth in &truths {
        let index =
            names.iter().position(|name| name.strip_prefix("corpus::") == Some(truth[0])).unwrap();
        let levels = report["items"][index]["levels"].as_array().unwrap();
        assert_eq!(levels.len(), columns.len());
        for (level, &expected) in levels.iter().zip(&truth[columns.clone()]) {
            let (verdict, cause) = (&level["verdict"], &level["verdict"]["reasons"][0]["kind"]);
            let is_right = match expected {
                "wide" => verdict["kind"] == "vectorized",
                "mixed" => ["scalar", "partly"].contains(&&*cell(verdict)) && cause == truth[5],
                "scalar" | "partly" | "unsure" => cell(verdict) == expected && cause == truth[5],
                _ => cell(verdict) == expected,
            };
            wrong.extend(
                (!is_right).then(|| {
                    format!("{} at {}: {} {cause}", truth[0], level["level"], cell(verdict))
                }),
            );
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "the truth was read from Linux programs")]
fn every_verdict_is_right_at_every_level() {
    assert_true_to_the_code(&on_corpus("list --format json").json());
}

#[test]
#[ignore = "needs the AArch64 Linux target and a linker for it"]
fn every_verdict_is_right_on_aarch64() {
    assert_true_to_the_code(
        &on_corpus("list --format json --target aarch64-unknown-linux-gnu").json(),
    );
}

#[test]
fn a_source_loop_is_judged_by_its_main_loop() {
    let report = on_corpus("list saxpy --format json").json();
    for level in report["items"][0]["levels"].as_array().unwrap() {
        let roles: Vec<_> =
            level["loops"].as_array().unwrap().iter().map(|found| &found["role"]).collect();
        assert!(
            roles.len() > 1
                && roles[0] == "main"
                && roles[1..].iter().all(|role| *role == "remainder"),
            "{roles:?}"
        );
    }
}

#[test]
fn a_call_is_named_with_the_fix_that_suits_it() {
    for (job, callee, fix) in [
        ("sine", "`sinf`", "piecework::math"),
        ("helper", "`corpus::falloff`", "#[inline(always)]"),
    ] {
        let report = on_corpus(&format!("list corpus::{job} --format json")).json();
        for level in report["items"][0]["levels"].as_array().unwrap() {
            let reason = &level["verdict"]["reasons"][0];
            assert!(
                reason["message"].as_str().unwrap().contains(callee)
                    && reason["fix"].as_str().unwrap().contains(fix),
                "{reason}"
            );
        }
    }
}
