//! When a trace is written, where, and how much of the run it holds.

use std::fs;

use tempfile::{TempDir, tempdir};

use crate::recorded::{Recorded, program, run, start};

fn only_trace_in(folder: &TempDir) -> Recorded {
    assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
    Recorded::open(folder.path().join("trace.json"))
}

#[test]
fn the_trace_is_written_however_main_ends() {
    for (ending, code) in [("return", 0), ("panic", 101), ("exit", 3)] {
        let folder = tempdir().unwrap();
        fs::write(folder.path().join("trace.json"), "the previous trace").unwrap();
        assert_eq!(run(program(&folder, &[ending]), |c| c).status.code(), Some(code));
        assert_eq!(only_trace_in(&folder).job_names(), ["only"], "{ending}");
    }
}

#[test]
#[cfg(unix)]
fn a_signal_ends_the_program_at_once_and_its_jobs_are_kept() {
    use std::io::Read;
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    // Not SIGINT, which the tests would inherit as ignored if a script ran them in the background.
    for signal in [15, 9] {
        crate::support::watchdog(move || {
            let folder = tempdir().unwrap();
            let mut child = program(&folder, &["forever"]).stdout(Stdio::piped()).spawn().unwrap();
            child.stdout.as_mut().unwrap().read_exact(&mut [0; 6]).unwrap();
            let kill = format!("kill -{signal} {}", child.id());
            Command::new("sh").args(["-c", &kill]).status().unwrap();
            assert_eq!(child.wait().unwrap().signal(), Some(signal));
            assert_eq!(Recorded::recover(folder.path().join("trace.json")).job_names(), ["only"]);
        });
    }
}

#[test]
#[cfg(unix)]
fn an_abort_in_the_programs_own_panic_hook_keeps_its_jobs() {
    let folder = tempdir().unwrap();
    assert_eq!(run(program(&folder, &["abort"]), |c| c).status.code(), None);
    let trace = Recorded::recover(folder.path().join("trace.json"));
    assert_eq!(trace.job_names(), ["only"]);
    assert!(trace.header["cut_short"] == true && trace.header["program"] == "traced");
    assert!(trace.events.iter().any(|event| event["args"]["name"] == "main"));
}

#[test]
#[cfg(unix)]
fn a_journal_keeps_to_the_cap_and_has_the_latest_frames_whole() {
    let folder = tempdir().unwrap();
    run(program(&folder, &["abort-late"]), |c| c.env("PIECEWORK_TRACE_MIB", "1"));
    let path = folder.path().join("trace.json");
    assert!(fs::metadata(&path).unwrap().len() < 1100 << 10);
    assert_has_the_last_of_2000_frames(&Recorded::recover(path));
}

#[test]
#[cfg(unix)]
fn a_damaged_journal_gives_a_trace_or_an_error() {
    let folder = tempdir().unwrap();
    run(program(&folder, &["abort"]), |c| c);
    let whole = fs::read(folder.path().join("trace.json")).unwrap();
    let finish = |journal: &[u8]| piecework::trace::recovery::finish(journal, &mut std::io::sink());
    assert!(finish(&whole[..100]).unwrap_err().to_string().contains("cut off"));
    assert!(finish(&whole[..whole.len() - 16_300]).unwrap_err().to_string().contains("cut off"));
    for position in (0..whole.len()).filter(|&at| whole[at] != 0).step_by(3) {
        let mut damaged = whole.clone();
        damaged[position] ^= 0x95;
        let is_in_title = whole[..=position].is_ascii() && !whole[..=position].contains(&0);
        assert_eq!(finish(&damaged).is_err(), is_in_title, "at byte {position}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn recording_leaves_every_signal_to_the_program() {
    let folder = tempdir().unwrap();
    let [traced, untraced] = ["trace.json", ""]
        .map(|path| run(program(&folder, &["signals"]), |c| c.env("PIECEWORK_TRACE", path)).stdout);
    assert!(!traced.is_empty());
    assert_eq!(String::from_utf8(traced), String::from_utf8(untraced));
}

#[test]
#[cfg(unix)]
fn a_forked_child_does_not_write_into_its_parents_recording() {
    let trace = crate::recorded::record(&["fork"], 0);
    assert_eq!((trace.job_names(), trace.of("frame").count()), (vec!["only"], 0));
}

#[test]
fn a_second_recorder_takes_a_file_of_its_own_and_says_so() {
    let folder = tempdir().unwrap();
    for aside in ["trace.1.json", "trace.2.json"] {
        let output = run(program(&folder, &["parent"]), |c| c);
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(message.contains(aside) && message.lines().count() == 1, "{message}");
        assert_eq!(Recorded::open(folder.path().join("trace.json")).job_names(), ["only"]);
        assert_eq!(Recorded::open(folder.path().join(aside)).job_names().len(), 30);
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
}

#[test]
fn a_path_that_cannot_be_written_gives_one_message_and_the_program_runs() {
    for path in ["absent/trace.json", "."] {
        let folder = tempdir().unwrap();
        let output = run(program(&folder, &["frames", "3"]), |c| c.env("PIECEWORK_TRACE", path));
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success());
        assert_eq!(message.lines().count(), 1, "{message}");
        assert!(message.contains(path) && message.contains("PIECEWORK_TRACE"), "{message}");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    }
}

#[test]
fn an_empty_variable_asks_for_nothing() {
    let folder = tempdir().unwrap();
    let output = run(program(&folder, &["return"]), |c| c.env("PIECEWORK_TRACE", " "));
    assert!(output.status.success() && output.stderr.is_empty());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
#[cfg(unix)]
fn a_link_is_followed_and_kept() {
    let folder = tempdir().unwrap();
    let [link, real] = ["trace.json", "real.json"].map(|name| folder.path().join(name));
    fs::write(&real, "old").unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    run(program(&folder, &["return"]), |c| c);
    assert!(link.is_symlink());
    assert_eq!(Recorded::open(real).job_names(), ["only"]);
}

#[test]
#[cfg(unix)]
fn a_hard_link_keeps_the_previous_trace() {
    let folder = tempdir().unwrap();
    let [path, kept] = ["trace.json", "kept.json"].map(|name| folder.path().join(name));
    fs::write(&path, "old").unwrap();
    fs::hard_link(&path, &kept).unwrap();
    run(program(&folder, &["return"]), |c| c);
    assert_eq!(fs::read(kept).unwrap(), b"old");
    assert_eq!(Recorded::open(path).job_names(), ["only"]);
}

/// The program then aborts, since to save its trace would pass the limit.
#[test]
#[cfg(unix)]
fn a_journal_that_cannot_grow_neither_ends_the_program_nor_needs_its_standard_error() {
    crate::support::watchdog(|| {
        let folder = tempdir().unwrap();
        let mut shell = std::process::Command::new("sh");
        shell.args([
            "-c",
            "ulimit -f 200; exec \"$0\" stderr-locked",
            env!("CARGO_BIN_EXE_traced"),
        ]);
        shell.env("PIECEWORK_TRACE", folder.path().join("trace.json"));
        let output = shell.current_dir(&folder).output().unwrap();
        assert!(String::from_utf8(output.stderr).unwrap().contains("cannot record into the file"));
        assert_eq!(output.stdout, b"done\n");
    });
}

#[test]
fn a_long_run_keeps_its_latest_frames_whole_and_says_what_it_dropped() {
    let folder = tempdir().unwrap();
    run(program(&folder, &["frames", "2000"]), |c| c.env("PIECEWORK_TRACE_MIB", " 1 "));
    assert_has_the_last_of_2000_frames(&only_trace_in(&folder));
}

fn assert_has_the_last_of_2000_frames(trace: &Recorded) {
    let frames = trace.of("frame").count() - 1;
    assert!((100..1000).contains(&frames), "{frames} frames");
    assert_eq!(trace.of("frame").map(start).min(), Some(0));
    let latest = (2000 - frames..2000).flat_map(|frame| vec![format!("step {frame}"); 10]);
    assert_eq!(trace.job_names(), latest.collect::<Vec<_>>());
    assert!(trace.header["dropped"]["events"].as_u64().unwrap() > 20 * (2000 - frames as u64));
}

#[test]
fn a_cap_that_is_no_number_gives_one_message_and_the_default() {
    let folder = tempdir().unwrap();
    let output = run(program(&folder, &["frames", "3"]), |c| c.env("PIECEWORK_TRACE_MIB", "lots"));
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(message.contains("PIECEWORK_TRACE_MIB=\"lots\"") && message.lines().count() == 1);
    let trace = only_trace_in(&folder);
    assert_eq!((trace.job_names().len(), trace.header.get("dropped")), (30, None));
}

#[test]
fn captures_hold_their_own_time_with_or_without_the_variable() {
    for whole_run in ["", "trace.json"] {
        let folder = tempdir().unwrap();
        let output = run(program(&folder, &["captures"]), |c| c.env("PIECEWORK_TRACE", whole_run));
        assert!(output.status.success());
        let open = |name| Recorded::open(folder.path().join(name));
        assert_eq!(open("inner.json").job_names(), ["both"]);
        assert_eq!(open("outer.json").job_names(), ["outer only", "both"]);
        assert_eq!(open("again.json").job_names(), ["again"]);
        if !whole_run.is_empty() {
            assert_eq!(open(whole_run).job_names().len(), 5);
        }
    }
}

#[test]
fn saving_while_other_threads_record_tears_no_event() {
    let folder = tempdir().unwrap();
    let output = run(program(&folder, &["saving-under-load"]), |c| {
        c.env_remove("PIECEWORK_TRACE").env("PIECEWORK_TRACE_MIB", "1")
    });
    assert!(output.status.success());
    for round in 0..3 {
        let trace = Recorded::open(folder.path().join(format!("{round}.json")));
        assert!(trace.of("span").all(|span| span["name"] == "é".repeat(50)));
    }
}
