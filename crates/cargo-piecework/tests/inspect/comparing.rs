//! `list --compare`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{
    COMMAND, Outcome, Package, assert_has, command, fixture, marked_job, names, on_sample, sample,
};

const TARGET: &str = "x86_64-unknown-linux-gnu";

fn write_jobs(package: &Package, jobs: &[(&str, &str)]) {
    let modules: String = jobs.iter().map(|(name, element)| marked_job(name, element)).collect();
    let calls: String = jobs.iter().map(|(name, _)| format!("{name}::run();")).collect();
    package.write("src/main.rs", format!("{modules}fn main() {{ {calls} }}"));
}

/// Compares the committed library with a file that holds `old`.
fn compare(old: impl AsRef<[u8]>, args: &str) -> Outcome {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, old).unwrap();
    let mut list = command(COMMAND, &fixture("formats"), &format!("list {args}"));
    Outcome::of(list.args(["--binary", &sample(TARGET), "--compare"]).arg(file.path()))
}

#[test]
fn changed_new_and_gone_jobs_are_shown_and_no_others() {
    let package = Package::new("");
    write_jobs(&package, &[("kept", "u8"), ("dropped", "u16"), ("slowed", "u32")]);
    package.write("old.json", package.run("list --format json").success().out);
    assert_eq!(package.run("list --compare old.json").success().out, "no change in 3 jobs\n");

    write_jobs(&package, &[("added", "u64"), ("kept", "u8"), ("slowed", "f32")]);
    let report = package.run("list --compare old.json --format json").json();
    assert_eq!(names(&report), ["app::slowed", "app::added", "app::dropped"]);
    assert_eq!([0, 1, 2].map(|at| &report["items"][at]["change"]), ["verdict", "new", "gone"]);
    let slowed = &report["items"][0]["levels"][0];
    assert_eq!(slowed["old"]["verdict"]["kind"], "vectorized");
    assert_eq!(slowed["new"]["verdict"]["kind"], "scalar");

    let text = package.run("list --compare old.json").success().out;
    assert_has(&text, "no longer vectorised\napp::added ");
    assert_has(&text, "1 changed in verdict, 0 in size alone, 1 new, 1 gone, 1 unchanged");
    assert_eq!(
        names(&package.run("list drop --compare old.json --format json").json()),
        ["app::dropped"]
    );
}

#[test]
fn a_report_of_the_first_release_is_read_however_it_was_saved() {
    let old = include_str!("../fixtures/formats/report-v1.json");
    let old = old.replace(r#""size": 54"#, r#""size": 60"#);
    let windows = format!("\u{feff}{}", old.replace('\n', "\r\n"));
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    for file in [old.into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), windows.into_bytes()]
    {
        let text = compare(file, "pick").success().out;
        assert_has(&text, "formats::pick  baseline  scalar, 60 B  scalar, 54 B  -6 B\n");
        assert_has(&text, "0 changed in verdict, 1 in size alone, 0 new, 0 gone");
    }
}

#[test]
fn what_the_list_would_not_show_is_not_gone() {
    let mut old = on_sample(TARGET, "list --functions --format json").json();
    let mut inner = old["items"][0].clone();
    inner["name"] = json!("piecework::sort::scatter<u32>");
    old["items"].as_array_mut().unwrap().push(inner);
    let report: Value = compare(old.to_string(), "--format json").json();
    assert_eq!(report["items"], json!([]));
}

#[test]
fn a_file_that_is_no_report_is_refused_with_the_cause() {
    let report = on_sample(TARGET, "list --format json").success().out;
    for (file, cause) in [
        ("", "the file is empty"),
        ("job  source  baseline", "not a whole report in JSON; save one with"),
        (&report[..500], "EOF while parsing"),
        (include_str!("../samples/report-v1.json"), "not a report of the inspector"),
        (&report.replace(r#""version": 1"#, r#""version": 2"#), "update this one"),
    ] {
        assert_has(&compare(file, "").trouble(), cause);
    }
}
