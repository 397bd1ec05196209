//! Jobs as `#[job]` really emits them, from checks/inspected.
#![cfg(target_arch = "x86_64")]

use std::path::Path;
use std::sync::{LazyLock, Mutex};

use serde_json::Value;

use crate::support::{COMMAND, Outcome, assert_has, assert_lacks, command, names};

/// One at a time, as cargo links the program into place anew on every run.
fn run(args: &str) -> Outcome {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    Outcome::of(
        command(COMMAND, Path::new(env!("CARGO_MANIFEST_DIR")), args)
            .args(["-p", "check-inspected"]),
    )
}

static FAULTS: LazyLock<Value> = LazyLock::new(|| run("list --bin faults --format json").json());

fn job(name: &str) -> &'static Value {
    &FAULTS["items"][names(&FAULTS).iter().position(|known| *known == name).unwrap()]
}

fn with_copies(name: &str) -> &'static Value {
    static COPIES: LazyLock<Value> =
        LazyLock::new(|| run("list --bin copies --format json").json());
    &COPIES["items"][names(&COPIES).iter().position(|known| *known == name).unwrap()]
}

#[test]
fn every_specialisation_is_listed_with_its_place_and_levels() {
    let levels = |name| {
        job(name)["levels"]
            .as_array()
            .unwrap()
            .iter()
            .map(|entry| entry["level"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(levels("faults::divide<f32>"), ["baseline", "x86-64-v3", "x86-64-v4"]);
    assert_eq!(levels("faults::floor_at_baseline"), ["baseline"]);
    assert_eq!(
        job("faults::divide<u32>")["location"]["file"],
        "checks/inspected/src/bin/faults.rs"
    );
    assert_eq!(job("faults::divide<u32>")["location"]["line"], 15);

    let closure = job("faults::main::{closure#0}");
    assert_eq!(
        (&closure["kind"], &closure["levels"][0]["verdict"]["lanes"]),
        (&"closure".into(), &4.into())
    );
    assert_eq!(closure["location"]["file"], "checks/inspected/src/bin/faults.rs");
}

#[test]
fn only_an_option_leaves_out_a_level() {
    let count = |name| with_copies(name)["levels"].as_array().unwrap().len();
    assert_eq!([count("copies::over_large_elements"), count("copies::capped")], [3, 2]);
}

#[test]
fn lanes_are_suggested_for_a_bodys_own_loop_but_not_for_a_row() {
    let reason = |name| &with_copies(name)["levels"][1]["verdict"]["reasons"][0];
    assert_eq!(reason("copies::octaves")["kind"], "own-loop");
    assert_eq!(reason("copies::octaves")["location"]["line"], 20);
    assert_eq!(reason("copies::row_sums")["kind"], "float-reduction");
}

#[test]
fn laned_copies_are_judged_by_the_bodys_own_work() {
    let v3 = |name| [2, 3].map(|index| &with_copies(name)["levels"][index]);
    for name in ["copies::escape", "copies::cull"] {
        let [plain, laned] = v3(name);
        assert_eq!((&laned["level"], &laned["has_lanes"]), (&"x86-64-v3".into(), &true.into()));
        assert_eq!(plain["verdict"]["kind"], "scalar", "{name}");
        assert_eq!(laned["verdict"]["lanes"], 8, "{name}: {}", laned["verdict"]);
    }
    let [_, laned] = v3("copies::holds_a_list");
    assert_eq!(laned["verdict"]["kind"], "scalar");
    assert_has(&laned["scalar_pieces"].to_string(), "stayed scalar because of a destructor");
}

#[test]
fn a_push_is_named_as_the_obstacle_and_the_librarys_own_jobs_are_not_listed() {
    let reasons = &with_copies("copies::select")["levels"][1]["verdict"]["reasons"];
    assert_has(&reasons.to_string(), r#""kind":"push""#);
    assert_lacks(&reasons.to_string(), "bounds-check");
    assert_lacks(&run("list --bin copies").success().out, "piecework::");
}

#[test]
fn a_copy_of_a_struct_is_named_as_the_obstacle() {
    let verdict = &with_copies("copies::remember")["levels"][1]["verdict"];
    assert_eq!(verdict["reasons"][0]["kind"], "struct-copy", "{verdict}");
}

#[test]
fn a_method_is_found_by_the_name_that_it_is_called_by() {
    assert_has(&run("inspect Gain::apply --bin copies").success().out, "vectorised, 8 × f32");
    assert_has(&run("check --bin copies").success().err, "all vectorised");
}

#[test]
fn two_specialisations_with_equal_code_are_both_listed_as_sharing_it() {
    for level in 0..3 {
        assert_eq!(
            job("faults::shift<i32>")["levels"][level]["shares_code_with"][0],
            "faults::shift<u32>"
        );
        assert_eq!(
            job("faults::shift<u32>")["levels"][level]["shares_code_with"][0],
            "faults::shift<i32>"
        );
        assert!(job("faults::divide<f32>")["levels"][level]["shares_code_with"][0].is_null());
    }
}

#[test]
fn check_fails_exactly_the_marked_specialisations_that_are_scalar_where_it_counts() {
    let outcome = run("check --bin faults");
    let errors: Vec<_> =
        outcome.err.lines().filter_map(|line| line.strip_prefix("error: ")).collect();
    let expected = [
        "job `faults::delegates_all` has no vector loop at x86-64-v3 and x86-64-v4",
        "job `faults::delegates_half` is not vectorised at x86-64-v3 and x86-64-v4",
        "job `faults::divide<u32>` is not vectorised at x86-64-v3 and x86-64-v4",
        "job `faults::floor_at_baseline` is not vectorised at baseline",
        "job `faults::wave` is not vectorised at x86-64-v3 and x86-64-v4",
        "job `faults::wave_around_a_loop` is not vectorised at x86-64-v3 and x86-64-v4",
        "6 of 11 jobs marked `expect_vectorized` failed the check",
    ];
    assert_eq!((outcome.code, &errors[..]), (1, &expected[..]), "{}", outcome.err);
    assert_has(&outcome.err, "33 |     *x = x.sin();\n   |            ^^^ it calls `sinf`");
    assert_has(&outcome.err, "it calls `faults::accumulate`, which has a scalar loop");
    assert_has(&outcome.err, "values[i] += values[i - 1]");
    assert_lacks(&outcome.err, "--> crates/piecework");
}

#[test]
fn the_guide_to_vectorising_is_true() {
    let report = run("list --bin guide --format json").json();
    let mut causes = Vec::new();
    for job in report["items"].as_array().unwrap() {
        let mut wider = job["levels"].as_array().unwrap().clone();
        let has_lanes = wider.iter().any(|entry| entry["has_lanes"] == true);
        wider.retain(|entry| entry["level"] != "baseline" && entry["has_lanes"] == has_lanes);
        for entry in &wider {
            assert_eq!(
                entry["verdict"]["kind"] == "vectorized",
                job["expect_vectorized"],
                "{}: {}",
                job["name"],
                entry["verdict"]
            );
        }
        causes.extend(wider[0]["verdict"]["reasons"][0]["kind"].as_str().map(str::to_owned));
    }
    assert_eq!(
        causes,
        [
            "early-exit",
            "bounds-check",
            "float-reduction",
            "carried-value",
            "saturating-cast",
            "call"
        ]
    );
    assert_has(
        &run("check --bin guide").success().err,
        "7 jobs marked `expect_vectorized`, all vectorised",
    );
}
