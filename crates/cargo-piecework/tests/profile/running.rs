//! The command building and running a program: mostly the `bottlenecks` example, in a debug build.

use std::fs;
use std::process::Output;

use serde_json::Value;

use crate::command::{lines, printed, profile, refusal};

fn run_example(flags: &[&str], arguments: &[&str]) -> Output {
    let mut command = profile();
    command.current_dir(env!("CARGO_MANIFEST_DIR")).env("PIECEWORK_WORKERS", "1");
    command.args(["--example", "bottlenecks", "--profile", "dev"]).args(flags);
    command.arg("--").args(arguments).output().unwrap()
}

#[test]
fn a_program_is_built_run_with_its_arguments_and_reported() {
    let folder = tempfile::tempdir().unwrap();
    let trace = folder.path().join("kept.json");
    let trace = trace.to_str().unwrap();
    let report = |flags: &[&str], arguments: &[&str]| -> Value {
        let output = run_example(&[&["--format=json", "--save", trace], flags].concat(), arguments);
        serde_json::from_str(&printed(output)).unwrap()
    };

    let first = report(&[], &["temp", "--frames", "3"]);
    assert_eq!(first["frames"]["count"], 3);
    assert_eq!(lines(&first["jobs"], &["name", "calls", "temp_bytes"]), ["search 3 3145728"]);
    assert_eq!(lines(&first["jobs"][0]["copies"], &["name"]), ["baseline"]);
    assert_eq!(lines(&first["advice"], &["rule", "subject"]), ["temp-overflow search"]);

    // The file to compare with is the one that this run replaces.
    let repaired = report(&["--compare", trace], &["temp", "--frames", "2", "--repaired"]);
    assert_eq!(repaired["advice"], Value::Array(Vec::new()));
    assert_eq!(repaired["comparison"]["frame"]["old_ns"], first["frames"]["median_ns"]);

    let graph = &report(&[], &["path", "--frames", "1"])["frame"]["graph"];
    assert_eq!(lines(&graph["nodes"], &["name"]), ["load", "mix", "solve", "draw"]);
    assert_eq!(lines(&graph["edges"], &["from", "to"]), ["0 2", "2 3"]);

    let pulled = &report(&[], &["pulled", "--frames", "11"])["pulled"];
    assert_eq!(lines(pulled, &["name", "background", "frame"]), ["autosave true 10"]);

    // The trace that is there already must not pass for that of a run which left none.
    assert!(refusal(run_example(&["--save", trace], &["--help"])).contains("wrote no trace"));
    assert!(
        refusal(run_example(&["--save", trace], &["--oops"])).contains("without writing a trace")
    );
}

#[test]
fn a_trace_and_a_program_are_not_taken_together() {
    let output = profile().args(["trace.json", "--example", "boids"]).output().unwrap();
    assert!(refusal(output).contains("either a saved trace or"));
}

#[test]
fn a_program_runs_as_cargo_would_run_it() {
    // It leaves a ready-made trace, so that it need not depend on the library.
    let source = r#"fn main() {
        let variable = |name| std::env::var(name).unwrap();
        let is_in_package = std::fs::exists("Cargo.toml").unwrap();
        let arguments: Vec<_> = std::env::args().skip(1).collect();
        println!("{} {} {is_in_package} {arguments:?}", variable("LEVEL"), variable("CARGO_PKG_NAME"));
        std::fs::copy(variable("SAMPLE"), variable("PIECEWORK_TRACE")).unwrap();
        // As a second recorder would.
        let second = std::path::Path::new(&variable("PIECEWORK_TRACE")).with_extension("1.new");
        std::fs::copy(variable("SAMPLE"), second).unwrap();
    }"#;
    let manifest = "package = { name = 'app', edition = '2024' }\n\
                    lib.crate-type = ['cdylib']\n\
                    test = [{ name = 'rules', harness = false }]\n\
                    bench = [{ name = 'speed', harness = false }]";
    let folder = tempfile::tempdir().unwrap();
    for (path, contents) in [
        ("Cargo.toml", manifest),
        (".cargo/config.toml", "env.LEVEL = 'forest'"),
        ("src/lib.rs", ""),
        ("src/main.rs", source),
        ("tests/rules.rs", source),
        ("benches/speed.rs", source),
    ] {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
    let run = |program: &str| {
        let mut command = profile();
        command.current_dir(folder.path().join("src")).env_remove("CARGO_TARGET_DIR");
        command.env("SAMPLE", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/trace-v1.json"));
        command.args([program, "--format=json", "--", "a b"]).output().unwrap()
    };

    for (program, expected) in [
        ("--release", r#"forest app false ["a b"]"#),
        ("--bin=app", r#"forest app false ["a b"]"#),
        ("--test=rules", r#"forest app true ["a b"]"#),
        ("--bench=speed", r#"forest app true ["a b", "--bench"]"#),
    ] {
        let output = run(program);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(said.lines().any(|line| line == expected), "{said}");
        let report: Value = serde_json::from_str(&printed(output)).unwrap();
        let second = report["omissions"][0].as_str().unwrap().split('`').nth(1).unwrap();
        assert!(fs::exists(second.strip_prefix("cargo piecework profile ").unwrap()).unwrap());
    }
    assert!(refusal(run("--lib")).contains("is a dynamic library"));
}
