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
fn the_first_fix_vectorises_the_loop_or_says_that_none_is_known() {
    let report = run("list --bin advice --format json").json();
    let cases = [
        ("branch", "branch", "write `#[job(lanes)]`"),
        ("division", "division", "write `#[job(lanes)]`"),
        ("extreme", "extreme", "no fix is known"),
        ("hidden_loop", "hidden-loop", "write that loop as a `for`"),
        ("histogram", "table", "no fix is known"),
        ("in_order", "in-order", "work out what the gather needs in a `let`"),
        ("lanes_lose", "lanes-lose", "leave out `lanes`"),
        ("lookup", "lookup", "no fix is known"),
        ("own_loop", "own-loop", "write `#[job(lanes)]`, with that loop as a `for`"),
        ("push", "push", "write `#[job(lanes)]`"),
        ("push_for_each", "push", "size the output first"),
        ("saturating_cast", "saturating-cast", "write `#[job(lanes)]`"),
        ("short_rows", "short-rows", "take arrays"),
        ("stride", "stride", "no fix is known"),
        ("struct_copy", "struct-copy", "write `#[job(lanes)]`"),
        ("table", "table", "no fix is known"),
        ("tree", "table", "no fix is known"),
    ];
    // The stages that merge a gather are jobs too, and are not listed.
    let mut jobs = report["items"].as_array().unwrap().clone();
    jobs.retain(|job| job["expect_vectorized"] == false);
    assert_eq!(jobs.len(), cases.len(), "{:?}", names(&report));
    for (job, (name, kind, fix)) in jobs.iter().zip(cases) {
        assert_eq!(job["name"], format!("advice::{name}"));
        let levels = job["levels"].as_array().unwrap();
        let verdict = &levels.iter().rfind(|it| it["level"] == "x86-64-v3").unwrap()["verdict"];
        let reasons = &verdict["reasons"];
        assert!(verdict["kind"] == "scalar" || verdict["kind"] == "partly", "{name}: {verdict}");
        assert_eq!(reasons[0]["kind"], kind, "{name}: {reasons}");
        assert!(reasons[0]["fix"].as_str().unwrap().starts_with(fix), "{name}: {reasons}");
    }
    assert_has(&run("check --bin advice").success().err, "10 jobs marked");
}

#[test]
fn a_listing_gives_the_same_reasons_as_the_check() {
    let listing = run("inspect advice::push --bin advice").success().out;
    let source = include_str!("../../../../checks/inspected/src/bin/advice.rs");
    let line = source.lines().position(|line| line.contains("dead.push")).unwrap() + 1;
    assert_has(
        &listing,
        &format!(
            "why: it pushes to a list, one element at a time (checks/inspected/src/bin/advice.rs:{line})"
        ),
    );
    assert_lacks(&listing, "why: it calls");
    assert_eq!(
        names(&run("inspect --bin advice --format json").json()),
        names(&run("list --bin advice --format json").json())
    );
    // `math::sin` has a branch only because the loop is scalar.
    assert_lacks(&run("inspect lookup --bin advice").success().out, "it branches");
}

#[test]
fn scatters_and_the_loops_of_std_pass_but_scatters_are_pointed_out() {
    let messages = run("check --bin copies").success().err;
    assert_has(&messages, "job `copies::scatters` at x86-64-v4: it has scatters");
    assert_has(&run("list scatters --bin copies").success().out, "16 × f32 with scatters");
}

#[test]
fn a_method_is_found_by_the_name_that_it_is_called_by() {
    assert_has(&run("inspect Gain::apply --bin copies").success().out, "vectorised, 8 × f32");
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
