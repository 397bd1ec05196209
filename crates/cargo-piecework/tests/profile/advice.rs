//! For each kind of advice, a frame that earns it and its repaired twin, which gets none.

use serde_json::json;

use crate::built::{Built, MAIN, WORKER};
use crate::command::{lines, printed, run_on};

const NONE: [&str; 0] = [];

fn advice(trace: &Built) -> Vec<String> {
    lines(&trace.report()["advice"], &["rule", "subject", "at_stake_ns"])
}

/// Schedules `physics`, which takes 500, and waits for it at `wait_at`.
fn physics_frame(wait_at: u32, frame: u32) -> Built {
    let mut trace = Built::on_cores(2);
    let physics = trace.schedule("physics", 0);
    trace.runs(physics, WORKER, 0..500);
    trace.waits(MAIN, wait_at..500, Some(physics));
    trace.marks([0, frame]);
    trace
}

#[test]
fn a_wait_before_the_main_threads_own_work_is_a_stall() {
    assert_eq!(advice(&physics_frame(0, 800)), ["stall get() 300"]);
    assert_eq!(advice(&physics_frame(300, 500)), NONE);
}

#[test]
fn a_wait_is_a_stall_even_if_the_main_thread_runs_the_job_itself() {
    let mut trace = Built::on_cores(2);
    let physics = trace.schedule("physics", 0);
    trace.runs(physics, MAIN, 1..499);
    trace.waits(MAIN, 0..500, Some(physics));
    trace.marks([0, 800]);
    assert_eq!(advice(&trace), ["stall get() 300"]);
}

#[test]
fn a_job_that_was_scheduled_early_but_got_no_core_is_no_stall() {
    let mut trace = Built::on_cores(2);
    let physics = trace.schedule("physics", 0);
    trace.runs(physics, MAIN, 301..799);
    trace.waits(MAIN, 300..800, Some(physics));
    trace.marks([0, 800]);
    assert_eq!(advice(&trace), NONE);
}

#[test]
fn a_wait_that_holds_back_another_job_is_a_stall_unless_that_needs_the_first() {
    for (is_needed, expected) in [(false, &["stall get() 400"][..]), (true, &[])] {
        let mut trace = physics_frame(0, 900);
        let audio = trace.schedule("audio", 500);
        if is_needed {
            trace.set(audio, "after", json!([{"job": 0, "why": "read-after-write"}]));
        }
        trace.runs(audio, WORKER, 500..900);
        trace.waits(MAIN, 500..900, Some(audio));
        assert_eq!(advice(&trace), expected);
    }
}

#[test]
fn a_wait_for_several_jobs_holds_back_no_job_that_needs_one_of_them() {
    for (is_needed, expected) in [(false, &["stall get() 400"][..]), (true, &[])] {
        let mut trace = Built::on_cores(2);
        let [physics, input] = ["physics", "input"].map(|name| trace.schedule(name, 0));
        trace.runs(input, MAIN, 1..10);
        trace.runs(physics, WORKER, 0..500);
        trace.waits(MAIN, 0..500, None);
        let draw = trace.schedule("draw", 500);
        if is_needed {
            trace.follows(draw, physics, "read-after-write", "Bodies");
        }
        trace.runs(draw, MAIN, 500..900);
        assert_eq!(advice(&trace), expected);
    }
}

#[test]
fn a_wait_in_which_every_core_works_is_no_stall() {
    let mut trace = Built::on_cores(2);
    let wide = trace.schedule("wide", 0);
    trace.runs_batches(wide, WORKER, 0..500, 50);
    trace.runs_batches(wide, MAIN, 1..499, 50);
    trace.waits(MAIN, 0..500, Some(wide));
    trace.marks([0, 800]);
    assert_eq!(advice(&trace), NONE);
}

/// Two jobs of 400, the second held by the first for the given reasons, or else beside it.
fn two_jobs(reasons: &[(&str, &str)]) -> Built {
    let mut trace = Built::on_cores(2);
    let [birds, fish] = ["birds", "fish"].map(|name| trace.schedule(name, 0));
    reasons.iter().for_each(|(why, container)| trace.follows(fish, birds, why, container));
    let start = if reasons.is_empty() { 0 } else { 400 };
    trace.runs(birds, WORKER, 0..400);
    trace.runs(fish, MAIN, start..start + 400);
    trace.waits(MAIN, 0..start + 400, Some(fish));
    trace
}

#[test]
fn one_container_that_two_jobs_write_chains_them() {
    for why in ["write-after-write", "write-after-read"] {
        assert_eq!(advice(&two_jobs(&[(why, "World")])), ["container-chain World 400"]);
    }
    assert_eq!(advice(&two_jobs(&[])), NONE);
}

#[test]
fn a_job_that_needs_the_others_result_is_not_chained_by_a_container() {
    assert_eq!(advice(&two_jobs(&[("read-after-write", "World")])), NONE);
    assert_eq!(
        advice(&two_jobs(&[("read-after-write", "Paths"), ("write-after-write", "World")])),
        NONE
    );
}

/// `count` jobs that share 50 of work, each scheduled in 0.2.
fn crumbs(count: u32) -> Built {
    let mut trace = Built::on_cores(2);
    let work = 50.0 / f64::from(count);
    let mut free = 0.0_f64;
    for index in 0..count {
        let now = f64::from(index) * 0.2;
        let job = trace.schedule("crumb", now);
        let start = free.max(now);
        free = start + work;
        trace.runs(job, WORKER, start..free);
    }
    trace
}

#[test]
fn jobs_that_cost_more_to_schedule_than_to_run_are_too_small() {
    assert_eq!(advice(&crumbs(1000)), ["tiny-jobs crumb 200"]);
    assert_eq!(advice(&crumbs(20)), NONE);
}

/// A parallel job of 1000 in all, of which the main thread gets `share`.
fn split(share: u32) -> Built {
    let mut trace = Built::on_cores(2);
    let shade = trace.schedule("shade", 0);
    trace.runs_batches(shade, MAIN, 0..share, 1);
    trace.runs_batches(shade, WORKER, 0..1000 - share, 1);
    trace.waits(MAIN, 0..1000 - share, Some(shade));
    trace
}

#[test]
fn a_parallel_job_that_one_thread_finishes_alone_is_uneven() {
    assert_eq!(advice(&split(100)), ["uneven-job shade 400"]);
    assert_eq!(advice(&split(480)), NONE);
}

#[test]
fn a_parallel_job_whose_leader_waits_for_a_helper_is_uneven() {
    let mut trace = Built::on_cores(2);
    let shade = trace.schedule("shade", 0);
    trace.runs_batches(shade, WORKER, 0..900, 1);
    trace.waits(MAIN, 100..900, Some(shade));
    trace.runs_batches(shade, MAIN, 0..900, 1);
    assert_eq!(advice(&trace), ["uneven-job shade 400"]);
}

#[test]
fn a_thread_that_loses_its_core_now_and_then_earns_no_advice() {
    for (every, expected) in [(5, &[][..]), (2, &["uneven-job shade 200"])] {
        let mut trace = Built::on_cores(2);
        let mut now = 0;
        for frame in 0..10 {
            let shade = trace.schedule("shade", now);
            let end = now + if frame % every == 0 { 900 } else { 100 };
            trace.runs_batches(shade, WORKER, now..now + 100, 1);
            trace.runs_batches(shade, MAIN, now..end, 1);
            trace.marks([now, end]);
            now = end;
        }
        assert_eq!(advice(&trace), expected);
    }
}

/// As recorded on a busy machine: the worker that the first `schedule` wakes takes the main thread's
/// CPU, and the main thread gets it back only long after that job has ended.
#[test]
fn what_a_busy_machine_could_explain_earns_a_caveat_and_no_advice() {
    let mut preempted = Built::on_cores(2);
    let birds = preempted.schedule("birds", 0);
    preempted.runs(birds, WORKER, 10..1000);
    let fish = preempted.schedule("fish", 3900);
    preempted.runs(fish, MAIN, 3901..4899);
    preempted.waits(MAIN, 3900..4900, Some(fish));

    for mut trace in [preempted, split(100), two_jobs(&[("write-after-write", "World")])] {
        for (cpu_wait, is_busy) in [(10, false), (3900, true)] {
            trace.cpu_wait = Some(cpu_wait);
            assert_eq!(advice(&trace).is_empty(), is_busy);
            assert_eq!(printed(run_on(trace.text(), &[])).contains("machine was busy"), is_busy);
        }
    }
}

#[test]
fn a_stall_in_most_frames_is_told_however_busy_the_machine_was() {
    for (stalled, is_told) in [(20, false), (35, true)] {
        let mut trace = Built::on_cores(2);
        trace.cpu_wait = Some(40 * 800);
        for (frame, now) in (0..40).map(|frame| (frame, frame * 800)) {
            let physics = trace.schedule("physics", now);
            let end = now + if frame < stalled { 500 } else { 800 };
            trace.runs(physics, WORKER, now..end);
            trace.waits(MAIN, now..end, Some(physics));
            trace.marks([now, now + 800]);
        }
        assert_eq!(!advice(&trace).is_empty(), is_told);
    }
}

#[test]
fn an_uneven_job_costs_nothing_if_other_work_fills_the_gap() {
    let mut trace = split(100);
    let filler = trace.schedule("filler", 0);
    trace.runs(filler, MAIN, 100..899);
    assert_eq!(advice(&trace), NONE);
}

#[test]
fn a_temp_block_that_overflows_is_named_with_the_size_to_ask_for() {
    let mut trace = Built::on_cores(2);
    let search = trace.schedule("search", 0);
    trace.runs(search, WORKER, 0..1000);
    trace.waits(MAIN, 0..1000, Some(search));
    trace.notes(search, "temp", "Temp used", 1000, json!({"bytes": 3 << 20}));
    assert_eq!(advice(&trace), NONE);

    trace.overflows(WORKER, 100..130, 2 << 20);
    assert_eq!(advice(&trace), ["temp-overflow search 30"]);
    assert!(trace.report()["advice"][0]["fix"].as_str().unwrap().contains("over 3.0 MiB"));
}
